"""The tables of patients, studies and images, with what is drawn on them and done to them."""

from datetime import date, datetime, time
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    ForeignKey,
    Index,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from hrgr_core.annotations import AnnotationKind
from hrgr_core.imaging.views import View
from hrgr_db.columns import enum_column, now
from hrgr_db.records import (
    Rejection,
    Status,
    StudyKind,
    ViewBasis,
)
from hrgr_db.tables.base import Base


class PatientRow(Base):
    """A patient. `external_id` is the patient ID that the hospital issued."""

    __tablename__ = "patients"

    external_id: Mapped[str] = mapped_column(index=True)
    issuer: Mapped[str]
    name: Mapped[str]
    birth_date: Mapped[date | None]
    sex: Mapped[str]


class StudyRow(Base):
    """A study, with its status, its revisions and its place in the worklist."""

    __tablename__ = "studies"
    __table_args__ = (
        Index(None, "status", "id"),
        # All that the worklist filters and sorts by, so that a search reads no table row.
        # PostgreSQL needs no such copy, and would refuse a long name in it.
        Index(
            "ix_studies_worklist",
            *("status", "id", "urgent", "abnormality", "performed_on", "received_at"),
            "search_text",
        ).ddl_if(dialect="sqlite"),
    )

    patient_id: Mapped[int] = mapped_column(ForeignKey("patients.id"), index=True)
    uid: Mapped[str] = mapped_column(index=True)
    kind: Mapped[StudyKind]
    accession: Mapped[str] = mapped_column(index=True)
    performed_on: Mapped[date | None]
    performed_at: Mapped[time | None]
    age_years: Mapped[float | None]
    description: Mapped[str]
    indication: Mapped[str]
    search_text: Mapped[str]
    received_at: Mapped[datetime] = mapped_column(default=now)
    status: Mapped[Status] = mapped_column(default=Status.UNREAD)
    image_revision: Mapped[int] = mapped_column(default=0)
    reported_image_revision: Mapped[int | None]
    report_revision: Mapped[int] = mapped_column(default=0)
    urgent: Mapped[bool] = mapped_column(server_default=false())
    is_rated: Mapped[bool] = mapped_column(server_default=false())
    abnormality: Mapped[float | None]
    triaged_at: Mapped[datetime | None] = mapped_column(index=True)
    is_moved: Mapped[bool] = mapped_column(server_default=false())
    is_sent_again: Mapped[bool] = mapped_column(server_default=false())
    rejection: Mapped[Rejection | None]
    is_signed_on_rejected: Mapped[bool] = mapped_column(server_default=false())
    rated_findings: Mapped[dict[str, list[str]] | None] = mapped_column(JSON(none_as_null=True))

    patient: Mapped[PatientRow] = relationship(lazy="joined", innerjoin=True)


class ImageRow(Base):
    """An image of a study. One that could not be read has a problem instead of a path."""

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
    rejection: Mapped[Rejection | None]


class RejectionRow(Base):
    """An instance that a rejection note names, and that may not have arrived yet."""

    __tablename__ = "rejections"

    study_uid: Mapped[str] = mapped_column(index=True)
    sop_uid: Mapped[str]
    reason: Mapped[Rejection]


class OtherObjectRow(Base):
    """A DICOM file that is kept but never shown, such as a dose report or a rejection note."""

    __tablename__ = "other_objects"

    study_uid: Mapped[str]
    path: Mapped[str] = mapped_column(index=True)


class AnnotationRow(Base):
    """A shape or a measurement on an image."""

    __tablename__ = "annotations"

    uid: Mapped[str] = mapped_column(unique=True)
    image_id: Mapped[int] = mapped_column(ForeignKey("images.id"), index=True)
    kind: Mapped[AnnotationKind] = mapped_column(enum_column(AnnotationKind))
    points: Mapped[list[list[float]]] = mapped_column(JSON)
    label: Mapped[str]
    sentence: Mapped[str]
    reported: Mapped[str]
    finding: Mapped[str] = mapped_column(server_default="")
    for_training: Mapped[bool] = mapped_column(server_default=false())
    is_deleted: Mapped[bool]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    made_at: Mapped[datetime]
    editor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    changed_at: Mapped[datetime]


class LeaseRow(Base):
    """A window's lease on the study that it has open."""

    __tablename__ = "leases"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    holder: Mapped[str] = mapped_column(unique=True)
    """The window's token."""
    station: Mapped[str]
    process: Mapped[int] = mapped_column(BigInteger)
    reader: Mapped[str]
    opened_at: Mapped[datetime]
    expires_at: Mapped[datetime]


class CorrectionRow(Base):
    """A study as it was just before a move, removal or reinstatement. Append-only."""

    __tablename__ = "corrections"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    act: Mapped[str]
    reason: Mapped[str]
    author: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)
    status: Mapped[Status]
    identity: Mapped[dict[str, Any]] = mapped_column(JSON)
    exam: Mapped[dict[str, Any]] = mapped_column(JSON)
    report: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
