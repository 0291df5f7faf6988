"""Indexes of drafts and sentences beside the search's, and the reason for a change of model."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("activations", sa.Column("reason", sa.Text(), server_default="", nullable=False))
    _create_progress()
    study = sa.ForeignKey("studies.id", name="fk_draft_comparisons_study_id")
    op.create_table(
        "draft_comparisons",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), study, nullable=False),
        *_texts("draft_use"),
        sa.Column("day", sa.Integer(), nullable=False),
        *_texts("reader", "model", "stated", "asked", "assessed"),
        sa.Column("edits", sa.Integer(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_draft_comparisons"),
        sa.UniqueConstraint("study_id", name="uq_draft_comparisons_study_id"),
    )
    op.create_table(
        "report_terms",
        sa.Column("id", sa.Integer(), nullable=False),
        *_texts("digest", "language", "kind", "subject", "detail", "text"),
        sa.Column("reports", sa.Integer(), nullable=False),
        sa.Column("studies", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_report_terms"),
        sa.UniqueConstraint("digest", name="uq_report_terms_digest"),
    )
    for last in ("subject", "reports"):
        columns = ["language", "kind", last]
        op.create_index(f"ix_report_terms_language_kind_{last}", "report_terms", columns)


def _create_progress() -> None:
    """Replace the search's own table of progress. Its index need not be built again."""
    op.create_table(
        "index_progress",
        sa.Column("id", sa.Integer(), nullable=False),
        *_texts("index_name", "version", "source"),
        sa.Column("last_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_index_progress"),
        sa.UniqueConstraint("index_name", "source", name="uq_index_progress_index_name_source"),
    )
    op.execute(
        "INSERT INTO index_progress (index_name, version, source, last_id) "
        "SELECT 'search', '', source, last_id FROM search_progress"
    )
    op.drop_table("search_progress")


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]
