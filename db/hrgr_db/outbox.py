"""The outbox, as people see and change it. A sender's side of it is in `outbox_claims`."""

from collections.abc import Collection

from sqlalchemy import func, or_, select, update

from hrgr_db import peers, studies
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.outbox_records import UNSENT, OutboxCounts, OutboxEntry
from hrgr_db.records import Delivery
from hrgr_db.tables.outbox import OutboxRow, PeerRow


def add(tx: Transaction, study_id: int, peer_id: int, version: int) -> bool:
    """False where that version is already on its way there, or has arrived."""
    key = {"study_id": study_id, "peer_id": peer_id, "version": version}
    row = tx.scalar(select(OutboxRow).filter_by(**key))
    if row is None:
        tx.add(OutboxRow(**key))
        return True
    if row.state is not Delivery.WITHDRAWN:
        return False
    row.state, row.due_at, row.failure = Delivery.WAITING, now(), ""
    return True


def recipients(tx: Transaction, study_id: int) -> set[int]:
    """The peers that have, or are to get, some version of its report."""
    of_study = select(OutboxRow.peer_id).filter_by(study_id=study_id)
    return set(tx.scalars(of_study.where(OutboxRow.state != Delivery.WITHDRAWN)))


def delivered_with_any_version(tx: Transaction, entry_id: int) -> set[str]:
    """The formats of that entry's report that its peer has acknowledged."""
    row = tx.get_one(OutboxRow, entry_id)
    versions = select(OutboxRow.delivered).filter_by(study_id=row.study_id, peer_id=row.peer_id)
    return {form for delivered in tx.scalars(versions) for form in delivered}


def entries(tx: Transaction, most_finished: int) -> list[OutboxEntry]:
    """Every unsent one, the oldest first, and then the latest of the others."""
    is_unsent = OutboxRow.state.in_(UNSENT)
    unsent = select(OutboxRow).where(is_unsent).order_by(OutboxRow.id)
    finished = select(OutboxRow).where(~is_unsent).order_by(OutboxRow.id.desc())
    rows = [*tx.scalars(unsent), *tx.scalars(finished.limit(most_finished))]
    return [from_row(tx, row) for row in rows]


def counts(tx: Transaction, peer_id: int | None = None) -> OutboxCounts:
    unsent = select(func.count()).where(OutboxRow.state.in_(UNSENT))
    if peer_id is not None:
        unsent = unsent.where(OutboxRow.peer_id == peer_id)
    failing = unsent.where(OutboxRow.failure != "")
    return OutboxCounts(tx.execute(unsent).scalar_one(), tx.execute(failing).scalar_one())


def held(tx: Transaction, entry_ids: Collection[int]) -> list[OutboxEntry]:
    chosen = select(OutboxRow).filter_by(state=Delivery.HELD).where(OutboxRow.id.in_(entry_ids))
    return [from_row(tx, row) for row in tx.scalars(chosen.order_by(OutboxRow.id)).all()]


def vouch_for(tx: Transaction, entry_id: int, doubts: Collection[str]) -> None:
    """Put a held entry back in line. This waives the doubts for which a sender held it.

    If a correction held it, they are not on record, and the study's present `doubts` are waived.
    """
    row = tx.get_one(OutboxRow, entry_id)
    row.state, row.is_vouched_for, row.needs_patient_id = Delivery.WAITING, True, False
    row.due_at = now()
    if row.checked_doubts is None:
        row.checked_doubts = list(doubts)


def retry(tx: Transaction, entry_ids: Collection[int]) -> int:
    """Make those that wait or were refused due now, and return how many there were."""
    is_free = OutboxRow.state.in_((Delivery.WAITING, Delivery.REFUSED))
    rows = tx.scalars(select(OutboxRow).where(OutboxRow.id.in_(entry_ids), is_free)).all()
    for row in rows:
        row.state, row.due_at = Delivery.WAITING, now()
    return len(rows)


def hasten(tx: Transaction) -> None:
    """Make all that wait due now. Those for a RIS may have waited for a PACS to answer."""
    waiting = update(OutboxRow).filter_by(state=Delivery.WAITING)
    tx.execute(waiting.values(due_at=now()))


def withdraw(tx: Transaction, entry_ids: Collection[int]) -> int:
    """Says how many there were. One that is being sent at this moment cannot be called back."""
    is_free = or_(OutboxRow.claimed_until.is_(None), OutboxRow.claimed_until <= now())
    chosen = select(OutboxRow).where(OutboxRow.id.in_(entry_ids), OutboxRow.state.in_(UNSENT))
    rows = tx.scalars(chosen.where(is_free)).all()
    for row in rows:
        row.state = Delivery.WITHDRAWN
    return len(rows)


def from_row(tx: Transaction, row: OutboxRow) -> OutboxEntry:
    return OutboxEntry(
        id=row.id,
        peer=peers.from_row(tx.get_one(PeerRow, row.peer_id)),
        study=studies.get(tx, row.study_id),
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
