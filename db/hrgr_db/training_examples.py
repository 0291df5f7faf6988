"""Signed reports as training examples, and the reasons for which some are left out."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Select, case, delete, func, select

from hrgr_core.annotations import AnnotationKind
from hrgr_core.drafts import Draft
from hrgr_core.model.manifest import MIN_AGE
from hrgr_core.reports.report import Report
from hrgr_core.translation import mark
from hrgr_db import reports, studies
from hrgr_db.database import Transaction, max_values
from hrgr_db.drafts import drafts_by_id
from hrgr_db.records import Status
from hrgr_db.reports import IS_NOT_REMOVED, IS_NOT_REOPENED
from hrgr_db.tables.models import ExclusionRow
from hrgr_db.tables.reports import AddendumRow, SignedReportRow
from hrgr_db.tables.studies import AnnotationRow, ImageRow, PatientRow, StudyRow

_VIEWS = select(ImageRow.id).where(ImageRow.study_id == StudyRow.id, ImageRow.rejection.is_(None))
# These are few, so listing them once is quicker than looking at each study's images.
_LACKING_A_FILE = (
    select(ImageRow.study_id)
    .where(ImageRow.rejection.is_(None), ImageRow.path.is_(None))
    .correlate(None)
)
# Training leaves out children by the age in their files, which a move does not change.
_NOT_MOVED_TO_CHILD = ~StudyRow.is_moved | (func.coalesce(StudyRow.age_years, MIN_AGE) >= MIN_AGE)
# Many archives have reports that are only an impression.
_TEXT = case(
    (
        SignedReportRow.imported & (func.trim(SignedReportRow.findings) == ""),
        SignedReportRow.impression,
    ),
    else_=SignedReportRow.findings,
)


class ExclusionReason(StrEnum):
    """Why a signed report is used neither to train nor to evaluate. It completes "3 studies …"."""

    EXCLUDED = mark("excluded")
    ADDENDUM = mark("with an addendum")
    NO_FINDINGS = mark("without findings")
    NO_IMAGE = mark("without images")
    MISSING_VIEW = mark("with a missing view")
    LATE_VIEW = mark("with a view that arrived after signing")


@dataclass(frozen=True, slots=True)
class ExampleRecord:
    """A signed report as a candidate for training, without its text."""

    report: int
    """The signed report's id, which rises in the order of signing."""
    study: int
    patient: int
    patient_id: str
    signer: str | None
    exclusion: ExclusionReason | None


_EXCLUSIONS = {
    ExclusionReason.EXCLUDED: StudyRow.id.in_(select(ExclusionRow.study_id)),
    ExclusionReason.ADDENDUM: StudyRow.id.in_(select(AddendumRow.study_id)),
    ExclusionReason.NO_FINDINGS: func.trim(_TEXT) == "",
    ExclusionReason.NO_IMAGE: ~_VIEWS.exists(),
    ExclusionReason.MISSING_VIEW: StudyRow.id.in_(_LACKING_A_FILE) | StudyRow.is_signed_on_rejected,
    # Whoever signed an imported report saw its views, whenever their files arrive here.
    ExclusionReason.LATE_VIEW: ~SignedReportRow.imported
    & (StudyRow.reported_image_revision != StudyRow.image_revision),
}


EXCLUSION = case(*((condition, name.value) for name, condition in _EXCLUSIONS.items()))
"""The value of a report's `ExclusionReason`, or NULL if it is usable."""


def select_examples(*columns: Any) -> "Select[*tuple[Any, ...]]":
    """Begin a query of the signed reports that are candidates, joined to their studies."""
    query = select(*columns)
    query = query.join_from(SignedReportRow, StudyRow, SignedReportRow.study_id == StudyRow.id)
    return query.where(IS_NOT_REMOVED, IS_NOT_REOPENED, _NOT_MOVED_TO_CHILD)


def list_examples(tx: Transaction, study_ids: Collection[int] | None = None) -> list[ExampleRecord]:
    """Return the signed reports of all studies, or of those given, in the order of signing."""
    patient = (PatientRow.id, PatientRow.external_id)
    query = select_examples(
        SignedReportRow.id, StudyRow.id, *patient, SignedReportRow.signer_name, EXCLUSION
    ).join(PatientRow)
    if study_ids is not None:
        query = query.where(StudyRow.id.in_(study_ids))
    rows = tx.execute(query.order_by(SignedReportRow.id))
    return [
        ExampleRecord(report, study, row, patient_id, signer, ExclusionReason(why) if why else None)
        for report, study, row, patient_id, signer, why in rows
    ]


def change_token(tx: Transaction) -> tuple[object, ...]:
    """Return a cheap value that changes whenever `list_examples` could."""
    growing = (SignedReportRow.id, AddendumRow.id, StudyRow.triaged_at)
    return *max_values(tx, *growing), studies.images_change_token(tx), *excluded_ids(tx)


def signed_findings(tx: Transaction, study_ids: Collection[int]) -> dict[int, str]:
    """Return the signed findings of these studies, or an import's lone impression, by study id."""
    query = select(SignedReportRow.study_id, _TEXT.label("text"))
    rows = tx.execute(query.where(SignedReportRow.study_id.in_(study_ids), IS_NOT_REOPENED))
    return {row.study_id: row.text for row in rows}


def signed_reports(
    tx: Transaction, study_ids: Collection[int]
) -> dict[int, tuple[Report, dict[int | None, Draft]]]:
    """Return the signed reports of these studies, each with its drafts by `Origin.redraft`."""
    query = select(SignedReportRow).where(SignedReportRow.study_id.in_(study_ids), IS_NOT_REOPENED)
    found = {row.study_id: reports.report_from_row(row) for row in tx.scalars(query)}
    known = drafts_by_id(tx, {id_ for each in found.values() for id_ in each.draft_ids})
    return {
        study: (each, {None if id_ == each.draft_id else id_: known[id_] for id_ in each.draft_ids})
        for study, each in found.items()
    }


def studies_with_calipers(tx: Transaction, study_ids: Collection[int]) -> set[int]:
    """Return those of the studies on which a reader drew or accepted a cardiothoracic ratio."""
    query = select(ImageRow.study_id).join_from(AnnotationRow, ImageRow)
    query = query.where(AnnotationRow.kind == AnnotationKind.CARDIOTHORACIC)
    return set(tx.scalars(query.where(ImageRow.study_id.in_(study_ids))))


def exclude(tx: Transaction, study_id: int, author: str) -> None:
    """Keep a study out of training."""
    include(tx, study_id)
    tx.add(ExclusionRow(study_id=study_id, author=author))


def include(tx: Transaction, study_id: int) -> None:
    """Undo a study's exclusion from training."""
    tx.execute(delete(ExclusionRow).filter_by(study_id=study_id))


def excluded_ids(tx: Transaction) -> list[int]:
    """Return the ids of the studies that users have excluded, the latest first."""
    query = select(ExclusionRow.study_id).join(StudyRow).where(StudyRow.status != Status.REMOVED)
    return list(tx.scalars(query.order_by(ExclusionRow.id.desc())))
