"""The workspace's own copies of image files: writing them safely, and loading them.

A copy is named by its content, so the name holds nothing of the patient, a second attempt after a
crash arrives at the same file, and two stations that write one name write the same bytes.
"""

from __future__ import annotations

import filecmp
import hashlib
import os
import re
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hrgr_app.services.worklist import upcoming_study
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.reading import read_image
from hrgr_core.io.atomic import rename, sync_folder
from hrgr_core.io.checksums import CHANGED, check_unchanged
from hrgr_core.this_computer import is_running, station_name
from hrgr_core.translation import tr
from hrgr_db import studies
from hrgr_db.records import Image

_STAGING_FOLDER = ".incoming"
_ABANDONED_SECONDS = 24 * 3600


def read_stored_image(workspace: Workspace, image: Image, encoding: str | None) -> Radiograph:
    """Decode a stored image with the site's fallback `encoding`, and refuse a changed file."""
    file = workspace.image_file(image)
    check_unchanged(file)
    radiograph = read_image(file, fallback_encoding=encoding or None)
    if radiograph.pixel_hash != image.instance.pixel_hash:
        raise FileError(file, tr(CHANGED))
    return radiograph


def upcoming_images(workspace: Workspace, after: int) -> tuple[Image, ...]:
    """Return the images of the study that "next unread" would open."""
    study_id = upcoming_study(workspace, after)
    if study_id is None:
        return ()
    with workspace.db.read() as tx:
        return tuple(image for image in studies.images_of(tx, study_id) if image.instance.path)


@dataclass(frozen=True)
class StagedCopy:
    """A copy that is whole and on disk, but not yet under its name.

    Staging is the slow half of storing, and needs no lock.
    """

    path: str
    """Its final path within the workspace."""
    partial: Path | None
    """Its temporary file, or None if the workspace already has these very bytes."""

    def discard(self) -> None:
        if self.partial:
            with suppress(OSError):
                self.partial.unlink()


def stage_copy(workspace: Workspace, content: bytes, suffix: str) -> StagedCopy:
    """Write the bytes to a temporary file, unless the workspace already has them."""
    digest = hashlib.sha256(content).hexdigest()
    path = f"{workspace.images.name}/{digest[:2]}/{digest}{suffix}"
    with suppress(FileNotFoundError):
        if (workspace.folder / path).read_bytes() == content:
            return StagedCopy(path, None)
    return StagedCopy(path, _write_partial(workspace, content))


def place_copies(workspace: Workspace, copies: Iterable[StagedCopy]) -> None:
    """Move staged copies durably to their names, so that the database may refer to them."""
    folders = set()
    for copy in copies:
        target = workspace.folder / copy.path
        folders.add(_ensure_folder(workspace, target.parent))
        # Windows refuses to replace a file that is being viewed, as another station's copy may be.
        if copy.partial and not (target.exists() and filecmp.cmp(copy.partial, target, False)):
            rename(copy.partial, target)
    for folder in (*folders, workspace.images) if folders else ():
        sync_folder(folder)


def store_copy(workspace: Workspace, content: bytes, suffix: str) -> str:
    """Store a file's bytes in the workspace, and return the copy's path within it."""
    copy = stage_copy(workspace, content, suffix)
    try:
        place_copies(workspace, [copy])
    finally:
        copy.discard()
    return copy.path


def repair_copy(workspace: Workspace, source: Path, path: str) -> None:
    """Write a damaged or deleted copy again, if `source` is the very file that it was made from."""
    content, target = source.read_bytes(), Path(path)
    if hashlib.sha256(content).hexdigest() == target.stem:
        store_copy(workspace, content, target.suffix)


def remove_abandoned_copies(workspace: Workspace) -> None:
    """Delete the temporary files of killed imports. Another station's go only once they are old."""
    for partial in (workspace.images / _STAGING_FOLDER).glob("*"):
        with suppress(OSError):
            is_old = time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS
            if is_old or _writer_has_ended(partial):
                partial.unlink()


def _writer_has_ended(partial: Path) -> bool:
    writer = re.match(rf"{_station_tag()}-(\d{{1,9}})-", partial.name)
    return writer is not None and not is_running(int(writer[1]))


def _station_tag() -> str:
    """Return a hash of this station's name, which itself may not be valid in a file name."""
    return hashlib.sha256(os.fsencode(station_name())).hexdigest()[:8]


def _write_partial(workspace: Workspace, content: bytes) -> Path:
    name = f"{_station_tag()}-{os.getpid()}-{uuid.uuid4().hex}"
    partial = _ensure_folder(workspace, workspace.images / _STAGING_FOLDER) / name
    try:
        with open(partial, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            workspace.grant(partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # On macOS, the commit then empties the disk's cache for all.
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise
    return partial


def _ensure_folder(workspace: Workspace, folder: Path) -> Path:
    if not folder.is_dir():
        folder.mkdir(mode=0o700, exist_ok=True)
        workspace.grant(folder)
    return folder
