"""A SQLite file as it is, of whatever version: looked at, but never created or migrated."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from sqlalchemy.exc import DBAPIError

from hrgr_db.errors import result_code, storage_error

WAIT_SECONDS = 10
DRIVER_ERRORS = (sqlite3.Error, UnicodeDecodeError)
"""The second, where SQLite's message quotes a spoilt part of the schema."""


def beside(file: Path, ending: str) -> Path:
    """One of SQLite's own files: `-wal`, `-shm` or `-journal`."""
    return file.with_name(file.name + ending)


def is_blank(file: Path) -> bool:
    return not file.is_file() or file.stat().st_size == 0


def connect_to_read(file: Path) -> sqlite3.Connection:
    if is_blank(file):
        mode = "mode=ro&immutable=1"  # Otherwise SQLite would delete the log, if there is one.
    elif beside(file, "-wal").exists():
        mode = "mode=ro"  # Otherwise closing would fold the log into the file.
    elif os.access(file.parent, os.W_OK):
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
def reading(file: Path) -> Iterator[sqlite3.Connection]:
    """One snapshot, however long it is read and whoever writes meanwhile."""
    with naming_failures(file), closing(connect_to_read(file)) as connection:
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        yield connection


@contextmanager
def naming_failures(file: Path) -> Iterator[None]:
    try:
        yield
    except DRIVER_ERRORS as error:
        raise storage_error(file, DBAPIError(None, None, error)) from error


def has_table(connection: sqlite3.Connection, name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchall())


def revision(connection: sqlite3.Connection) -> str | None:
    if not has_table(connection, "alembic_version"):
        return None
    row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    return str(row[0]) if row else None


def is_damage(error: BaseException | None) -> bool:
    """Rather than a lock, a full disk or a permission, from which nothing is lost."""
    while error is not None and not isinstance(error, DRIVER_ERRORS):
        error = error.__cause__
    # A statement that is known to be right fails as a plain error only on a spoilt schema.
    return result_code(error) in ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


def is_sound(connection: sqlite3.Connection) -> bool:
    """Reads every page, and compares every index with its table."""
    try:
        if has_table(connection, "report_search"):  # SQLite's check may not open a virtual table.
            connection.execute("SELECT 1 FROM report_search LIMIT 1").fetchall()
        return bool(connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)])
    except DRIVER_ERRORS as error:
        if is_damage(error):
            return False
        raise
