"""The addenda that come with an archive's reports. `reports.sign` stores the reports themselves."""

from datetime import datetime

from hrgr_db import audit
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.tables.reports import AddendumRow


def add_addendum(
    tx: Transaction, study_id: int, text: str, author: str, written_at: datetime
) -> None:
    """Add an addendum that was signed elsewhere, and seal it in the audit trail."""
    row = AddendumRow(study_id=study_id, text=text, author_name=author, written_at=written_at)
    tx.add(row)
    tx.flush()
    act = AuditAction.ADDED_ADDENDUM
    audit.record(tx, act, study_id=study_id, detail="imported", sealed_id=row.id)
