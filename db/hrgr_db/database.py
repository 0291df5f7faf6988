"""Connections and transactions. The default is SQLite; `server` has PostgreSQL."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from hrgr_db import migrations
from hrgr_db.errors import storage_error

Transaction = Session
"""What every query takes first. Outside this package it is only passed on."""

LOCK_WAIT_SECONDS = 10


def is_sqlite(tx: Transaction) -> bool:
    return tx.get_bind().dialect.name == "sqlite"


class Database:
    """Safe to share between threads; each transaction belongs to the thread that began it."""

    def __init__(self, file: Path) -> None:
        """Creates the database, or brings it up to date."""
        self._file = file
        self._engine = _sqlite_engine(file)
        self._writer = self._engine.execution_options(writes=True)
        try:
            with self.read() as transaction:
                is_current = migrations.is_current(transaction.connection())
            if not is_current:
                with self.write() as transaction:
                    migrations.upgrade(transaction.connection(), file)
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
        return self._transaction(self._writer)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Transaction]:
        try:
            with Session(engine) as session, session.begin():
                yield session
        except DBAPIError as error:
            raise storage_error(self._file, error) from error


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
