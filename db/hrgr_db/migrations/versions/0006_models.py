"""Models, activations, excluded studies and blind votes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _create_table(
        "models",
        *_required(sa.Text(), "version", "path", "author", "reason"),
        *_required(sa.String(32), "origin"),
        *_required(sa.DateTime(), "kept_at"),
        *_required(sa.Integer(), "reports", "last_report"),
        *_required(sa.JSON(), "manifest"),
        sa.Column("parent", sa.Text()),
        sa.Column("verdict", sa.String(32)),
        sa.Column("signer", sa.Text()),
        sa.Column("outcome", sa.JSON()),
        unique=("version",),
    )
    _create_table(
        "activations",
        *_required(sa.Text(), "model", "replaced", "author"),
        *_required(sa.Boolean(), "is_rollback"),
        *_required(sa.DateTime(), "activated_at"),
        model="models.version",
        replaced="models.version",
    )
    _create_table(
        "excluded_studies",
        *_required(sa.Integer(), "study_id"),
        *_required(sa.Text(), "author"),
        *_required(sa.DateTime(), "excluded_at"),
        unique=("study_id",),
        study_id="studies.id",
    )
    _create_table(
        "blind_votes",
        *_required(sa.Text(), "model"),
        *_required(sa.Integer(), "study_id", "voter_id"),
        *_required(sa.String(32), "preference"),
        *_required(sa.DateTime(), "voted_at"),
        unique=("model", "study_id", "voter_id"),
        model="models.version",
        study_id="studies.id",
        voter_id="users.id",
    )


def _create_table(
    table: str, *columns: sa.Column[Any], unique: tuple[str, ...] = (), **references: str
) -> None:
    constraints: list[sa.Constraint] = [
        sa.ForeignKeyConstraint([column], [target], name=f"fk_{table}_{column}")
        for column, target in references.items()
    ]
    if unique:
        constraints.append(sa.UniqueConstraint(*unique, name=f"uq_{table}_{'_'.join(unique)}"))
    op.create_table(
        table,
        *_required(sa.Integer(), "id"),
        *columns,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        *constraints,
    )


def _required(kind: sa.types.TypeEngine[Any], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]
