"""The index of each signed report's first draft: what it said, and how much of it was edited."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any

from sqlalchemy import Text, case, cast, delete, func, insert, literal, select

from hrgr_core.drafts import Draft
from hrgr_db.database import Transaction
from hrgr_db.drafts import drafts_by_id
from hrgr_db.reports import IS_NOT_REOPENED
from hrgr_db.tables.indexes import DraftComparisonRow
from hrgr_db.tables.labels import LabelRow
from hrgr_db.tables.reports import DraftRow, SignedReportRow
from hrgr_db.tables.studies import StudyRow


class DraftUse(StrEnum):
    """What part a draft had in a signed report. The values are stored, and are keys in JSON."""

    BEGUN_FROM = "begun_from"
    UNUSED = "unused"
    """The model drafted the study, and the reader wrote the findings without that text."""
    DECLINED = "declined"
    NO_DRAFT = "no_draft"
    IMPORTED = "imported"


_COMPARED = (DraftUse.BEGUN_FROM.value, DraftUse.UNUSED.value)


@dataclass(frozen=True)
class DraftComparison:
    """A signed study's entry in the index."""

    study_id: int
    draft_use: DraftUse
    day: date
    reader: str = ""
    model: str = ""
    stated: frozenset[str] = frozenset()
    asked: frozenset[str] = frozenset()
    assessed: frozenset[str] = frozenset()
    edits: int = 0
    words: int = 0


@dataclass(frozen=True)
class EditCount:
    """The word edits of one model's drafts on one day."""

    day: date
    model: str
    reports: int
    edits: int
    words: int


def unused_drafts(tx: Transaction, study_ids: Collection[int]) -> dict[int, Draft]:
    """Return, by study, the model's last own draft before signing, if it saw the same images."""
    latest = (
        select(func.max(DraftRow.id), DraftRow.study_id)
        .join(StudyRow, StudyRow.id == DraftRow.study_id)
        .join(SignedReportRow, SignedReportRow.study_id == DraftRow.study_id)
        .where(DraftRow.study_id.in_(study_ids), DraftRow.ticked.is_(None), IS_NOT_REOPENED)
        .where(DraftRow.image_revision == StudyRow.reported_image_revision)
        .where(DraftRow.offered_at <= SignedReportRow.signed_at)
    )
    studies = {row[0]: row.study_id for row in tx.execute(latest.group_by(DraftRow.study_id))}
    return {studies[id_]: draft for id_, draft in drafts_by_id(tx, list(studies)).items()}


def replace(
    tx: Transaction, study_ids: Collection[int], comparisons: Iterable[DraftComparison]
) -> None:
    """Replace the entries of these studies."""
    tx.execute(delete(DraftComparisonRow).where(DraftComparisonRow.study_id.in_(study_ids)))
    rows = [
        vars(each)
        | {"draft_use": each.draft_use.value, "day": each.day.toordinal()}
        | {key: " ".join(sorted(getattr(each, key))) for key in ("stated", "asked", "assessed")}
        for each in comparisons
    ]
    if rows:
        tx.connection().execute(insert(DraftComparisonRow), rows)


def compared(tx: Transaction) -> dict[str, list[str]]:
    """Return every drafted report with its labels, as the columns that `Comparisons.of` takes.

    Each column comes as one text, which is about twice as fast as fetching 100,000 rows.
    """
    row = DraftComparisonRow
    columns: dict[str, Any] = {
        "study": row.study_id,
        "reader": func.replace(row.reader, "\n", " "),
        "is_begun_from_draft": case((row.draft_use == DraftUse.BEGUN_FROM.value, "1"), else_="0"),
        "present": LabelRow.present,
        "uncertain": LabelRow.uncertain,
    }
    for name in ("day", "model", "stated", "asked", "assessed", "edits", "words"):
        columns[name] = row.__table__.c[name]
    # The break goes before each value, so that one empty value differs from no value.
    joined = (func.aggregate_strings(literal("\n") + cast(e, Text), "") for e in columns.values())
    query = select(*joined).join_from(row, LabelRow, LabelRow.study_id == row.study_id)
    texts = tx.execute(query.where(row.draft_use.in_(_COMPARED))).one()
    return {name: (text or "").split("\n")[1:] for name, text in zip(columns, texts, strict=True)}


def left_out(tx: Transaction) -> Counter[DraftUse]:
    """Count the signed reports that have no draft to be compared with, by the reason."""
    use = DraftComparisonRow.draft_use
    counts = tx.execute(select(use, func.count()).where(use.not_in(_COMPARED)).group_by(use))
    return Counter({DraftUse(reason): count for reason, count in counts})


def edit_counts(tx: Transaction) -> list[EditCount]:
    """Return the edits of the reports that were begun from a draft, the earliest day first."""
    row = DraftComparisonRow
    sums = select(row.day, row.model, func.count(), func.sum(row.edits), func.sum(row.words))
    rows = tx.execute(sums.where(row.words > 0).group_by(row.day, row.model).order_by(row.day))
    return [
        EditCount(date.fromordinal(day), model, count, edits, words)
        for day, model, count, edits, words in rows
    ]
