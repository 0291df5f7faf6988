"""Annotations as lines and words, which is all that a page or another viewer can be told."""

import cmath
from collections.abc import Iterable
from dataclasses import dataclass

from hrgr_core.annotations import geometry
from hrgr_core.annotations.annotation import Annotation, Kind, Point
from hrgr_core.annotations.measurements import Measurement, Unit, measure
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.orientation import Orientation
from hrgr_core.imaging.views import View
from hrgr_core.interop.passages import one_line
from hrgr_core.interop.wording import Wording

_BARB = 0.018  # Of the image's width.
_BARB_TURN = 0.45


@dataclass(frozen=True)
class Drawing:
    """In the coordinates of the image as it is stored, except on a key image."""

    lines: tuple[tuple[Point, ...], ...]
    caption: tuple[str, ...]
    anchor: Point
    """Where the caption belongs."""
    is_caption_above: bool = False


def drawings(
    annotations: Iterable[Annotation],
    header: ImageHeader,
    view: View,
    words: Wording,
    upright: Orientation,
) -> tuple[Drawing, ...]:
    """Return the annotations' drawings, with captions placed for the image as it stands upright."""
    complete = (each for each in annotations if each.is_complete)
    return tuple(_drawing(each, header, view, words, upright) for each in complete)


def _drawing(
    annotation: Annotation, header: ImageHeader, view: View, words: Wording, upright: Orientation
) -> Drawing:
    lines = geometry.strokes(annotation, header)
    caption = (one_line(annotation.label), *_figures(measure(annotation, header, view), words))
    xs, ys = zip(*annotation.points, strict=True)
    x, y = upright.to_stored(0.5, 1)  # The middle of the lower edge of its bounds.
    anchor, is_above = ((1 - x) * min(xs) + x * max(xs), (1 - y) * min(ys) + y * max(ys)), False
    if annotation.kind is Kind.ARROW:
        tail, tip = annotation.points
        lines.append(_arrowhead(tail, tip, header))
        points_down = upright.to_upright(*tail)[1] < upright.to_upright(*tip)[1]
        anchor, is_above = tail, points_down  # Clear of what it points at.
    within = tuple(tuple(geometry.inside(point, header) for point in line) for line in lines)
    return Drawing(within, tuple(filter(None, caption)), geometry.inside(anchor, header), is_above)


def _figures(measurement: Measurement | None, words: Wording) -> list[str]:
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
