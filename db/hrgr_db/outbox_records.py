"""The outbox as storage returns it."""

from dataclasses import dataclass
from datetime import datetime

from hrgr_core.interop.network.nodes import RemoteNode
from hrgr_db.records import Delivery, Study

UNSENT = (Delivery.WAITING, Delivery.HELD, Delivery.REFUSED)


@dataclass(frozen=True)
class OutboxEntry:
    """One version of one study's report, for one peer."""

    id: int
    peer: RemoteNode
    study: Study
    version: int
    """1 for the report as signed, and one more for each addendum."""
    state: Delivery
    is_vouched_for: bool
    """It was held, and a person has said to send it."""
    checked_doubts: tuple[str, ...]
    """The keys of the doubts that they had before them."""
    needs_patient_id: bool
    """Its study was moved after it was held, so whoever releases it must say whom they checked."""
    delivered: tuple[str, ...]
    """The formats that the peer has acknowledged, which a retry leaves out."""
    attempts: int
    failure: str
    queued_at: datetime
    due_at: datetime
    sent_at: datetime | None


@dataclass(frozen=True)
class OutboxCounts:
    unsent: int = 0
    failing: int = 0
    """Those of them that have failed, or are held."""
