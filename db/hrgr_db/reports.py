"""A study's working report, the signed report that replaces it, and its addenda.

Every write of a report takes `seen`, the study as its author has it on screen, and fails if the
report revision has changed since. Versions, signed reports and addenda are append-only.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import delete, exists, func, select, update

from hrgr_core.drafts import Draft
from hrgr_core.errors import HrgrError
from hrgr_core.reports.provenance import SourcedText, Span
from hrgr_core.reports.report import Communication, Report, SuggestedImpression
from hrgr_core.translation import tr
from hrgr_db import audit, leases, studies, users
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.drafts import drafts_by_id, sources_of
from hrgr_db.errors import StaleImagesError, StaleReportError
from hrgr_db.records import Status, Study, User
from hrgr_db.tables.reports import (
    AddendumRow,
    ReopeningRow,
    ReportColumns,
    ReportVersionRow,
    SignedReportRow,
    WorkingAddendumRow,
    WorkingReportRow,
)
from hrgr_db.tables.studies import StudyRow

IS_NOT_REMOVED = SignedReportRow.study_id.not_in(
    select(StudyRow.id).filter_by(status=Status.REMOVED).correlate(None)
)
"""The condition that a signed report's study has not been removed."""
IS_NOT_REOPENED = ~exists().where(ReopeningRow.report_id == SignedReportRow.id)
"""The condition that a signed report still counts. At most one of a study's does."""


@dataclass(frozen=True)
class SignedElsewhere:
    """As much as is known of an imported report's signature."""

    signer: str = ""
    at: datetime | None = None


@dataclass(frozen=True)
class Signature:
    """Who signed a report, and when."""

    signer: str | None
    """The name at the time of signing; None for a report that was imported as signed."""
    signed_at: datetime
    confirmed: tuple[str, ...] = ()
    """The findings that the model could not assess and the signer confirmed as reported."""
    reopenable_until: datetime | None = None
    elsewhere: SignedElsewhere = SignedElsewhere()


@dataclass(frozen=True)
class SignedReport:
    """A signed report, with the drafts that it was written from."""

    id: int
    """It rises in the order of signing."""
    study_id: int
    report: Report
    signature: Signature
    drafts: dict[int | None, Draft]
    """The drafts by `Origin.redraft`, so the first draft is under None."""


@dataclass(frozen=True)
class Addendum:
    """Signed text that was added to a signed report."""

    author: str
    written_at: datetime
    text: str


@dataclass(frozen=True)
class ReportVersion:
    """A report as it was when it was parked, marked preliminary or displaced."""

    author: str
    written_at: datetime
    status: Status
    report: Report
    is_displaced: bool = False
    """It was kept because another reader's text replaced it."""
    is_addendum: bool = False
    """It is a resident's addendum, as `Report.of_addendum` gives it."""
    id: int = 0
    author_id: int = 0


def save(tx: Transaction, seen: Study, report: Report, author: User | None) -> None:
    """Save the working report. A preliminary report stays preliminary."""
    _store_working(tx, seen, report, author)


def park(tx: Transaction, seen: Study, report: Report, author: User) -> None:
    """Save the working report and a version of it, and mark it parked until its next save."""
    _store_working(tx, seen, report, author, parked=True)
    _add_version(tx, seen.id, report, author, Status.IN_PROGRESS)


def mark_preliminary(
    tx: Transaction, seen: Study, report: Report, author: User, *, needs_cosigning: bool = False
) -> None:
    """Save the working report as preliminary, and seal a version in the audit trail."""
    _check_views(seen, _store_working(tx, seen, report, author, status=Status.PRELIMINARY))
    version_id = _add_version(tx, seen.id, report, author, Status.PRELIMINARY)
    audit.record(tx, AuditAction.MARKED_PRELIMINARY, author, study_id=seen.id, sealed_id=version_id)
    if needs_cosigning:
        await_cosigning(tx, seen.id, version_id)


def await_cosigning(tx: Transaction, study_id: int, version_id: int | None) -> None:
    """Have the working report wait for an attending as this version, or with None no longer."""
    working = update(WorkingReportRow).filter_by(study_id=study_id)
    tx.execute(working.values(preliminary_id=version_id))


