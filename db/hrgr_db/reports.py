"""A study's working report, and the signed one that takes its place.

Every write names the report revision that its author last saw, and fails if that has moved on.
"""

from typing import Any

import msgspec
from sqlalchemy import delete, func, select, update

from hrgr_core.provenance import SourcedText, Span
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.errors import StaleImagesError, StaleReportError
from hrgr_db.records import Status, Study, User
from hrgr_db.report_records import Report, Signature
from hrgr_db.tables.reports import ReportColumns, SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import StudyRow


def working(tx: Transaction, study_id: int) -> Report | None:
    row = tx.scalar(select(WorkingReportRow).filter_by(study_id=study_id))
    return _report(row) if row else None


def signed(tx: Transaction, study_id: int) -> tuple[Report, Signature] | None:
    row = tx.scalar(select(SignedReportRow).filter_by(study_id=study_id))
    return (_report(row), _signature(row)) if row else None


def save(tx: Transaction, seen: Study, report: Report, author: User | None) -> None:
    """`seen` is the study as its author has it on screen."""
    # The report stays tied to the views that it was begun on, so a later one keeps its flag.
    begun_on = func.coalesce(StudyRow.reported_image_revision, seen.image_revision)
    _advance(tx, seen, status=Status.IN_PROGRESS, reported_image_revision=begun_on)
    tx.execute(delete(WorkingReportRow).filter_by(study_id=seen.id))
    author_id = author.id if author else None
    tx.add(WorkingReportRow(**_columns(seen, report), author_id=author_id, saved_at=now()))


def sign(
    tx: Transaction,
    seen: Study,
    report: Report,
    signer: User | None,
    confirmed: tuple[str, ...] = (),
) -> None:
    """Without a signer, the report is marked as imported: it was signed somewhere else."""
    image_revision = _advance(
        tx, seen, status=Status.SIGNED, reported_image_revision=seen.image_revision
    )
    if image_revision != seen.image_revision:
        raise StaleImagesError("A new view of this study has arrived; look at it, then sign.")
    tx.execute(delete(WorkingReportRow).filter_by(study_id=seen.id))
    tx.add(
        SignedReportRow(
            **_columns(seen, report),
            imported=signer is None,
            signer_id=signer.id if signer else None,
            signer_name=signer.name if signer else None,
            confirmed=list(confirmed),
        )
    )


def _advance(tx: Transaction, seen: Study, **values: Any) -> int:
    """Check and raise the revision in one statement, so that of two writers only one passes."""
    image_revision: int | None = tx.scalar(
        update(StudyRow)
        .filter_by(id=seen.id, report_revision=seen.report_revision)
        .where(StudyRow.status != Status.SIGNED)
        .values(report_revision=seen.report_revision + 1, **values)
        .returning(StudyRow.image_revision)
    )
    if image_revision is not None:
        return image_revision
    if tx.scalar(select(StudyRow.status).filter_by(id=seen.id)) is Status.SIGNED:
        raise StaleReportError("This report has already been signed in another window.")
    raise StaleReportError("This report has been changed in another window.")


def _columns(study: Study, report: Report) -> dict[str, Any]:
    return {
        "study_id": study.id,
        "draft_id": report.draft_id,
        "indication": report.indication,
        "findings": report.findings.text,
        "spans": msgspec.to_builtins(report.findings.spans),
        "impression": report.impression,
    }


def _report(row: ReportColumns) -> Report:
    findings = SourcedText(row.findings, msgspec.convert(row.spans, tuple[Span, ...]))
    return Report(row.indication, findings, row.impression, row.draft_id)


def _signature(row: SignedReportRow) -> Signature:
    return Signature(row.signer_name, row.signed_at, tuple(row.confirmed))
