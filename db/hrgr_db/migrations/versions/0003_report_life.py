"""Technique, comparison, redrafts, parked and preliminary reports, and addenda."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("drafts", sa.Column("ticked", sa.JSON()))
    for table in ("working_reports", "signed_reports"):
        for section in ("technique", "comparison"):
            op.add_column(table, sa.Column(section, sa.Text(), nullable=False, server_default=""))
        op.add_column(table, sa.Column("told_to", sa.Text()))
        op.add_column(table, sa.Column("told_at", sa.DateTime()))
        op.add_column(table, sa.Column("ticks", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column(
        "working_reports",
        sa.Column("parked", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("working_reports", sa.Column("suggestion", sa.JSON()))
    _create_record(
        "report_versions",
        "studies.id",
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
    )
    _create_record(
        "addenda", "signed_reports.study_id", sa.Column("text", sa.Text(), nullable=False)
    )
    op.create_table(
        "working_addenda",
        *_keys("working_addenda", "signed_reports.study_id"),
        sa.Column("author_id", sa.Integer(), _user("working_addenda"), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.UniqueConstraint("study_id", "author_id", name="uq_working_addenda_study_id_author_id"),
    )


def _keys(table: str, study: str) -> list[sa.schema.SchemaItem]:
    of_study = sa.ForeignKey(study, name=f"fk_{table}_study_id")
    return [
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), of_study, nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
    ]


def _user(table: str) -> sa.ForeignKey:
    return sa.ForeignKey("users.id", name=f"fk_{table}_author_id")


def _create_record(table: str, study: str, *columns: sa.Column[Any]) -> None:
    """An append-only table of who wrote what about a study, and when."""
    op.create_table(
        table,
        *_keys(table, study),
        *columns,
        sa.Column("author_id", sa.Integer(), _user(table), nullable=False),
        sa.Column("author_name", sa.Text(), nullable=False),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.Index(f"ix_{table}_study_id", "study_id"),
    )
    refusal = f"{table} is append-only"
    if op.get_context().dialect.name == "sqlite":
        replaces = f"WHEN EXISTS (SELECT 1 FROM {table} WHERE id = NEW.id)"
        for change, when in (("update", ""), ("delete", ""), ("insert", replaces)):
            op.execute(
                f"CREATE TRIGGER {table}_guard_{change} BEFORE {change} ON {table} {when} "
                f"BEGIN SELECT RAISE(ABORT, '{refusal}'); END"
            )
    else:
        op.execute(
            f"CREATE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE EXCEPTION '{refusal}'; END $$"
        )
        op.execute(
            f"CREATE TRIGGER {table}_guard BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            f"EXECUTE FUNCTION {table}_refuse()"
        )
