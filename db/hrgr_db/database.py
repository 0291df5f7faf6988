"""Connections and transactions. The default database is SQLite; `server` has PostgreSQL."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, func, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import InstrumentedAttribute, Session

from hrgr_core.translation import tr
from hrgr_db import backup_catalogue, backups, migrations, sqlite_files
from hrgr_db.errors import DamagedDatabaseError, StorageError, result_code, storage_error
from hrgr_db.tables.base import Base

Transaction = Session
"""The first argument of every query. Code outside this package only passes it on."""
LOCK_WAIT_SECONDS = sqlite_files.WAIT_SECONDS


class Database:
    """A workspace's SQLite database.

    Threads can share it, but each transaction belongs to the thread that began it.
    """

    _shared_lock: sqlite3.Connection | None = None
    _opened: os.stat_result | None = None

    def __init__(self, file: Path, set_up: Callable[[Transaction], None] | None = None) -> None:
        """Open the database. Create it if it is new, or back it up and migrate it if it is old.

        `set_up` runs in the transaction that creates it, so that no crash can come between the two.
        """
        self._file = file
        self._shared_lock = sqlite_files.lock_shared(file)
        self._engine = _sqlite_engine(file)
        self._writer: Engine = self._engine.execution_options(writes=True)
        try:
            with sqlite_files.translating_errors(file), self.read() as transaction:
                is_current = migrations.is_current(transaction.connection())
                is_older = not is_current and migrations.needs_migration(transaction.connection())
            if is_older:
                self._back_up_and_upgrade()
            elif not is_current:
                with self.write() as transaction:
                    is_new = migrations.revision(transaction.connection()) is None
                    migrations.upgrade(transaction.connection(), file)
                    if is_new and set_up:
                        set_up(transaction)
            self._opened = file.stat()
        except BaseException:
            self.close()
            raise

    def __str__(self) -> str:
        return str(self._file)

    def read(self) -> AbstractContextManager[Transaction]:
        """Begin a transaction that reads one consistent snapshot and never waits for a writer."""
        return self._transaction(self._engine)

    def write(self) -> AbstractContextManager[Transaction]:
        """Begin a write transaction, which is atomic and on disk when the block ends.

        Writers take turns, so what one has read still holds when it writes.
        """
        return self._writing()

    def close(self) -> None:
        self._engine.dispose()
        if self._shared_lock:
            self._shared_lock.close()

    def _back_up_and_upgrade(self) -> None:
        folder = self._file.parent / backup_catalogue.BACKUP_FOLDER
        back_up = partial(
            backups.back_up_file, self._file, folder, backup_catalogue.BackupKind.BEFORE_UPDATE
        )
        with backups.lock_for_migration(folder), self.write() as transaction:
            # Another program may have migrated it while this one waited for the lock.
            if not migrations.is_current(transaction.connection()):
                with backups.backup_before_migration(back_up, folder):
                    migrations.upgrade(transaction.connection(), self._file)

    @contextmanager
    def _writing(self) -> Iterator[Transaction]:
        self._check_file()  # First, or a missing workspace would be reported as a lock error.
        with (
            sqlite_files.lock_writer(self._file, LOCK_WAIT_SECONDS),
            self._transaction(self._writer) as transaction,
        ):
            yield transaction

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Transaction]:
        self._check_file()
        try:
            with Session(engine) as session, session.begin():
                yield session
                self._check_file()
        except DBAPIError as error:
            if not isinstance(error.orig, sqlite3.Error):
                raise  # It came from a server's transaction, nested with this one.
            if result_code(error.orig) == "SQLITE_READONLY":
                # While one connection that was opened read-only lasts, all are read-only. The pool
                # stays, so that those in use return to it and are closed the next time.
                self._engine.pool.dispose()
            raise storage_error(self._file, error) from error

    def _check_file(self) -> None:
        """Raise if the file was deleted, moved, emptied or replaced since it was opened.

        SQLite does not notice. It goes on writing to the deleted file, and reports success.
        """
        if self._opened is None:
            return
        try:
            found = self._file.stat()
        except OSError as error:
            cause = tr("the workspace is no longer there; connect its disk, or put its folder back")
            raise StorageError(self._file.parent, cause) from error
        if not (found.st_size and os.path.samestat(found, self._opened)):
            cause = tr(
                "the database was replaced while it was open; close HRGR and run `hrgr check`"
            )
            raise DamagedDatabaseError(self._file, cause)


class ReadOnlyDatabase(Database):
    """A SQLite file opened as it is. It is not migrated, so its schema may be any."""

    def __init__(self, file: Path) -> None:
        self._file = file
        connect = partial(sqlite_files.connect_read_only, file)
        self._engine = self._writer = create_engine(
            "sqlite://", creator=connect, poolclass=NullPool, hide_parameters=True
        )
        event.listen(self._engine, "begin", _begin)


class ScratchDatabase(Database):
    """A private copy, which needs no locks and is discarded if the work on it fails."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._engine = self._writer = _sqlite_engine(file)

    def write(self) -> AbstractContextManager[Transaction]:
        return self._transaction(self._writer)


def is_sqlite(tx: Transaction) -> bool:
    """Return whether the transaction is on SQLite rather than PostgreSQL."""
    return tx.get_bind().dialect.name == "sqlite"


def last_id(tx: Transaction, rows: type[Base]) -> int:
    """Return a table's highest id, or 0 if it is empty."""
    return tx.scalar(select(func.max(rows.id))) or 0


def max_values(tx: Transaction, *columns: InstrumentedAttribute[Any]) -> tuple[object, ...]:
    """Return the maximum of each indexed column, as a cheap sign that something has changed."""
    each_highest = (select(func.max(column)).scalar_subquery() for column in columns)
    return tuple(tx.execute(select(*each_highest)).one())


def probe_write(tx: Transaction) -> None:
    """Make a write that changes nothing, to find out whether a SQLite file is writable.

    SQLite skips the update of a row to its own values, but always writes its header page.
    """
    if is_sqlite(tx):
        tx.execute(text(f"PRAGMA user_version = {tx.scalar(text('PRAGMA user_version'))}"))


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """Switch to WAL mode, and retry while another program is creating the database."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _sqlite_engine(file: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": LOCK_WAIT_SECONDS},
        json_serializer=partial(json.dumps, ensure_ascii=False),
        hide_parameters=True,  # They are patient data, and errors would quote them.
    )
    event.listen(engine, "connect", _configure)
    event.listen(engine, "begin", _begin)
    return engine


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # The driver's own BEGIN leaves out reads and DDL.
    _use_write_ahead_log(connection)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # On macOS a plain fsync stops at the disk's cache.
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA temp_store = MEMORY")  # Or a large sort would leave the workspace.
    connection.execute("PRAGMA cache_size = -16000")  # kB: the worklist index of 100,000 studies.


def _begin(connection: Connection) -> None:
    # A writer locks at once: SQLite cannot wait for the lock once a transaction has read.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
