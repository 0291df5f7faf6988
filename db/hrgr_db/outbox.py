"""The outbox of signed reports, and the remote nodes (PACS and RIS) that they are sent to.

A sender claims an entry, which keeps two stations from sending the same one. A claim expires, so a
crash strands nothing. Each claim raises `attempts`, and every later write names that number, so a
sender whose claim was taken over can change nothing.
"""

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
from hrgr_db.tables.outbox import OutboxRow, RemoteNodeRow

UNSENT = (DeliveryState.WAITING, DeliveryState.HELD, DeliveryState.REFUSED)
_MOVED = mark("The study was moved to another patient after its report was signed.")
_REJECTED = mark("An image was rejected after this report was signed.")
_REMOVED = mark("The study was removed.")
_REOPENED = mark("The report was reopened.")
_SIGNED = mark("The final report has taken its place.")
_REINSTATED = mark("The study was removed before this was sent, and has been brought back.")
PRELIMINARY = 0
"""The version of a preliminary report. Its entry stands for the latest one."""
CLAIM_DURATION = timedelta(minutes=5)
"""How long a claim lasts, which is longer than building and sending one file can take."""


@dataclass(frozen=True)
class OutboxEntry:
    """One version of one study's report, for one remote node."""

    id: int
    node: RemoteNode
    study: Study
    version: int
    """It is 0 while preliminary, 1 for the report as signed, and one more for each addendum."""
    state: DeliveryState
    is_released: bool
    """It was held, and a person has released it."""
    checked_doubts: tuple[str, ...]
    """The keys of the doubts that the person saw when they released it."""
    needs_patient_id: bool
    """Its study was moved after it was held, so whoever releases it must say whom they checked."""
    delivered: tuple[str, ...]
    """The formats that the node has acknowledged, which a retry leaves out."""
    attempts: int
    failure: str
    queued_at: datetime
    due_at: datetime
    sent_at: datetime | None
    not_before: datetime | None = None
    """When it will go, if it is still waiting so that its signer can reopen the report."""


@dataclass(frozen=True)
class OutboxCounts:
    """How many entries are unsent."""

    unsent: int = 0
    failing: int = 0
    """How many of the unsent entries have failed or are held."""


class ClaimLostError(HrgrError):
    """Another sender has claimed the entry, or a correction has stopped it."""


def enqueue(
    tx: Transaction, study_id: int, node_id: int, version: int, not_before: datetime | None = None
) -> bool:
    """Queue a version of a report. Return False if it is already queued or sent."""
    key = {"study_id": study_id, "peer_id": node_id, "version": version}
    row = tx.scalar(select(OutboxRow).filter_by(**key))
    if row is None:
        tx.add(OutboxRow(**key, not_before=not_before))
        return True
    if row.state is not DeliveryState.WITHDRAWN:
        return False
    row.state, row.due_at, row.failure = DeliveryState.WAITING, now(), ""
    row.not_before = not_before
    return True


def enqueue_preliminary(tx: Transaction, study_id: int, node_id: int) -> None:
    """Queue a preliminary report in place of the last one. An entry that is held stays held."""
    key = {"study_id": study_id, "peer_id": node_id, "version": PRELIMINARY}
    row = tx.scalar(select(OutboxRow).filter_by(**key))
    if row is None:
        tx.add(OutboxRow(**key))
        return
    # Raising `attempts` ends a sender's claim, but nobody else sends until it would have run out.
    row.attempts, row.delivered, row.queued_at, row.due_at = row.attempts + 1, [], now(), now()
    if row.state is not DeliveryState.HELD:
        row.state, row.failure = DeliveryState.WAITING, ""


def withdraw_preliminary(tx: Transaction, study_id: int) -> None:
    """Withdraw a preliminary report that has not gone, now that the final one is queued."""
    rows = _rows_of(tx, study_id)
    for row in rows:
        if row.version == PRELIMINARY and row.state in UNSENT:
            # One that is on its way must not arrive after the final report.
            for later in rows:
                if later.peer_id == row.peer_id and row.claimed_until:
                    later.due_at = max(later.due_at, row.claimed_until)
            _stop(row, DeliveryState.WITHDRAWN, _SIGNED)


def list_entries(tx: Transaction, most_finished: int) -> list[OutboxEntry]:
    """Return every unsent entry, the oldest first, and then the latest finished ones."""
    is_unsent = OutboxRow.state.in_(UNSENT)
    unsent = select(OutboxRow).where(is_unsent).order_by(OutboxRow.id)
    finished = select(OutboxRow).where(~is_unsent).order_by(OutboxRow.id.desc())
    rows = [*tx.scalars(unsent), *tx.scalars(finished.limit(most_finished))]
    return [_entry(tx, row) for row in rows]


