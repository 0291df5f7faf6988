"""Making a backup: written under a passing name, verified, flushed, and only then renamed."""

import math
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.io.atomic import rename, sync_file, sync_folder
from hrgr_core.translation import tr
from hrgr_db import sqlite_files
from hrgr_db.backup.catalogue import Backup, Kind, named, restore_advice, thin

IsStopped = Callable[[], bool]
"""Asked often, on the thread that makes the backup."""

SPARE_BYTES = 256 * 2**20
"""What a routine backup leaves free, so that it is never why a report cannot be saved."""
_PAGES_AT_ONCE = 2048
_LOOK_EVERY_SECONDS = 0.1
_PARTIAL = ".partial.sqlite"


class StoppedError(HrgrError):
    """Whoever asked for the backup no longer waits for it."""


def never() -> bool:
    return False


def go_on_unless(is_stopped: IsStopped) -> None:
    if is_stopped():
        raise StoppedError


@contextmanager
def taking_turn(folder: Path, is_stopped: IsStopped = never, mode: int = 0o600) -> Iterator[None]:
    """One program at a time writes to a folder of backups. The others wait."""
    from filelock import FileLock, Timeout  # Slow to load, and not needed at launch.

    folder.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock(folder / ".lock", mode=mode)
    while not lock.is_locked:
        try:
            lock.acquire(_LOOK_EVERY_SECONDS)
        except Timeout:
            go_on_unless(is_stopped)
    try:
        yield
    finally:
        lock.release()


def check_room(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        cause = tr(
            "the disk is nearly full, with {free:,} MB free where {needed:,} MB are needed; "
            "free some space"
        )
        raise FileError(folder, cause.format(free=free // 2**20, needed=math.ceil(needed / 2**20)))


def back_up_file(
    database: Path,
    folder: Path,
    kind: Kind,
    *,
    moment: datetime | None = None,
    is_stopped: IsStopped = never,
) -> Backup:
    """Within `taking_turn`. Writers go on meanwhile."""

    def fill(partial: Path) -> None:
        with sqlite_files.reading(database) as source:
            check_room(folder, size_of(source) + (SPARE_BYTES if kind.is_thinned else 0))
            copy_pages(source, partial, is_stopped)
        if not is_sound_copy(partial, is_stopped):
            cause = tr("the database is damaged, so it was not backed up; {}")
            raise FileError(database, cause.format(restore_advice(database)))

    return keep(fill, folder, kind, moment)


def keep(fill: Callable[[Path], None], folder: Path, kind: Kind, moment: datetime | None) -> Backup:
    """`fill` writes and verifies the file that it is given, which is empty and private."""
    backup = named(folder, moment or datetime.now(UTC), kind)
    while backup.file.exists():
        backup = named(folder, backup.made_at + timedelta(milliseconds=1), kind)
    with scratch_file(folder / _PARTIAL) as partial:
        fill(partial)
        put_in_place(partial, backup.file)
    thin(backup)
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


def size_of(source: sqlite3.Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(source.execute(query).fetchone()[0])


def copy_pages(source: sqlite3.Connection, file: Path, is_stopped: IsStopped = never) -> None:
    """`source` is in a transaction, as otherwise each write to it would start the copy again."""

    def between_steps(*_: int) -> None:
        go_on_unless(is_stopped)
        os.fsync(written.fileno())  # Little by little, so that no signature queues behind it.

    with (
        sqlite_files.naming_failures(file),
        file.open("r+b") as written,
        closing(sqlite3.connect(file, isolation_level=None)) as copy,
    ):
        copy.execute("PRAGMA journal_mode = OFF")
        source.backup(copy, pages=_PAGES_AT_ONCE, progress=between_steps)
    make_self_contained(file)


def make_self_contained(file: Path) -> None:
    """Without a write-ahead log it can be read anywhere, and copied as one file."""
    with sqlite_files.naming_failures(file), closing(sqlite3.connect(file)) as copy:
        try:
            copy.execute("PRAGMA journal_mode = DELETE")
        except sqlite_files.DRIVER_ERRORS as error:
            if not sqlite_files.is_damage(error):  # That is for `is_sound_copy` to tell.
                raise


def is_sound_copy(file: Path, is_stopped: IsStopped = never) -> bool:
    """SQLite's check is one long call, so it gets a thread and this one can interrupt it."""
    with (
        sqlite_files.naming_failures(file),
        closing(sqlite_files.connect_to_read(file)) as copy,
        ThreadPoolExecutor(1) as thread,
    ):
        answer = thread.submit(sqlite_files.is_sound, copy)
        try:
            while wait([answer], _LOOK_EVERY_SECONDS).not_done:
                go_on_unless(is_stopped)
        finally:
            copy.interrupt()
        return answer.result()


def _remove(file: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal"):
        sqlite_files.beside(file, ending).unlink(missing_ok=True)
