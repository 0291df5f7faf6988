"""Breaking off, from another thread, an exchange that is waiting for the network."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from hrgr_core.interop.network.failures import CancelledError
from hrgr_core.translation import tr


class Cancellation:
    def __init__(self) -> None:
        self.is_cancelled = False
        self._lock = Lock()
        self._interruptions: list[Callable[[], object]] = []

    def cancel(self) -> None:
        with self._lock:
            self.is_cancelled = True
            for interrupt in self._interruptions:
                interrupt()

    def check(self) -> None:
        if self.is_cancelled:
            raise CancelledError(tr("Stopped."))

    @contextmanager
    def calling(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """`interrupt` ends the block's waiting. Whatever then fails in it was cancelled."""
        with self._lock:
            self.check()
            self._interruptions.append(interrupt)
        try:
            yield
        except Exception:
            self.check()
            raise
        finally:
            with self._lock:
                self._interruptions.remove(interrupt)
