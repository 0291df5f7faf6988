"""What the worklist sorts, filters and searches by."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
