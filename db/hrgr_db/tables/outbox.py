"""The tables of remote nodes, and of the reports on their way to them."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    ForeignKey,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.columns import enum_column, now
from hrgr_db.records import (
    DeliveryState,
)
from hrgr_db.tables.base import Base


class RemoteNodeRow(Base):
    """A PACS or RIS that the site connects to."""

    __tablename__ = "peers"

    details: Mapped[dict[str, Any]] = mapped_column(JSON)
    is_removed: Mapped[bool] = mapped_column(default=False)
    """A removed node keeps its row, since the outbox says where each report went."""


class OutboxRow(Base):
    """One version of a signed report, on its way to one remote node."""

    __tablename__ = "outbox"
    __table_args__ = (UniqueConstraint("study_id", "peer_id", "version"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    peer_id: Mapped[int] = mapped_column(ForeignKey("peers.id"))
    version: Mapped[int]
    state: Mapped[DeliveryState] = mapped_column(
        enum_column(DeliveryState), default=DeliveryState.WAITING, index=True
    )
    is_vouched_for: Mapped[bool] = mapped_column(default=False)
    """It was held, and a person has released it."""
    delivered: Mapped[list[str]] = mapped_column(JSON, default=list)
    attempts: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str] = mapped_column(default="")
    queued_at: Mapped[datetime] = mapped_column(default=now)
    due_at: Mapped[datetime] = mapped_column(default=now)
    not_before: Mapped[datetime | None]
    """It waits until then, so that its signer can reopen the report."""
    claimed_until: Mapped[datetime | None]
    sent_at: Mapped[datetime | None]
    checked_doubts: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    """The doubts about the patient that releasing the entry waives. Any other holds it again."""
    needs_patient_id: Mapped[bool] = mapped_column(server_default=false())
    """Its study was moved while it was held, so its number alone may mean another patient."""
