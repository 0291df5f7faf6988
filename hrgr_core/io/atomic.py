"""Atomic writes: after a crash or a power cut, a file is either the old one or the new one."""

import errno
import os
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PRIVATE = 0o600
"""The default mode: only the owner may read, since most files are about patients."""
_SCANNER_PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5, 1.0)


@contextmanager
def atomic_writer(path: Path, *, mode: int = PRIVATE) -> Iterator[BinaryIO]:
    """Open a temporary file that is flushed to disk and replaces `path` when the block ends."""
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            sync_file(file)
        rename(partial, path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise
    sync_folder(path.parent)


def atomic_write(path: Path, content: bytes, *, mode: int = PRIVATE) -> None:
    """Replace `path` with the content, atomically."""
    with atomic_writer(path, mode=mode) as file:
        file.write(content)


def rename(source: Path, target: Path) -> None:
    """Rename a file or folder, replacing any file at `target`.

    It retries on Windows, where a virus scanner may hold a new file for a moment.
    """
    for pause in _SCANNER_PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def sync_file(file: BinaryIO) -> None:
    """Flush a file that is open for writing all the way to the disk."""
    file.flush()
    os.fsync(file.fileno())
    if sys.platform == "darwin":  # There a plain fsync stops at the disk's cache.
        import fcntl

        with suppress(OSError):  # Network shares do not support it.
            fcntl.fcntl(file.fileno(), fcntl.F_FULLFSYNC)


def sync_folder(folder: Path) -> None:
    """Flush a folder to disk, without which a new name in it may not survive a power cut."""
    if sys.platform == "win32":  # Windows cannot open a folder, and journals names itself.
        return
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # A drop folder may not be read, and some shares cannot sync a folder.
        if error.errno not in (errno.EACCES, errno.EINVAL, errno.ENOTSUP):
            raise
