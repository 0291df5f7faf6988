"""The template library and its history."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _create_table(
        "templates",
        *_required(sa.Text(), "template_id", "wording", "anatomy", "shortcut", "language"),
        *_required(sa.JSON(), "variants"),
        *_required(sa.Integer(), "frequency"),
        *_required(sa.Boolean(), "manual", "retired", "curated", "withdrawn"),
        sa.Column("default_rank", sa.Integer()),
        sa.Column("merged_into", sa.Text()),
        unique="template_id",
    )
    _create_table("anatomy_order", *_required(sa.Text(), "anatomy"), unique="anatomy")
    _create_table("rejected_suggestions", *_required(sa.Text(), "key"), unique="key")
    reversed_change = sa.ForeignKey("template_changes.id", name="fk_template_changes_reverses_id")
    _create_table(
        "template_changes",
        *_required(sa.Text(), "summary", "author"),
        *_required(sa.DateTime(), "made_at"),
        sa.Column("reverses_id", sa.Integer(), reversed_change),
        *_required(sa.Boolean(), "is_undo", "changes_library"),
        *_required(sa.JSON(), "before", "after"),
        unique="reverses_id",
    )


def _create_table(table: str, *columns: sa.Column[Any], unique: str) -> None:
    op.create_table(
        table,
        *_required(sa.Integer(), "id"),
        *columns,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.UniqueConstraint(unique, name=f"uq_{table}_{unique}"),
    )


def _required(kind: sa.types.TypeEngine[Any], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]
