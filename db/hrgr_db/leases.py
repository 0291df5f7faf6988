"""Who has which study open. A lease ends by itself unless its window keeps renewing it.

It only tells people apart in good time. What keeps a report from being overwritten is its revision.
"""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import Select, delete, select

from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Lease, LeaseHolder, Status
from hrgr_db.tables import LeaseRow, StudyRow

DURATION = timedelta(seconds=45)


def current(tx: Transaction) -> dict[int, Lease]:
    """By study. There is at most one for each open window."""
    rows = tx.scalars(select(LeaseRow).where(LeaseRow.expires_at > now()).order_by(LeaseRow.id))
    return {row.study_id: _lease(row) for row in rows}


def leased_by_others(token: str) -> Select[int]:
    """The studies' ids."""
    return select(LeaseRow.study_id).where(LeaseRow.expires_at > now(), LeaseRow.holder != token)


def acquire(tx: Transaction, study_id: int, holder: LeaseHolder) -> Lease | None:
    """Takes or renews the lease, and gives up the holder's other. Returns whoever has it now.

    Nobody holds a signed study, or a removed one.
    """
    is_left = (LeaseRow.holder == holder.token) & (LeaseRow.study_id != study_id)
    tx.execute(delete(LeaseRow).where(is_left | (LeaseRow.expires_at <= now())))
    if tx.scalar(select(StudyRow.status).filter_by(id=study_id)) in (Status.SIGNED, Status.REMOVED):
        return None
    row = tx.scalar(select(LeaseRow).filter_by(study_id=study_id))
    row = row or LeaseRow(study_id=study_id, holder=holder.token, opened_at=now())
    if row.holder == holder.token:
        row.station, row.process, row.reader = holder.station, holder.process, holder.reader
        row.expires_at = now() + DURATION
        tx.add(row)
    return _lease(row)


def release(tx: Transaction, tokens: Collection[str]) -> None:
    tx.execute(delete(LeaseRow).where(LeaseRow.holder.in_(tokens)))


def revoke(tx: Transaction, study_id: int) -> None:
    """Whoever holds it."""
    tx.execute(delete(LeaseRow).filter_by(study_id=study_id))


def _lease(row: LeaseRow) -> Lease:
    return Lease(LeaseHolder(row.holder, row.station, row.process, row.reader), row.opened_at)
