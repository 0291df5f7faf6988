"""The outbox as storage returns it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import func, or_, select, update
from sqlalchemy.orm import aliased

from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.nodes import RemoteNode
from hrgr_core.translation import mark
from hrgr_db import studies
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import DeliveryState, Study
from hrgr_db.tables import OutboxRow, RemoteNodeRow

# MERGED outbox_records: The outbox as storage returns it.
UNSENT = (DeliveryState.WAITING, DeliveryState.HELD, DeliveryState.REFUSED)


@dataclass(frozen=True)
class OutboxEntry:
    """One version of one study's report, for one peer."""

    id: int
    peer: RemoteNode
    study: Study
    version: int
    """1 for the report as signed, and one more for each addendum."""
    state: DeliveryState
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


# MERGED peers: The site's PACS and RIS connections.
def remote_nodes(tx: Transaction) -> dict[int, RemoteNode]:
    """By id, the oldest first."""
    rows = tx.scalars(select(RemoteNodeRow).filter_by(is_removed=False).order_by(RemoteNodeRow.id))
    return {row.id: _remote_node(row) for row in rows}


def add_remote_node(tx: Transaction, peer: RemoteNode) -> None:
    tx.add(RemoteNodeRow(details=msgspec.to_builtins(peer)))


def update_remote_node(tx: Transaction, peer_id: int, peer: RemoteNode) -> None:
    tx.execute(
        update(RemoteNodeRow).filter_by(id=peer_id).values(details=msgspec.to_builtins(peer))
    )


def remove_remote_node(tx: Transaction, peer_id: int) -> None:
    tx.execute(update(RemoteNodeRow).filter_by(id=peer_id).values(is_removed=True))


def _remote_node(row: RemoteNodeRow) -> RemoteNode:
    return msgspec.convert(row.details, RemoteNode)


# MERGED outbox: The outbox, as people see and change it. A sender's side of it is in `outbox_claims`.
def enqueue(tx: Transaction, study_id: int, peer_id: int, version: int) -> bool:
    """False where that version is already on its way there, or has arrived."""
    key = {"study_id": study_id, "peer_id": peer_id, "version": version}
    row = tx.scalar(select(OutboxRow).filter_by(**key))
    if row is None:
        tx.add(OutboxRow(**key))
        return True
    if row.state is not DeliveryState.WITHDRAWN:
        return False
    row.state, row.due_at, row.failure = DeliveryState.WAITING, now(), ""
    return True


def recipient_ids(tx: Transaction, study_id: int) -> set[int]:
    """The peers that have, or are to get, some version of its report."""
    of_study = select(OutboxRow.peer_id).filter_by(study_id=study_id)
    return set(tx.scalars(of_study.where(OutboxRow.state != DeliveryState.WITHDRAWN)))


def delivered_formats(tx: Transaction, entry_id: int) -> set[str]:
    """The formats of that entry's report that its peer has acknowledged."""
    row = tx.get_one(OutboxRow, entry_id)
    versions = select(OutboxRow.delivered).filter_by(study_id=row.study_id, peer_id=row.peer_id)
    return {form for delivered in tx.scalars(versions) for form in delivered}


def list_entries(tx: Transaction, most_finished: int) -> list[OutboxEntry]:
    """Every unsent one, the oldest first, and then the latest of the others."""
    is_unsent = OutboxRow.state.in_(UNSENT)
    unsent = select(OutboxRow).where(is_unsent).order_by(OutboxRow.id)
    finished = select(OutboxRow).where(~is_unsent).order_by(OutboxRow.id.desc())
    rows = [*tx.scalars(unsent), *tx.scalars(finished.limit(most_finished))]
    return [_entry(tx, row) for row in rows]


def counts(tx: Transaction, peer_id: int | None = None) -> OutboxCounts:
    unsent = select(func.count()).where(OutboxRow.state.in_(UNSENT))
    if peer_id is not None:
        unsent = unsent.where(OutboxRow.peer_id == peer_id)
    failing = unsent.where(OutboxRow.failure != "")
    return OutboxCounts(tx.execute(unsent).scalar_one(), tx.execute(failing).scalar_one())


def held_entries(tx: Transaction, entry_ids: Collection[int]) -> list[OutboxEntry]:
    chosen = (
        select(OutboxRow).filter_by(state=DeliveryState.HELD).where(OutboxRow.id.in_(entry_ids))
    )
    return [_entry(tx, row) for row in tx.scalars(chosen.order_by(OutboxRow.id)).all()]


