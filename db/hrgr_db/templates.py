"""The template library as it now stands."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from datetime import datetime

import msgspec
from sqlalchemy import delete, select

from hrgr_core.templates.library import Template
from hrgr_core.templates.patches import Patch
from hrgr_db.database import Transaction
from hrgr_db.tables.templates import (
    AnatomyOrderRow,
    RejectedSuggestionRow,
    TemplateChangeRow,
    TemplateRow,
)

_COLUMNS = [field.name for field in fields(Template) if field.name != "id"]


def every(tx: Transaction) -> list[Template]:
    """The eldest first."""
    columns = [TemplateRow.template_id.label("id"), *(getattr(TemplateRow, c) for c in _COLUMNS)]
    rows = tx.execute(select(*columns).where(~TemplateRow.withdrawn).order_by(TemplateRow.id))
    return msgspec.convert([row._asdict() for row in rows], list[Template])


def curated_ids(tx: Transaction) -> set[str]:
    return set(tx.scalars(select(TemplateRow.template_id).where(TemplateRow.curated)))


def anatomy_order(tx: Transaction) -> tuple[str, ...] | None:
    return tuple(tx.scalars(select(AnatomyOrderRow.anatomy).order_by(AnatomyOrderRow.id))) or None


def rejected(tx: Transaction) -> frozenset[str]:
    return frozenset(tx.scalars(select(RejectedSuggestionRow.key)))


def last_changed(tx: Transaction) -> datetime | None:
    """A draft from before this moment was written with other templates."""
    query = select(TemplateChangeRow.made_at).where(TemplateChangeRow.changes_library)
    return tx.scalar(query.order_by(TemplateChangeRow.id.desc()).limit(1))


def adopt(tx: Transaction, templates: Iterable[Template]) -> None:
    """Stores a model's own templates."""
    _store(tx, {template.id: template for template in templates}, curated=False)


def apply(tx: Transaction, patch: Patch) -> None:
    _store(tx, patch.templates, curated=True)
    if patch.anatomy_order is not None:
        tx.execute(delete(AnatomyOrderRow))
        tx.add_all(AnatomyOrderRow(id=i, anatomy=a) for i, a in enumerate(patch.anatomy_order, 1))
    for key, is_rejected in patch.rejected.items():
        tx.execute(delete(RejectedSuggestionRow).filter_by(key=key))
        if is_rejected:
            tx.add(RejectedSuggestionRow(key=key))


def _store(tx: Transaction, templates: Mapping[str, Template | None], *, curated: bool) -> None:
    rows = {row.template_id: row for row in tx.scalars(select(TemplateRow))} if templates else {}
    for template_id, template in templates.items():
        row = rows.get(template_id) or TemplateRow(template_id=template_id)
        row.curated, row.withdrawn = curated, template is None
        for column in _COLUMNS if template else ():
            setattr(row, column, msgspec.to_builtins(getattr(template, column)))
        tx.add(row)
