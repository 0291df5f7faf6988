"""Key images for a printed report, and annotations reduced to polylines and captions.

A page and a presentation state both draw annotations from these graphics.
"""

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

_BARB_LENGTH = 0.018  # As a fraction of the image's width.
_BARB_RADIANS = 0.45

_LONGER_SIDE = 1400  # Over 250 dots an inch at the size that it is printed.


@dataclass(frozen=True)
class Graphic:
    """One annotation as polylines and a caption.

    Its coordinates are those of the stored image, except on a key image, where they are those of
    the upright one.
    """

    lines: tuple[tuple[Point, ...], ...]
    caption: tuple[str, ...]
    anchor: Point
    """The point at which the caption is placed."""
    is_caption_above: bool = False

    def __repr__(self) -> str:
        # SOP Instance UIDs are derived from this text. If it changed, a retry would make a
        # duplicate, and an addendum would name a predecessor that was never sent.
        return (
            f"Drawing(lines={self.lines}, caption={self.caption}, anchor={self.anchor}, "
            f"is_caption_above={self.is_caption_above})"
        )


@dataclass(frozen=True, eq=False)
class KeyImage:
    """An upright image with its graphics, ready to print."""

    greys: NDArray[np.uint8] = field(repr=False)
    """The pixels as the viewer first shows them, resampled to be square."""
    full_size: tuple[int, int]
    """The columns and rows of the upright image, which the graphics refer to."""
    pixel_hash: str
    graphics: tuple[Graphic, ...]
    caption: str


@dataclass(frozen=True)
class PrintableReport:
    """A report with the key images that were chosen to go with it."""

    report: OutgoingReport
    key_images: tuple[KeyImage, ...] = ()

    @property
    def text(self) -> str:
        """All the text on its pages, including the captions of annotations."""
        graphics = (graphic for image in self.key_images for graphic in image.graphics)
        return "\n".join([report_text(self.report), *(c for d in graphics for c in d.caption)])


def render_key_image(
    image: Radiograph, graphics: tuple[Graphic, ...], upright: Orientation, caption: str
) -> KeyImage:
    """Render an image upright, with its graphics, and the patient's side at its right edge."""
    picture = Image.fromarray(first_view(image))
    width, height = picture.width, picture.height * image.header.pixel_aspect
    scale = _LONGER_SIDE / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    greys = upright.apply(np.asarray(picture.resize(size, Image.Resampling.BILINEAR)))
    rows, columns = upright.apply(image.levels).shape
    turned = [_upright_graphic(graphic, upright, picture.size) for graphic in graphics]
    if side := image.header.direction_at_right(upright, upright):
        turned.append(Graphic((), (side,), (columns, rows / 2)))
    return KeyImage(greys, (columns, rows), image.pixel_hash, tuple(turned), caption)


def annotation_graphics(
    annotations: Iterable[Annotation],
    header: ImageHeader,
    view: View,
    captions: Captions,
    upright: Orientation,
) -> tuple[Graphic, ...]:
    """Return the annotations' graphics, with captions placed to suit the upright image."""
    complete = (each for each in annotations if each.is_complete)
    return tuple(_graphic(each, header, view, captions, upright) for each in complete)


def _graphic(
    annotation: Annotation,
    header: ImageHeader,
    view: View,
    captions: Captions,
    upright: Orientation,
) -> Graphic:
    lines = annotations.strokes(annotation, header)
    caption = (
        one_line(annotation.label),
        *_measurement_lines(measure(annotation, header, view), captions),
    )
    xs, ys = zip(*annotation.points, strict=True)
    x, y = upright.to_stored(0.5, 1)  # The middle of the lower edge of its bounds.
    anchor, is_above = ((1 - x) * min(xs) + x * max(xs), (1 - y) * min(ys) + y * max(ys)), False
    if annotation.kind is AnnotationKind.ARROW:
        tail, tip = annotation.points
        lines.append(_arrowhead(tail, tip, header))
        points_down = upright.to_upright(*tail)[1] < upright.to_upright(*tip)[1]
        anchor, is_above = tail, points_down  # Keep it clear of the arrow's target.
    within = tuple(
        tuple(annotations.clamp_to_image(point, header) for point in line) for line in lines
    )
    return Graphic(
        within, tuple(filter(None, caption)), annotations.clamp_to_image(anchor, header), is_above
    )


def _measurement_lines(measurement: Measurement | None, captions: Captions) -> list[str]:
    """Return a measurement's figure with all that qualifies it on screen."""
    if measurement is None:
        return []
    figure = measurement.figure
    if measurement.unit is Unit.RATIO:
        figure = captions["ratio"].format(figure=figure)
    elif measurement.at_detector:
        figure = captions["at_detector"].format(figure=figure)
    return [figure, captions[f"doubt_{measurement.caveat.name}"] if measurement.caveat else ""]


def _arrowhead(tail: Point, tip: Point, header: ImageHeader) -> list[Point]:
    aspect = header.pixel_aspect
    direction = cmath.phase(complex(tip[0] - tail[0], (tip[1] - tail[1]) * aspect))
    barbs = (
        cmath.rect(_BARB_LENGTH * header.columns, direction + t)
        for t in (_BARB_RADIANS, -_BARB_RADIANS)
    )
    one, other = ((tip[0] - barb.real, tip[1] - barb.imag / aspect) for barb in barbs)
    return [one, tip, other]


def _upright_graphic(graphic: Graphic, upright: Orientation, size: tuple[int, int]) -> Graphic:
    lines = tuple(
        tuple(upright.to_upright(*point, size) for point in line) for line in graphic.lines
    )
    return replace(graphic, lines=lines, anchor=upright.to_upright(*graphic.anchor, size))
