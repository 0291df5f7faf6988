"""Things that go wrong under an open SQLite workspace. Each lasts for its `with` block."""

import sqlite3
import sys
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import Engine, event

from hrgr_app.services.workspace import DATABASE_NAME


@contextmanager
def _on_every_connection(pragma, afterwards):
    """A connection is put right as it returns to the pool, be that after the block."""

    def begin(connection, record, _proxy):
        if isinstance(connection, sqlite3.Connection):
            connection.execute(f"PRAGMA {pragma}")
            record.info["undo"] = afterwards

    if not event.contains(Engine, "checkin", _undo):
        event.listen(Engine, "checkin", _undo)
    event.listen(Engine, "checkout", begin)
    try:
        yield
    finally:
        event.remove(Engine, "checkout", begin)


def _undo(connection, record):
    if connection and (pragma := record.info.pop("undo", None)):
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def locked(folder):
    """Lock the database by a real second connection. Only the wait for it is cut short."""
    with closing(sqlite3.connect(folder / DATABASE_NAME, 30, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with _on_every_connection("busy_timeout = 20", "busy_timeout = 10000"):
            yield


def read_only(_folder):
    """Make the database read-only. File modes would not stop a test that runs as root."""
    return _on_every_connection("query_only = ON", "query_only = OFF")


@contextmanager
def full(_folder):
    """Simulate a full disk: this process can write to no file at all."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def vanished(folder):
    if sys.platform == "win32":
        pytest.skip("Windows does not let an open folder go")
    away = folder.rename(folder.with_name("away"))
    try:
        yield
        assert not folder.exists(), "an empty workspace was made in its place"
    finally:
        away.rename(folder)


MISHAPS = {
    locked: "locked by another program; close that",
    read_only: "read-only; allow writing",
    full: "check that it is connected and not full",
    vanished: "no longer there; connect its disk",
}
"""With what the user is to be told."""


def overwrite_table(folder, table):
    """Overwrite a table with noise, in a database that is closed."""
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as connection:
        find = "SELECT rootpage FROM sqlite_master WHERE tbl_name = ? AND rootpage"
        pages = [page for (page,) in connection.execute(find, [table])]
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    with (folder / DATABASE_NAME).open("r+b") as file:
        for page in pages:
            file.seek((page - 1) * size)
            file.write(b"\xa5" * size)
