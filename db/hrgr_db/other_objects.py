"""DICOM files that are kept but never shown, such as dose reports and rejection notes."""

from sqlalchemy import select

from hrgr_db.database import Transaction
from hrgr_db.tables.studies import OtherObjectRow


def add(tx: Transaction, study_uid: str, path: str) -> bool:
    """Return whether the file is new. `path` is relative to the workspace."""
    is_new = tx.scalar(select(OtherObjectRow.id).filter_by(path=path).limit(1)) is None
    if is_new:
        tx.add(OtherObjectRow(study_uid=study_uid, path=path))
    return is_new
