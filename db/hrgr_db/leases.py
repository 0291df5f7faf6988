"""Leases, which say who has which study open. A lease expires unless its window renews it.

A lease only warns readers in good time. The report revision is what prevents an overwrite.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Select, delete, select

from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Status
from hrgr_db.tables.studies import LeaseRow, StudyRow

DURATION = timedelta(seconds=45)


@dataclass(frozen=True)
class LeaseHolder:
    """The window that holds a lease."""

    token: str
    station: str
    process: int
    reader: str = ""
    """It is empty until the reader has given a name."""


@dataclass(frozen=True)
class Lease:
    """A window's lease on a study."""

    holder: LeaseHolder
    opened_at: datetime


def current(tx: Transaction) -> dict[int, Lease]:
    """Return the unexpired leases, by study id. Each window has at most one."""
    rows = tx.scalars(select(LeaseRow).where(LeaseRow.expires_at > now()).order_by(LeaseRow.id))
    return {row.study_id: _lease(row) for row in rows}


def leased_by_others(token: str) -> Select[int]:
    """Return a query for the ids of the studies that other windows have open."""
    return select(LeaseRow.study_id).where(LeaseRow.expires_at > now(), LeaseRow.holder != token)


def acquire(tx: Transaction, study_id: int, holder: LeaseHolder) -> Lease | None:
    """Take or renew the lease, release the holder's other one, and return the study's lease.

    The lease returned is another window's if that came first. It is None for a signed or removed
    study.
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
    """Release the leases of the windows with these tokens."""
    tx.execute(delete(LeaseRow).where(LeaseRow.holder.in_(tokens)))


def revoke(tx: Transaction, study_id: int) -> None:
    """End the study's lease, whoever holds it."""
    tx.execute(delete(LeaseRow).filter_by(study_id=study_id))


def _lease(row: LeaseRow) -> Lease:
    return Lease(LeaseHolder(row.holder, row.station, row.process, row.reader), row.opened_at)
