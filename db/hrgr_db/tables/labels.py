"""The table of what signed reports say about each finding."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.tables.base import Base


class LabelRow(Base):
    """The labels of a study's signed report and its addenda. They can be made again from those."""

    __tablename__ = "report_labels"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    language: Mapped[str]
    present: Mapped[str]
    """Findings' keys, sorted and joined by spaces, so that a count can group by them."""
    uncertain: Mapped[str]
    source: Mapped[str]
    """A hash of the text that was labelled, and of the built-in rules that labelled it."""
