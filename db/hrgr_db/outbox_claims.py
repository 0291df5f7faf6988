"""A sender's hold on an outbox entry, which keeps two stations from sending the same one.

A claim lapses, so that a crash strands nothing. Each claim raises `attempts`, and every later
write names that number, so a sender whose claim was taken over can change nothing.
"""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from sqlalchemy import or_, select, update
from sqlalchemy.orm import aliased

from hrgr_core.errors import HrgrError
from hrgr_db import outbox, peers
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.outbox_records import UNSENT, OutboxEntry
from hrgr_db.records import Delivery
from hrgr_db.tables.outbox import OutboxRow

CLAIM = timedelta(minutes=5)
"""Longer than building and sending one file can take."""


class ClaimLostError(HrgrError):
    """Another sender has the entry now."""


def next_due(tx: Transaction, excluding: Collection[int] = ()) -> int | None:
    """A version waits for the earlier ones, which would otherwise arrive last and look newest."""
    takers = [peer_id for peer_id, peer in peers.in_use(tx).items() if peer.takes_reports]
    if not takers:
        return None
    earlier = aliased(OutboxRow)
    is_behind = select(earlier.id).where(
        earlier.study_id == OutboxRow.study_id,
        earlier.peer_id == OutboxRow.peer_id,
        earlier.version < OutboxRow.version,
        earlier.state.in_(UNSENT),
    )
    due = select(OutboxRow.id).where(
        OutboxRow.state == Delivery.WAITING,
        OutboxRow.peer_id.in_(takers),
        OutboxRow.id.not_in(excluding),
        OutboxRow.due_at <= now(),
        or_(OutboxRow.claimed_until.is_(None), OutboxRow.claimed_until <= now()),
        ~is_behind.exists(),
    )
    # The least tried first, so that one that always fails stands in the way of no other.
    return tx.scalar(due.order_by(OutboxRow.attempts, OutboxRow.id).limit(1))


def claim_next(tx: Transaction, excluding: Collection[int]) -> OutboxEntry | None:
    if (entry_id := next_due(tx, excluding)) is None:
        return None
    row = tx.get_one(OutboxRow, entry_id)
    row.attempts, row.claimed_until = row.attempts + 1, now() + CLAIM
    return outbox.from_row(tx, row)


def renew(tx: Transaction, claimed: OutboxEntry, delivered: Collection[str]) -> None:
    _change(tx, claimed, delivered=list(delivered), claimed_until=now() + CLAIM)


def finish(tx: Transaction, claimed: OutboxEntry) -> None:
    _change(tx, claimed, state=Delivery.SENT, sent_at=now(), failure="", claimed_until=None)


def release(tx: Transaction, claimed: OutboxEntry) -> None:
    _change(tx, claimed, claimed_until=None)


def put_off(tx: Transaction, claimed: OutboxEntry, failure: str, wait: timedelta) -> None:
    _change(tx, claimed, failure=failure, due_at=now() + wait, claimed_until=None)


def put_off_peer(tx: Transaction, claimed: OutboxEntry, failure: str, wait: timedelta) -> None:
    """All that wait for its peer, which would each take as long to find that it is away."""
    put_off(tx, claimed, failure, wait)
    peer_id = tx.get_one(OutboxRow, claimed.id).peer_id
    others = update(OutboxRow).filter_by(peer_id=peer_id, state=Delivery.WAITING)
    tx.execute(others.values(failure=failure, due_at=now() + wait))


def refuse(tx: Transaction, claimed: OutboxEntry, failure: str) -> None:
    _change(tx, claimed, state=Delivery.REFUSED, failure=failure, claimed_until=None)


def hold(tx: Transaction, claimed: OutboxEntry, failure: str, doubts: Collection[str]) -> None:
    """Stop it until a person has looked at `doubts`, even if they have released it before."""
    held = {"state": Delivery.HELD, "is_vouched_for": False, "checked_doubts": list(doubts)}
    _change(tx, claimed, **held, failure=failure, claimed_until=None)


def _change(tx: Transaction, claimed: OutboxEntry, **values: Any) -> None:
    own = {"id": claimed.id, "attempts": claimed.attempts, "state": Delivery.WAITING}
    if not tx.scalar(update(OutboxRow).filter_by(**own).values(**values).returning(OutboxRow.id)):
        raise ClaimLostError
