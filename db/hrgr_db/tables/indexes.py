"""The tables of the indexes that follow the signed reports. All can be worked out again."""

from sqlalchemy import ForeignKey, Index, LargeBinary, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.tables.base import Base


class IndexProgressRow(Base):
    """How far an index has followed one of the tables that it is made from."""

    __tablename__ = "index_progress"
    __table_args__ = (UniqueConstraint("index_name", "source"),)

    index_name: Mapped[str]
    version: Mapped[str]
    source: Mapped[str]
    last_id: Mapped[int]


class DraftComparisonRow(Base):
    """What the first draft of a signed study said, and how much of it was edited."""

    __tablename__ = "draft_comparisons"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    draft_use: Mapped[str]
    day: Mapped[int]
    """The local day of signing, as an ordinal."""
    reader: Mapped[str]
    model: Mapped[str]
    stated: Mapped[str]
    """Like `asked` and `assessed`, the keys of findings, joined by spaces."""
    asked: Mapped[str]
    assessed: Mapped[str]
    edits: Mapped[int]
    words: Mapped[int]


class ReportTermRow(Base):
    """The studies whose signed findings hold a sentence, or did something with a template."""

    __tablename__ = "report_terms"
    __table_args__ = (
        Index(None, "language", "kind", "subject"),
        Index(None, "language", "kind", "reports"),
    )

    digest: Mapped[str] = mapped_column(unique=True)
    """It stands for the five columns below, which can be too long for an index."""
    language: Mapped[str]
    kind: Mapped[str]
    subject: Mapped[str]
    detail: Mapped[str]
    text: Mapped[str]
    reports: Mapped[int]
    studies: Mapped[bytes] = mapped_column(LargeBinary)
    """Their ids, as a Roaring bitmap in its portable format."""
