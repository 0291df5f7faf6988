"""A study's images with their annotations, for pages and for other viewers."""

from collections.abc import Collection
from dataclasses import dataclass

from hrgr_app.services.annotations import turns_of
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.stored_images import read_stored_image
from hrgr_app.services.workspace import Workspace
from hrgr_core.annotations.annotation import Annotation
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.orientation import Orientation
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.interop.document import KeyImage, key_image
from hrgr_core.interop.drawings import Drawing, drawings
from hrgr_core.interop.record import OutgoingReport
from hrgr_core.translation import tr
from hrgr_db import annotations, images
from hrgr_db.records import Image


@dataclass(frozen=True)
class Illustration:
    image: Image
    annotations: tuple[Annotation, ...]
    models_turn: Orientation | None

    def read(
        self, workspace: Workspace, report: OutgoingReport
    ) -> tuple[Radiograph, tuple[Drawing, ...], Orientation]:
        """Return the image as stored, its drawings, and how the viewer stands it upright."""
        picture = read_stored_image(workspace, self.image, fallback_encoding(workspace))
        header, view = picture.header, self.image.instance.view
        upright = header.upright(self.models_turn)
        return picture, drawings(self.annotations, header, view, report.words, upright), upright


def illustrations(workspace: Workspace, study_id: int) -> list[Illustration]:
    """The readable images, as they are hung."""
    turns = turns_of(workspace, study_id)
    with workspace.db.read() as tx:
        marks = [each.annotation for each in annotations.of_study(tx, study_id)]
        return [
            Illustration(
                image,
                tuple(mark for mark in marks if mark.image_id == image.id),
                turns.get(image.id),
            )
            for image in images.of_study(tx, study_id)
            if image.instance.path
        ]


def key_images(
    workspace: Workspace, study_id: int, report: OutgoingReport, chosen: Collection[int] | None
) -> tuple[KeyImage, ...]:
    """`chosen` holds ids. With None, they are the images that have annotations."""
    every = illustrations(workspace, study_id)
    if chosen is None:
        chosen = [each.image.id for each in every if each.annotations]
    if not set(chosen) <= {each.image.id for each in every}:
        raise HrgrError(tr("A key image is not an image of this study."))
    return tuple(
        key_image(*each.read(workspace, report), report.words[each.image.instance.view])
        for each in every
        if each.image.id in chosen
    )
