"""Describing failures to the user, and logging them for whoever supports the site.

The log says only which errors were raised, and where in the code. An error's message and the files
that it names may hold patient data, so neither is written. For the same reason `logging` is not
used: any library could write to it.
"""

import errno
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from hrgr_app.services.shared_folder import PRIVATE_FILE, PRIVATE_FOLDER
from hrgr_core.errors import HrgrError, system_cause
from hrgr_core.translation import mark, tr

_NO_SPACE = mark("{}; free some space on the disk and try again.")
_NOT_ALLOWED = mark("{}; check its permissions and try again.")
_REMEDIES = {
    errno.ENOSPC: _NO_SPACE,
    errno.EDQUOT: _NO_SPACE,
    errno.EFBIG: _NO_SPACE,
    errno.EACCES: _NOT_ALLOWED,
    errno.EROFS: _NOT_ALLOWED,
    errno.EIO: mark("{}; check that the disk is connected and try again."),
}
LOG_PATH = Path("logs", "hrgr.log")
MAX_LOG_BYTES = 256 * 1024
"""Past this size the log is renamed `hrgr.log.1`, replacing the one before."""
_MAX_FRAMES = 30
_MAX_CAUSES = 5


def describe_failure(error: Exception) -> str:
    """Return a failure as one plain sentence, with what to do if anything can be done."""
    if isinstance(error, HrgrError):
        return str(error)
    if isinstance(error, OSError):
        cause = system_cause(error)
        if error.filename:
            cause = tr("{file}: {cause}").format(file=error.filename, cause=cause)
        if remedy := _REMEDIES.get(error.errno or 0):
            return tr(remedy).format(cause)
        return tr("{cause}.").format(cause=cause)
    if isinstance(error, MemoryError):
        return tr("There is not enough memory; close other programs and try again.")
    # The message of an error that nobody foresaw may quote patient data; its type cannot.
    return tr(
        "Something unexpected went wrong ({}); if it happens again, send the workspace's "
        "logs/hrgr.log and the output of `hrgr doctor` to whoever supports HRGR."
    ).format(type(error).__name__)


def log_to(folder: Path) -> None:
    """Keep the log in this workspace. The file is created only when something fails."""
    _log.move_to(folder / LOG_PATH)


def has_log() -> bool:
    """Return whether there is a log, which there is once a workspace has been opened."""
    return _log.file is not None


def error_location(error: BaseException) -> str:
    """Return an error's type and where it was raised, for when there is no log."""
    kind, *frames = _outline(error).split("\n  ")
    return " in ".join([kind, *frames[-1:]])


def log_error(error: BaseException) -> None:
    """Log the type and traceback of an error and of its causes."""
    _log.write("\ncaused by ".join(map(_outline, _chain(error))))


def log_exit(process: str, status: int) -> None:
    """Log that a child process ended unexpectedly. `process` is a fixed word, such as "model"."""
    _log.write(f"the {process} process ended by itself, with status {status}")


@contextmanager
def reporting_uncaught_errors(notify: Callable[[str], object]) -> Iterator[None]:
    """Log each error that nothing catches, and pass its description to `notify` on its thread.

    Python would print the error's message, which may quote patient data, and tell the user nothing.
    """

    def report(error: BaseException | None) -> None:
        if isinstance(error, Exception):
            log_error(error)
            notify(describe_failure(error))

    def only_log(error: BaseException | None) -> None:
        """Log an error raised while an object was freed, which the user cannot act on."""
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


def _append(file: Path, text: str) -> None:
    """Append an entry. The file is closed again at once, so that processes can share it."""
    file.parent.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
    if file.exists() and file.stat().st_size > MAX_LOG_BYTES:
        file.replace(file.with_suffix(".log.1"))
    file.touch(mode=PRIVATE_FILE)
    with file.open("a", encoding="utf-8") as log:
        log.write(text)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_MAX_CAUSES):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _outline(error: BaseException) -> str:
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
    if isinstance(error, OSError) and error.errno:
        code = errno.errorcode.get(error.errno)
    # Modules, not files: a path would name the user's account.
    frames = [
        f"  {frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return "\n".join([f"{type(error).__name__} {code or ''}".strip(), *frames[-_MAX_FRAMES:]])


class _Log:
    """The log of this process's workspace."""

    def __init__(self) -> None:
        self.file: Path | None = None
        self._lock = threading.RLock()
        self._last: dict[str, datetime] = {}

    def write(self, entry: str) -> None:
        """Write an entry. One that repeats, like a failing save, is written once a minute."""
        now = datetime.now(UTC)
        with self._lock, suppress(OSError):  # The disk may be the very thing that failed.
            before = self._last.get(entry)
            if self.file is None or (before and (now - before).total_seconds() < 60):
                return
            _append(self.file, f"{now:%Y-%m-%dT%H:%M:%SZ} [{os.getpid()}] {entry}\n")
            self._last[entry] = now

    def move_to(self, file: Path) -> None:
        with self._lock:
            self.file, self._last = file, {}


_log = _Log()
