"""A report for people to read on pages: its text, and the images that were chosen to go with it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hrgr_core.exchange.drawings import Drawing
from hrgr_core.exchange.plain_text import report_text
from hrgr_core.exchange.record import OutgoingReport
from hrgr_core.imaging.display import first_view
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.radiograph import Radiograph

_LONGER_SIDE = 1400  # Over 250 dots an inch at the size that it is printed.


@dataclass(frozen=True, eq=False)
class KeyImage:
    greys: NDArray[np.uint8] = field(repr=False)
    """As the viewer first shows it, in square pixels."""
    stored_size: tuple[int, int]
    """The columns and rows that the drawings refer to."""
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


def key_image(image: Radiograph, drawings: tuple[Drawing, ...], caption: str) -> KeyImage:
    picture = Image.fromarray(first_view(image))
    width, height = picture.width, picture.height * image.header.pixel_aspect
    scale = _LONGER_SIDE / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    greys = np.asarray(picture.resize(size, Image.Resampling.BILINEAR))
    return KeyImage(greys, picture.size, image.pixel_hash, drawings + _side(image.header), caption)


def _side(header: ImageHeader) -> tuple[Drawing, ...]:
    """The patient's side at the right edge, if the file tells it: some are stored mirrored."""
    if header.patient_orientation is None:
        return ()
    return (Drawing((), (header.patient_orientation[0],), (header.columns, header.rows / 2)),)
