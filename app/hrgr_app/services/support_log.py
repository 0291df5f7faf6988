"""A small log for whoever supports the site: which errors were raised, and where in the code.

An error's message and the files that it names may hold patient data, so neither is ever written.
That is also why `logging` is not used: any library could write to it.
"""

import errno
import os
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hrgr_app.services.shared_folder import PRIVATE_FILE, PRIVATE_FOLDER

LOG_PATH = Path("logs", "hrgr.log")
MOST_BYTES = 256 * 1024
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


def place_of(error: BaseException) -> str:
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
    if file.exists() and file.stat().st_size > MOST_BYTES:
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