def release_held(tx: Transaction, entry_id: int, doubts: Collection[str]) -> None:
    """Put a held entry back in line. This waives the doubts for which a sender held it.

    If a correction held it, they are not on record, and the study's present `doubts` are waived.
    """
    row = tx.get_one(OutboxRow, entry_id)
    row.state, row.is_vouched_for, row.needs_patient_id = DeliveryState.WAITING, True, False
    row.due_at = now()
    if row.checked_doubts is None:
        row.checked_doubts = list(doubts)


def retry(tx: Transaction, entry_ids: Collection[int]) -> int:
    """Make those that wait or were refused due now, and return how many there were."""
    is_free = OutboxRow.state.in_((DeliveryState.WAITING, DeliveryState.REFUSED))
    rows = tx.scalars(select(OutboxRow).where(OutboxRow.id.in_(entry_ids), is_free)).all()
    for row in rows:
        row.state, row.due_at = DeliveryState.WAITING, now()
    return len(rows)


def make_all_due(tx: Transaction) -> None:
    """Make all that wait due now. Those for a RIS may have waited for a PACS to answer."""
    waiting = update(OutboxRow).filter_by(state=DeliveryState.WAITING)
    tx.execute(waiting.values(due_at=now()))


def withdraw(tx: Transaction, entry_ids: Collection[int]) -> int:
    """Says how many there were. One that is being sent at this moment cannot be called back."""
    is_free = or_(OutboxRow.claimed_until.is_(None), OutboxRow.claimed_until <= now())
    chosen = select(OutboxRow).where(OutboxRow.id.in_(entry_ids), OutboxRow.state.in_(UNSENT))
    rows = tx.scalars(chosen.where(is_free)).all()
    for row in rows:
        row.state = DeliveryState.WITHDRAWN
    return len(rows)


def _entry(tx: Transaction, row: OutboxRow) -> OutboxEntry:
    return OutboxEntry(
        id=row.id,
        peer=_remote_node(tx.get_one(RemoteNodeRow, row.peer_id)),
        study=studies.get_study(tx, row.study_id),
        version=row.version,
        state=row.state,
        is_vouched_for=row.is_vouched_for,
        checked_doubts=tuple(row.checked_doubts or ()),
        needs_patient_id=row.needs_patient_id,
        delivered=tuple(row.delivered),
        attempts=row.attempts,
        failure=row.failure,
        queued_at=row.queued_at,
        due_at=row.due_at,
        sent_at=row.sent_at,
    )


# MERGED outbox_claims: A sender's hold on an outbox entry, which keeps two stations from sending the same one.
# MERGED
# MERGED A claim lapses, so that a crash strands nothing. Each claim raises `attempts`, and every later
# MERGED write names that number, so a sender whose claim was taken over can change nothing.
CLAIM_DURATION = timedelta(minutes=5)
"""Longer than building and sending one file can take."""


class ClaimLostError(HrgrError):
    """Another sender has the entry now."""


def next_due(tx: Transaction, excluding: Collection[int] = ()) -> int | None:
    """A version waits for the earlier ones, which would otherwise arrive last and look newest."""
    takers = [peer_id for peer_id, peer in remote_nodes(tx).items() if peer.takes_reports]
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
        OutboxRow.state == DeliveryState.WAITING,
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
    row.attempts, row.claimed_until = row.attempts + 1, now() + CLAIM_DURATION
    return _entry(tx, row)


def renew_claim(tx: Transaction, claimed: OutboxEntry, delivered: Collection[str]) -> None:
    _update_claimed(tx, claimed, delivered=list(delivered), claimed_until=now() + CLAIM_DURATION)


def mark_sent(tx: Transaction, claimed: OutboxEntry) -> None:
    _update_claimed(
        tx, claimed, state=DeliveryState.SENT, sent_at=now(), failure="", claimed_until=None
    )


def release_claim(tx: Transaction, claimed: OutboxEntry) -> None:
    _update_claimed(tx, claimed, claimed_until=None)


def postpone(tx: Transaction, claimed: OutboxEntry, failure: str, wait: timedelta) -> None:
    _update_claimed(tx, claimed, failure=failure, due_at=now() + wait, claimed_until=None)


def postpone_node(tx: Transaction, claimed: OutboxEntry, failure: str, wait: timedelta) -> None:
    """All that wait for its peer, which would each take as long to find that it is away."""
    postpone(tx, claimed, failure, wait)
    peer_id = tx.get_one(OutboxRow, claimed.id).peer_id
    others = update(OutboxRow).filter_by(peer_id=peer_id, state=DeliveryState.WAITING)
    tx.execute(others.values(failure=failure, due_at=now() + wait))


