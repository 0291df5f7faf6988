"""What an export needs to know of a study, beyond what the window shows."""

from datetime import datetime

from sqlalchemy import select

from hrgr_db.database import Transaction
from hrgr_db.tables.studies import StudyRow


def received_at(tx: Transaction, study_id: int) -> datetime:
    return tx.get_one(StudyRow, study_id).received_at


def views_reported(tx: Transaction, study_id: int) -> int | None:
    """How many readable images it had when its report was begun or signed."""
    return tx.scalar(select(StudyRow.reported_image_revision).filter_by(id=study_id))
