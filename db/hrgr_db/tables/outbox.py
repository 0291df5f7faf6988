"""The department's systems, and the reports on their way to them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.columns import by_value, now
from hrgr_db.records import Delivery
from hrgr_db.tables.base import Base


class PeerRow(Base):
    __tablename__ = "peers"

    details: Mapped[dict[str, Any]] = mapped_column(JSON)
    is_removed: Mapped[bool] = mapped_column(default=False)
    """The row stays, since the outbox says where each report went."""


class OutboxRow(Base):
    __tablename__ = "outbox"
    __table_args__ = (UniqueConstraint("study_id", "peer_id", "version"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("signed_reports.study_id"))
    peer_id: Mapped[int] = mapped_column(ForeignKey("peers.id"))
    version: Mapped[int]
    state: Mapped[Delivery] = mapped_column(
        by_value(Delivery), default=Delivery.WAITING, index=True
    )
    is_vouched_for: Mapped[bool] = mapped_column(default=False)
    delivered: Mapped[list[str]] = mapped_column(JSON, default=list)
    attempts: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str] = mapped_column(default="")
    queued_at: Mapped[datetime] = mapped_column(default=now)
    due_at: Mapped[datetime] = mapped_column(default=now)
    claimed_until: Mapped[datetime | None]
    sent_at: Mapped[datetime | None]
    checked_doubts: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    """The doubts about the patient that releasing the entry waives. Any other holds it again."""
    needs_patient_id: Mapped[bool] = mapped_column(server_default=false())
    """Its study was moved while it was held, so its number alone may mean another patient."""
