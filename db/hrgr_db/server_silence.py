"""Giving up on a server that has taken a request and says nothing.

Its system still answers the network's probes, so no timeout of libpq's notices.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen

_Answer = TypeVar("_Answer")
_patience: ContextVar[float | None] = ContextVar("patience", default=None)


class SilenceError(psycopg.OperationalError):
    """The connection is closed, since its answer might yet come."""


@contextmanager
def bearing_silence(seconds: float | None) -> Iterator[None]:
    """For each request of this thread. With None, it waits as long as it takes."""
    before = _patience.get()
    _patience.set(seconds)
    try:
        yield
    finally:
        _patience.set(before)


class WatchedConnection(psycopg.Connection[Any]):
    def wait(self, gen: PQGen[_Answer], *args: Any, **kwargs: Any) -> _Answer:
        seconds = _patience.get()
        try:
            return super().wait(_watched(gen, seconds) if seconds else gen, *args, **kwargs)
        except SilenceError:
            self.close()
            raise


def _watched(exchange: PQGen[_Answer], seconds: float) -> PQGen[_Answer]:
    """psycopg resumes an exchange several times a second, whether or not its socket is ready."""
    heard_at = time.monotonic()
    try:
        wanted = next(exchange)
        while True:
            if ready := (yield wanted):
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > seconds:
                raise SilenceError
            wanted = exchange.send(ready)
    except StopIteration as end:
        answer: _Answer = end.value
        return answer
