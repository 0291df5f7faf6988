"""Technique, comparison, preliminary reports, addenda and history."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass
