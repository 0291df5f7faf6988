"""Making a backup: written under a passing name, verified, flushed, and only then renamed."""

import math
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hrgr_core.errors import FileError, HrgrError, system_cause
from hrgr_core.io.atomic import rename, sync_file, sync_folder
from hrgr_core.translation import tr
from hrgr_db import sqlite_files
from hrgr_db.backup.catalogue import Backup, BackupKind, backup_at, prune_backups, restore_advice

# MERGED making: Making a backup: written under a passing name, verified, flushed, and only then renamed.
IsCancelled = Callable[[], bool]
"""Asked often, on the thread that makes the backup."""

SPARE_BYTES = 256 * 2**20
"""What a routine backup leaves free, so that it is never why a report cannot be saved."""
_PAGES_AT_ONCE = 2048
_LOOK_EVERY_SECONDS = 0.1
_PARTIAL = ".partial.sqlite"


class BackupCancelledError(HrgrError):
    """Whoever asked for the backup no longer waits for it."""


def never_cancelled() -> bool:
    return False


def raise_if_cancelled(is_stopped: IsCancelled) -> None:
    if is_stopped():
        raise BackupCancelledError


@contextmanager
def lock_folder(
    folder: Path, is_stopped: IsCancelled = never_cancelled, mode: int = 0o600
) -> Iterator[None]:
    """One program at a time writes to a folder of backups. The others wait."""
    from filelock import FileLock, Timeout  # Slow to load, and not needed at launch.

    folder.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock(folder / ".lock", mode=mode)
    while not lock.is_locked:
        try:
            lock.acquire(_LOOK_EVERY_SECONDS)
        except Timeout:
            raise_if_cancelled(is_stopped)
    try:
        yield
    finally:
        lock.release()


def check_free_space(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        cause = tr(
            "the disk is nearly full, with {free:,} MB free where {needed:,} MB are needed; "
            "free some space"
        )
        raise FileError(folder, cause.format(free=free // 2**20, needed=math.ceil(needed / 2**20)))


def back_up_file(
    database: Path,
    folder: Path,
    kind: BackupKind,
    *,
    moment: datetime | None = None,
    is_stopped: IsCancelled = never_cancelled,
) -> Backup:
    """Within `lock_folder`. Writers go on meanwhile."""

    def fill(partial: Path) -> None:
        with sqlite_files.snapshot(database) as source:
            check_free_space(
                folder, database_size(source) + (SPARE_BYTES if kind.is_thinned else 0)
            )
            copy_pages(source, partial, is_stopped)
        if not is_intact(partial, is_stopped):
            cause = tr("the database is damaged, so it was not backed up; {}")
            raise FileError(database, cause.format(restore_advice(database)))

    return write_backup(fill, folder, kind, moment)


def write_backup(
    fill: Callable[[Path], None], folder: Path, kind: BackupKind, moment: datetime | None
) -> Backup:
    """`fill` writes and verifies the file that it is given, which is empty and private."""
    backup = backup_at(folder, moment or datetime.now(UTC), kind)
    while backup.file.exists():
        backup = backup_at(folder, backup.made_at + timedelta(milliseconds=1), kind)
    with scratch_file(folder / _PARTIAL) as partial:
        fill(partial)
        put_in_place(partial, backup.file)
    prune_backups(backup)
    return backup


@contextmanager
def scratch_file(file: Path) -> Iterator[Path]:
    """Whatever a crash left under this name is cleared first."""
    _remove(file)
    file.touch(mode=0o600)
    try:
        yield file
    finally:
        _remove(file)


def put_in_place(partial: Path, file: Path) -> None:
    with partial.open("r+b") as written:
        sync_file(written)
    rename(partial, file)
    sync_folder(file.parent)


def database_size(source: sqlite3.Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(source.execute(query).fetchone()[0])


def copy_pages(
    source: sqlite3.Connection, file: Path, is_stopped: IsCancelled = never_cancelled
) -> None:
    """`source` is in a transaction, as otherwise each write to it would start the copy again."""

    def between_steps(*_: int) -> None:
        raise_if_cancelled(is_stopped)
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
    """Without a write-ahead log it can be read anywhere, and copied as one file."""
    with sqlite_files.translating_errors(file), closing(sqlite3.connect(file)) as copy:
        try:
            copy.execute("PRAGMA journal_mode = DELETE")
        except sqlite_files.DRIVER_ERRORS as error:
            if not sqlite_files.is_corruption(error):  # That is for `is_intact` to tell.
                raise


def is_intact(file: Path, is_stopped: IsCancelled = never_cancelled) -> bool:
    """SQLite's check is one long call, so it gets a thread and this one can interrupt it."""
    with (
        sqlite_files.translating_errors(file),
        closing(sqlite_files.connect_read_only(file)) as copy,
        ThreadPoolExecutor(1) as thread,
    ):
        answer = thread.submit(sqlite_files.passes_integrity_check, copy)
        try:
            while wait([answer], _LOOK_EVERY_SECONDS).not_done:
                raise_if_cancelled(is_stopped)
        finally:
            copy.interrupt()
        return answer.result()


def _remove(file: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal"):
        sqlite_files.sidecar(file, ending).unlink(missing_ok=True)


# MERGED upgrading: The backup that comes before every migration.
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


@contextmanager
def lock_for_migration(folder: Path) -> Iterator[None]:
    """A second program waits here for however long the first one's backup and migration take."""
    with ExitStack() as turn:
        with _explaining_failure(folder):
            turn.enter_context(lock_folder(folder))
        yield


@contextmanager
def backup_before_migration(make: Callable[[], Backup], folder: Path) -> Iterator[None]:
    """Around the migration itself, while no one else can write."""
    with _explaining_failure(folder):
        backup = make()
    try:
        yield
    except Exception:
        # It is rolled back, and each further attempt would add another copy of the same.
        with suppress(OSError):
            backup.file.unlink()
        raise
