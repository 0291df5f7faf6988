"""The audit trail, and the corrections of wrongly imported studies."""

import sqlalchemy as sa
from alembic import op

from hrgr_db.migrations.guards import make_append_only

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    texts = ("at", "act", "account", "station", "detail", "digest", "hash")
    op.create_table(
        "audit_trail",
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        *(sa.Column(name, sa.Integer()) for name in ("user_id", "study_id", "sealed_id")),
        sa.PrimaryKeyConstraint("id", name="pk_audit_trail"),
    )
    op.create_index("ix_audit_trail_study_id", "audit_trail", ["study_id"])
    op.create_table(
        "audit_head",
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("id", "last_id")),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit_head"),
    )
    study = sa.ForeignKey("studies.id", name="fk_corrections_study_id")
    op.create_table(
        "corrections",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), study, nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("act", "reason", "author")),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("identity", "exam")),
        sa.Column("report", sa.JSON()),
        sa.PrimaryKeyConstraint("id", name="pk_corrections"),
    )
    op.create_index("ix_corrections_study_id", "corrections", ["study_id"])
    op.add_column(
        "studies", sa.Column("is_moved", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    make_append_only("audit_trail")
    make_append_only("corrections")
