"""The drafts that the model offered for each study, exactly as it wrote them. Append-only."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

import msgspec
from sqlalchemy import bindparam, select

from hrgr_core.drafts import Draft
from hrgr_core.reports.report import Report, StoredDraft
from hrgr_core.translation import tr
from hrgr_db.database import Transaction
from hrgr_db.errors import StaleReportError
from hrgr_db.tables.reports import (
    DraftRow,
)

_LATEST = (
    select(DraftRow)
    .filter_by(study_id=bindparam("study"), image_revision=bindparam("revision"))
    .where(DraftRow.ticked.is_(None))
    .order_by(DraftRow.id.desc())
    .limit(1)
)


@dataclass(frozen=True)
class OfferedDraft:
    """A draft as the study's history shows it."""

    offered_at: datetime
    draft: Draft
    ticked: tuple[str, ...] | None
    """The findings that a redraft was asked for; None for the model's own offer."""


def add_draft(
    tx: Transaction,
    study_id: int,
    image_revision: int,
    draft: Draft,
    ticked: Collection[str] | None = None,
) -> StoredDraft:
    """Store a draft exactly as the model wrote it.

    With `ticked` it is a redraft for those findings, which `latest_draft` never returns.
    """
    row = DraftRow(
        study_id=study_id,
        model=draft.model,
        image_revision=image_revision,
        content=msgspec.to_builtins(draft),
        ticked=None if ticked is None else sorted(ticked),
    )
    tx.add(row)
    tx.flush()
    return StoredDraft(row.id, image_revision, draft)


def get_draft(tx: Transaction, draft_id: int) -> StoredDraft:
    """Return the draft with this id."""
    return _stored_draft(tx.get_one(DraftRow, draft_id))


def latest_draft(
    tx: Transaction, study_id: int, image_revision: int, since: datetime | None = None
) -> StoredDraft | None:
    """Return the model's latest own draft of these images, unless it predates `since`."""
    row = tx.scalar(_LATEST, {"study": study_id, "revision": image_revision})
    return _stored_draft(row) if row and (since is None or row.offered_at >= since) else None


def drafts_by_id(
    tx: Transaction, ids: Collection[int], study_id: int | None = None
) -> dict[int, Draft]:
    """Return the drafts with these ids. Given a study, those of others are left out."""
    if not ids:
        return {}
    query = select(DraftRow).where(DraftRow.id.in_(ids))
    if study_id is not None:
        query = query.filter_by(study_id=study_id)
    return {row.id: _stored_draft(row).draft for row in tx.scalars(query)}


def drafts_of(tx: Transaction, study_id: int) -> list[OfferedDraft]:
    """Return all of a study's drafts and redrafts, the oldest first."""
    rows = tx.scalars(select(DraftRow).filter_by(study_id=study_id).order_by(DraftRow.id))
    return [
        OfferedDraft(
            row.offered_at,
            _stored_draft(row).draft,
            None if row.ticked is None else tuple(row.ticked),
        )
        for row in rows
    ]


def source_drafts(tx: Transaction, study_id: int, report: Report) -> dict[int | None, Draft]:
    """Return the drafts that the findings refer to, by `Origin.redraft`."""
    known = drafts_by_id(tx, report.draft_ids, study_id)
    if known.keys() != report.draft_ids:
        raise StaleReportError(tr("This report refers to a draft of another study."))
    return sources_of(report, known)


def sources_of(report: Report, known: Mapping[int, Draft]) -> dict[int | None, Draft]:
    """Return those of the known drafts that a report refers to, by `Origin.redraft`."""
    return {None if each == report.draft_id else each: known[each] for each in report.draft_ids}


def _stored_draft(row: DraftRow) -> StoredDraft:
    return StoredDraft(row.id, row.image_revision, msgspec.convert(row.content, Draft))
