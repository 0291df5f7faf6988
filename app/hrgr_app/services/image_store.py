"""Reading the workspace's copies of images."""

from __future__ import annotations

import filecmp
import hashlib
import os
import re
import time
import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hrgr_app.services.worklist import upcoming_study
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.io.atomic import rename, sync_folder
from hrgr_core.io.checksums import CHANGED, check_unchanged
from hrgr_core.this_computer import is_running, station_name
from hrgr_core.translation import tr
from hrgr_db import studies
from hrgr_db.records import Image

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Radiograph


# MERGED stored_images: Reading the workspace's copies of images.
def read_stored_image(workspace: Workspace, image: Image, encoding: str | None) -> Radiograph:
    """Refuses a file other than the one that was imported. `encoding` is the site's fallback."""
    from hrgr_core.imaging.reading import read_image  # numpy stays out of the window's start.

    file = workspace.image_file(image)
    check_unchanged(file)
    radiograph = read_image(file, fallback_encoding=encoding or None)
    if radiograph.pixel_hash != image.instance.pixel_hash:
        raise FileError(file, tr(CHANGED))
    return radiograph


def upcoming_images(workspace: Workspace, after: int) -> tuple[Image, ...]:
    """Those of the study that "next unread" would open."""
    study_id = upcoming_study(workspace, after)
    if study_id is None:
        return ()
    with workspace.db.read() as tx:
        return tuple(image for image in studies.images_of(tx, study_id) if image.instance.path)


# MERGED store: The workspace's own copies of image files.
# MERGED
# MERGED A copy is named by its content, so the name holds nothing of the patient, a second attempt after a
# MERGED crash arrives at the same file, and two stations that write one name write the same bytes.
_STAGING_FOLDER = ".incoming"
_ABANDONED_SECONDS = 24 * 3600


@dataclass(frozen=True)
class StagedCopy:
    """Whole and on disk, but not yet under its name: the slow half, which needs no lock."""

    path: str
    """Where it belongs, within the workspace."""
    partial: Path | None
    """None if the workspace has these very bytes there already."""

    def discard(self) -> None:
        if self.partial:
            with suppress(OSError):
                self.partial.unlink()


def stage_copy(workspace: Workspace, content: bytes, suffix: str) -> StagedCopy:
    path = _path_of(workspace, content, suffix)
    with suppress(FileNotFoundError):
        if (workspace.folder / path).read_bytes() == content:
            return StagedCopy(path, None)
    return StagedCopy(path, _write_partial(workspace, content))


def stage_while_hashing(workspace: Workspace, content: bytes, suffix: str) -> StagedCopy:
    """Sooner than `stage_copy` for a new file, at the cost of writing a duplicate too."""
    with ThreadPoolExecutor(1) as pool:
        path = pool.submit(_path_of, workspace, content, suffix)
        partial = _write_partial(workspace, content)
    return StagedCopy(path.result(), partial)


def place_copies(workspace: Workspace, copies: Iterable[StagedCopy]) -> None:
    """Once this returns they survive a power cut, and the database may refer to them."""
    folders = set()
    for copy in copies:
        target = workspace.folder / copy.path
        folders.add(_ensure_folder(workspace, target.parent))
        # Windows refuses to replace a file that is being viewed, as another station's copy may be.
        if copy.partial and not (target.exists() and filecmp.cmp(copy.partial, target, False)):
            rename(copy.partial, target)
    for folder in (*folders, workspace.images) if folders else ():
        sync_folder(folder)


def store_copy(workspace: Workspace, source: Path, suffix: str) -> str:
    """Returns the copy's path within the workspace, once it is whole and on disk."""
    return _store(workspace, source.read_bytes(), suffix)


def repair_copy(workspace: Workspace, source: Path, path: str) -> None:
    """Writes a damaged or deleted copy again, if `source` is the very file that it was made of."""
    content, target = source.read_bytes(), Path(path)
    if hashlib.sha256(content).hexdigest() == target.stem:
        _store(workspace, content, target.suffix)


def remove_abandoned_copies(workspace: Workspace) -> None:
    """Those of an import that was killed. Of another station's, only their age can tell."""
    for partial in (workspace.images / _STAGING_FOLDER).glob("*"):
        with suppress(OSError):
            is_old = time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS
            if is_old or _writer_has_ended(partial):
                partial.unlink()


def _writer_has_ended(partial: Path) -> bool:
    writer = re.match(rf"{_station_tag()}-(\d{{1,9}})-", partial.name)
    return writer is not None and not is_running(int(writer[1]))


def _station_tag() -> str:
    """A station's own name may not do for a file's."""
    return hashlib.sha256(os.fsencode(station_name())).hexdigest()[:8]


def _store(workspace: Workspace, content: bytes, suffix: str) -> str:
    copy = stage_copy(workspace, content, suffix)
    try:
        place_copies(workspace, [copy])
    finally:
        copy.discard()
    return copy.path


def _path_of(workspace: Workspace, content: bytes, suffix: str) -> str:
    digest = hashlib.sha256(content).hexdigest()
    return f"{workspace.images.name}/{digest[:2]}/{digest}{suffix}"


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
