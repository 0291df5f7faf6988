"""Low-level access to a SQLite file of any version: read-only snapshots, checks and locks.

Nothing here creates or migrates a database. Each lock is SQLite's own lock on an empty file beside
the database. Such a lock can be shared or exclusive, works between threads and processes on every
system, is released by a crash, and holds even when the database is damaged.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from sqlalchemy.exc import DBAPIError

from hrgr_core.errors import FileError
from hrgr_core.this_computer import may_write_in
from hrgr_core.translation import tr
from hrgr_db.errors import result_code, storage_error

WAIT_SECONDS = 10
IN_USE = "this workspace is open in a window or a command; close that and try again"
EXCLUSIVE_WAIT_SECONDS = 1
_EXCLUSIVE = ("PRAGMA journal_mode = MEMORY", "BEGIN EXCLUSIVE")
_ACTIVE_MODEL = (
    "SELECT path FROM activations JOIN models ON version = model "
    "ORDER BY activations.id DESC LIMIT 1"
)
DRIVER_ERRORS = (sqlite3.Error, UnicodeDecodeError)
"""What sqlite3 raises. Decoding fails where SQLite's message quotes a corrupt schema."""


@dataclass(frozen=True)
class SchemaProbe:
    """What `hrgr doctor` reads of a database without opening the workspace."""

    revision: str | None
    model_path: str | None
    """The active model's folder within the workspace, or None for the starter."""


def probe_schema(file: Path) -> SchemaProbe:
    """Return the file's schema revision and active model."""
    with snapshot(file) as connection:
        has_models = has_table(connection, "activations")
        active = connection.execute(_ACTIVE_MODEL).fetchone() if has_models else None
        return SchemaProbe(revision(connection), active[0] if active else None)


@contextmanager
def snapshot(file: Path) -> Iterator[sqlite3.Connection]:
    """Open one consistent read-only snapshot, whoever writes meanwhile."""
    with translating_errors(file), closing(connect_read_only(file)) as connection:
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        yield connection


def connect_read_only(file: Path) -> sqlite3.Connection:
    """Connect in a way that changes neither the file nor the folder around it."""
    if is_blank(file):
        mode = "mode=ro&immutable=1"  # Otherwise SQLite would delete the log, if there is one.
    elif sidecar(file, "-wal").exists():
        mode = "mode=ro"  # Otherwise closing would fold the log into the file.
    elif may_write_in(file.parent):
        mode = "mode=rw"  # Otherwise the files that reading makes would be left behind.
    else:
        mode = "immutable=1"
    path = file.absolute().as_posix()
    uri = f"file://{quote(os.fsencode(path if path.startswith('/') else f'/{path}'))}?{mode}"
    connection = sqlite3.connect(
        uri, WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.execute("PRAGMA query_only = ON")
    return connection


@contextmanager
def translating_errors(file: Path) -> Iterator[None]:
    """Convert the driver's errors to storage errors that name the file."""
    try:
        yield
    except DRIVER_ERRORS as error:
        raise storage_error(file, DBAPIError(None, None, error)) from error


def sidecar(file: Path, ending: str) -> Path:
    """Return the path of SQLite's `-wal`, `-shm` or `-journal` file for a database."""
    return file.with_name(file.name + ending)


def is_blank(file: Path) -> bool:
    """Return whether the file is missing or empty."""
    return not file.is_file() or file.stat().st_size == 0


def has_table(connection: sqlite3.Connection, name: str) -> bool:
    """Return whether the database has a table of this name."""
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchall())


def revision(connection: sqlite3.Connection) -> str | None:
    """Return the schema revision, or None if the file holds no workspace."""
    if not has_table(connection, "alembic_version"):
        return None
    row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    return str(row[0]) if row else None


def is_corruption(error: BaseException | None) -> bool:
    """Return whether an error means damage, rather than a lock, a full disk or a permission."""
    while error is not None and not isinstance(error, DRIVER_ERRORS):
        error = error.__cause__
    # A statement that is known to be right fails with a plain error only if the schema is corrupt.
    return result_code(error) in ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def passes_integrity_check(connection: sqlite3.Connection) -> bool:
    """Run SQLite's check, which reads every page and compares each index with its table."""
    try:
        if has_table(connection, "report_search"):  # SQLite's check may not open a virtual table.
            connection.execute("SELECT 1 FROM report_search LIMIT 1").fetchall()
        return bool(connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)])
    except DRIVER_ERRORS as error:
        if is_corruption(error):
            return False
        raise


def lock_shared(database: Path) -> sqlite3.Connection | None:
    """Mark the database as open, until the returned connection is closed.

    Return None where no lock can be taken, as on a read-only disk.
    """
    try:
        return _try_lock(database, WAIT_SECONDS, "BEGIN", "SELECT count(*) FROM sqlite_master")
    except TimeoutError:
        cause = tr("this workspace is being restored; try again when that has finished")
        raise FileError(database.parent, cause) from None


@contextmanager
def lock_exclusive(database: Path) -> Iterator[None]:
    """Keep every other program out of the database, or raise if one has it open."""
    try:
        lock = _try_lock(database, EXCLUSIVE_WAIT_SECONDS, *_EXCLUSIVE)
    except TimeoutError:
        raise FileError(database.parent, IN_USE) from None
    if lock is None:
        cause = "this lock cannot be taken; delete the file, or check the folder's permissions"
        raise FileError(_lock_file(database), cause)
    with closing(lock):
        yield


@contextmanager
def lock_writer(database: Path, timeout: float) -> Iterator[None]:
    """Keep every other writer out until this one's commit has returned.

    SQLite frees its own write lock before the checkpoint that may end a commit. Up to version
    3.51.2, a write during that checkpoint can be lost: https://sqlite.org/wal.html#walresetbug.
    """
    with translating_errors(database):
        lock = _acquire(database.with_name(f".{database.name}.write-lock"), timeout, *_EXCLUSIVE)
    with closing(lock):
        yield


def _try_lock(database: Path, timeout: float, *statements: str) -> sqlite3.Connection | None:
    """Take the open-database lock. Raise TimeoutError if it is busy; return None if unusable."""
    try:
        return _acquire(_lock_file(database), timeout, *statements)
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise TimeoutError from error
        return None


def _acquire(file: Path, timeout: float, *statements: str) -> sqlite3.Connection:
    with suppress(OSError):  # Open it only if new: closing a file drops the process's locks on it.
        os.close(os.open(file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    lock = sqlite3.connect(file, timeout, isolation_level=None, check_same_thread=False)
    try:
        for statement in statements:
            lock.execute(statement).fetchall()
    except BaseException:
        lock.close()
        raise
    return lock


def _lock_file(database: Path) -> Path:
    return database.with_name(f".{database.name}.lock")
