"""Counts of the training examples and their findings, from the stored labels and not the text."""

from dataclasses import dataclass
from itertools import starmap
from typing import Any

from sqlalchemy import ColumnElement, Select, case, func, literal, select

from hrgr_db.database import Transaction, max_values
from hrgr_db.tables.labels import LabelRow
from hrgr_db.tables.reports import SignedReportRow
from hrgr_db.tables.studies import AnnotationRow, ImageRow, StudyRow
from hrgr_db.training_examples import EXCLUSION, ExclusionReason, select_examples

_TIED = (
    select(ImageRow.study_id, AnnotationRow.finding)
    .join_from(AnnotationRow, ImageRow)
    .where(AnnotationRow.finding != "", ~AnnotationRow.is_deleted, ImageRow.rejection.is_(None))
)
_OF_THE_STUDY = LabelRow.study_id == StudyRow.id


@dataclass(frozen=True)
class ExampleGroup:
    """Signed reports that are alike in all that the Training page counts by."""

    exclusion: ExclusionReason | None
    signer: str | None
    language: str | None
    """None for reports that have not been labelled yet."""
    stated: frozenset[str]
    """The findings that are present or suspected."""
    newer_than: int
    """How many of the report ids that were asked about these reports come after."""
    reports: int


@dataclass(frozen=True)
class MarkedExample:
    """A usable report with an annotation that is tied to a finding."""

    finding: str
    signer: str | None
    language: str | None
    is_stated: bool


@dataclass(frozen=True)
class UnmarkedCase:
    """A usable report that states a finding which no annotation marks."""

    study: int
    patient: int
    draft_id: int | None
    findings: str
    impression: str


def group_examples(tx: Transaction, learned: int, tried: int) -> list[ExampleGroup]:
    """Count the signed reports by group. `learned` and `tried` are ids of reports, in order."""
    newer = case((SignedReportRow.id > tried, 2), (SignedReportRow.id > learned, 1), else_=0)
    labels = (LabelRow.language, LabelRow.present, LabelRow.uncertain)
    each = select_examples(
        EXCLUSION.label("exclusion"), SignedReportRow.signer_name, *labels, newer.label("newer")
    )
    # The offset keeps the two queries apart. Merged, they would sort the reports' whole text.
    rows = each.outerjoin(LabelRow, _OF_THE_STUDY).offset(0).subquery()
    counts: Select[*tuple[Any, ...]] = select(*rows.c).add_columns(func.count())
    return [
        ExampleGroup(why and ExclusionReason(why), signer, code, _keys(sure, unsure), age, count)
        for why, signer, code, sure, unsure, age, count in tx.execute(counts.group_by(*rows.c))
    ]


def marked_examples(tx: Transaction) -> list[MarkedExample]:
    """Return one entry for each usable report and each finding that is marked on its images."""
    tied = _TIED.distinct().subquery()
    labels = (LabelRow.language, LabelRow.present, LabelRow.uncertain)
    query = select_examples(tied.c.finding, SignedReportRow.signer_name, *labels)
    query = query.join(tied, tied.c.study_id == StudyRow.id).outerjoin(LabelRow, _OF_THE_STUDY)
    return [
        MarkedExample(finding, signer, code, finding in _keys(sure, unsure))
        for finding, signer, code, sure, unsure in tx.execute(query.where(EXCLUSION.is_(None)))
    ]


def unmarked_cases(
    tx: Transaction, finding: str, language: str, signer: str | None, limit: int
) -> list[UnmarkedCase]:
    """Return the latest usable reports that are sure of a finding and have no annotation of it."""
    tied = _TIED.where(AnnotationRow.finding == finding).subquery()
    stating = select(LabelRow.study_id).where(LabelRow.language == language, _is_present(finding))
    stating = stating.where(LabelRow.study_id.not_in(select(tied.c.study_id)))
    texts = (SignedReportRow.findings, SignedReportRow.impression)
    query = select_examples(StudyRow.id, StudyRow.patient_id, SignedReportRow.draft_id, *texts)
    query = query.where(StudyRow.id.in_(stating), EXCLUSION.is_(None))
    if signer is not None:
        query = query.where(SignedReportRow.signer_name == signer)
    rows = tx.execute(query.order_by(StudyRow.id.desc()).limit(limit))
    return list(starmap(UnmarkedCase, rows))


def annotations_change_token(tx: Transaction) -> tuple[object, ...]:
    """Return a value that changes with any annotation."""
    return max_values(tx, AnnotationRow.id, AnnotationRow.changed_at)


def _is_present(finding: str) -> ColumnElement[bool]:
    return (literal(" ") + LabelRow.present + " ").contains(f" {finding} ", autoescape=True)


def _keys(present: str | None, uncertain: str | None) -> frozenset[str]:
    return frozenset(f"{present or ''} {uncertain or ''}".split())
