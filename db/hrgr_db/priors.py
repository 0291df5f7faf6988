"""A patient's studies in the order in which they were performed."""

from sqlalchemy import select

from hrgr_db import studies
from hrgr_db.database import Transaction
from hrgr_db.records import Status, Study
from hrgr_db.tables.studies import StudyRow


def before(tx: Transaction, study: Study) -> list[Study]:
    """Newest first. A study whose date or time leaves the order in doubt is left out."""
    day, moment = study.exam.performed_on, study.exam.performed_at
    if day is None:
        return []
    earlier = StudyRow.performed_on < day
    if moment is not None:
        earlier |= (StudyRow.performed_on == day) & (StudyRow.performed_at < moment)
    query = (
        select(StudyRow)
        .where(StudyRow.patient_id == study.patient.id, earlier)
        .where(StudyRow.status != Status.REMOVED)
        .order_by(StudyRow.performed_on.desc(), StudyRow.performed_at.desc().nulls_last())
    )
    return [studies.from_row(row) for row in tx.scalars(query.order_by(StudyRow.id.desc()))]
