"""One reader going on with another's report, at the cost of nobody's text."""

from sqlalchemy import select, update

from hrgr_core.reports.report import Report
from hrgr_db import audit, leases, reports, users
from hrgr_db.audit_records import Act
from hrgr_db.database import Transaction
from hrgr_db.records import Status, User
from hrgr_db.tables.reports import WorkingReportRow
from hrgr_db.tables.studies import StudyRow


def take_over(tx: Transaction, study_id: int, taker: User) -> None:
    """The text so far goes on record, and whoever had it on screen can no longer write."""
    row = tx.scalar(select(WorkingReportRow).filter_by(study_id=study_id))
    if row and (report := reports.working(tx, study_id)):
        keep_displaced(tx, study_id, report, users.get(tx, row.author_id or taker.id))
    unsigned = update(StudyRow).filter_by(id=study_id).where(StudyRow.status != Status.SIGNED)
    tx.execute(unsigned.values(report_revision=StudyRow.report_revision + 1))
    leases.end(tx, study_id)
    audit.record(tx, Act.TOOK_OVER, taker, study_id=study_id)


def keep_anothers(tx: Transaction, study_id: int, new: Report, author: User | None) -> None:
    """Before `new` replaces someone else's text. A hold can end without a take-over."""
    last_id = tx.scalar(select(WorkingReportRow.author_id).filter_by(study_id=study_id))
    if last_id is None or (author and author.id == last_id):
        return
    if (old := reports.working(tx, study_id)) and old.sections != new.sections:
        keep_displaced(tx, study_id, old, users.get(tx, last_id))


def keep_displaced(tx: Transaction, study_id: int, report: Report, author: User) -> None:
    """Into the history, for a text that someone else's has replaced, or is about to."""
    if all(version.report != report for version in reports.versions(tx, study_id)):
        reports.add_version(tx, study_id, report, author, Status.IN_PROGRESS, displaced=True)
