"""Leases, text that a take-over displaced, and the full-text index on PostgreSQL."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    study = sa.ForeignKey("studies.id", name="fk_leases_study_id")
    op.create_table(
        "leases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), study, nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("holder", "station", "reader")),
        sa.Column("process", sa.BigInteger(), nullable=False),
        *(sa.Column(name, sa.DateTime(), nullable=False) for name in ("opened_at", "expires_at")),
        sa.PrimaryKeyConstraint("id", name="pk_leases"),
        sa.UniqueConstraint("study_id", name="uq_leases_study_id"),
        sa.UniqueConstraint("holder", name="uq_leases_holder"),
    )
    op.add_column(
        "report_versions",
        sa.Column("displaced", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    if op.get_context().dialect.name == "postgresql":
        op.execute("CREATE TABLE report_search (rowid integer PRIMARY KEY, terms text NOT NULL)")
