"""Annotations as lines and words, which is all that a page or another viewer can be told."""

import cmath
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hrgr_core import annotations
from hrgr_core.annotations import Annotation, AnnotationKind, Point
from hrgr_core.imaging.display import first_view
from hrgr_core.imaging.header import ImageHeader, Orientation
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.views import View
from hrgr_core.interop.outgoing_report import Captions, OutgoingReport
from hrgr_core.interop.plain_text import one_line, report_text
from hrgr_core.measurements import Measurement, Unit, measure

# MERGED drawings: Annotations as lines and words, which is all that a page or another viewer can be told.
_BARB = 0.018  # Of the image's width.
_BARB_TURN = 0.45


@dataclass(frozen=True)
class Graphic:
    """In the coordinates of the image as it is stored, except on a key image."""

    lines: tuple[tuple[Point, ...], ...]
    caption: tuple[str, ...]
    anchor: Point
    """Where the caption belongs."""
    is_caption_above: bool = False


def annotation_graphics(
    annotations: Iterable[Annotation],
    header: ImageHeader,
    view: View,
    words: Captions,
    upright: Orientation,
) -> tuple[Graphic, ...]:
    """Return the annotations' drawings, with captions placed for the image as it stands upright."""
    complete = (each for each in annotations if each.is_complete)
    return tuple(_drawing(each, header, view, words, upright) for each in complete)


def _drawing(
    annotation: Annotation, header: ImageHeader, view: View, words: Captions, upright: Orientation
) -> Graphic:
    lines = annotations.strokes(annotation, header)
    caption = (one_line(annotation.label), *_figures(measure(annotation, header, view), words))
    xs, ys = zip(*annotation.points, strict=True)
    x, y = upright.to_stored(0.5, 1)  # The middle of the lower edge of its bounds.
    anchor, is_above = ((1 - x) * min(xs) + x * max(xs), (1 - y) * min(ys) + y * max(ys)), False
    if annotation.kind is AnnotationKind.ARROW:
        tail, tip = annotation.points
        lines.append(_arrowhead(tail, tip, header))
        points_down = upright.to_upright(*tail)[1] < upright.to_upright(*tip)[1]
        anchor, is_above = tail, points_down  # Clear of what it points at.
    within = tuple(
        tuple(annotations.clamp_to_image(point, header) for point in line) for line in lines
    )
    return Graphic(
        within, tuple(filter(None, caption)), annotations.clamp_to_image(anchor, header), is_above
    )


def _figures(measurement: Measurement | None, words: Captions) -> list[str]:
    """A figure never leaves without what qualifies it on screen."""
    if measurement is None:
        return []
    figure = measurement.figure
    if measurement.unit is Unit.RATIO:
        figure = words["ratio"].format(figure=figure)
    elif measurement.at_detector:
        figure = words["at_detector"].format(figure=figure)
    return [figure, words[f"doubt_{measurement.doubt.name}"] if measurement.doubt else ""]


def _arrowhead(tail: Point, tip: Point, header: ImageHeader) -> list[Point]:
    aspect = header.pixel_aspect
    direction = cmath.phase(complex(tip[0] - tail[0], (tip[1] - tail[1]) * aspect))
    barbs = (cmath.rect(_BARB * header.columns, direction + t) for t in (_BARB_TURN, -_BARB_TURN))
    one, other = ((tip[0] - barb.real, tip[1] - barb.imag / aspect) for barb in barbs)
    return [one, tip, other]


# MERGED document: A report for people to read on pages: its text, and the images that were chosen to go with it.
_LONGER_SIDE = 1400  # Over 250 dots an inch at the size that it is printed.


@dataclass(frozen=True, eq=False)
class KeyImage:
    greys: NDArray[np.uint8] = field(repr=False)
    """As the viewer first shows it, in square pixels."""
    full_size: tuple[int, int]
    """The columns and rows of the upright image, which the drawings refer to."""
    pixel_hash: str
    drawings: tuple[Graphic, ...]
    caption: str


@dataclass(frozen=True)
class PrintableReport:
    report: OutgoingReport
    key_images: tuple[KeyImage, ...] = ()

    @property
    def text(self) -> str:
        """With the captions of its annotations."""
        drawings = (drawing for image in self.key_images for drawing in image.drawings)
        return "\n".join([report_text(self.report), *(c for d in drawings for c in d.caption)])


def render_key_image(
    image: Radiograph, drawings: tuple[Graphic, ...], upright: Orientation, caption: str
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
        turned.append(Graphic((), (side,), (columns, rows / 2)))
    return KeyImage(greys, (columns, rows), image.pixel_hash, tuple(turned), caption)


def _turned(drawing: Graphic, upright: Orientation, size: tuple[int, int]) -> Graphic:
    lines = tuple(
        tuple(upright.to_upright(*point, size) for point in line) for line in drawing.lines
    )
    return replace(drawing, lines=lines, anchor=upright.to_upright(*drawing.anchor, size))