def held_entries(tx: Transaction, entry_ids: Collection[int]) -> list[OutboxEntry]:
    """Return those of the entries that are held."""
    chosen = (
        select(OutboxRow).filter_by(state=DeliveryState.HELD).where(OutboxRow.id.in_(entry_ids))
    )
    return [_entry(tx, row) for row in tx.scalars(chosen.order_by(OutboxRow.id)).all()]


def counts(tx: Transaction, node_id: int | None = None) -> OutboxCounts:
    """Count the unsent entries, for one remote node or for all."""
    unsent = select(func.count()).where(OutboxRow.state.in_(UNSENT))
    if node_id is not None:
        unsent = unsent.where(OutboxRow.peer_id == node_id)
    failing = unsent.where(OutboxRow.failure != "")
    return OutboxCounts(tx.execute(unsent).scalar_one(), tx.execute(failing).scalar_one())


def recipient_ids(tx: Transaction, study_id: int) -> set[int]:
    """Return the ids of the nodes that have, or will get, some version of the report."""
    of_study = select(OutboxRow.peer_id).filter_by(study_id=study_id)
    return set(tx.scalars(of_study.where(OutboxRow.state != DeliveryState.WITHDRAWN)))


def receiver_names(tx: Transaction, study_id: int) -> list[str]:
    """Return the names of the nodes that have acknowledged any part of any version."""
    reached = {row.peer_id for row in _rows_of(tx, study_id) if row.delivered or row.sent_at}
    return [_remote_node(tx.get_one(RemoteNodeRow, each)).name for each in sorted(reached)]


def delivered_formats(tx: Transaction, entry_id: int) -> set[str]:
    """Return the formats in which the entry's node has any version of its report."""
    row = tx.get_one(OutboxRow, entry_id)
    versions = select(OutboxRow.delivered).filter_by(study_id=row.study_id, peer_id=row.peer_id)
    return {form for delivered in tx.scalars(versions) for form in delivered}


def is_being_sent(tx: Transaction, study_id: int) -> bool:
    """Return whether a sender has claimed one of the study's entries."""
    return any(row.claimed_until and row.claimed_until > now() for row in _rows_of(tx, study_id))


def may_have_left(tx: Transaction, study_id: int) -> bool:
    """Return whether any of a study's signed report has been sent, or is being sent."""
    signed = (row for row in _rows_of(tx, study_id) if row.version != PRELIMINARY)
    has_left = any(row.delivered or row.sent_at for row in signed)
    return has_left or is_being_sent(tx, study_id)


def has_unsent(tx: Transaction, study_id: int) -> bool:
    """Return whether the study has an entry that is waiting, held or refused."""
    return any(row.state in UNSENT for row in _rows_of(tx, study_id))


def release_held(tx: Transaction, entry_id: int, doubts: Collection[str]) -> None:
    """Queue a held entry again, and waive the doubts for which a sender held it.

    If a correction held it, no doubts are on record, so the study's present `doubts` are waived.
    """
    row = tx.get_one(OutboxRow, entry_id)
    row.state, row.is_vouched_for, row.needs_patient_id = DeliveryState.WAITING, True, False
    row.due_at = now()
    if row.checked_doubts is None:
        row.checked_doubts = list(doubts)


def retry(tx: Transaction, entry_ids: Collection[int]) -> int:
    """Make the waiting or refused entries among these due now, and return their number."""
    is_free = OutboxRow.state.in_((DeliveryState.WAITING, DeliveryState.REFUSED))
    rows = tx.scalars(select(OutboxRow).where(OutboxRow.id.in_(entry_ids), is_free)).all()
    for row in rows:
        row.state, row.due_at, row.not_before = DeliveryState.WAITING, now(), None
    return len(rows)


def end_delay(tx: Transaction, study_ids: Collection[int]) -> None:
    """Let these studies' reports go without waiting out the time for reopening them."""
    tx.execute(update(OutboxRow).where(OutboxRow.study_id.in_(study_ids)).values(not_before=None))


def make_all_due(tx: Transaction) -> None:
    """Make every waiting entry due now. One for a RIS may have been waiting for a PACS."""
    waiting = update(OutboxRow).filter_by(state=DeliveryState.WAITING)
    tx.execute(waiting.values(due_at=now()))


