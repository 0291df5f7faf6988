"""A report for people to read on pages: its text, and the images that were chosen to go with it."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hrgr_core.imaging.display import first_view
from hrgr_core.imaging.orientation import Orientation
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.interop.drawings import Drawing
from hrgr_core.interop.plain_text import report_text
from hrgr_core.interop.record import OutgoingReport

_LONGER_SIDE = 1400  # Over 250 dots an inch at the size that it is printed.


@dataclass(frozen=True, eq=False)
class KeyImage:
    greys: NDArray[np.uint8] = field(repr=False)
    """As the viewer first shows it, in square pixels."""
    full_size: tuple[int, int]
    """The columns and rows of the upright image, which the drawings refer to."""
    pixel_hash: str
    drawings: tuple[Drawing, ...]
    caption: str


@dataclass(frozen=True)
class Document:
    report: OutgoingReport
    key_images: tuple[KeyImage, ...] = ()

    @property
    def text(self) -> str:
        """With the captions of its annotations."""
        drawings = (drawing for image in self.key_images for drawing in image.drawings)
        return "\n".join([report_text(self.report), *(c for d in drawings for c in d.caption)])


def key_image(
    image: Radiograph, drawings: tuple[Drawing, ...], upright: Orientation, caption: str
) -> KeyImage:
    """Stand the image upright, with its drawings and the patient's side at its right edge."""
    picture = Image.fromarray(first_view(image))
    width, height = picture.width, picture.height * image.header.pixel_aspect
    scale = _LONGER_SIDE / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    greys = upright.apply(np.asarray(picture.resize(size, Image.Resampling.BILINEAR)))
    rows, columns = upright.apply(image.levels).shape
    turned = [_turned(drawing, upright, picture.size) for drawing in drawings]
    if side := image.header.direction_at_right(upright, upright):
        turned.append(Drawing((), (side,), (columns, rows / 2)))
    return KeyImage(greys, (columns, rows), image.pixel_hash, tuple(turned), caption)


def _turned(drawing: Drawing, upright: Orientation, size: tuple[int, int]) -> Drawing:
    lines = tuple(
        tuple(upright.to_upright(*point, size) for point in line) for line in drawing.lines
    )
    return replace(drawing, lines=lines, anchor=upright.to_upright(*drawing.anchor, size))
