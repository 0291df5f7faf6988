"""Which of two models' drafts people preferred, without knowing whose they were."""

from collections import Counter

from sqlalchemy import delete, select

from hrgr_db.database import Transaction
from hrgr_db.records import Preference, User
from hrgr_db.tables.models import VoteRow


def cast(tx: Transaction, model: str, study_id: int, voter: User, preference: Preference) -> None:
    """It takes the place of the voter's earlier one on that study."""
    key = {"model": model, "study_id": study_id, "voter_id": voter.id}
    tx.execute(delete(VoteRow).filter_by(**key))
    tx.add(VoteRow(**key, preference=preference))


def studies_judged(tx: Transaction, model: str, voter: User) -> set[int]:
    return set(tx.scalars(select(VoteRow.study_id).filter_by(model=model, voter_id=voter.id)))


def tally(tx: Transaction, model: str) -> Counter[Preference]:
    return Counter(tx.scalars(select(VoteRow.preference).filter_by(model=model)))
