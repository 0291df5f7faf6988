"""A workspace's database on a PostgreSQL server, with the same guarantees as on SQLite.

Writers take turns, by one advisory lock, and each sees all that earlier writers committed. So ids
rise in the order of commits, and what a writer has read still holds when it writes. PostgreSQL's
error details quote rows, so the errors raised here leave them out.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from sqlalchemy import create_engine, event, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from hrgr_core.translation import mark, tr
from hrgr_db import migrations
from hrgr_db.columns import using_server_clock
from hrgr_db.database import LOCK_WAIT_SECONDS, Database, Transaction
from hrgr_db.errors import (
    CommitInDoubtError,
    DatabaseError,
    DatabaseUnreachableError,
    PasswordError,
)
from hrgr_db.server_address import ServerAddress

_CAUSES = {
    "55P03": mark("The database {} is held up by another station; try again."),
    "53100": mark("The disk of the database {} is full; free some space there and try again."),
    "25006": mark("The database {} is read-only; ask its administrator."),
    "42501": mark("The database {} does not allow this user that; ask its administrator."),
}
_UNREACHABLE_STATES = ("08", "57P", "25P03")
# A failure to connect has no SQLSTATE, so its message is matched.
_REFUSALS = ("does not exist", "pg_hba.conf", "permission denied", "not permitted")
_SETUP_FAULTS = ("certificate", "not support SSL", "invalid", "authentication failed")
_Answer = TypeVar("_Answer")
_timeout_seconds: ContextVar[float | None] = ContextVar("timeout", default=None)
# Without these, a pulled cable would hold a save for a quarter of an hour.
_CONNECTION = {
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
    "client_encoding": "UTF8",
    "application_name": "hrgr",
}
RESPONSE_TIMEOUT_SECONDS = 2.0 * LOCK_WAIT_SECONDS
_FAIL_FAST_SECONDS = 1
_WRITERS_LOCK = int.from_bytes(b"HRGR")
_BEGIN_READING = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off; "
    # The matches of a common word must fit in one hash table, or the search turns quadratic.
    "SET LOCAL work_mem = '64MB'"
)
_BEGIN_WRITING = (
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; "
    "SET LOCAL lock_timeout = {wait}; "
    # A station that freezes or drops off the network must not keep the lock.
    "SET LOCAL idle_in_transaction_session_timeout = '60s'; "
    f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
)
_NOT_FINITE = "json with NaN or Infinity"
AroundMigration = Callable[[Transaction], AbstractContextManager[object]]
"""Makes the context in which a migration runs, such as one that backs up first."""


class ServerDatabase(Database):
    """A database on a PostgreSQL server."""

    def __init__(self, address: ServerAddress, password: str | None) -> None:
        """Prepare to connect on first use. Without a password, libpq looks for its own."""
        self.address = address
        self._password = password
        self._unreachable_until = 0.0
        self._engine = create_engine(
            "postgresql+psycopg://",
            pool_pre_ping=True,  # A restarted server has forgotten every connection.
            pool_size=3,
            max_overflow=-1,
            json_serializer=_to_json,
            json_deserializer=_from_json,
            hide_parameters=True,
        )
        event.listen(self._engine, "do_connect", lambda _d, _r, _a, own: self._connect(own))

    def __str__(self) -> str:
        return self.address.url

    def read(self) -> AbstractContextManager[Transaction]:
        return self._begin(writes=False)

    def write(self) -> AbstractContextManager[Transaction]:
        return self._begin(writes=True)

    def set_up(self) -> AbstractContextManager[Transaction]:
        """Begin a write transaction that does not check the schema, in order to change it."""
        return self._begin(writes=True, checks_schema=False)

    def check_login(self) -> None:
        """Connect once, and raise if the server refuses."""
        self._engine.connect().close()

    def bring_up_to_date(self, around: AroundMigration = nullcontext) -> None:
        """Migrate the database if it is old. Raise if it is empty, or newer than HRGR."""
        with self._begin(writes=False, checks_schema=False) as tx:
            revision = migrations.revision(tx.connection())
        if revision is None:
            raise DatabaseError(tr("The database {} holds no workspace.").format(self.address))
        if revision != migrations.HEAD:
            with self.set_up() as tx:
                # Another station may have migrated it while this one waited for the lock.
                is_older = migrations.needs_migration(tx.connection())
                with around(tx) if is_older else nullcontext():
                    if not migrations.upgrade_if_known(tx.connection()):
                        raise self._outdated()

    @contextmanager
    def _begin(self, *, writes: bool, checks_schema: bool = True) -> Iterator[Transaction]:
        opening = _BEGIN_WRITING.format(wait=round(1000 * LOCK_WAIT_SECONDS))
        # Stations are updated one at a time, and the first of them migrates under the others.
        schema = "(SELECT version_num FROM alembic_version)" if checks_schema else "NULL"
        is_committing = False
        timeout = (
            RESPONSE_TIMEOUT_SECONDS if checks_schema else None
        )  # A migration or a move takes long.
        try:
            with _response_timeout(timeout), Session(self._engine) as session, session.begin():
                session.connection().exec_driver_sql(opening if writes else _BEGIN_READING)
                moment, revision = session.execute(
                    text(f"SELECT clock_timestamp(), {schema}")
                ).one()
                if checks_schema and revision != migrations.HEAD:
                    raise self._outdated()
                with using_server_clock(moment):
                    yield session
                    session.flush()
                is_committing = writes
        except DBAPIError as error:
            if not isinstance(error.orig, psycopg.Error):
                raise  # It came from a SQLite transaction, nested with this one.
            if isinstance(error.orig, _ResponseTimeoutError):  # Queued requests then fail at once.
                self._unreachable_until = time.monotonic() + _FAIL_FAST_SECONDS
            raise _statement_error(self.address, error.orig, was_committing=is_committing) from None

    def _connect(self, adapters: dict[str, Any]) -> psycopg.Connection[Any]:
        """Open a connection. Doing so here keeps the password out of the engine's URL."""
        began = time.monotonic()
        if began < self._unreachable_until:
            raise _unreachable_error(self.address)
        parameters: dict[str, Any] = adapters | _CONNECTION | self.address.parameters
        try:
            # Nothing is prepared: a plan made for one search can be very slow for the next.
            return _TimedConnection.connect(
                **parameters, password=self._password, prepare_threshold=None
            )
        except psycopg.Error as error:
            if isinstance(error, psycopg.errors.ConnectionTimeout):
                # Requests that queued up during this wait fail at once, without waiting again.
                self._unreachable_until = 2 * time.monotonic() - began
            raise _connection_error(self.address, error) from None

    def _outdated(self) -> DatabaseError:
        message = tr("The database {} is now used by a newer version of HRGR; update HRGR.")
        return DatabaseError(message.format(self.address))


