"""What an annotation measures. Nothing here depends on how the image is turned or zoomed."""

import math
import re
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from hrgr_core.annotations.annotation import Annotation, Kind, Point
from hrgr_core.annotations.geometry import heart_width
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.views import View

_LENGTH_UNIT = re.compile(r" ?(?:[mc]m|[毫厘]米)$")


class Unit(StrEnum):
    MILLIMETRES = "mm"
    PIXELS = "px"
    DEGREES = "°"
    RATIO = ""


class RatioDoubt(Enum):
    """Why a cardiothoracic ratio cannot be held against the usual limit of one half."""

    AP = auto()
    """AP or portable: the heart lies far from the detector, and is magnified."""
    PROJECTION_UNKNOWN = auto()
    NOT_FRONTAL = auto()
    HEART_WIDER_THAN_CHEST = auto()


@dataclass(frozen=True)
class Measurement:
    values: tuple[float, ...]
    """One, or a shape's longer side and then its shorter."""
    unit: Unit
    at_detector: bool = False
    doubt: RatioDoubt | None = None

    @property
    def figure(self) -> str:
        """Rounded to what a hand and a radiograph can tell: "8.5 mm", "31 x 24 mm", "0.48"."""
        if self.unit is Unit.RATIO:
            return f"{self.values[0]:.2f}"
        if self.unit is Unit.DEGREES:
            return f"{self.values[0]:.0f}°"
        digits = int(self.unit is Unit.MILLIMETRES and max(self.values) < 9.95)
        return f"{' x '.join(f'{value:.{digits}f}' for value in self.values)} {self.unit}"

    def figure_like(self, example: str) -> str:
        """Return the figure in the unit of length that ends `example`: "2.9 cm" for "# cm"."""
        unit = _LENGTH_UNIT.search(example)
        if unit is None or self.unit is not Unit.MILLIMETRES:
            return self.figure
        if unit[0].strip() in ("mm", "毫米"):
            return self.figure.removesuffix(" mm") + unit[0]
        return " x ".join(f"{round(value) / 10:.1f}" for value in self.values) + unit[0]


def measure(annotation: Annotation, header: ImageHeader, view: View) -> Measurement | None:
    """None for an arrow, and for a shape that is unfinished or has collapsed."""
    if not annotation.is_complete or annotation.kind is Kind.ARROW:
        return None
    if annotation.kind is Kind.ANGLE:
        return _angle(annotation.points, header)
    if annotation.kind is Kind.CARDIOTHORACIC:
        return _ratio(annotation.points, header, view)
    spacing = header.pixel_spacing
    (x0, y0), (x1, y1) = annotation.points
    across, down = (spacing.across, spacing.down) if spacing else (1, 1)
    sides = sorted((abs(x1 - x0) * across, abs(y1 - y0) * down), reverse=True)
    return Measurement(
        (math.hypot(*sides),) if annotation.kind is Kind.LENGTH else tuple(sides),
        Unit.MILLIMETRES if spacing else Unit.PIXELS,
        at_detector=spacing is not None and spacing.at_detector,
    )


def ratio_doubt(header: ImageHeader, view: View) -> RatioDoubt | None:
    if view is View.LATERAL:
        return RatioDoubt.NOT_FRONTAL
    if header.projection == "AP" or (header.portable and not header.projection):
        return RatioDoubt.AP
    return None if header.projection == "PA" else RatioDoubt.PROJECTION_UNKNOWN


def _angle(points: tuple[Point, ...], header: ImageHeader) -> Measurement | None:
    one, other = (_step(points[1], end, header) for end in points[::2])
    if not (one and other):
        return None
    turn = other / one
    return Measurement((abs(math.degrees(math.atan2(turn.imag, turn.real))),), Unit.DEGREES)


def _ratio(points: tuple[Point, ...], header: ImageHeader, view: View) -> Measurement | None:
    chest = abs(_step(points[0], points[1], header))
    heart = abs(_step(*heart_width(points, header.pixel_aspect), header))
    if not chest:
        return None
    doubt = RatioDoubt.HEART_WIDER_THAN_CHEST if heart > chest else ratio_doubt(header, view)
    return Measurement((heart / chest,), Unit.RATIO, doubt=doubt)


def _step(start: Point, end: Point, header: ImageHeader) -> complex:
    """In true proportions, however oblong the pixels."""
    return complex(end[0] - start[0], (end[1] - start[1]) * header.pixel_aspect)
