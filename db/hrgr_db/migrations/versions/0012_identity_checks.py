"""Rejected images, shared accession numbers, what a release covers, and a rating's findings."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for table, name in (
        ("studies", "is_sent_again"),
        ("studies", "is_signed_on_rejected"),
        ("outbox", "needs_patient_id"),
    ):
        flag: sa.Column[bool] = sa.Column(
            name, sa.Boolean(), nullable=False, server_default=sa.false()
        )
        op.add_column(table, flag)
    for table in ("studies", "images"):
        op.add_column(table, sa.Column("rejection", sa.String(32)))
    op.add_column("outbox", sa.Column("checked_doubts", sa.JSON()))
    op.add_column("studies", sa.Column("rated_findings", sa.JSON()))
    op.create_index("ix_studies_accession", "studies", ["accession"])
    op.create_table(
        "rejections",
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("study_uid", "sop_uid")),
        sa.Column("reason", sa.String(32), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_rejections"),
    )
    op.create_index("ix_rejections_study_uid", "rejections", ["study_uid"])
    op.create_table(
        "other_objects",
        sa.Column("id", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("study_uid", "path")),
        sa.PrimaryKeyConstraint("id", name="pk_other_objects"),
    )
    op.create_index("ix_other_objects_path", "other_objects", ["path"])
    # The studies that wait are rated again, so that their lines name findings.
    op.execute(
        "UPDATE studies SET is_rated = false "
        "WHERE status IN ('unread', 'in_progress', 'preliminary')"
    )
