"""Drafts, exactly as the model offered them."""

from collections.abc import Collection
from datetime import datetime

import msgspec
from sqlalchemy import select

from hrgr_core.drafts import Draft
from hrgr_core.reports.report import StoredDraft
from hrgr_db.database import Transaction
from hrgr_db.report_records import OfferedDraft
from hrgr_db.tables.reports import DraftRow


def add(
    tx: Transaction,
    study_id: int,
    image_revision: int,
    draft: Draft,
    ticked: Collection[str] | None = None,
) -> StoredDraft:
    """With `ticked` it is a redraft for those findings, and never taken for the model's offer."""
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


def get(tx: Transaction, draft_id: int) -> StoredDraft:
    return _stored(tx.get_one(DraftRow, draft_id))


def latest(
    tx: Transaction, study_id: int, image_revision: int, since: datetime | None = None
) -> StoredDraft | None:
    """The model's latest offer for these images, unless it is from before `since`."""
    query = select(DraftRow).filter_by(study_id=study_id, image_revision=image_revision)
    row = tx.scalar(query.where(DraftRow.ticked.is_(None)).order_by(DraftRow.id.desc()).limit(1))
    return _stored(row) if row and (since is None or row.offered_at >= since) else None


def with_ids(
    tx: Transaction, ids: Collection[int], study_id: int | None = None
) -> dict[int, Draft]:
    """Given a study, the drafts of any other are left out."""
    query = select(DraftRow).where(DraftRow.id.in_(ids))
    if study_id is not None:
        query = query.filter_by(study_id=study_id)
    return {row.id: _stored(row).draft for row in tx.scalars(query)}


def of_study(tx: Transaction, study_id: int) -> list[OfferedDraft]:
    rows = tx.scalars(select(DraftRow).filter_by(study_id=study_id).order_by(DraftRow.id))
    return [
        OfferedDraft(
            row.offered_at, _stored(row).draft, None if row.ticked is None else tuple(row.ticked)
        )
        for row in rows
    ]


def _stored(row: DraftRow) -> StoredDraft:
    return StoredDraft(row.id, row.image_revision, msgspec.convert(row.content, Draft))
