"""The audit trail, and the corrections of wrongly imported studies."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.columns import now
from hrgr_db.records import Status
from hrgr_db.tables.base import Base


class AuditRow(Base):
    """Append-only. Only text and integers, which every database gives back as it got them.

    It has no foreign key, so that it outlasts whatever it speaks of.
    """

    __tablename__ = "audit_trail"

    at: Mapped[str]
    act: Mapped[str]
    account: Mapped[str]
    station: Mapped[str]
    user_id: Mapped[int | None]
    study_id: Mapped[int | None] = mapped_column(index=True)
    detail: Mapped[str]
    sealed_id: Mapped[int | None]
    digest: Mapped[str]
    hash: Mapped[str]


class AuditHeadRow(Base):
    """One row. The next entry follows this, so entries cut off the end leave a lasting gap."""

    __tablename__ = "audit_head"

    last_id: Mapped[int]
    hash: Mapped[str]


class CorrectionRow(Base):
    """Append-only: a study was removed, brought back or moved. It was then as this says."""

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
