"""Reopening a report in the seconds after it was signed, before it has gone anywhere.

The signed report stays as it is. A reopening says that it no longer counts, and its text becomes
the study's working report again. The next signature adds another signed report.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import or_, select, update

from hrgr_core.errors import HrgrError
from hrgr_core.reports.report import Report
from hrgr_core.translation import mark, tr
from hrgr_db import audit, outbox, reports, studies
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.database import Transaction, last_id
from hrgr_db.records import Status, User
from hrgr_db.reports import IS_NOT_REOPENED, Signature
from hrgr_db.tables.audit import AuditRow
from hrgr_db.tables.reports import CosignatureRow, ReopeningRow, SignedReportRow
from hrgr_db.tables.studies import StudyRow

_HAS_LEFT = mark("It has been sent, exported, printed or copied.")
_HAS_CHANGED = mark("The study has changed since it was signed.")
_HAS_ADDENDUM = mark("It has an addendum.")
_OBSTACLES = {
    AuditAction.EXPORTED: _HAS_LEFT,
    AuditAction.PRINTED: _HAS_LEFT,
    AuditAction.COPIED: _HAS_LEFT,
    AuditAction.SENT: _HAS_LEFT,
    AuditAction.ADDED_ADDENDUM: _HAS_ADDENDUM,
    AuditAction.DECLINED: _HAS_CHANGED,
    AuditAction.MOVED: _HAS_CHANGED,
    AuditAction.REMOVED: _HAS_CHANGED,
    AuditAction.REJECTED: _HAS_CHANGED,
    AuditAction.RESTORED: mark("The workspace has been restored, so it may have been sent."),
}
"""The actions that make a signature final, each with its reason."""


class CannotReopenError(HrgrError):
    """Raised with the reason why a signed report cannot be reopened."""


@dataclass(frozen=True)
class Reopening:
    """A report as it was signed, and who reopened it."""

    report: Report
    signature: Signature
    author: str
    reopened_at: datetime


def reopen(tx: Transaction, study_id: int, reader: User) -> None:
    """Make a study's signed report its working report again, and withdraw it from the outbox.

    A co-signed report is the resident's preliminary report again, with the attending's changes.
    """
    row = tx.scalar(select(SignedReportRow).filter_by(study_id=study_id).where(IS_NOT_REOPENED))
    if row is None:
        raise CannotReopenError(tr("It is not signed."))
    if reason := _refusal(tx, row, reader):
        raise CannotReopenError(tr(reason))
    reopening = ReopeningRow(
        study_id=study_id, report_id=row.id, author_id=reader.id, author_name=reader.name
    )
    tx.add(reopening)
    cosigned = select(CosignatureRow.preliminary_id).filter_by(study_id=study_id, report_id=row.id)
    preliminary_id = tx.scalar(cosigned)
    status = Status.PRELIMINARY if preliminary_id else Status.IN_PROGRESS
    tx.execute(update(StudyRow).filter_by(id=study_id).values(status=status, triaged_at=now()))
    reports.save(tx, studies.get_study(tx, study_id), reports.report_from_row(row), reader)
    reports.await_cosigning(tx, study_id, preliminary_id)
    outbox.withdraw_after_reopening(tx, study_id)
    audit.record(tx, AuditAction.REOPENED, reader, study_id=study_id, sealed_id=reopening.id)


def of_study(tx: Transaction, study_id: int) -> list[Reopening]:
    """Return a study's reopenings, the oldest first."""
    query = (
        select(SignedReportRow, ReopeningRow)
        .join(ReopeningRow, ReopeningRow.report_id == SignedReportRow.id)
        .where(ReopeningRow.study_id == study_id)
        .order_by(ReopeningRow.id)
    )
    return [
        Reopening(
            reports.report_from_row(signed),
            reports.signature_from_row(signed),
            reopening.author_name,
            reopening.written_at,
        )
        for signed, reopening in tx.execute(query)
    ]


def revision(tx: Transaction) -> int:
    """Return a number that rises with each reopening of any report."""
    return last_id(tx, ReopeningRow)


def _refusal(tx: Transaction, signed: SignedReportRow, reader: User) -> str:
    """Return why the reader cannot reopen a report, or "" if they can."""
    study_id = signed.study_id
    if signed.signer_id != reader.id:
        return mark("Only its signer can reopen it.")
    if signed.reopenable_until is None or signed.reopenable_until <= now():
        return mark("The time for that has passed.")
    if outbox.may_have_left(tx, study_id):
        return _HAS_LEFT
    if reports.working_addenda(tx, study_id):
        return _HAS_ADDENDUM
    signing = select(AuditRow.id).filter_by(
        study_id=study_id, act=AuditAction.SIGNED.value, sealed_id=signed.id
    )
    later = select(AuditRow.act).where(
        AuditRow.id > signing.scalar_subquery(),
        AuditRow.act.in_([act.value for act in _OBSTACLES]),
        or_(AuditRow.study_id == study_id, AuditRow.act == AuditAction.RESTORED.value),
    )
    act = tx.scalar(later.order_by(AuditRow.id).limit(1))
    return _OBSTACLES[AuditAction(act)] if act else ""
