"""The finding that an annotation marks, and the labels of signed reports."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("annotations", sa.Column("finding", sa.Text(), nullable=False, server_default=""))
    op.add_column(
        "annotations",
        sa.Column("for_training", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    study = sa.ForeignKey("studies.id", name="fk_report_labels_study_id")
    texts = ("language", "present", "uncertain", "source")
    op.create_table(
        "report_labels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), study, nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        sa.PrimaryKeyConstraint("id", name="pk_report_labels"),
        sa.UniqueConstraint("study_id", name="uq_report_labels_study_id"),
    )
