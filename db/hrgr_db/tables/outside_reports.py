"""Reports that were written elsewhere and came as DICOM structured reports."""

from datetime import date, datetime

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.columns import now
from hrgr_db.tables.base import Base


class OutsideReportRow(Base):
    """It names its study and patient as its file does, since the images may not be here yet."""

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
