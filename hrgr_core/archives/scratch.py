"""A private folder for unpacked archives, which does not outlast its use."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from hrgr_core.archives.unpacking import Unpacked, unpack
from hrgr_core.errors import FileError
from hrgr_core.progress import OnProgress, ignore_progress

if TYPE_CHECKING:
    from filelock import BaseFileLock


_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")
_PREFIX, _LOCK, _IN_USE = "hrgr-unpacked-", "lock", "files"


def is_archive(path: Path) -> bool:
    """By its name: a workbook or a viewer's library is a zip file too."""
    return path.name.lower().endswith(_ARCHIVE_SUFFIXES) and not path.is_dir()


class Scratch:
    """Made on first use. What a killed process left in `parent` is removed by the next."""

    def __init__(
        self,
        parent: Path,
        *,
        on_progress: OnProgress = ignore_progress,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self._parent = parent
        self._on_progress = on_progress
        self._should_stop = should_stop
        self._lock: BaseFileLock | None = None
        self._archives: dict[Path, Path] = {}
        for folder in parent.glob(f"{_PREFIX}*"):
            _remove_if_abandoned(folder)

    def unpack(self, archive: Path) -> "Unpacked":
        folder = self._files() / str(len(self._archives))
        self._archives[folder] = self.origin(archive)
        try:
            return unpack(
                archive, folder, on_progress=self._on_progress, should_stop=self._should_stop
            )
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def holds(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._archives)

    def origin(self, path: Path) -> Path:
        """As the user knows it: `disc.zip/DICOM/IM1`."""
        for folder in (path, *path.parents) if self._archives else ():
            if folder in self._archives:
                return self._archives[folder] / path.relative_to(folder)
        return path

    def with_origin(self, error: FileError) -> FileError:
        origin = self.origin(error.path)
        return error if origin == error.path else FileError(origin, error.cause)

    def with_origins(self, message: str) -> str:
        for folder, archive in self._archives.items():
            for after in (os.sep, ":"):
                message = message.replace(f"{folder}{after}", f"{archive}{after}")
        return message

    def close(self) -> None:
        if self._lock:
            _remove(self._lock)
            self._lock = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _files(self) -> Path:
        if self._lock is None:
            self._lock = _lock_of(Path(tempfile.mkdtemp(prefix=_PREFIX, dir=self._parent)))
            self._lock.acquire()
        files = Path(self._lock.lock_file).with_name(_IN_USE)
        files.mkdir(mode=0o700, exist_ok=True)
        return files


@cache
def process_scratch() -> Scratch:
    """For commands that read archives without a workspace. It goes when the process ends."""
    scratch = Scratch(Path(tempfile.gettempdir()))
    atexit.register(scratch.close)
    return scratch


def _lock_of(folder: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(folder / _LOCK, timeout=0, thread_local=False)


def _remove_if_abandoned(folder: Path) -> None:
    with suppress(OSError):  # It is in use, or is another user's.
        is_ours = not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
        # Its owner makes `files` only once it holds the lock.
        if is_ours and not folder.is_symlink() and (folder / _IN_USE).is_dir():
            lock = _lock_of(folder)
            lock.acquire()
            _remove(lock)


def _remove(lock: "BaseFileLock") -> None:
    folder = Path(lock.lock_file).parent
    shutil.rmtree(folder / _IN_USE, ignore_errors=True)
    lock.release()
    shutil.rmtree(folder, ignore_errors=True)
