"""Errors that nothing catches, in a thread or in a call from Qt.

Python would print each with its message, which may quote patient data, and tell the user nothing.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hrgr_app.services.failures import describe_failure
from hrgr_app.services.support_log import log_error


@contextmanager
def telling_of_uncaught(tell: Callable[[str], object]) -> Iterator[None]:
    """`tell` gets one sentence, on whichever thread failed."""

    def report(error: BaseException | None) -> None:
        if isinstance(error, Exception):
            log_error(error)
            tell(describe_failure(error))

    def only_log(error: BaseException | None) -> None:
        """It was raised while an object was being freed, and the user can do nothing about it."""
        if error:
            log_error(error)

    before = sys.excepthook, threading.excepthook, sys.unraisablehook
    sys.excepthook = lambda _kind, error, _frames: report(error)
    threading.excepthook = lambda failure: report(failure.exc_value)
    sys.unraisablehook = lambda failure: only_log(failure.exc_value)
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook, sys.unraisablehook = before
