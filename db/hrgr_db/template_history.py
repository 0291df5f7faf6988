"""Who changed the template library, and when. An undo is one more entry; none is ever removed."""

from dataclasses import dataclass
from datetime import datetime

import msgspec
from sqlalchemy import select

from hrgr_core.templates.patches import Patch
from hrgr_db import audit
from hrgr_db.audit_records import Act
from hrgr_db.database import Transaction
from hrgr_db.highest import last_id
from hrgr_db.tables.templates import TemplateChangeRow


@dataclass(frozen=True)
class Change:
    id: int
    summary: str
    """Of an undo or a redo, that of the change which it is about."""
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


def revision(tx: Transaction) -> int:
    return last_id(tx, TemplateChangeRow)


def changes(tx: Transaction) -> list[Change]:
    """The latest first."""
    table = TemplateChangeRow
    columns = table.id, table.summary, table.author, table.made_at, table.reverses_id, table.is_undo
    rows = tx.execute(select(*columns).order_by(table.id.desc())).all()
    reversed_ids = {row.reverses_id for row in rows}
    return [
        Change(r.id, r.summary, r.author, r.made_at, r.reverses_id, r.is_undo, r.id in reversed_ids)
        for r in rows
    ]


def patches(tx: Transaction, change_id: int) -> tuple[Patch, Patch]:
    """What the change touched, before and after."""
    row = tx.get_one(TemplateChangeRow, change_id)
    return msgspec.convert(row.before, Patch), msgspec.convert(row.after, Patch)


def record(
    tx: Transaction,
    summary: str,
    author: str,
    before: Patch,
    after: Patch,
    *,
    follows: int,
    reverses: Change | None = None,
) -> None:
    """`follows` is the revision that was read. Of two writers that read the same, one fails."""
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
    audit.record(tx, Act.CURATED, author, detail=f"change={follows + 1}")
