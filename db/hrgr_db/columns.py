"""Column types that behave alike on SQLite and PostgreSQL, and the clock that fills them."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from sqlalchemy import DateTime, Dialect, Double, Enum, Text, TypeDecorator

_ESCAPED = re.compile("\x01([\x01\x02])")
_server_clock: ContextVar[tuple[datetime, float] | None] = ContextVar("clock", default=None)


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so every moment is stored in UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class _TextWithNuls(TypeDecorator[str]):
    """PostgreSQL's text cannot hold NUL. U+0001 escapes it and itself, which keeps the order."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\x01", "\x01\x02").replace("\x00", "\x01\x01")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        if value and "\x01" in value:
            return _ESCAPED.sub(lambda escape: chr(ord(escape[1]) - 1), value)
        return value


class _NumberOrNull(TypeDecorator[float]):
    """SQLite stores NaN as NULL, where PostgreSQL would sort it above every number."""

    impl = Double
    cache_ok = True

    def process_bind_param(self, value: float | None, dialect: Dialect) -> float | None:
        return None if value is None or math.isnan(value) else value


TEXT = Text().with_variant(_TextWithNuls(), "postgresql")
NUMBER = Double[float]().with_variant(_NumberOrNull(), "postgresql")


def enum_column(members: type[StrEnum]) -> Enum:
    """An enumeration stored as plain text, so that a new member needs no migration."""
    return Enum(
        members,
        native_enum=False,
        length=32,
        values_callable=lambda members: [member.value for member in members],
    )


def now() -> datetime:
    """Within a transaction it is the database's time, whatever this station's clock says."""
    if reading := _server_clock.get():
        moment, read_at = reading
        return moment + timedelta(seconds=time.monotonic() - read_at)
    return datetime.now(UTC)


@contextmanager
def using_server_clock(moment: datetime) -> Iterator[None]:
    """`now` goes on from the moment that a server has just given."""
    before = _server_clock.get()
    _server_clock.set((moment.astimezone(UTC), time.monotonic()))
    try:
        yield
    finally:
        _server_clock.set(before)
