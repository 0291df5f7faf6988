"""Whether any program has a database open.

Each holds a reader's lock on an empty SQLite file beside it. That is a lock which many can share,
on every system; which a crash releases; and which holds even when the database is damaged.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.translation import tr
from hrgr_db.sqlite_files import WAIT_SECONDS

IN_USE = "this workspace is open in a window or a command; close that and try again"
PATIENCE_SECONDS = 1


def enter(database: Path) -> sqlite3.Connection | None:
    """Until the connection is closed. None where no lock can be had, as on a read-only disk."""
    try:
        return _lock(database, WAIT_SECONDS, "BEGIN", "SELECT count(*) FROM sqlite_master")
    except TimeoutError:
        cause = tr("this workspace is being restored; try again when that has finished")
        raise FileError(database.parent, cause) from None


@contextmanager
def alone_with(database: Path) -> Iterator[None]:
    try:
        lock = _lock(database, PATIENCE_SECONDS, "PRAGMA journal_mode = MEMORY", "BEGIN EXCLUSIVE")
    except TimeoutError:
        raise FileError(database.parent, IN_USE) from None
    if lock is None:
        cause = "this lock cannot be taken; delete the file, or check the folder's permissions"
        raise FileError(_lock_file(database), cause)
    with closing(lock):
        yield


def _lock(database: Path, patience: float, *statements: str) -> sqlite3.Connection | None:
    file = _lock_file(database)
    with suppress(OSError):  # Only a new one is opened: closing a file drops the process's locks.
        os.close(os.open(file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    lock = None
    try:
        lock = sqlite3.connect(file, patience, isolation_level=None, check_same_thread=False)
        for statement in statements:
            lock.execute(statement).fetchall()
    except sqlite3.Error as error:
        if lock:
            lock.close()
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise TimeoutError from error
        return None
    return lock


def _lock_file(database: Path) -> Path:
    return database.with_name(f".{database.name}.lock")