def withdraw(tx: Transaction, entry_ids: Collection[int]) -> int:
    """Withdraw unsent entries, except those being sent right now, and return their number."""
    is_free = or_(OutboxRow.claimed_until.is_(None), OutboxRow.claimed_until <= now())
    chosen = select(OutboxRow).where(OutboxRow.id.in_(entry_ids), OutboxRow.state.in_(UNSENT))
    rows = tx.scalars(chosen.where(is_free)).all()
    for row in rows:
        row.state = DeliveryState.WITHDRAWN
    return len(rows)


def next_due(tx: Transaction, excluding: Collection[int] = ()) -> int | None:
    """Return the id of the next entry to send, if one is due.

    A version waits for the earlier ones, which would otherwise arrive last and look newest.
    """
    receiving = [node_id for node_id, node in remote_nodes(tx).items() if node.takes_reports]
    if not receiving:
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
        OutboxRow.peer_id.in_(receiving),
        OutboxRow.id.not_in(excluding),
        OutboxRow.due_at <= now(),
        or_(OutboxRow.not_before.is_(None), OutboxRow.not_before <= now()),
        or_(OutboxRow.claimed_until.is_(None), OutboxRow.claimed_until <= now()),
        ~is_behind.exists(),
    )
    # The least tried first, so that one that always fails stands in the way of no other.
    return tx.scalar(due.order_by(OutboxRow.attempts, OutboxRow.id).limit(1))


def claim_next(tx: Transaction, excluding: Collection[int]) -> OutboxEntry | None:
    """Claim the next entry that is due, and return it."""
    if (entry_id := next_due(tx, excluding)) is None:
        return None
    row = tx.get_one(OutboxRow, entry_id)
    row.attempts, row.claimed_until = row.attempts + 1, now() + CLAIM_DURATION
    return _entry(tx, row)


def renew_claim(tx: Transaction, claimed: OutboxEntry, delivered: Collection[str]) -> None:
    """Extend a claim, and record the formats that have been delivered so far."""
    _update_claimed(tx, claimed, delivered=list(delivered), claimed_until=now() + CLAIM_DURATION)


def release_claim(tx: Transaction, claimed: OutboxEntry) -> None:
    """Give up a claim, and leave the entry waiting."""
    _update_claimed(tx, claimed, claimed_until=None)


def mark_sent(tx: Transaction, claimed: OutboxEntry) -> None:
    """Record that a claimed entry has been delivered."""
    _update_claimed(
        tx, claimed, state=DeliveryState.SENT, sent_at=now(), failure="", claimed_until=None
    )


def mark_refused(tx: Transaction, claimed: OutboxEntry, failure: str) -> None:
    """Record that a claimed entry has failed in a way that retrying cannot fix."""
    _update_claimed(tx, claimed, state=DeliveryState.REFUSED, failure=failure, claimed_until=None)


def mark_held(tx: Transaction, claimed: OutboxEntry, failure: str, doubts: Collection[str]) -> None:
    """Hold a claimed entry until a person has seen `doubts`, even if it was released before."""
    held = {"state": DeliveryState.HELD, "is_vouched_for": False, "checked_doubts": list(doubts)}
    _update_claimed(tx, claimed, **held, failure=failure, claimed_until=None)


def postpone(tx: Transaction, claimed: OutboxEntry, failure: str, wait: timedelta) -> None:
    """Record a failure, and make the claimed entry due again after `wait`."""
    _update_claimed(tx, claimed, failure=failure, due_at=now() + wait, claimed_until=None)


def postpone_node(tx: Transaction, claimed: OutboxEntry, failure: str, wait: timedelta) -> None:
    """Postpone every entry for an unreachable node, so that each need not time out too."""
    postpone(tx, claimed, failure, wait)
    peer_id = tx.get_one(OutboxRow, claimed.id).peer_id
    others = update(OutboxRow).filter_by(peer_id=peer_id, state=DeliveryState.WAITING)
    tx.execute(others.values(failure=failure, due_at=now() + wait))


def hold_after_move(tx: Transaction, study_id: int) -> None:
    """Hold each node's newest version for a person, even if it was sent before the move.

    The right patient's record would otherwise never get the report. A preliminary report is
    withdrawn, since the move ends it.
    """
    every = _rows_of(tx, study_id)
    for row in every:  # A withdrawn one too, since it can be entered again.
        row.sent_at = row.sent_at or (now() if row.delivered else None)
        row.needs_patient_id |= row.state is DeliveryState.HELD or row.is_vouched_for
        row.delivered, row.is_vouched_for, row.checked_doubts = [], False, None
    rows = [row for row in every if row.sent_at or row.state is not DeliveryState.WITHDRAWN]
    newest = {row.peer_id: row for row in rows}
    in_use = remote_nodes(tx)
    for row in rows:
        if row is newest[row.peer_id] and row.peer_id in in_use and row.version != PRELIMINARY:
            _stop(row, DeliveryState.HELD, _MOVED)
        elif row.state in UNSENT:
            _stop(row, DeliveryState.WITHDRAWN, _MOVED)


