"""Creating a backup. It is written under a temporary name, verified, flushed and then renamed."""

import math
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from hrgr_core.errors import FileError, HrgrError, system_cause
from hrgr_core.io.atomic import rename, sync_file, sync_folder
from hrgr_core.translation import tr
from hrgr_db import sqlite_files
from hrgr_db.backup_catalogue import Backup, BackupKind, backup_at, prune_backups, restore_advice

SPARE_BYTES = 256 * 2**20
"""What a routine backup leaves free, so that it is never why a report cannot be saved."""
_PAGES_AT_ONCE = 2048
_POLL_SECONDS = 0.1
_PARTIAL = ".partial.sqlite"
IsCancelled = Callable[[], bool]
"""Says whether to give up. It is called often, on the thread that makes the backup."""


class BackupCancelledError(HrgrError):
    """The backup was cancelled before it finished."""


def never_cancelled() -> bool:
    """Return False. It is the default `IsCancelled`."""
    return False


def raise_if_cancelled(is_cancelled: IsCancelled) -> None:
    """Raise `BackupCancelledError` if the caller has given up."""
    if is_cancelled():
        raise BackupCancelledError


def back_up_file(
    database: Path,
    folder: Path,
    kind: BackupKind,
    *,
    moment: datetime | None = None,
    is_cancelled: IsCancelled = never_cancelled,
) -> Backup:
    """Back a SQLite database up while writers carry on. Call it within `lock_folder`."""

    def fill(partial: Path) -> None:
        with sqlite_files.snapshot(database) as source:
            check_free_space(
                folder, database_size(source) + (SPARE_BYTES if kind.is_routine else 0)
            )
            copy_pages(source, partial, is_cancelled)
        if not is_intact(partial, is_cancelled):
            cause = tr("the database is damaged, so it was not backed up; {}")
            raise FileError(database, cause.format(restore_advice(database)))

    return write_backup(fill, folder, kind, moment)


def write_backup(
    fill: Callable[[Path], None], folder: Path, kind: BackupKind, moment: datetime | None
) -> Backup:
    """Create a backup with `fill`, which writes and verifies the empty private file it is given."""
    backup = backup_at(folder, moment or datetime.now(UTC), kind)
    while backup.file.exists():
        backup = backup_at(folder, backup.made_at + timedelta(milliseconds=1), kind)
    with scratch_file(folder / _PARTIAL) as partial:
        fill(partial)
        put_in_place(partial, backup.file)
    prune_backups(backup)
    return backup


@contextmanager
def lock_folder(
    folder: Path, is_cancelled: IsCancelled = never_cancelled, mode: int = 0o600
) -> Iterator[None]:
    """Lock a folder of backups for writing, and wait while another program has it."""
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock(folder / ".lock", mode=mode)
    while not lock.is_locked:
        try:
            lock.acquire(_POLL_SECONDS)
        except Timeout:
            raise_if_cancelled(is_cancelled)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def lock_for_migration(folder: Path) -> Iterator[None]:
    """Lock the folder for as long as a backup and the migration after it take."""
    with ExitStack() as turn:
        with _explaining_failure(folder):
            turn.enter_context(lock_folder(folder))
        yield


@contextmanager
def backup_before_migration(make: Callable[[], Backup], folder: Path) -> Iterator[None]:
    """Back up before the migration that runs in the block. No one else may be writing."""
    with _explaining_failure(folder):
        backup = make()
    try:
        yield
    except Exception:
        # It is rolled back, and each further attempt would add another copy of the same.
        with suppress(OSError):
            backup.file.unlink()
        raise


def check_free_space(folder: Path, needed: int) -> None:
    """Raise unless the folder's disk has `needed` bytes free."""
    if (free := shutil.disk_usage(folder).free) < needed:
        cause = tr(
            "the disk is nearly full, with {free:,} MB free where {needed:,} MB are needed; "
            "free some space"
        )
        raise FileError(folder, cause.format(free=free // 2**20, needed=math.ceil(needed / 2**20)))


@contextmanager
def scratch_file(file: Path) -> Iterator[Path]:
    """Provide an empty private file, and delete it afterwards. A crash's remains go first."""
    _remove(file)
    file.touch(mode=0o600)
    try:
        yield file
    finally:
        _remove(file)


def put_in_place(partial: Path, file: Path) -> None:
    """Flush a finished file, and give it its final name durably."""
    with partial.open("r+b") as written:
        sync_file(written)
    rename(partial, file)
    sync_folder(file.parent)


def database_size(source: sqlite3.Connection) -> int:
    """Return the size of a database in bytes."""
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(source.execute(query).fetchone()[0])


def copy_pages(
    source: sqlite3.Connection, file: Path, is_cancelled: IsCancelled = never_cancelled
) -> None:
    """Copy a database page by page.

    `source` must be in a transaction, or each write to it would start the copy again.
    """

    def between_steps(*_: int) -> None:
        raise_if_cancelled(is_cancelled)
        os.fsync(written.fileno())  # Little by little, so that no signature queues behind it.

    with (
        sqlite_files.translating_errors(file),
        file.open("r+b") as written,
        closing(sqlite3.connect(file, isolation_level=None)) as copy,
    ):
        copy.execute("PRAGMA journal_mode = OFF")
        source.backup(copy, pages=_PAGES_AT_ONCE, progress=between_steps)
    make_self_contained(file)


def make_self_contained(file: Path) -> None:
    """Turn off the write-ahead log, so that the file alone can be copied and read anywhere."""
    with sqlite_files.translating_errors(file), closing(sqlite3.connect(file)) as copy:
        try:
            copy.execute("PRAGMA journal_mode = DELETE")
        except sqlite_files.DRIVER_ERRORS as error:
            if not sqlite_files.is_corruption(error):  # That is for `is_intact` to tell.
                raise


def is_intact(file: Path, is_cancelled: IsCancelled = never_cancelled) -> bool:
    """Return whether a file passes SQLite's integrity check.

    The check is one long call, so it runs on another thread, where it can be interrupted.
    """
    with (
        sqlite_files.translating_errors(file),
        closing(sqlite_files.connect_read_only(file)) as copy,
        ThreadPoolExecutor(1) as thread,
    ):
        answer = thread.submit(sqlite_files.passes_integrity_check, copy)
        try:
            while wait([answer], _POLL_SECONDS).not_done:
                raise_if_cancelled(is_cancelled)
        finally:
            copy.interrupt()
        return answer.result()


def _remove(file: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal"):
        sqlite_files.sidecar(file, ending).unlink(missing_ok=True)


@contextmanager
def _explaining_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except (FileError, OSError) as error:
        reason = error.cause if isinstance(error, FileError) else system_cause(error)
        cause = tr(
            "the workspace needs an update and is unchanged, because it could not be backed up "
            "here first ({}); put that right, and start again"
        )
        raise FileError(folder, cause.format(reason)) from error