def awaiting_cosigning(tx: Transaction, study_id: int) -> ReportVersion | None:
    """Return the resident's version of the working report, if it waits for an attending."""
    query = select(ReportVersionRow).join(
        WorkingReportRow, WorkingReportRow.preliminary_id == ReportVersionRow.id
    )
    row = tx.scalar(query.where(WorkingReportRow.study_id == study_id))
    return version_from_row(row) if row else None


def sign(
    tx: Transaction,
    seen: Study,
    report: Report,
    signer: User | None,
    confirmed: tuple[str, ...] = (),
    reopenable_for: timedelta = timedelta(),
    elsewhere: SignedElsewhere = SignedElsewhere(),
) -> None:
    """Replace the working report with a signed one, and seal that in the audit trail.

    Without a signer, the report is marked as imported, which means that it was signed elsewhere.
    """
    image_revision = _advance_revision(
        tx, seen, status=Status.SIGNED, reported_image_revision=seen.image_revision
    )
    _check_views(seen, image_revision)
    tx.execute(delete(WorkingReportRow).filter_by(study_id=seen.id))
    leases.revoke(tx, seen.id)
    row = SignedReportRow(
        **_columns(seen, report),
        imported=signer is None,
        signer_id=signer.id if signer else None,
        signer_name=signer.name if signer else elsewhere.signer or None,
        signed_at=elsewhere.at or now(),
        imported_at=now() if elsewhere.at else None,
        confirmed=list(confirmed),
        reopenable_until=now() + reopenable_for if reopenable_for else None,
        reopening_id=tx.scalar(select(func.max(ReopeningRow.id)).filter_by(study_id=seen.id)),
    )
    tx.add(row)
    tx.flush()
    act = AuditAction.SIGNED if signer else AuditAction.IMPORTED_REPORT
    audit.record(tx, act, signer, study_id=seen.id, sealed_id=row.id)


def working_report(tx: Transaction, study_id: int) -> Report | None:
    """Return the study's unsigned report, if it has one."""
    row = tx.scalar(select(WorkingReportRow).filter_by(study_id=study_id))
    if row is None:
        return None
    return replace(
        report_from_row(row), suggestion=msgspec.convert(row.suggestion, SuggestedImpression | None)
    )


def signed_report(tx: Transaction, study_id: int) -> tuple[Report, Signature] | None:
    """Return the study's signed report and its signature, if it has one."""
    row = tx.scalar(select(SignedReportRow).filter_by(study_id=study_id).where(IS_NOT_REOPENED))
    return (report_from_row(row), signature_from_row(row)) if row else None


def signed_page(tx: Transaction, after: int = 0, limit: int = 500) -> list[SignedReport]:
    """Return a page of signed reports in the order of signing, without removed or reopened ones.

    For the next page, pass the last id as `after`.
    """
    query = select(SignedReportRow).where(
        SignedReportRow.id > after, IS_NOT_REMOVED, IS_NOT_REOPENED
    )
    return _with_drafts(tx, tx.scalars(query.order_by(SignedReportRow.id).limit(limit)))


def signed_of(
    tx: Transaction, study_ids: Collection[int], *, that_count: bool = True
) -> list[SignedReport]:
    """Return these studies' signed reports that count, or else the removed and reopened ones."""
    counts = IS_NOT_REMOVED & IS_NOT_REOPENED
    query = select(SignedReportRow).where(SignedReportRow.study_id.in_(study_ids))
    query = query.where(counts if that_count else ~counts).order_by(SignedReportRow.id)
    return _with_drafts(tx, tx.scalars(query))


def _with_drafts(tx: Transaction, rows: Iterable[SignedReportRow]) -> list[SignedReport]:
    read = [(row, report_from_row(row)) for row in rows]
    known = drafts_by_id(tx, {each for _, report in read for each in report.draft_ids})
    return [
        SignedReport(
            row.id, row.study_id, report, signature_from_row(row), sources_of(report, known)
        )
        for row, report in read
    ]


def versions_of(tx: Transaction, study_id: int) -> list[ReportVersion]:
    """Return the kept versions of a study's report, the oldest first."""
    query = select(ReportVersionRow).filter_by(study_id=study_id).order_by(ReportVersionRow.id)
    return [version_from_row(row) for row in tx.scalars(query)]