def hold_after_rejection(tx: Transaction, study_id: int) -> None:
    """Hold the study's unsent entries, because an image that was reported is rejected."""
    _stop_unsent(tx, study_id, DeliveryState.HELD, _REJECTED)


def withdraw_after_removal(tx: Transaction, study_id: int) -> None:
    """Withdraw the unsent entries of a study that has been removed."""
    _stop_unsent(tx, study_id, DeliveryState.WITHDRAWN, _REMOVED)


def withdraw_after_reopening(tx: Transaction, study_id: int) -> None:
    """Withdraw the unsent entries of a report that was reopened. Signing queues them again."""
    _stop_unsent(tx, study_id, DeliveryState.WITHDRAWN, _REOPENED)


def hold_after_reinstatement(tx: Transaction, study_id: int) -> None:
    """Hold the entries that the study's removal withdrew, for a person to release."""
    in_use = remote_nodes(tx)
    for row in _rows_of(tx, study_id):
        if (row.state, row.failure) == (
            DeliveryState.WITHDRAWN,
            _REMOVED,
        ) and row.peer_id in in_use:
            _stop(row, DeliveryState.HELD, _REINSTATED)


def remote_nodes(tx: Transaction) -> dict[int, RemoteNode]:
    """Return the remote nodes that have not been removed, by id, the oldest first."""
    rows = tx.scalars(select(RemoteNodeRow).filter_by(is_removed=False).order_by(RemoteNodeRow.id))
    return {row.id: _remote_node(row) for row in rows}


def add_remote_node(tx: Transaction, node: RemoteNode) -> None:
    """Store a new remote node."""
    tx.add(RemoteNodeRow(details=msgspec.to_builtins(node)))


def update_remote_node(tx: Transaction, node_id: int, node: RemoteNode) -> None:
    """Replace a remote node's details."""
    tx.execute(
        update(RemoteNodeRow).filter_by(id=node_id).values(details=msgspec.to_builtins(node))
    )


def remove_remote_node(tx: Transaction, node_id: int) -> None:
    """Stop using a remote node. Its row stays, for the entries that name it."""
    tx.execute(update(RemoteNodeRow).filter_by(id=node_id).values(is_removed=True))


def _update_claimed(tx: Transaction, claimed: OutboxEntry, **values: Any) -> None:
    """Update a claimed entry, or raise `ClaimLostError` if the claim no longer holds."""
    own = {"id": claimed.id, "attempts": claimed.attempts, "state": DeliveryState.WAITING}
    if not tx.scalar(update(OutboxRow).filter_by(**own).values(**values).returning(OutboxRow.id)):
        raise ClaimLostError


def _stop_unsent(tx: Transaction, study_id: int, state: DeliveryState, why: str) -> None:
    for row in _rows_of(tx, study_id):
        if row.state in UNSENT:
            _stop(row, state, why)


def _stop(row: OutboxRow, state: DeliveryState, why: str) -> None:
    """Hold or withdraw an entry. Raising `attempts` ends any claim that a sender still has."""
    row.state, row.failure, row.is_vouched_for, row.checked_doubts = state, why, False, None
    row.attempts, row.claimed_until = row.attempts + 1, None


def _remote_node(row: RemoteNodeRow) -> RemoteNode:
    return msgspec.convert(row.details, RemoteNode)


def _entry(tx: Transaction, row: OutboxRow) -> OutboxEntry:
    return OutboxEntry(
        id=row.id,
        node=_remote_node(tx.get_one(RemoteNodeRow, row.peer_id)),
        study=studies.get_study(tx, row.study_id),
        version=row.version,
        state=row.state,
        is_released=row.is_vouched_for,
        checked_doubts=tuple(row.checked_doubts or ()),
        needs_patient_id=row.needs_patient_id,
        delivered=tuple(row.delivered),
        attempts=row.attempts,
        failure=row.failure,
        queued_at=row.queued_at,
        due_at=row.due_at,
        sent_at=row.sent_at,
        not_before=row.not_before if row.not_before and row.not_before > now() else None,
    )


def _rows_of(tx: Transaction, study_id: int) -> list[OutboxRow]:
    query = select(OutboxRow).filter_by(study_id=study_id).order_by(OutboxRow.version)
    return list(tx.scalars(query))
