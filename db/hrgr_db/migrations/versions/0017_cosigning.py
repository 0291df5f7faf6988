"""Co-signatures, critical results and the calls about them."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from hrgr_db.migrations.guards import make_append_only

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column(
        "report_versions",
        sa.Column("is_addendum", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    for table in ("working_reports", "working_addenda"):
        name = f"fk_{table}_preliminary_id"
        with op.batch_alter_table(table) as altered:
            altered.add_column(sa.Column("preliminary_id", sa.Integer()))
            altered.create_foreign_key(name, "report_versions", ["preliminary_id"], ["id"])
    op.create_table(
        "critical_results",
        sa.Column("id", sa.Integer(), nullable=False),
        _reference("critical_results", "study_id", "studies"),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("raised_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_critical_results"),
        sa.UniqueConstraint(
            "study_id", "version", "subject", name="uq_critical_results_study_id_version_subject"
        ),
        sa.Index("ix_critical_results_state", "state"),
    )
    _create_record(
        "calls",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("called_at", sa.DateTime(), nullable=False),
        sa.Column("method", sa.String(32)),
        sa.Column("outcome", sa.String(32), nullable=False),
        sa.Column("subjects", sa.JSON(), nullable=False),
    )
    _create_record(
        "cosignatures",
        _reference("cosignatures", "preliminary_id", "report_versions"),
        _reference("cosignatures", "resident_id", "users"),
        _reference("cosignatures", "report_id", "signed_reports"),
        _reference("cosignatures", "addendum_id", "addenda", nullable=True),
        sa.Column("grade", sa.String(32)),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Index("ix_cosignatures_resident_id", "resident_id"),
    )


def _reference(table: str, name: str, target: str, *, nullable: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Integer(), key, nullable=nullable)


def _create_record(table: str, *own: Any) -> None:
    """Create an append-only table of who wrote what about a study, and when."""
    op.create_table(
        table,
        sa.Column("id", sa.Integer(), nullable=False),
        _reference(table, "study_id", "studies"),
        _reference(table, "author_id", "users"),
        sa.Column("author_name", sa.Text(), nullable=False),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        *own,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.Index(f"ix_{table}_study_id", "study_id"),
    )
    make_append_only(table)
