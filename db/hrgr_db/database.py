"""Connections and transactions. The default is SQLite; `server` has PostgreSQL."""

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
from hrgr_db import migrations, sqlite_files
from hrgr_db.errors import DamagedDatabaseError, StorageError, result_code, storage_error
from hrgr_db.tables import Base

# MERGED database: Connections and transactions. The default is SQLite; `server` has PostgreSQL.
Transaction = Session
"""What every query takes first. Outside this package it is only passed on."""

LOCK_WAIT_SECONDS = sqlite_files.WAIT_SECONDS


def is_sqlite(tx: Transaction) -> bool:
    return tx.get_bind().dialect.name == "sqlite"


class Database:
    """Safe to share between threads; each transaction belongs to the thread that began it."""

    _occupancy: sqlite3.Connection | None = None
    _presence: "_FileIdentity | None" = None

    def __init__(self, file: Path, set_up: Callable[[Transaction], None] | None = None) -> None:
        """Creates the database, or backs it up and brings it up to date.

        `set_up` runs in the transaction that creates it, so that no crash can come between the two.
        """
        self._file = file
        self._occupancy = sqlite_files.lock_shared(file)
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
            self._presence = _FileIdentity(file)
        except BaseException:
            self.close()
            raise

    def __str__(self) -> str:
        return str(self._file)

    def read(self) -> AbstractContextManager[Transaction]:
        """One consistent snapshot, which never waits for a writer."""
        return self._transaction(self._engine)

    def write(self) -> AbstractContextManager[Transaction]:
        """One writer at a time. All or nothing, and on disk by the time the block ends."""
        return self._writing()

    def close(self) -> None:
        self._engine.dispose()
        if self._occupancy:
            self._occupancy.close()

    def _back_up_and_upgrade(self) -> None:
        from hrgr_db.backup import catalogue, create

        folder = self._file.parent / catalogue.BACKUP_FOLDER
        back_up = partial(
            create.back_up_file, self._file, folder, catalogue.BackupKind.BEFORE_UPDATE
        )
        with create.lock_for_migration(folder), self.write() as transaction:
            if not migrations.is_current(transaction.connection()):  # Another may have come first.
                with create.backup_before_migration(back_up, folder):
                    migrations.upgrade(transaction.connection(), self._file)

    @contextmanager
    def _writing(self) -> Iterator[Transaction]:
        self._check_presence()  # Or a workspace that has gone would be reported as its lock.
        with (
            sqlite_files.lock_writer(self._file, LOCK_WAIT_SECONDS),
            self._transaction(self._writer) as transaction,
        ):
            yield transaction

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Transaction]:
        self._check_presence()
        try:
            with Session(engine) as session, session.begin():
                yield session
                self._check_presence()
        except DBAPIError as error:
            if not isinstance(error.orig, sqlite3.Error):
                raise  # Of a server's transaction around this one.
            if result_code(error.orig) == "SQLITE_READONLY":
                # While one connection that was opened read-only lasts, all are read-only. The pool
                # stays, so that those in use return to it and are closed the next time.
                self._engine.pool.dispose()
            raise storage_error(self._file, error) from error

    def _check_presence(self) -> None:
        if self._presence:
            self._presence.check()


class ReadOnlyDatabase(Database):
    """Only for reading. It is neither created nor migrated, so its revision may be any."""

    def __init__(self, file: Path) -> None:
        self._file = file
        connect = partial(sqlite_files.connect_read_only, file)
        self._engine = self._writer = create_engine(
            "sqlite://", creator=connect, poolclass=NullPool, hide_parameters=True
        )
        event.listen(self._engine, "begin", _begin)


class ScratchDatabase(Database):
    """A copy that nothing else uses, and that is thrown away if the work on it fails."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._engine = self._writer = _sqlite_engine(file)

    def write(self) -> AbstractContextManager[Transaction]:
        return self._transaction(self._writer)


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


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """When two programs create one workspace at once, SQLite fails here rather than wait."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _begin(connection: Connection) -> None:
    # A writer locks at once: SQLite cannot wait for the lock once a transaction has read.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


# MERGED presence: Noticing that an open database's file has been deleted, moved, emptied or replaced.
# MERGED
# MERGED SQLite does not notice. It goes on writing to a file that has no name, and reports success.
class _FileIdentity:
    def __init__(self, file: Path) -> None:
        """The file as it is now is the one that must stay."""
        self._file = file
        self._opened = file.stat()

    def check(self) -> None:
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


# MERGED highest: The highest ids and moments, by which a caller tells cheaply that something has changed.
def last_id(tx: Transaction, rows: type[Base]) -> int:
    """0 for an empty table."""
    return tx.scalar(select(func.max(rows.id))) or 0


def max_values(tx: Transaction, *columns: InstrumentedAttribute[Any]) -> tuple[object, ...]:
    """In one query, in which each column's index answers for it."""
    each_highest = (select(func.max(column)).scalar_subquery() for column in columns)
    return tuple(tx.execute(select(*each_highest)).one())


# MERGED writability: A write that changes nothing, to learn whether a SQLite file takes writes.
def probe_write(tx: Transaction) -> None:
    """SQLite skips the update of a row to its own values, but always writes its header's page."""
    if is_sqlite(tx):
        tx.execute(text(f"PRAGMA user_version = {tx.scalar(text('PRAGMA user_version'))}"))
