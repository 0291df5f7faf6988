"""The tables of drafts, reports and addenda."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    CheckConstraint,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    UniqueConstraint,
    false,
    text,
)
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.columns import enum_column, now
from hrgr_db.records import (
    Grade,
    Status,
)
from hrgr_db.tables.base import AuthorColumns, Base

_IS_FIRST = text("reopening_id IS NULL")


class DraftRow(Base):
    """A draft, exactly as the model wrote it. Append-only."""

    __tablename__ = "drafts"
    __table_args__ = (UniqueConstraint("study_id", "id"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    model: Mapped[str]
    image_revision: Mapped[int]
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    ticked: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    """The findings that a redraft was asked to describe; None for the model's own offer."""
    offered_at: Mapped[datetime] = mapped_column(default=now)


class ReportColumns:
    """The columns that working and signed reports share."""

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    draft_id: Mapped[int | None]
    indication: Mapped[str]
    findings: Mapped[str]
    spans: Mapped[list[Any]] = mapped_column(JSON)
    impression: Mapped[str]
    technique: Mapped[str] = mapped_column(server_default="")
    comparison: Mapped[str] = mapped_column(server_default="")
    told_to: Mapped[str | None]
    told_at: Mapped[datetime | None]
    ticks: Mapped[dict[str, bool]] = mapped_column(JSON, server_default="{}")


def _draft_of_same_study() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["study_id", "draft_id"], ["drafts.study_id", "drafts.id"])


class WorkingReportRow(ReportColumns, Base):
    """A study's unsigned report. Each save replaces the row."""

    __tablename__ = "working_reports"
    __table_args__ = (_draft_of_same_study(), UniqueConstraint("study_id"))

    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    saved_at: Mapped[datetime]
    parked: Mapped[bool] = mapped_column(server_default=false())
    suggestion: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    preliminary_id: Mapped[int | None] = mapped_column(ForeignKey("report_versions.id"))
    """The resident's version that waits for an attending, and that this text continues."""


class SignedReportRow(ReportColumns, Base):
    """A signed report. A study has at most one, and one more for each reopening. Append-only."""

    __tablename__ = "signed_reports"
    __table_args__ = (
        _draft_of_same_study(),
        CheckConstraint("imported = (signer_id IS NULL)", "signer_unless_imported"),
        Index(None, "signer_id", "study_id"),
        Index(None, "signer_name", "signed_at"),
        ForeignKeyConstraint(
            ["study_id", "reopening_id"], ["reopenings.study_id", "reopenings.id"]
        ),
        UniqueConstraint("study_id", "reopening_id"),
        Index(
            "ix_signed_reports_first",
            "study_id",
            unique=True,
            sqlite_where=_IS_FIRST,
            postgresql_where=_IS_FIRST,
        ),
    )

    imported: Mapped[bool]
    signer_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    signer_name: Mapped[str | None]
    confirmed: Mapped[list[str]] = mapped_column(JSON)
    signed_at: Mapped[datetime] = mapped_column(default=now)
    imported_at: Mapped[datetime | None]
    """Set where `signed_at` is the time at which the report was signed elsewhere."""
    reopenable_until: Mapped[datetime | None]
    reopening_id: Mapped[int | None]


class ReopeningRow(AuthorColumns, Base):
    """The reopening of a signed report, after which that report no longer counts. Append-only."""

    __tablename__ = "reopenings"
    __table_args__ = (UniqueConstraint("study_id", "id"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    report_id: Mapped[int] = mapped_column(unique=True)
    """No foreign key: tables that refer to each other could not be copied one after the other."""


class ReportVersionRow(AuthorColumns, Base):
    """A report as it was when parked, marked preliminary or displaced. Append-only."""

    __tablename__ = "report_versions"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    status: Mapped[Status]
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    displaced: Mapped[bool] = mapped_column(server_default=false())
    is_addendum: Mapped[bool] = mapped_column(server_default=false())
    """It is a resident's preliminary addendum, whose text is in the content's findings."""


class AddendumRow(AuthorColumns, Base):
    """A signed addendum. Append-only."""

    __tablename__ = "addenda"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    text: Mapped[str]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # type: ignore[assignment]
    """None for an addendum that was signed elsewhere."""


class WorkingAddendumRow(Base):
    """The text of an addendum that its author has not signed yet."""

    __tablename__ = "working_addenda"
    __table_args__ = (UniqueConstraint("study_id", "author_id"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    text: Mapped[str]
    preliminary_id: Mapped[int | None] = mapped_column(ForeignKey("report_versions.id"))
    """The resident's version that waits for an attending, and that this text continues."""


class CosignatureRow(AuthorColumns, Base):
    """An attending's signature on a resident's report, or on an addendum to it. Append-only."""

    __tablename__ = "cosignatures"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    preliminary_id: Mapped[int] = mapped_column(ForeignKey("report_versions.id"))
    resident_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    report_id: Mapped[int] = mapped_column(ForeignKey("signed_reports.id"))
    addendum_id: Mapped[int | None] = mapped_column(ForeignKey("addenda.id"))
    """None for a report, and for an addendum that the attending declined."""
    grade: Mapped[Grade | None] = mapped_column(enum_column(Grade))
    comment: Mapped[str]


class OutsideReportRow(Base):
    """A report that was written elsewhere and arrived as a DICOM structured report.

    It names its study and patient as its file does, since the images may not be here yet.
    """

    __tablename__ = "outside_reports"

    study_uid: Mapped[str] = mapped_column(index=True)
    sop_uid: Mapped[str]
    path: Mapped[str]
    patient_id: Mapped[str]
    issuer: Mapped[str]
    name: Mapped[str]
    birth_date: Mapped[date | None]
    title: Mapped[str]
    text: Mapped[str]
    is_verified: Mapped[bool]
    is_complete: Mapped[bool]
    authors: Mapped[list[str]] = mapped_column(JSON)
    written_at: Mapped[datetime | None]
    predecessors: Mapped[list[str]] = mapped_column(JSON)
    received_at: Mapped[datetime] = mapped_column(default=now)
