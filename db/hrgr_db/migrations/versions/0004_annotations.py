"""Annotations on images."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "annotations",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("image_id", sa.Integer(), _key("image_id", "images"), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("points", sa.JSON(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Text(), nullable=False),
        sa.Column("reported", sa.Text(), nullable=False),
        sa.Column("is_deleted", sa.Boolean(), nullable=False),
        sa.Column("author_id", sa.Integer(), _key("author_id", "users")),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("editor_id", sa.Integer(), _key("editor_id", "users")),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_annotations"),
        sa.UniqueConstraint("uid", name="uq_annotations_uid"),
        sa.Index("ix_annotations_image_id", "image_id"),
    )


def _key(column: str, target: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{target}.id", name=f"fk_annotations_{column}")