def mark_refused(tx: Transaction, claimed: OutboxEntry, failure: str) -> None:
    _update_claimed(tx, claimed, state=DeliveryState.REFUSED, failure=failure, claimed_until=None)


def mark_held(tx: Transaction, claimed: OutboxEntry, failure: str, doubts: Collection[str]) -> None:
    """Stop it until a person has looked at `doubts`, even if they have released it before."""
    held = {"state": DeliveryState.HELD, "is_vouched_for": False, "checked_doubts": list(doubts)}
    _update_claimed(tx, claimed, **held, failure=failure, claimed_until=None)


def _update_claimed(tx: Transaction, claimed: OutboxEntry, **values: Any) -> None:
    own = {"id": claimed.id, "attempts": claimed.attempts, "state": DeliveryState.WAITING}
    if not tx.scalar(update(OutboxRow).filter_by(**own).values(**values).returning(OutboxRow.id)):
        raise ClaimLostError


# MERGED outbox_corrections: What becomes of a study's outbox entries when it is corrected, or an image is rejected.
_MOVED = mark("The study was moved to another patient after its report was signed.")
_REJECTED = mark("An image was rejected after this report was signed.")
_REMOVED = mark("The study was removed.")
_BROUGHT_BACK = mark("The study was removed before this was sent, and has been brought back.")


def is_being_sent(tx: Transaction, study_id: int) -> bool:
    return any(row.claimed_until and row.claimed_until > now() for row in _rows(tx, study_id))


def has_unsent(tx: Transaction, study_id: int) -> bool:
    return any(row.state in UNSENT for row in _rows(tx, study_id))


def receiver_names(tx: Transaction, study_id: int) -> list[str]:
    """The names of the peers that have acknowledged any part of any version."""
    reached = {row.peer_id for row in _rows(tx, study_id) if row.delivered or row.sent_at}
    return [_remote_node(tx.get_one(RemoteNodeRow, each)).name for each in sorted(reached)]


def hold_after_move(tx: Transaction, study_id: int) -> None:
    """Each peer's newest version waits for a person, even if it has gone under the old identity.

    The right patient's record would otherwise never get the report.
    """
    every = _rows(tx, study_id)
    for row in every:  # A withdrawn one too, since it can be entered again.
        row.sent_at = row.sent_at or (now() if row.delivered else None)
        row.needs_patient_id |= row.state is DeliveryState.HELD or row.is_vouched_for
        row.delivered, row.is_vouched_for, row.checked_doubts = [], False, None
    rows = [row for row in every if row.sent_at or row.state is not DeliveryState.WITHDRAWN]
    newest = {row.peer_id: row for row in rows}
    in_use = remote_nodes(tx)
    for row in rows:
        if row is newest[row.peer_id] and row.peer_id in in_use:
            _stop(row, DeliveryState.HELD, _MOVED)
        elif row.state in UNSENT:
            _stop(row, DeliveryState.WITHDRAWN, _MOVED)


def hold_after_rejection(tx: Transaction, study_id: int) -> None:
    for row in _rows(tx, study_id):
        if row.state in UNSENT:
            _stop(row, DeliveryState.HELD, _REJECTED)


def withdraw_after_removal(tx: Transaction, study_id: int) -> None:
    for row in _rows(tx, study_id):
        if row.state in UNSENT:
            _stop(row, DeliveryState.WITHDRAWN, _REMOVED)


def hold_after_reinstatement(tx: Transaction, study_id: int) -> None:
    in_use = remote_nodes(tx)
    for row in _rows(tx, study_id):
        if (row.state, row.failure) == (
            DeliveryState.WITHDRAWN,
            _REMOVED,
        ) and row.peer_id in in_use:
            _stop(row, DeliveryState.HELD, _BROUGHT_BACK)


def _stop(row: OutboxRow, state: DeliveryState, why: str) -> None:
    """Raising `attempts` ends the claim of a sender that sleeps with the old file in hand."""
    row.state, row.failure, row.is_vouched_for, row.checked_doubts = state, why, False, None
    row.attempts, row.claimed_until = row.attempts + 1, None


def _rows(tx: Transaction, study_id: int) -> list[OutboxRow]:
    query = select(OutboxRow).filter_by(study_id=study_id).order_by(OutboxRow.version)
    return list(tx.scalars(query))
