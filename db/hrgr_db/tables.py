"""The tables. Every change here needs a migration; docs/stored-formats.md describes them."""

from datetime import date, datetime, time
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    CheckConstraint,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    MetaData,
    Text,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, registry, relationship

from hrgr_core.imaging.views import View
from hrgr_db.columns import UtcDateTime, by_value, now
from hrgr_db.records import Status, StudyKind, ViewBasis

_ENUMS: tuple[type[StrEnum], ...] = (Status, StudyKind, View, ViewBasis)


class Base(DeclarativeBase):
    registry = registry(
        metadata=MetaData(
            naming_convention={
                "pk": "pk_%(table_name)s",
                "fk": "fk_%(table_name)s_%(column_0_N_name)s",
                "uq": "uq_%(table_name)s_%(column_0_N_name)s",
                "ix": "ix_%(table_name)s_%(column_0_N_name)s",
                "ck": "ck_%(table_name)s_%(constraint_name)s",
            }
        ),
        type_annotation_map={
            str: Text,
            datetime: UtcDateTime,
            **{members: by_value(members) for members in _ENUMS},
        },
    )

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


class UserRow(Base):
    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("account", "name"),)

    account: Mapped[str]
    name: Mapped[str]
    chosen_at: Mapped[datetime]


class PatientRow(Base):
    __tablename__ = "patients"

    external_id: Mapped[str] = mapped_column(index=True)
    issuer: Mapped[str]
    name: Mapped[str]
    birth_date: Mapped[date | None]
    sex: Mapped[str]


class StudyRow(Base):
    __tablename__ = "studies"
    __table_args__ = (Index(None, "status", "id"),)

    patient_id: Mapped[int] = mapped_column(ForeignKey("patients.id"), index=True)
    uid: Mapped[str] = mapped_column(index=True)
    kind: Mapped[StudyKind]
    accession: Mapped[str]
    performed_on: Mapped[date | None]
    performed_at: Mapped[time | None]
    age_years: Mapped[float | None] = mapped_column(Double)
    description: Mapped[str]
    indication: Mapped[str]
    search_text: Mapped[str]
    received_at: Mapped[datetime] = mapped_column(default=now)
    status: Mapped[Status] = mapped_column(default=Status.UNREAD)
    image_revision: Mapped[int] = mapped_column(default=0)
    reported_image_revision: Mapped[int | None]
    report_revision: Mapped[int] = mapped_column(default=0)

    patient: Mapped[PatientRow] = relationship(lazy="joined", innerjoin=True)


class ImageRow(Base):
    __tablename__ = "images"
    __table_args__ = (CheckConstraint("(path IS NULL) <> (problem IS NULL)", "file_or_problem"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    file_name: Mapped[str]
    sop_uid: Mapped[str] = mapped_column(index=True)
    path: Mapped[str | None]
    pixel_hash: Mapped[str | None] = mapped_column(index=True)
    problem: Mapped[str | None]
    view: Mapped[View]
    view_basis: Mapped[ViewBasis]


class DraftRow(Base):
    """Append-only."""

    __tablename__ = "drafts"
    __table_args__ = (UniqueConstraint("study_id", "id"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    model: Mapped[str]
    image_revision: Mapped[int]
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    offered_at: Mapped[datetime] = mapped_column(default=now)


class ReportColumns:
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    draft_id: Mapped[int | None]
    indication: Mapped[str]
    findings: Mapped[str]
    spans: Mapped[list[Any]] = mapped_column(JSON)
    impression: Mapped[str]


def _draft_of_same_study() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["study_id", "draft_id"], ["drafts.study_id", "drafts.id"])


class WorkingReportRow(ReportColumns, Base):
    __tablename__ = "working_reports"
    __table_args__ = (_draft_of_same_study(),)

    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    saved_at: Mapped[datetime]


class SignedReportRow(ReportColumns, Base):
    """Append-only."""

    __tablename__ = "signed_reports"
    __table_args__ = (
        _draft_of_same_study(),
        CheckConstraint("imported = (signer_id IS NULL)", "signer_unless_imported"),
    )

    imported: Mapped[bool]
    signer_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    signer_name: Mapped[str | None]
    confirmed: Mapped[list[str]] = mapped_column(JSON)
    signed_at: Mapped[datetime] = mapped_column(default=now)