def rewrite_working(tx: Transaction, study: Study, report: Report) -> None:
    """Replace the working text but keep its author and time. The caller raises the revision."""
    row = update(WorkingReportRow).filter_by(study_id=study.id)
    tx.execute(row.values(**_columns(study, report)))


def take_over(tx: Transaction, study_id: int, taker: User) -> None:
    """Let a reader continue another's report.

    The text so far is kept as a version, and whoever had it on screen can no longer save.
    """
    row = tx.scalar(select(WorkingReportRow).filter_by(study_id=study_id))
    if row and (report := working_report(tx, study_id)):
        archive_displaced(tx, study_id, report, users.get_user(tx, row.author_id or taker.id))
    unsigned = update(StudyRow).filter_by(id=study_id).where(StudyRow.status != Status.SIGNED)
    tx.execute(unsigned.values(report_revision=StudyRow.report_revision + 1))
    leases.revoke(tx, study_id)
    audit.record(tx, AuditAction.TOOK_OVER, taker, study_id=study_id)


def archive_other_authors_text(
    tx: Transaction, study_id: int, new: Report, author: User | None
) -> None:
    """Keep the working text as a version if another author is about to replace it.

    This can happen without a take-over, since a lease can expire.
    """
    last_id = tx.scalar(select(WorkingReportRow.author_id).filter_by(study_id=study_id))
    if last_id is None or (author and author.id == last_id):
        return
    if (old := working_report(tx, study_id)) and old.sections != new.sections:
        archive_displaced(tx, study_id, old, users.get_user(tx, last_id))


def archive_displaced(tx: Transaction, study_id: int, report: Report, author: User) -> None:
    """Keep a text that another reader's replaces as a version, unless it is one already."""
    if all(version.report != report for version in versions_of(tx, study_id)):
        _add_version(tx, study_id, report, author, Status.IN_PROGRESS, displaced=True)


def add_addendum(tx: Transaction, study_id: int, text: str, author: User) -> None:
    """Sign an addendum, seal it in the audit trail, and clear its working text."""
    _check_takes_addendum(tx, study_id)
    row = AddendumRow(study_id=study_id, text=text, author_id=author.id, author_name=author.name)
    tx.add(row)
    tx.flush()
    audit.record(tx, AuditAction.ADDED_ADDENDUM, author, study_id=study_id, sealed_id=row.id)
    save_working_addendum(tx, study_id, "", author)


def add_preliminary_addendum(tx: Transaction, study_id: int, text: str, author: User) -> None:
    """Seal a resident's addendum as a version, and have it wait for an attending."""
    _check_takes_addendum(tx, study_id)
    content = Report.of_addendum(text)
    version_id = _add_version(tx, study_id, content, author, Status.PRELIMINARY, is_addendum=True)
    act = AuditAction.MARKED_PRELIMINARY
    audit.record(tx, act, author, study_id=study_id, detail="addendum", sealed_id=version_id)
    save_working_addendum(tx, study_id, text, author, version_id)


def addenda_awaiting_cosigning(tx: Transaction, study_id: int) -> dict[int, ReportVersion]:
    """Return the residents' waiting addenda, by the id of each reader whose text continues one."""
    query = select(WorkingAddendumRow.author_id, ReportVersionRow).join(
        ReportVersionRow, WorkingAddendumRow.preliminary_id == ReportVersionRow.id
    )
    rows = tx.execute(query.where(WorkingAddendumRow.study_id == study_id))
    return {author_id: version_from_row(row) for author_id, row in rows}


def end_preliminary_addendum(tx: Transaction, study_id: int, version: ReportVersion) -> None:
    """Stop an addendum's wait. Whatever somebody has changed in it since stays their own text."""
    its = {"study_id": study_id, "preliminary_id": version.id}
    tx.execute(delete(WorkingAddendumRow).filter_by(**its, text=version.report.findings.text))
    tx.execute(update(WorkingAddendumRow).filter_by(**its).values(preliminary_id=None))


def addenda_of(tx: Transaction, study_id: int) -> tuple[Addendum, ...]:
    """Return a study's signed addenda, the oldest first."""
    rows = tx.scalars(select(AddendumRow).filter_by(study_id=study_id).order_by(AddendumRow.id))
    return tuple(Addendum(row.author_name, row.written_at, row.text) for row in rows)


