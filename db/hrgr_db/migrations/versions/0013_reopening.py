"""Reopening a report just after signing, so that a study can have several signed reports."""

import sqlalchemy as sa
from alembic import op

from hrgr_db.migrations.guards import make_append_only

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    _create_reopenings()
    # These come first, because SQLite copies a table to alter it, which references would prevent.
    for table in ("addenda", "working_addenda", "outbox"):
        with op.batch_alter_table(table) as altered:
            altered.drop_constraint(f"fk_{table}_study_id", type_="foreignkey")
            altered.create_foreign_key(f"fk_{table}_study_id", "studies", ["study_id"], ["id"])
    op.add_column("outbox", sa.Column("not_before", sa.DateTime()))
    with op.batch_alter_table("signed_reports") as altered:
        altered.add_column(sa.Column("reopenable_until", sa.DateTime()))
        altered.add_column(sa.Column("reopening_id", sa.Integer()))
        altered.drop_constraint("uq_signed_reports_study_id", type_="unique")
        own = ["study_id", "reopening_id"]
        altered.create_unique_constraint("uq_signed_reports_study_id_reopening_id", own)
        altered.create_foreign_key(
            "fk_signed_reports_study_id_reopening_id", "reopenings", own, ["study_id", "id"]
        )
    is_first = sa.text("reopening_id IS NULL")
    op.create_index(
        "ix_signed_reports_first",
        "signed_reports",
        ["study_id"],
        unique=True,
        sqlite_where=is_first,
        postgresql_where=is_first,
    )
    if op.get_context().dialect.name == "sqlite":  # The copies have no triggers.
        make_append_only("addenda")
        same = "study_id = NEW.study_id AND reopening_id IS NEW.reopening_id"
        make_append_only("signed_reports", taken=f"id = NEW.id OR ({same})")


def _create_reopenings() -> None:
    study = sa.ForeignKey("studies.id", name="fk_reopenings_study_id")
    author = sa.ForeignKey("users.id", name="fk_reopenings_author_id")
    op.create_table(
        "reopenings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), study, nullable=False),
        sa.Column("report_id", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.Integer(), author, nullable=False),
        sa.Column("author_name", sa.Text(), nullable=False),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_reopenings"),
        sa.UniqueConstraint("report_id", name="uq_reopenings_report_id"),
        sa.UniqueConstraint("study_id", "id", name="uq_reopenings_study_id_id"),
    )
    make_append_only("reopenings", taken="id = NEW.id OR report_id = NEW.report_id")
