"""The workspace's own copies of image files."""

import hashlib
import os
import sys
import tempfile
from pathlib import Path

from hrgr_app.workflows.workspace import Workspace


def store_copy(workspace: Workspace, source: Path, suffix: str) -> str:
    """Returns the copy's path within the workspace, once it is whole and on disk.

    It is named by its content, so the name holds nothing of the patient, and a second attempt
    after a crash arrives at the same file.
    """
    content = source.read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    target = workspace.images / digest[:2] / (digest + suffix)
    _ensure(target, content)
    return target.relative_to(workspace.folder).as_posix()


def mend_copy(workspace: Workspace, source: Path, path: str) -> None:
    """Writes a damaged or deleted copy again, if `source` is the very file that it was made of."""
    content, target = source.read_bytes(), workspace.folder / path
    if hashlib.sha256(content).hexdigest() == target.stem:
        _ensure(target, content)


def _ensure(target: Path, content: bytes) -> None:
    if not (target.is_file() and target.read_bytes() == content):
        _write_atomically(target, content)


def _write_atomically(target: Path, content: bytes) -> None:
    if not target.parent.is_dir():
        target.parent.mkdir(mode=0o700, exist_ok=True)
        _sync_folder(target.parent.parent)
    descriptor, name = tempfile.mkstemp(dir=target.parent, suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(target)
    except BaseException:
        Path(name).unlink(missing_ok=True)
        raise
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder is written too."""
    if sys.platform != "win32":  # Windows cannot open a folder, and journals names itself.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
