"""Unpacking of archives into a private scratch folder, and nowhere else."""

import atexit
import errno
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

from filelock import BaseFileLock, FileLock

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.io.archives import (
    MAX_FOLDER_DEPTH,
    DamagedArchiveError,
    Member,
    archive_members,
    is_hidden,
    storable_name,
)
from hrgr_core.io.long_paths import without_length_limit
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr

_SPARE_BYTES = 64 * 2**20  # So that a report can still be saved.
_BAD_NAME = (
    errno.ENAMETOOLONG,
    errno.ENOTDIR,
    errno.EEXIST,
    errno.EINVAL,
    errno.EILSEQ,
    errno.ENOENT,
)
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")
_PREFIX, _LOCK, _IN_USE = "hrgr-unpacked-", "lock", "files"


class UnpackingStoppedError(HrgrError):
    """The user cancelled the unpacking."""


@dataclass
class Unpacked:
    """The result of unpacking an archive."""

    folder: Path
    left_out: list[FileError] = field(default_factory=list)
    damaged: dict[Path, Path] = field(default_factory=dict)
    """For each file that failed its checksum, where the readable part of it was written."""
    renamed: list[Path] = field(default_factory=list)
    """The paths that two files both had. The later file has a number after its name."""


def is_archive(path: Path) -> bool:
    """Return whether the name is an archive's.

    The content would mislead, since a workbook is a zip file too.
    """
    return path.name.lower().endswith(_ARCHIVE_SUFFIXES) and not path.is_dir()


def unpack(
    archive: Path,
    folder: Path,
    *,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> Unpacked:
    """Unpack an archive into a new folder.

    Only plain files are written, so no link can lead out of the folder.
    """
    folder.mkdir(mode=0o700)
    unpacked, free = Unpacked(folder), shutil.disk_usage(folder).free - _SPARE_BYTES
    claims: Counter[Path] = Counter()

    def check_free_space(size: int) -> None:
        if size > free:
            cause = tr("unpacking it takes at least {} MB, and the disk has {} MB to spare")
            raise FileError(archive, cause.format(size // 2**20 + 1, max(free, 0) // 2**20))

    for member in archive_members(archive, check_free_space):
        if should_stop():
            raise UnpackingStoppedError(tr("Unpacking was stopped."))
        on_progress(Progress(tr("Unpacking"), int(100 * member.progress), 100))
        if not member.parts or is_hidden(member.parts):
            continue
        shown = archive.joinpath(*(p if p == ".." else storable_name(p) for p in member.parts))
        if problem := _problem(member) or _write(member, shown, unpacked, claims):
            unpacked.left_out.append(FileError(shown, problem))
    return unpacked


class ScratchFolder:
    """A temporary folder for unpacked archives, created in `parent` on first use.

    Folders that a killed process left in `parent` are removed.
    """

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
        """Unpack an archive into a subfolder of its own."""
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
        """Return whether the path lies in an archive that was unpacked here."""
        return any(path.is_relative_to(folder) for folder in self._archives)

    def origin(self, path: Path) -> Path:
        """Return an unpacked file's path as the user knows it, such as `disc.zip/DICOM/IM1`."""
        for folder in (path, *path.parents) if self._archives else ():
            if folder in self._archives:
                return self._archives[folder] / path.relative_to(folder)
        return path

    def with_origin(self, error: FileError) -> FileError:
        """Return the error with its path replaced by the `origin`."""
        origin = self.origin(error.path)
        return error if origin == error.path else FileError(origin, error.cause)

    def with_origins(self, message: str) -> str:
        """Return the text with each unpacked path in it replaced by its `origin`."""
        for folder, archive in self._archives.items():
            for after in (os.sep, ":"):
                message = message.replace(f"{folder}{after}", f"{archive}{after}")
        return message

    def close(self) -> None:
        """Delete everything that was unpacked."""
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
        files = without_length_limit(Path(self._lock.lock_file).with_name(_IN_USE))
        files.mkdir(mode=0o700, exist_ok=True)
        return files


@cache
def process_scratch() -> ScratchFolder:
    """Return a scratch folder that lasts until the process ends, for use without a workspace."""
    scratch = ScratchFolder(Path(tempfile.gettempdir()))
    atexit.register(scratch.close)
    return scratch


def _problem(member: Member) -> str:
    if ".." in member.parts:
        return tr("its name leads outside the archive")
    if len(member.parts) > MAX_FOLDER_DEPTH:
        return tr("it lies deeper than the limit of {} folders").format(MAX_FOLDER_DEPTH)
    return member.problem


def _write(member: Member, shown: Path, unpacked: Unpacked, claims: Counter[Path]) -> str:
    """Write one member, and return why that failed, or an empty string."""
    wanted = target = unpacked.folder.joinpath(*map(storable_name, member.parts))
    while os.path.lexists(target):  # Twice in the archive, or alike but for letter case.
        claims[wanted] += 1
        target = wanted.with_stem(f"{wanted.stem} ({claims[wanted] + 1})")
    if target != wanted:
        unpacked.renamed.append(wanted)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.writelines(member.chunks())
    except DamagedArchiveError:
        # Hidden, so that nothing takes it for a sound file.
        unpacked.damaged[shown] = target.rename(unpacked.folder / f".{len(unpacked.left_out)}")
        return tr("this file is damaged in the archive")
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
        return tr("its name cannot be used on this system")
    return ""


def _lock_of(folder: Path) -> BaseFileLock:
    return FileLock(folder / _LOCK, timeout=0, thread_local=False)


def _remove_if_abandoned(folder: Path) -> None:
    with suppress(OSError):  # It is in use, or is another user's.
        is_ours = not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
        # Its owner makes `files` only once it holds the lock.
        if is_ours and not folder.is_symlink() and (folder / _IN_USE).is_dir():
            lock = _lock_of(folder)
            lock.acquire()
            _remove(lock)


def _remove(lock: BaseFileLock) -> None:
    folder = Path(lock.lock_file).parent
    shutil.rmtree(without_length_limit(folder / _IN_USE), ignore_errors=True)
    lock.release()
    shutil.rmtree(folder, ignore_errors=True)
