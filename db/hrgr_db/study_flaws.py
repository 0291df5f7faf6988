"""Where a study disagrees with its own report, patient, views or corrections."""

from collections.abc import Iterator
from enum import StrEnum

import msgspec
from sqlalchemy import ColumnElement, Text, cast, exists, func, select

from hrgr_core.provenance import Span
from hrgr_db import studies
from hrgr_db.audit_records import Act
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Status
from hrgr_db.tables.audit import AuditRow, CorrectionRow
from hrgr_db.tables.reports import SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import ImageRow, PatientRow, StudyRow

_BATCH = 1000
_SPANS = msgspec.json.Decoder(list[Span])


class Flaw(StrEnum):
    STATUS = "has a status that HRGR does not know"
    NO_REPORT = "is marked as signed, but has no signed report"
    NOT_MARKED = "has a signed report, but is not marked as signed"
    TEXT_LOST = "is marked as begun, but has no text"
    REMOVAL = "was removed or brought back without a record"
    VIEWS = "has lost an image, or has one that never arrived for it"
    PATIENT = "has another name, patient ID or number than it was filed under"
    SPANS = "has a report whose text and record of sources disagree"
    DELETED = "is in the audit trail, but no longer in the database"


def flawed_studies(tx: Transaction) -> Iterator[tuple[str, Flaw]]:
    """Each as `hrgr list` names it."""
    for flaw, condition in _conditions().items():
        yield from ((uid, flaw) for uid in tx.scalars(select(StudyRow.uid).where(condition)).all())
    yield from ((uid, Flaw.PATIENT) for uid in _refiled(tx))
    yield from ((uid, Flaw.SPANS) for uid in _with_wrong_spans(tx))
    is_gone = AuditRow.study_id.is_not(None) & ~exists().where(StudyRow.id == AuditRow.study_id)
    for study_id in tx.scalars(select(AuditRow.study_id).where(is_gone).distinct()).all():
        yield f"#{study_id}", Flaw.DELETED


def _conditions() -> dict[Flaw, ColumnElement[bool]]:
    status = StudyRow.status
    has_signed = exists().where(SignedReportRow.study_id == StudyRow.id)
    has_text = exists().where(WorkingReportRow.study_id == StudyRow.id)
    is_begun = status.in_((Status.IN_PROGRESS, Status.PRELIMINARY))
    is_removed = _corrections(CorrectionRow.act == Act.REMOVED.value) > _corrections(
        CorrectionRow.act == Act.BROUGHT_BACK.value
    )
    # Only a view's arrival or rejection, and a move before signing, raise the image revision.
    rejected = func.count(ImageRow.path).filter(ImageRow.rejection.is_not(None))
    views = select(func.count(ImageRow.path) + rejected).where(ImageRow.study_id == StudyRow.id)
    moves = _corrections(
        CorrectionRow.act == Act.MOVED.value, CorrectionRow.status != Status.SIGNED
    )
    return {
        Flaw.STATUS: status.not_in(list(Status)),
        Flaw.NO_REPORT: (status == Status.SIGNED) & ~has_signed,
        Flaw.NOT_MARKED: status.not_in((Status.SIGNED, Status.REMOVED)) & has_signed,
        Flaw.TEXT_LOST: is_begun & ~has_text & ~has_signed,
        Flaw.REMOVAL: (status == Status.REMOVED) != is_removed,
        Flaw.VIEWS: StudyRow.image_revision != views.scalar_subquery() + moves,
    }


def _corrections(*conditions: ColumnElement[bool]) -> ColumnElement[int]:
    """How many the study has."""
    own = select(func.count(CorrectionRow.id)).where(CorrectionRow.study_id == StudyRow.id)
    return own.where(*conditions).scalar_subquery()


def _refiled(tx: Transaction) -> Iterator[str]:
    """The search text is written whenever a study is filed, so it is a second witness."""
    exams = select(StudyRow.search_text, StudyRow.uid, StudyRow.kind, StudyRow.accession)
    query = exams.add_columns(PatientRow.external_id, PatientRow.name).join(StudyRow.patient)
    rows = tx.execute(query.execution_options(yield_per=_BATCH))
    for filed, uid, kind, accession, patient_id, name in rows:
        present = studies.search_text(Identity(patient_id, name=name), Exam(uid, kind, accession))
        if present != filed.replace("\0", " "):  # The first release kept a NUL.
            yield uid


def _with_wrong_spans(tx: Transaction) -> Iterator[str]:
    for rows in (SignedReportRow, WorkingReportRow):
        reports = select(StudyRow.uid, rows.findings, cast(rows.spans, Text))
        joined = reports.join_from(rows, StudyRow, rows.study_id == StudyRow.id)
        for uid, findings, spans in tx.execute(joined.execution_options(yield_per=_BATCH)):
            if not _covers(spans, findings):
                yield uid


def _covers(stored: str, findings: str) -> bool:
    try:
        spans = _SPANS.decode(stored)
    except msgspec.DecodeError:
        return False
    ends = [0, *(span.end for span in spans)]
    return [*(span.start for span in spans), len(findings)] == ends == sorted(ends)
