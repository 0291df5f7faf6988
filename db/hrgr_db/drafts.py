"""Drafts, exactly as the model offered them."""

import msgspec
from sqlalchemy import select

from hrgr_core.drafts import Draft
from hrgr_db.database import Transaction
from hrgr_db.report_records import StoredDraft
from hrgr_db.tables.reports import DraftRow


def add(tx: Transaction, study_id: int, image_revision: int, draft: Draft) -> StoredDraft:
    row = DraftRow(
        study_id=study_id,
        model=draft.model,
        image_revision=image_revision,
        content=msgspec.to_builtins(draft),
    )
    tx.add(row)
    tx.flush()
    return StoredDraft(row.id, image_revision, draft)


def get(tx: Transaction, draft_id: int) -> StoredDraft:
    return _stored(tx.get_one(DraftRow, draft_id))


def latest(tx: Transaction, study_id: int, image_revision: int) -> StoredDraft | None:
    query = select(DraftRow).filter_by(study_id=study_id, image_revision=image_revision)
    row = tx.scalar(query.order_by(DraftRow.id.desc()).limit(1))
    return _stored(row) if row else None


def _stored(row: DraftRow) -> StoredDraft:
    return StoredDraft(row.id, row.image_revision, msgspec.convert(row.content, Draft))