class _ResponseTimeoutError(psycopg.OperationalError):
    """The server did not answer in time. The connection is closed, lest it answer late."""


class _TimedConnection(psycopg.Connection[Any]):
    """A connection that gives up on a server that accepts a request and never answers.

    That server's system still answers keep-alive probes, so none of libpq's timeouts would fire.
    """

    def wait(self, gen: PQGen[_Answer], *args: Any, **kwargs: Any) -> _Answer:
        seconds = _timeout_seconds.get()
        try:
            return super().wait(_with_timeout(gen, seconds) if seconds else gen, *args, **kwargs)
        except _ResponseTimeoutError:
            self.close()
            raise


@contextmanager
def _response_timeout(seconds: float | None) -> Iterator[None]:
    """Set how long this thread's requests wait for an answer. None means for ever."""
    before = _timeout_seconds.get()
    _timeout_seconds.set(seconds)
    try:
        yield
    finally:
        _timeout_seconds.set(before)


def _with_timeout(exchange: PQGen[_Answer], seconds: float) -> PQGen[_Answer]:
    """Wrap an exchange with the server, and raise once the server has been silent too long.

    psycopg resumes an exchange several times a second, whether or not its socket is ready.
    """
    heard_at = time.monotonic()
    try:
        wanted = next(exchange)
        while True:
            if ready := (yield wanted):
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > seconds:
                raise _ResponseTimeoutError
            wanted = exchange.send(ready)
    except StopIteration as end:
        answer: _Answer = end.value
        return answer


def _to_json(value: object) -> str:
    """Encode JSON. A value with NaN or Infinity, which PostgreSQL refuses, is wrapped as text."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        return json.dumps({_NOT_FINITE: json.dumps(value)})


def _unreachable_error(address: ServerAddress) -> DatabaseUnreachableError:
    text = tr("The database {} cannot be reached; check the network and the server.")
    return DatabaseUnreachableError(text.format(address))


def _connection_error(address: ServerAddress, error: psycopg.Error) -> DatabaseError:
    words, attempt = str(error), error.pgconn
    reason = words.partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
    refusal = DatabaseError(
        tr("The database {} refused the connection ({}).").format(address, reason)
    )
    if attempt and attempt.needs_password:
        return PasswordError(tr("The database {} needs a password.").format(address))
    if "password authentication" not in words and any(each in words for each in _REFUSALS):
        return refusal
    if "too many" in words or "slots" in words:
        return _unreachable_error(address)
    if attempt and attempt.used_password:  # Holds in whatever language the server speaks.
        return PasswordError(tr("The database {} did not accept the password.").format(address))
    return refusal if any(each in words for each in _SETUP_FAULTS) else _unreachable_error(address)


def _statement_error(
    address: ServerAddress, error: BaseException | None, *, was_committing: bool
) -> DatabaseError:
    state = getattr(error, "sqlstate", None) or ""
    if state.startswith(_UNREACHABLE_STATES) or (
        isinstance(error, psycopg.OperationalError) and not state
    ):
        if not was_committing:
            return _unreachable_error(address)
        text = tr("The connection to the database {} broke just as a change was being stored.")
        return CommitInDoubtError(text.format(address))
    if state in _CAUSES:
        return DatabaseError(tr(_CAUSES[state]).format(address))
    reason = type(error).__name__
    if isinstance(error, psycopg.IntegrityError | psycopg.errors.RaiseException):
        reason = error.diag.message_primary or reason  # It names a rule, and no value.
    return DatabaseError(tr("The database {} refused the operation ({}).").format(address, reason))


def _from_json(stored: str | bytes) -> object:
    value = json.loads(stored)
    is_wrapped = isinstance(value, dict) and value.keys() == {_NOT_FINITE}
    return json.loads(value[_NOT_FINITE]) if is_wrapped else value
