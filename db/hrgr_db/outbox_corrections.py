"""What becomes of a study's outbox entries when it is corrected, or an image is rejected."""

from sqlalchemy import select

from hrgr_core.translation import mark
from hrgr_db import peers
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.outbox_records import UNSENT
from hrgr_db.records import Delivery
from hrgr_db.tables.outbox import OutboxRow, PeerRow

_MOVED = mark("The study was moved to another patient after its report was signed.")
_REJECTED = mark("An image was rejected after this report was signed.")
_REMOVED = mark("The study was removed.")
_BROUGHT_BACK = mark("The study was removed before this was sent, and has been brought back.")


def is_being_sent(tx: Transaction, study_id: int) -> bool:
    return any(row.claimed_until and row.claimed_until > now() for row in _rows(tx, study_id))


def has_unsent(tx: Transaction, study_id: int) -> bool:
    return any(row.state in UNSENT for row in _rows(tx, study_id))


def receivers(tx: Transaction, study_id: int) -> list[str]:
    """The names of the peers that have acknowledged any part of any version."""
    reached = {row.peer_id for row in _rows(tx, study_id) if row.delivered or row.sent_at}
    return [peers.from_row(tx.get_one(PeerRow, each)).name for each in sorted(reached)]


def hold_after_move(tx: Transaction, study_id: int) -> None:
    """Each peer's newest version waits for a person, even if it has gone under the old identity.

    The right patient's record would otherwise never get the report.
    """
    every = _rows(tx, study_id)
    for row in every:  # A withdrawn one too, since it can be entered again.
        row.sent_at = row.sent_at or (now() if row.delivered else None)
        row.needs_patient_id |= row.state is Delivery.HELD or row.is_vouched_for
        row.delivered, row.is_vouched_for, row.checked_doubts = [], False, None
    rows = [row for row in every if row.sent_at or row.state is not Delivery.WITHDRAWN]
    newest = {row.peer_id: row for row in rows}
    in_use = peers.in_use(tx)
    for row in rows:
        if row is newest[row.peer_id] and row.peer_id in in_use:
            _stop(row, Delivery.HELD, _MOVED)
        elif row.state in UNSENT:
            _stop(row, Delivery.WITHDRAWN, _MOVED)


def hold_after_rejection(tx: Transaction, study_id: int) -> None:
    for row in _rows(tx, study_id):
        if row.state in UNSENT:
            _stop(row, Delivery.HELD, _REJECTED)


def withdraw_after_removal(tx: Transaction, study_id: int) -> None:
    for row in _rows(tx, study_id):
        if row.state in UNSENT:
            _stop(row, Delivery.WITHDRAWN, _REMOVED)


def hold_after_return(tx: Transaction, study_id: int) -> None:
    in_use = peers.in_use(tx)
    for row in _rows(tx, study_id):
        if (row.state, row.failure) == (Delivery.WITHDRAWN, _REMOVED) and row.peer_id in in_use:
            _stop(row, Delivery.HELD, _BROUGHT_BACK)


def _stop(row: OutboxRow, state: Delivery, why: str) -> None:
    """Raising `attempts` ends the claim of a sender that sleeps with the old file in hand."""
    row.state, row.failure, row.is_vouched_for, row.checked_doubts = state, why, False, None
    row.attempts, row.claimed_until = row.attempts + 1, None


def _rows(tx: Transaction, study_id: int) -> list[OutboxRow]:
    query = select(OutboxRow).filter_by(study_id=study_id).order_by(OutboxRow.version)
    return list(tx.scalars(query))
