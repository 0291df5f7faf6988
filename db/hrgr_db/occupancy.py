"""Locks beside a database: whether any program has it open, and whose turn it is to write.

Each is SQLite's lock on an empty file. It can be shared or exclusive, between threads and processes
on every system; a crash releases it; and it holds even when the database is damaged.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.translation import tr
from hrgr_db.sqlite_files import WAIT_SECONDS, naming_failures

IN_USE = "this workspace is open in a window or a command; close that and try again"
PATIENCE_SECONDS = 1
_EXCLUSIVE = ("PRAGMA journal_mode = MEMORY", "BEGIN EXCLUSIVE")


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
        lock = _lock(database, PATIENCE_SECONDS, *_EXCLUSIVE)
    except TimeoutError:
        raise FileError(database.parent, IN_USE) from None
    if lock is None:
        cause = "this lock cannot be taken; delete the file, or check the folder's permissions"
        raise FileError(_lock_file(database), cause)
    with closing(lock):
        yield


@contextmanager
def sole_writer(database: Path, patience: float) -> Iterator[None]:
    """Keep every other writer out until this one's commit has returned.

    SQLite frees its own write lock before the checkpoint that may end a commit. Up to version
    3.51.2, a write during that checkpoint can be lost: https://sqlite.org/wal.html#walresetbug.
    """
    with naming_failures(database):
        lock = _take(database.with_name(f".{database.name}.write-lock"), patience, *_EXCLUSIVE)
    with closing(lock):
        yield


def _lock(database: Path, patience: float, *statements: str) -> sqlite3.Connection | None:
    try:
        return _take(_lock_file(database), patience, *statements)
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise TimeoutError from error
        return None


def _take(file: Path, patience: float, *statements: str) -> sqlite3.Connection:
    with suppress(OSError):  # Only a new one is opened: closing a file drops the process's locks.
        os.close(os.open(file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    lock = sqlite3.connect(file, patience, isolation_level=None, check_same_thread=False)
    try:
        for statement in statements:
            lock.execute(statement).fetchall()
    except BaseException:
        lock.close()
        raise
    return lock


def _lock_file(database: Path) -> Path:
    return database.with_name(f".{database.name}.lock")
