"""Reading the workspace's copies of images."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hrgr_app.services.worklist import upcoming_study
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.stored_files import CHANGED, check_unchanged
from hrgr_core.translation import tr
from hrgr_db import images
from hrgr_db.records import Image

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Radiograph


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
        return tuple(image for image in images.of_study(tx, study_id) if image.instance.path)
