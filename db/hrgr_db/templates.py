"""The template library and its history. An undo is one more change; none is ever deleted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import datetime

import msgspec
from sqlalchemy import delete, select

from hrgr_core.templates.library import Template
from hrgr_core.templates.patches import Patch
from hrgr_db import audit, site_findings
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction, last_id
from hrgr_db.tables.templates import (
    AnatomyOrderRow,
    RejectedSuggestionRow,
    TemplateChangeRow,
    TemplateRow,
)

_COLUMNS = [field.name for field in fields(Template) if field.name != "id"]
_LAST_EDITED = (
    select(TemplateChangeRow.made_at)
    .where(TemplateChangeRow.changes_library)
    .order_by(TemplateChangeRow.id.desc())
    .limit(1)
)


@dataclass(frozen=True)
class TemplateChange:
    """An entry in the library's history."""

    id: int
    summary: str
    """What was changed. An undo or a redo has the summary of the change that it reverses."""
    author: str
    made_at: datetime
    reverses: int | None
    is_undo: bool
    is_reversed: bool

    @property
    def title(self) -> str:
        if self.reverses is None:
            return self.summary
        return f"{'Undone' if self.is_undo else 'Redone'}: {self.summary}"


def list_templates(tx: Transaction) -> list[Template]:
    """Return the library's templates, the oldest first."""
    columns = [TemplateRow.template_id.label("id"), *(getattr(TemplateRow, c) for c in _COLUMNS)]
    rows = tx.execute(select(*columns).where(~TemplateRow.withdrawn).order_by(TemplateRow.id))
    return msgspec.convert([row._asdict() for row in rows], list[Template])


def curated_ids(tx: Transaction) -> set[str]:
    """Return the ids of the templates that users have changed."""
    return set(tx.scalars(select(TemplateRow.template_id).where(TemplateRow.curated)))


def anatomy_order(tx: Transaction) -> tuple[str, ...] | None:
    """Return the order of anatomical regions, or None if nobody has set one."""
    return tuple(tx.scalars(select(AnatomyOrderRow.anatomy).order_by(AnatomyOrderRow.id))) or None


def rejected_suggestions(tx: Transaction) -> frozenset[str]:
    """Return the keys of the suggestions that users have rejected."""
    return frozenset(tx.scalars(select(RejectedSuggestionRow.key)))


def last_changed(tx: Transaction) -> datetime | None:
    """Return when the library or a site's finding last changed, which outdates older drafts."""
    edited = tx.scalar(_LAST_EDITED)
    return max(filter(None, (edited, site_findings.last_changed(tx))), default=None)


def store_model_templates(tx: Transaction, templates: Iterable[Template]) -> None:
    """Store templates that come from a model, and that no user has changed."""
    _store(tx, {template.id: template for template in templates}, curated=False)


def apply_patch(tx: Transaction, patch: Patch) -> None:
    """Store a user's changes to the templates, their order and the rejected suggestions."""
    _store(tx, patch.templates, curated=True)
    if patch.anatomy_order is not None:
        tx.execute(delete(AnatomyOrderRow))
        tx.add_all(AnatomyOrderRow(id=i, anatomy=a) for i, a in enumerate(patch.anatomy_order, 1))
    for key, is_rejected in patch.rejected.items():
        tx.execute(delete(RejectedSuggestionRow).filter_by(key=key))
        if is_rejected:
            tx.add(RejectedSuggestionRow(key=key))


def revision(tx: Transaction) -> int:
    """Return the id of the latest change."""
    return last_id(tx, TemplateChangeRow)


def list_changes(tx: Transaction) -> list[TemplateChange]:
    """Return the history, the latest change first."""
    table = TemplateChangeRow
    columns = table.id, table.summary, table.author, table.made_at, table.reverses_id, table.is_undo
    rows = tx.execute(select(*columns).order_by(table.id.desc())).all()
    reversed_ids = {row.reverses_id for row in rows}
    return [
        TemplateChange(
            r.id, r.summary, r.author, r.made_at, r.reverses_id, r.is_undo, r.id in reversed_ids
        )
        for r in rows
    ]


def change_patches(tx: Transaction, change_id: int) -> tuple[Patch, Patch]:
    """Return what a change touched, as it was before and after."""
    row = tx.get_one(TemplateChangeRow, change_id)
    return msgspec.convert(row.before, Patch), msgspec.convert(row.after, Patch)


def record_change(
    tx: Transaction,
    summary: str,
    author: str,
    before: Patch,
    after: Patch,
    *,
    follows: int,
    reverses: TemplateChange | None = None,
) -> None:
    """Add a change to the history and the audit trail.

    `follows` is the revision that the caller read. Of two writers that read the same, one fails.
    """
    tx.add(
        TemplateChangeRow(
            id=follows + 1,
            summary=summary,
            author=author,
            reverses_id=reverses.id if reverses else None,
            is_undo=reverses is not None and not reverses.is_undo,
            changes_library=after.changes_library,
            before=msgspec.to_builtins(before),
            after=msgspec.to_builtins(after),
        )
    )
    # The summary quotes wordings, which may have come from reports.
    audit.record(tx, AuditAction.CURATED, author, detail=f"change={follows + 1}")


def _store(tx: Transaction, templates: Mapping[str, Template | None], *, curated: bool) -> None:
    rows = {row.template_id: row for row in tx.scalars(select(TemplateRow))} if templates else {}
    for template_id, template in templates.items():
        row = rows.get(template_id) or TemplateRow(template_id=template_id)
        row.curated, row.withdrawn = curated, template is None
        for column in _COLUMNS if template else ():
            setattr(row, column, msgspec.to_builtins(getattr(template, column)))
        tx.add(row)
