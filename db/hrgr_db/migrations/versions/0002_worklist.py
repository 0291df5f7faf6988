"""Settings, and what the worklist sorts, filters and searches by."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "settings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("users.id", name="fk_settings_user_id")),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_settings"),
        sa.UniqueConstraint("user_id", "name", name="uq_settings_user_id_name"),
    )
    for flag in ("urgent", "is_rated"):
        op.add_column(
            "studies", sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("studies", sa.Column("abnormality", sa.Double()))
    op.add_column("studies", sa.Column("triaged_at", sa.DateTime()))
    op.create_index("ix_studies_triaged_at", "studies", ["triaged_at"])
    op.create_table(
        "search_progress",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("last_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_search_progress"),
        sa.UniqueConstraint("source", name="uq_search_progress_source"),
    )
    if op.get_context().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE report_search USING fts5(terms, tokenize = 'ascii')")
