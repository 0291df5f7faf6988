"""Telling the other windows which study this one has open."""

import os
import sys
import uuid

from hrgr_app.workflows.stations import station_name
from hrgr_app.workflows.workspace import Workspace
from hrgr_db import leases, reports
from hrgr_db.records import Holder, Lease, User


def new_holder() -> Holder:
    return Holder(uuid.uuid4().hex, station_name(), os.getpid())


def hold_study(workspace: Workspace, study_id: int, holder: Holder) -> Lease | None:
    """Whoever has it now: `holder`, unless another came first. None for a signed study."""
    with workspace.db.write() as tx:
        return leases.hold(tx, study_id, holder)


def take_over(workspace: Workspace, study_id: int, holder: Holder, taker: User) -> None:
    with workspace.db.write() as tx:
        reports.take_over(tx, study_id, taker)
        leases.hold(tx, study_id, holder)


def release_study(workspace: Workspace, holder: Holder) -> None:
    with workspace.db.write() as tx:
        leases.release(tx, [holder.token])


def release_crashed(workspace: Workspace, station: str) -> None:
    """So that whoever starts again after a crash need not wait for their own study."""
    with workspace.db.read() as tx:
        holders = [lease.holder for lease in leases.current(tx).values()]
    if gone := [h.token for h in holders if h.station == station and not _is_running(h.process)]:
        with workspace.db.write() as tx:
            leases.release(tx, gone)


def _is_running(process: int) -> bool:
    if sys.platform == "win32":
        import ctypes

        query_limited_information, access_denied = 0x1000, 5
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        if handle := kernel.OpenProcess(query_limited_information, False, process):
            kernel.CloseHandle(handle)
        return bool(handle) or ctypes.get_last_error() == access_denied
    try:
        os.kill(process, 0)  # Sends nothing.
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
