"""Drafts and reports."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    CheckConstraint,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.columns import now
from hrgr_db.records import Status
from hrgr_db.tables.base import Base


class DraftRow(Base):
    """Append-only."""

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
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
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
    __tablename__ = "working_reports"
    __table_args__ = (_draft_of_same_study(),)

    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    saved_at: Mapped[datetime]
    parked: Mapped[bool] = mapped_column(server_default=false())
    suggestion: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))


class SignedReportRow(ReportColumns, Base):
    """Append-only."""

    __tablename__ = "signed_reports"
    __table_args__ = (
        _draft_of_same_study(),
        CheckConstraint("imported = (signer_id IS NULL)", "signer_unless_imported"),
        Index(None, "signer_id", "study_id"),
    )

    imported: Mapped[bool]
    signer_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    signer_name: Mapped[str | None]
    confirmed: Mapped[list[str]] = mapped_column(JSON)
    signed_at: Mapped[datetime] = mapped_column(default=now)


class AuthorColumns:
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    author_name: Mapped[str]
    written_at: Mapped[datetime] = mapped_column(default=now)


class ReportVersionRow(AuthorColumns, Base):
    """Append-only: a report as it was when it was parked, marked preliminary or displaced."""

    __tablename__ = "report_versions"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    status: Mapped[Status]
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    displaced: Mapped[bool] = mapped_column(server_default=false())


class AddendumRow(AuthorColumns, Base):
    """Append-only."""

    __tablename__ = "addenda"

    study_id: Mapped[int] = mapped_column(ForeignKey("signed_reports.study_id"), index=True)
    text: Mapped[str]


class WorkingAddendumRow(Base):
    __tablename__ = "working_addenda"
    __table_args__ = (UniqueConstraint("study_id", "author_id"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("signed_reports.study_id"))
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    text: Mapped[str]
