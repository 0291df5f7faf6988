"""Backups of the database, in the workspace's own folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hrgr_app.services.backup.journal import complete_journal
from hrgr_app.services.workspace import DATABASE_NAME, Workspace
from hrgr_core.errors import HrgrError
from hrgr_db.backup import changes, making
from hrgr_db.backup.catalogue import BACKUPS, Backup, Kind, listed
from hrgr_db.backup.making import IsStopped, never

INTERVAL = timedelta(minutes=30)
SHARED_INTERVAL = timedelta(hours=6)
"""A server's rows take much longer to copy than a file's pages."""


def back_up(workspace: Workspace, is_stopped: IsStopped = never) -> Backup:
    with _taking_turn(workspace, is_stopped) as folder:
        backup = copy_database(workspace, folder, Kind.MANUAL, is_stopped)
        workspace.grant(backup.file)
    return backup


def back_up_if_due(
    workspace: Workspace, is_stopped: IsStopped = never, now: datetime | None = None
) -> Backup | None:
    if not _is_due(workspace, now):
        return None
    with _taking_turn(workspace, is_stopped) as folder:
        if not _is_due(workspace, now):  # Another window or station came first.
            return None
        backup = copy_database(workspace, folder, Kind.AUTOMATIC, is_stopped, now)
        workspace.grant(backup.file)
    return backup


def copy_database(
    workspace: Workspace,
    folder: Path,
    kind: Kind,
    is_stopped: IsStopped,
    now: datetime | None = None,
) -> Backup:
    """Within `making.taking_turn`."""
    with suppress(HrgrError, OSError):  # The backup matters more, and says if the disk is at fault.
        complete_journal(workspace)
    with workspace.db.read() as tx:
        if workspace.is_shared:
            from hrgr_db.backup.from_server import back_up_server

            return back_up_server(tx, folder, kind, moment=now, is_stopped=is_stopped)
        database = workspace.folder / DATABASE_NAME
        return making.back_up_file(database, folder, kind, moment=now, is_stopped=is_stopped)


def _is_due(workspace: Workspace, now: datetime | None) -> bool:
    now = now or datetime.now(UTC)
    # One that is dated later was made under a wrong clock, and must not put the next one off.
    last = next((each for each in listed(workspace.folder / BACKUPS) if each.made_at <= now), None)
    interval = SHARED_INTERVAL if workspace.is_shared else INTERVAL
    if last and last.kind.is_thinned and now - last.made_at < interval:
        return False
    with workspace.db.read() as tx:
        return changes.holds_work(tx) and (last is None or changes.differs_from(tx, last.file))


@contextmanager
def _taking_turn(workspace: Workspace, is_stopped: IsStopped) -> Iterator[Path]:
    folder = workspace.folder / BACKUPS
    with making.taking_turn(folder, is_stopped, workspace.file_mode):
        workspace.grant(folder)
        yield folder
