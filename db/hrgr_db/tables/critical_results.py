"""The tables of critical results, and of the calls about them."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_core.reports.critical import Method, Outcome
from hrgr_db.columns import enum_column, now
from hrgr_db.records import CriticalState
from hrgr_db.tables.base import AuthorColumns, Base


class CriticalResultRow(Base):
    """One thing that somebody must be told about one version of a study's report."""

    __tablename__ = "critical_results"
    __table_args__ = (UniqueConstraint("study_id", "version", "subject"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    version: Mapped[int]
    """It is 1 for the report, and one more for each addendum."""
    subject: Mapped[str]
    state: Mapped[CriticalState] = mapped_column(enum_column(CriticalState), index=True)
    raised_at: Mapped[datetime] = mapped_column(default=now)


class CallRow(AuthorColumns, Base):
    """An attempt to tell somebody of a critical result. Append-only."""

    __tablename__ = "calls"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    person: Mapped[str]
    called_at: Mapped[datetime]
    method: Mapped[Method | None] = mapped_column(enum_column(Method))
    outcome: Mapped[Outcome] = mapped_column(enum_column(Outcome))
    subjects: Mapped[list[str]] = mapped_column(JSON)
