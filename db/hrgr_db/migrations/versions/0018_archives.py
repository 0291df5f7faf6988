"""Reports and addenda that were signed elsewhere keep their signer and their time."""

import sqlalchemy as sa
from alembic import op

from hrgr_db.migrations.guards import make_append_only

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("signed_reports", sa.Column("imported_at", sa.DateTime()))
    columns = ["signer_name", "signed_at"]
    op.create_index("ix_signed_reports_signer_name_signed_at", "signed_reports", columns)
    with op.batch_alter_table("addenda") as altered:
        altered.alter_column("author_id", existing_type=sa.Integer(), nullable=True)
    if op.get_context().dialect.name == "sqlite":  # The copy has no triggers.
        make_append_only("addenda")
