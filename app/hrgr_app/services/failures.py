"""A failure as one plain sentence, which says what to do where anything can be done."""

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

# MERGED failures: A failure as one plain sentence, which says what to do where anything can be done.
_NO_ROOM = mark("{}; free some space on the disk and try again.")
_NOT_ALLOWED = mark("{}; check its permissions and try again.")
_REMEDIES = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: _NO_ROOM,
    errno.EACCES: _NOT_ALLOWED,
    errno.EROFS: _NOT_ALLOWED,
    errno.EIO: mark("{}; check that the disk is connected and try again."),
}


def describe_failure(error: Exception) -> str:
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


# MERGED support_log: A small log for whoever supports the site: which errors were raised, and where in the code.
# MERGED
# MERGED An error's message and the files that it names may hold patient data, so neither is ever written.
# MERGED That is also why `logging` is not used: any library could write to it.
LOG_PATH = Path("logs", "hrgr.log")
MAX_LOG_BYTES = 256 * 1024
"""Past this the log becomes `hrgr.log.1`, in place of the one before."""
_MOST_FRAMES = 30
_MOST_CAUSES = 5


class _Log:
    def __init__(self) -> None:
        self.file: Path | None = None
        self._lock = threading.RLock()
        self._last: dict[str, datetime] = {}

    def write(self, entry: str) -> None:
        """A save that fails every three seconds is written once a minute."""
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


def log_to(folder: Path) -> None:
    """The workspace that this process has opened. Nothing is made until something fails."""
    _log.move_to(folder / LOG_PATH)


def has_log() -> bool:
    """Not until a workspace has been opened."""
    return _log.file is not None


def error_location(error: BaseException) -> str:
    """Its type and where it was raised, for a message that has to stand in for the log."""
    kind, *frames = _outline(error).split("\n  ")
    return " in ".join([kind, *frames[-1:]])


def log_error(error: BaseException) -> None:
    _log.write("\ncaused by ".join(map(_outline, _chain(error))))


def log_exit(process: str, status: int) -> None:
    """`process` is a fixed word, such as "model"."""
    _log.write(f"the {process} process ended by itself, with status {status}")


def _append(file: Path, text: str) -> None:
    """The file is open for one entry only, so that several processes can share and rename it."""
    file.parent.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
    if file.exists() and file.stat().st_size > MAX_LOG_BYTES:
        file.replace(file.with_suffix(".log.1"))
    file.touch(mode=PRIVATE_FILE)
    with file.open("a", encoding="utf-8") as log:
        log.write(text)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_MOST_CAUSES):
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
    return "\n".join([f"{type(error).__name__} {code or ''}".strip(), *frames[-_MOST_FRAMES:]])


# MERGED uncaught: Errors that nothing catches, in a thread or in a call from Qt.
# MERGED
# MERGED Python would print each with its message, which may quote patient data, and tell the user nothing.
@contextmanager
def reporting_uncaught_errors(tell: Callable[[str], object]) -> Iterator[None]:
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
