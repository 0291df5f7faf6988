"""A study's working report, and the signed one that takes its place.

Every write names the report revision that its author last saw, and fails if that has moved on.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec
from sqlalchemy import delete, func, select, update

from hrgr_core.drafts import Draft
from hrgr_core.provenance import SourcedText, Span
from hrgr_core.reports.report import Communication, Report, SuggestedImpression
from hrgr_core.translation import tr
from hrgr_db import audit, drafts, leases
from hrgr_db.audit_records import Act
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.errors import StaleImagesError, StaleReportError
from hrgr_db.records import Status, Study, User
from hrgr_db.report_records import ReportVersion, Signature, SignedReport
from hrgr_db.tables.reports import (
    ReportColumns,
    ReportVersionRow,
    SignedReportRow,
    WorkingReportRow,
)
from hrgr_db.tables.studies import StudyRow

IS_NOT_REMOVED = SignedReportRow.study_id.not_in(
    select(StudyRow.id).filter_by(status=Status.REMOVED).correlate(None)
)


def working(tx: Transaction, study_id: int) -> Report | None:
    row = tx.scalar(select(WorkingReportRow).filter_by(study_id=study_id))
    if row is None:
        return None
    return replace(
        _report(row), suggestion=msgspec.convert(row.suggestion, SuggestedImpression | None)
    )


def signed(tx: Transaction, study_id: int) -> tuple[Report, Signature] | None:
    row = tx.scalar(select(SignedReportRow).filter_by(study_id=study_id))
    return (_report(row), _signature(row)) if row else None


def signed_page(tx: Transaction, after: int = 0, limit: int = 500) -> list[SignedReport]:
    """In the order of signing, less removed studies. For the next page, `after` is the last id."""
    query = select(SignedReportRow).where(SignedReportRow.id > after, IS_NOT_REMOVED)
    rows = tx.scalars(query.order_by(SignedReportRow.id).limit(limit))
    read = [(row, _report(row)) for row in rows]
    known = drafts.with_ids(tx, {each for _, report in read for each in report.draft_ids})
    return [
        SignedReport(row.id, row.study_id, report, _signature(row), _sources(report, known))
        for row, report in read
    ]


def sources(tx: Transaction, study_id: int, report: Report) -> dict[int | None, Draft]:
    """The drafts that the findings refer to, by `Origin.redraft`."""
    known = drafts.with_ids(tx, report.draft_ids, study_id)
    if known.keys() != report.draft_ids:
        raise StaleReportError(tr("This report refers to a draft of another study."))
    return _sources(report, known)


def versions(tx: Transaction, study_id: int) -> list[ReportVersion]:
    query = select(ReportVersionRow).filter_by(study_id=study_id).order_by(ReportVersionRow.id)
    return [
        ReportVersion(
            row.author_name,
            row.written_at,
            row.status,
            msgspec.convert(row.content, Report),
            row.displaced,
        )
        for row in tx.scalars(query)
    ]


def save(tx: Transaction, seen: Study, report: Report, author: User | None) -> None:
    """`seen` is the study as its author has it on screen. A preliminary report stays so."""
    _keep(tx, seen, report, author)


def park(tx: Transaction, seen: Study, report: Report, author: User) -> None:
    """It stays parked until it is next saved."""
    _keep(tx, seen, report, author, parked=True)
    add_version(tx, seen.id, report, author, Status.IN_PROGRESS)


def mark_preliminary(tx: Transaction, seen: Study, report: Report, author: User) -> None:
    _check_views(seen, _keep(tx, seen, report, author, status=Status.PRELIMINARY))
    version_id = add_version(tx, seen.id, report, author, Status.PRELIMINARY)
    audit.record(tx, Act.MARKED_PRELIMINARY, author, study_id=seen.id, sealed_id=version_id)


def rewrite_working(tx: Transaction, study: Study, report: Report) -> None:
    """Its author and its time stay. The caller raises the revision."""
    row = update(WorkingReportRow).filter_by(study_id=study.id)
    tx.execute(row.values(**_columns(study, report)))


def _keep(
    tx: Transaction,
    seen: Study,
    report: Report,
    author: User | None,
    *,
    status: Status = Status.IN_PROGRESS,
    parked: bool = False,
) -> int:
    if tx.scalar(select(StudyRow.status).filter_by(id=seen.id)) is Status.PRELIMINARY:
        status = Status.PRELIMINARY
    # The report stays tied to the views that it was begun on, so a later one keeps its flag.
    begun_on = func.coalesce(StudyRow.reported_image_revision, seen.image_revision)
    image_revision = _advance(tx, seen, status=status, reported_image_revision=begun_on)
    tx.execute(delete(WorkingReportRow).filter_by(study_id=seen.id))
    author_id = author.id if author else None
    tx.add(
        WorkingReportRow(
            **_columns(seen, report),
            author_id=author_id,
            saved_at=now(),
            parked=parked,
            suggestion=msgspec.to_builtins(report.suggestion),
        )
    )
    return image_revision


def add_version(
    tx: Transaction,
    study_id: int,
    report: Report,
    author: User,
    status: Status,
    *,
    displaced: bool = False,
) -> int:
    row = ReportVersionRow(
        study_id=study_id,
        status=status,
        displaced=displaced,
        content=msgspec.to_builtins(report),
        author_id=author.id,
        author_name=author.name,
    )
    tx.add(row)
    tx.flush()
    return row.id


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
    _check_views(seen, image_revision)
    tx.execute(delete(WorkingReportRow).filter_by(study_id=seen.id))
    leases.end(tx, seen.id)
    row = SignedReportRow(
        **_columns(seen, report),
        imported=signer is None,
        signer_id=signer.id if signer else None,
        signer_name=signer.name if signer else None,
        confirmed=list(confirmed),
    )
    tx.add(row)
    tx.flush()
    act = Act.SIGNED if signer else Act.IMPORTED_REPORT
    audit.record(tx, act, signer, study_id=seen.id, sealed_id=row.id)


def _check_views(seen: Study, image_revision: int) -> None:
    if image_revision != seen.image_revision:
        raise StaleImagesError(tr("A new view of this study has arrived; look at it, then sign."))


def _advance(tx: Transaction, seen: Study, **values: Any) -> int:
    """Check and raise the revision in one statement, so that of two writers only one passes."""
    image_revision: int | None = tx.scalar(
        update(StudyRow)
        .filter_by(id=seen.id, report_revision=seen.report_revision)
        .where(StudyRow.status.not_in((Status.SIGNED, Status.REMOVED)))
        .values(report_revision=seen.report_revision + 1, **values)
        .returning(StudyRow.image_revision)
    )
    if image_revision is not None:
        return image_revision
    present = tx.get_one(StudyRow, seen.id, populate_existing=True)
    if present.status is Status.REMOVED:
        raise StaleReportError(tr("This study has been removed."))
    if present.status is Status.SIGNED:
        raise StaleReportError(tr("This report has already been signed in another window."))
    if present.patient_id != seen.patient.id:
        raise StaleReportError(tr("This study has been moved to another patient."))
    raise StaleReportError(tr("This report has been changed in another window."))


def _columns(study: Study, report: Report) -> dict[str, Any]:
    return {
        "study_id": study.id,
        "draft_id": report.draft_id,
        "indication": report.indication,
        "findings": report.findings.text,
        "spans": msgspec.to_builtins(report.findings.spans),
        "impression": report.impression,
        "technique": report.technique,
        "comparison": report.comparison,
        "told_to": report.told.person if report.told else None,
        "told_at": report.told.at if report.told else None,
        "ticks": report.ticks,
    }


def _report(row: ReportColumns) -> Report:
    findings = SourcedText(row.findings, msgspec.convert(row.spans, tuple[Span, ...]))
    told = Communication(row.told_to, row.told_at) if row.told_to and row.told_at else None
    return Report(
        row.indication,
        findings,
        row.impression,
        row.draft_id,
        row.technique,
        row.comparison,
        told,
        row.ticks,
    )


def _sources(report: Report, known: Mapping[int, Draft]) -> dict[int | None, Draft]:
    return {None if each == report.draft_id else each: known[each] for each in report.draft_ids}


def _signature(row: SignedReportRow) -> Signature:
    return Signature(row.signer_name, row.signed_at, tuple(row.confirmed))
