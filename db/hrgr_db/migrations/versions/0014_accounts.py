"""Roles and passwords. The readers so far keep every right that they had."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    every_right = '["attending", "administrator"]'
    op.add_column(
        "users", sa.Column("roles", sa.JSON(), nullable=False, server_default=every_right)
    )
    for name in ("password_hash", "directory_name"):
        op.add_column("users", sa.Column(name, sa.Text()))
    for name in ("must_change_password", "is_disabled"):
        op.add_column(
            "users", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("users", sa.Column("attempts", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("users", sa.Column("attempted_at", sa.DateTime()))
