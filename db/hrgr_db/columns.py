"""Column types that behave alike on SQLite and PostgreSQL, and the clock that fills them."""

import math
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, date, datetime, timedelta
from datetime import time as time_of_day
from enum import StrEnum

from sqlalchemy import DateTime, Dialect, Double, Enum, Text, TypeDecorator

_ESCAPED = re.compile("\x01([\x01\x02])")
_server_clock: ContextVar[tuple[datetime, float] | None] = ContextVar("clock", default=None)
_LONGEST_TICK = timedelta(milliseconds=50)
_clock_lock = threading.Lock()
_latest = datetime.min.replace(tzinfo=UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """A time stored in UTC, since SQLite keeps no time zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class _TextWithNuls(TypeDecorator[str]):
    """Text with NUL escaped, since PostgreSQL cannot store it.

    U+0001 escapes both NUL and itself, which keeps the sort order.
    """

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\x01", "\x01\x02").replace("\x00", "\x01\x01")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        if value and "\x01" in value:
            return _ESCAPED.sub(lambda escape: chr(ord(escape[1]) - 1), value)
        return value


class _NumberOrNull(TypeDecorator[float]):
    """A float whose NaN is stored as NULL, as in SQLite. PostgreSQL would sort NaN highest."""

    impl = Double
    cache_ok = True

    def process_bind_param(self, value: float | None, dialect: Dialect) -> float | None:
        return None if value is None or math.isnan(value) else value


TEXT = Text().with_variant(_TextWithNuls(), "postgresql")
NUMBER = Double[float]().with_variant(_NumberOrNull(), "postgresql")


def enum_column(members: type[StrEnum]) -> Enum:
    """Return a type that stores an enumeration as text, so a new member needs no migration."""
    return Enum(
        members,
        native_enum=False,
        length=32,
        values_callable=lambda members: [member.value for member in members],
    )


def now() -> datetime:
    """Return the current time in UTC, by the server's clock during a server's transaction.

    Each call gives a later time than the last, unless the clock was set back. Rows are ordered and
    told apart by their times, and Python's clocks on Windows advance only every 16 ms.
    """
    global _latest
    with _clock_lock:
        if anchor := _server_clock.get():
            server_time, read_at = anchor
            moment = server_time + timedelta(seconds=time.monotonic() - read_at)
        else:
            moment = datetime.now(UTC)
        if moment <= _latest < moment + _LONGEST_TICK:
            moment = _latest + timedelta.resolution
        _latest = moment
        return moment


def local_moment(day: date, clock: time_of_day) -> datetime:
    """Return a local time, within the years that every system can convert."""
    return datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), clock).astimezone()


@contextmanager
def using_server_clock(server_time: datetime) -> Iterator[None]:
    """Make `now` count on from the time that the server has just given."""
    before = _server_clock.get()
    _server_clock.set((server_time.astimezone(UTC), time.monotonic()))
    try:
        yield
    finally:
        _server_clock.set(before)
