"""Users, patients, studies and their images."""

from datetime import date, datetime, time

from sqlalchemy import (
    CheckConstraint,
    Double,
    ForeignKey,
    Index,
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from hrgr_core.imaging.views import View
from hrgr_db.columns import now
from hrgr_db.records import Status, StudyKind, ViewBasis
from hrgr_db.tables.base import Base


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