def save_working_addendum(
    tx: Transaction, study_id: int, text: str, author: User, preliminary_id: int | None = None
) -> None:
    """Save the text of an unsigned addendum. An empty text deletes it.

    It continues the resident's version `preliminary_id`, or else the one that it did before.
    """
    own = {"study_id": study_id, "author_id": author.id}
    replaced = delete(WorkingAddendumRow).filter_by(**own)
    before = tx.scalar(replaced.returning(WorkingAddendumRow.preliminary_id))
    if text:
        tx.add(WorkingAddendumRow(**own, text=text, preliminary_id=preliminary_id or before))


def working_addenda(tx: Transaction, study_id: int) -> dict[int, str]:
    """Return the text of a study's unsigned addenda, by the author's id."""
    rows = tx.scalars(select(WorkingAddendumRow).filter_by(study_id=study_id))
    return {row.author_id: row.text for row in rows}


def ids_with_working_addendum(tx: Transaction) -> list[int]:
    """Return the ids of the studies for which someone has begun an addendum."""
    return sorted(set(tx.scalars(select(WorkingAddendumRow.study_id))))


def _store_working(
    tx: Transaction,
    seen: Study,
    report: Report,
    author: User | None,
    *,
    status: Status = Status.IN_PROGRESS,
    parked: bool = False,
) -> int:
    """Replace the working report, and return the study's image revision."""
    if tx.scalar(select(StudyRow.status).filter_by(id=seen.id)) is Status.PRELIMINARY:
        status = Status.PRELIMINARY
    # The report stays tied to the views that it was begun on, so a late view stays flagged.
    begun_on = func.coalesce(StudyRow.reported_image_revision, seen.image_revision)
    image_revision = _advance_revision(tx, seen, status=status, reported_image_revision=begun_on)
    replaced = delete(WorkingReportRow).filter_by(study_id=seen.id)
    preliminary_id = tx.scalar(replaced.returning(WorkingReportRow.preliminary_id))
    author_id = author.id if author else None
    tx.add(
        WorkingReportRow(
            **_columns(seen, report),
            author_id=author_id,
            saved_at=now(),
            parked=parked,
            preliminary_id=preliminary_id,
            suggestion=msgspec.to_builtins(report.suggestion),
        )
    )
    return image_revision


def _advance_revision(tx: Transaction, seen: Study, **values: Any) -> int:
    """Raise the report revision and return the image revision, or say why that is refused.

    One statement checks and raises the revision, so that only one of two writers passes.
    """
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


def _add_version(
    tx: Transaction,
    study_id: int,
    report: Report,
    author: User,
    status: Status,
    *,
    displaced: bool = False,
    is_addendum: bool = False,
) -> int:
    row = ReportVersionRow(
        study_id=study_id,
        status=status,
        displaced=displaced,
        is_addendum=is_addendum,
        content=msgspec.to_builtins(report),
        author_id=author.id,
        author_name=author.name,
    )
    tx.add(row)
    tx.flush()
    return row.id


def _check_takes_addendum(tx: Transaction, study_id: int) -> None:
    if studies.get_study(tx, study_id).status is Status.REMOVED:
        raise HrgrError(tr("This study has been removed."))
    if signed_report(tx, study_id) is None:
        raise HrgrError(tr("Only a signed report takes an addendum."))


def _check_views(seen: Study, image_revision: int) -> None:
    if image_revision != seen.image_revision:
        raise StaleImagesError(tr("A new view of this study has arrived; look at it, then sign."))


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


def report_from_row(row: ReportColumns) -> Report:
    """Convert a working or signed report's row to its record."""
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


def version_from_row(row: ReportVersionRow) -> ReportVersion:
    """Convert a version's row to its record."""
    return ReportVersion(
        row.author_name,
        row.written_at,
        row.status,
        msgspec.convert(row.content, Report),
        row.displaced,
        row.is_addendum,
        row.id,
        row.author_id,
    )


def signature_from_row(row: SignedReportRow) -> Signature:
    """Return the signature that a signed report's row holds."""
    if row.imported:
        elsewhere = SignedElsewhere(row.signer_name or "", row.imported_at and row.signed_at)
        return Signature(None, row.signed_at, elsewhere=elsewhere)
    return Signature(row.signer_name, row.signed_at, tuple(row.confirmed), row.reopenable_until)
