"""Co-signing: residents' texts that wait for an attending, and the record of each co-signature.

A resident's report or addendum is kept as a preliminary version. The working text names that
version until an attending signs, and a co-signature then ties it to the final text.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, exists, func, select, union

from hrgr_core.reports.report import Report
from hrgr_db import audit, reports
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.records import Grade, Status, User
from hrgr_db.reports import ReportVersion
from hrgr_db.tables.reports import (
    AddendumRow,
    CosignatureRow,
    ReopeningRow,
    ReportVersionRow,
    SignedReportRow,
    WorkingAddendumRow,
    WorkingReportRow,
)
from hrgr_db.tables.studies import StudyRow

_IS_NOT_REOPENED = ~exists().where(ReopeningRow.report_id == CosignatureRow.report_id)


@dataclass(frozen=True)
class Feedback:
    """What an attending says of a resident's text. It never leaves the workspace."""

    grade: Grade | None = None
    comment: str = ""


@dataclass(frozen=True)
class Cosignature:
    """A resident's text, and what an attending signed in its place."""

    id: int
    study_id: int
    version: int
    """It is 1 for the report, one more for each addendum, and 0 for one that was declined."""
    preliminary: ReportVersion
    final: Report
    """For an addendum, its text is in the findings, as it is in `preliminary`."""
    attending: str
    signed_at: datetime
    feedback: Feedback

    @property
    def is_declined(self) -> bool:
        """Whether the attending signed nothing in the addendum's place."""
        return self.version == 0


def waiting_reports() -> Select[int]:
    """Return a query for the ids of the studies whose report waits for an attending."""
    return select(WorkingReportRow.study_id).where(WorkingReportRow.preliminary_id.is_not(None))


def waiting_ids(tx: Transaction) -> set[int]:
    """Return the ids of the studies whose report or addendum waits for an attending."""
    addenda = select(WorkingAddendumRow.study_id).where(
        WorkingAddendumRow.preliminary_id.is_not(None)
    )
    waiting = union(waiting_reports(), addenda).subquery()
    status = select(StudyRow.status).where(StudyRow.id == waiting.c.study_id).scalar_subquery()
    return set(tx.scalars(select(waiting.c.study_id).where(status != Status.REMOVED)))


def add(
    tx: Transaction,
    study_id: int,
    preliminary: ReportVersion,
    signer: User,
    feedback: Feedback,
    *,
    is_declined: bool = False,
) -> None:
    """Tie a resident's text to what has just been signed, or record that it is declined."""
    report_id, addendum_id = (
        tx.scalar(select(func.max(rows.id)).where(rows.study_id == study_id))
        for rows in (SignedReportRow, AddendumRow)
    )
    row = CosignatureRow(
        study_id=study_id,
        preliminary_id=preliminary.id,
        resident_id=preliminary.author_id,
        report_id=report_id,
        addendum_id=addendum_id if preliminary.is_addendum and not is_declined else None,
        grade=feedback.grade,
        comment=feedback.comment,
        author_id=signer.id,
        author_name=signer.name,
    )
    tx.add(row)
    tx.flush()
    act = AuditAction.DECLINED if is_declined else AuditAction.COSIGNED
    audit.record(tx, act, signer, study_id=study_id, sealed_id=row.id)


def of_study(tx: Transaction, study_id: int) -> list[Cosignature]:
    """Return the co-signatures of a study's report and addenda, the oldest first."""
    query = select(CosignatureRow).filter_by(study_id=study_id).where(_IS_NOT_REOPENED)
    return [_cosignature(tx, row) for row in tx.scalars(query.order_by(CosignatureRow.id)).all()]


def of_resident(tx: Transaction, resident_id: int, limit: int) -> list[Cosignature]:
    """Return the latest co-signatures of a resident's texts, the newest first."""
    query = _of_resident(resident_id).order_by(CosignatureRow.id.desc()).limit(limit)
    return [_cosignature(tx, row) for row in tx.scalars(query).all()]


def count_after(tx: Transaction, resident_id: int, after: int) -> int:
    """Return how many of a resident's co-signatures have an id above `after`."""
    later = _of_resident(resident_id).where(CosignatureRow.id > after).subquery()
    return tx.execute(select(func.count()).select_from(later)).scalar_one()


def _of_resident(resident_id: int) -> Select[CosignatureRow]:
    status = select(StudyRow.status).where(StudyRow.id == CosignatureRow.study_id).scalar_subquery()
    own = select(CosignatureRow).filter_by(resident_id=resident_id)
    return own.where(_IS_NOT_REOPENED, status != Status.REMOVED)


def _cosignature(tx: Transaction, row: CosignatureRow) -> Cosignature:
    version = 1
    preliminary = reports.version_from_row(tx.get_one(ReportVersionRow, row.preliminary_id))
    if row.addendum_id is None and preliminary.is_addendum:
        version, final = 0, Report()
    elif row.addendum_id is None:
        final = reports.report_from_row(tx.get_one(SignedReportRow, row.report_id))
    else:
        final = Report.of_addendum(tx.get_one(AddendumRow, row.addendum_id).text)
        so_far = (AddendumRow.study_id == row.study_id, AddendumRow.id <= row.addendum_id)
        version += tx.execute(select(func.count()).where(*so_far)).scalar_one()
    return Cosignature(
        row.id,
        row.study_id,
        version,
        preliminary,
        final,
        row.author_name,
        row.written_at,
        Feedback(row.grade, row.comment),
    )
