"""Leases, by which a window tells the others which study it has open."""

import os
import uuid
from contextlib import suppress

from hrgr_app.services.reading import Case, open_case
from hrgr_app.services.roles import Permission, require
from hrgr_app.services.worklist import next_unread
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.this_computer import is_running, station_name
from hrgr_db import leases, reports
from hrgr_db.leases import Lease, LeaseHolder
from hrgr_db.records import User


def new_holder() -> LeaseHolder:
    """Return a new identity for this window's leases."""
    return LeaseHolder(uuid.uuid4().hex, station_name(), os.getpid())


def current_leases(workspace: Workspace) -> dict[int, Lease]:
    """Return the lease of every open study, by study id."""
    with workspace.db.read() as tx:
        return leases.current(tx)


def open_next_unread(workspace: Workspace, after: int, holder: LeaseHolder) -> Case | None:
    """Open the next unread study. Stations that ask at the same moment get different ones."""
    while (study_id := next_unread(workspace, after, holder.token)) is not None:
        if not (workspace.is_shared and _is_lost_to_another(workspace, study_id, holder)):
            return open_case(workspace, study_id)
    return None


def acquire_lease(workspace: Workspace, study_id: int, holder: LeaseHolder) -> Lease | None:
    """Take or renew a lease, and return the study's, which is another's if that came first."""
    with workspace.db.write() as tx:
        return leases.acquire(tx, study_id, holder)


def take_over(workspace: Workspace, study_id: int, holder: LeaseHolder, taker: User) -> Case:
    """Take a study from the window that has it open, and open it here."""
    with workspace.db.write() as tx:
        require(tx, taker, Permission.REPORT)
        reports.take_over(tx, study_id, taker)
        leases.acquire(tx, study_id, holder)
    return open_case(workspace, study_id)


def release_lease(workspace: Workspace, holder: LeaseHolder) -> None:
    """Give up this window's lease."""
    with workspace.db.write() as tx:
        leases.release(tx, [holder.token])


def release_crashed(workspace: Workspace, station: str) -> None:
    """Release the leases of this station's dead processes, so a restart need not wait."""
    holders = [lease.holder for lease in current_leases(workspace).values()]
    if gone := [h.token for h in holders if h.station == station and not is_running(h.process)]:
        with workspace.db.write() as tx:
            leases.release(tx, gone)


def _is_lost_to_another(workspace: Workspace, study_id: int, holder: LeaseHolder) -> bool:
    with suppress(HrgrError):  # A database that takes no writes can still be read.
        lease = acquire_lease(workspace, study_id, holder)
        return lease is None or lease.holder.token != holder.token
    return False
