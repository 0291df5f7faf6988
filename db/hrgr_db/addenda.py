"""What is added to a signed report, and the text of an addendum that is not yet signed."""

from sqlalchemy import delete, select

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db import audit, studies
from hrgr_db.audit_records import Act
from hrgr_db.database import Transaction
from hrgr_db.records import Status, User
from hrgr_db.report_records import Addendum
from hrgr_db.tables.reports import AddendumRow, WorkingAddendumRow


def of_study(tx: Transaction, study_id: int) -> tuple[Addendum, ...]:
    rows = tx.scalars(select(AddendumRow).filter_by(study_id=study_id).order_by(AddendumRow.id))
    return tuple(Addendum(row.author_name, row.written_at, row.text) for row in rows)


def add(tx: Transaction, study_id: int, text: str, author: User) -> None:
    if studies.get(tx, study_id).status is Status.REMOVED:
        raise HrgrError(tr("This study has been removed."))
    row = AddendumRow(study_id=study_id, text=text, author_id=author.id, author_name=author.name)
    tx.add(row)
    tx.flush()
    audit.record(tx, Act.ADDED_ADDENDUM, author, study_id=study_id, sealed_id=row.id)
    save_working(tx, study_id, "", author)


def working(tx: Transaction, study_id: int) -> dict[int, str]:
    """By the author's id."""
    rows = tx.scalars(select(WorkingAddendumRow).filter_by(study_id=study_id))
    return {row.author_id: row.text for row in rows}


def studies_with_unsigned(tx: Transaction) -> list[int]:
    """Return the ids of the studies for which someone has begun an addendum."""
    return sorted(set(tx.scalars(select(WorkingAddendumRow.study_id))))


def save_working(tx: Transaction, study_id: int, text: str, author: User) -> None:
    tx.execute(delete(WorkingAddendumRow).filter_by(study_id=study_id, author_id=author.id))
    if text:
        tx.add(WorkingAddendumRow(study_id=study_id, author_id=author.id, text=text))
