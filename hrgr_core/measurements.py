"""What an annotation measures, and how a report states it.

No measurement depends on how the image is rotated or zoomed.
"""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from enum import Enum, StrEnum, auto

from rapidfuzz import fuzz, process

from hrgr_core.annotations import Annotation, AnnotationKind, Point, heart_width
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.views import View
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.translation import mark, tr

_LENGTH_UNIT = re.compile(r" ?(?:[mc]m|[毫厘]米)$")

_UNIT = r"[mc]m\b|[毫厘]米"
# The unit is inside a template's field, and follows a macro's blank.
_SIZE_FIELD = re.compile(
    rf"\[#\s*({_UNIT})\s*\]|(?:\[#?\s*\]|\*{{3,}}|_{{3,}})\s*({_UNIT})", re.ASCII
)
# Today's ratio alone: "was 0.50" and "under 0.50" are no place for a new one.
_RATIO = re.compile(
    r"(?:cardiothoracic ratio|\bCTR|心胸比率?)(?: is| of| measures|测量值)?[ :：=约为]*"
    r"(?:about |approximately )?(0\.\d\d?(?!\d)|\[#?\s*\])",
    re.IGNORECASE | re.ASCII,
)
_EARLIER = re.compile(r"prior|previous|earlier|\b(?:had|was)\b|\d{4}|前片|既往|上次", re.IGNORECASE)
_MIN_SIMILARITY = 60


class Unit(StrEnum):
    """The unit of a measurement, as it is written after the figure."""

    MILLIMETRES = "mm"
    PIXELS = "px"
    DEGREES = "°"
    RATIO = ""


class RatioCaveat(Enum):
    """Why a cardiothoracic ratio cannot be held against the usual limit of one half."""

    AP = auto()
    """AP or portable: the heart lies far from the detector, and is magnified."""
    PROJECTION_UNKNOWN = auto()
    NOT_FRONTAL = auto()
    HEART_WIDER_THAN_CHEST = auto()


@dataclass(frozen=True)
class Measurement:
    """A length, size, angle or cardiothoracic ratio."""

    values: tuple[float, ...]
    """One value, or a shape's longer side and then its shorter."""
    unit: Unit
    at_detector: bool = False
    caveat: RatioCaveat | None = None

    @property
    def figure(self) -> str:
        """The value as text, suitably rounded: "8.5 mm", "31 x 24 mm", "0.48"."""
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
    """Return what an annotation measures, or None for an arrow or an incomplete shape."""
    if not annotation.is_complete or annotation.kind is AnnotationKind.ARROW:
        return None
    if annotation.kind is AnnotationKind.ANGLE:
        return _angle(annotation.points, header)
    if annotation.kind is AnnotationKind.CARDIOTHORACIC:
        return _ratio(annotation.points, header, view)
    spacing = header.pixel_spacing
    (x0, y0), (x1, y1) = annotation.points
    across, down = (spacing.across, spacing.down) if spacing else (1, 1)
    sides = sorted((abs(x1 - x0) * across, abs(y1 - y0) * down), reverse=True)
    return Measurement(
        (math.hypot(*sides),) if annotation.kind is AnnotationKind.LENGTH else tuple(sides),
        Unit.MILLIMETRES if spacing else Unit.PIXELS,
        at_detector=spacing is not None and spacing.at_detector,
    )


_QUALIFIERS = {RatioCaveat.AP: "on_ap_view", RatioCaveat.PROJECTION_UNKNOWN: "on_unknown_view"}
_REFUSALS = {
    RatioCaveat.NOT_FRONTAL: mark("A cardiothoracic ratio needs a frontal view."),
    RatioCaveat.HEART_WIDER_THAN_CHEST: mark("The heart is drawn wider than the chest."),
}


def is_reportable(measurement: Measurement) -> bool:
    """Return whether a measurement may be put in a report."""
    return measurement.caveat not in _REFUSALS


def measurement_sentence(
    measurement: Measurement,
    label: str,
    prior_date: date | None = None,
    language: Language | None = None,
) -> str:
    """Return a sentence of a report that states the measurement.

    `prior_date` is the date of the study that was measured, if that is not the report's own.
    Without `language`, the sentence is in that of the label.
    """
    if measurement.caveat in _REFUSALS:
        raise HrgrError(tr(_REFUSALS[measurement.caveat]))
    language = language or language_of(label)
    wordings, subject = language.phrasebook.wordings, label.strip().rstrip(".。")
    if measurement.unit is Unit.RATIO:
        subject = wordings["the_ratio"]
    elif not subject:
        subject = wordings["the_angle" if measurement.unit is Unit.DEGREES else "the_finding"]
    return wordings["measured_earlier" if prior_date else "measures"].format(
        subject=subject[0].upper() + subject[1:],
        figure=_qualified(measurement, language),
        date=prior_date and prior_date.isoformat(),
    )


def find_size_field(sentence: str, measurement: Measurement) -> tuple[tuple[int, int], str] | None:
    """Return the place of the sentence's first unfilled size, and the figure in its unit."""
    field = _SIZE_FIELD.search(sentence)
    if field is None or measurement.unit is not Unit.MILLIMETRES:
        return None
    unit = field[1] or field[2]
    return field.span(), measurement.figure_like(f" {unit}" if unit.isascii() else unit)


def stated_ratio(sentence: str) -> str:
    """Return the figure, or the empty field, that the sentence gives as the heart's ratio."""
    match = _RATIO.search(sentence)
    return match[1] if match and not _EARLIER.search(sentence, 0, match.end()) else ""


def find_figure(sentence: str, figure: str) -> tuple[int, int] | None:
    """Return the span of a whole figure in a sentence: "12 mm" is not in "112 mm" or "3.12 mm"."""
    match = re.search(rf"(?<![\d.]){re.escape(figure)}(?!\d)", sentence) if figure else None
    return match.span() if match else None


def sentence_after_edit(
    sentence: str, before: Collection[str], after: Collection[str]
) -> str | None:
    """Return what one edit of the report made of a sentence, if it changed and is still there.

    Only a sentence that the edit brought counts, so an annotation's link never jumps to a
    look-alike.
    """
    if sentence not in before or sentence in after:
        return None
    new = [each for each in after if each not in before]
    # Typing beside a sentence can join it to its neighbour, or split it, for a moment.
    best = process.extractOne(sentence, new, scorer=fuzz.WRatio, score_cutoff=_MIN_SIMILARITY)
    return best[0] if best else None


def _ratio_caveat(header: ImageHeader, view: View) -> RatioCaveat | None:
    if view is View.LATERAL:
        return RatioCaveat.NOT_FRONTAL
    if header.projection == "AP" or (header.portable and not header.projection):
        return RatioCaveat.AP
    return None if header.projection == "PA" else RatioCaveat.PROJECTION_UNKNOWN


def _angle(points: tuple[Point, ...], header: ImageHeader) -> Measurement | None:
    one, other = (_vector(points[1], end, header) for end in points[::2])
    if not (one and other):
        return None
    turn = other / one
    return Measurement((abs(math.degrees(math.atan2(turn.imag, turn.real))),), Unit.DEGREES)


def _ratio(points: tuple[Point, ...], header: ImageHeader, view: View) -> Measurement | None:
    chest = abs(_vector(points[0], points[1], header))
    heart = abs(_vector(*heart_width(points, header.pixel_aspect), header))
    if not chest:
        return None
    caveat = RatioCaveat.HEART_WIDER_THAN_CHEST if heart > chest else _ratio_caveat(header, view)
    return Measurement((heart / chest,), Unit.RATIO, caveat=caveat)


def _vector(start: Point, end: Point, header: ImageHeader) -> complex:
    """Return the vector between two points in true proportions, however oblong the pixels are."""
    return complex(end[0] - start[0], (end[1] - start[1]) * header.pixel_aspect)


def _qualified(measurement: Measurement, language: Language) -> str:
    """Return the figure with whatever a reader must know to trust it."""
    if measurement.caveat:
        qualifier = _QUALIFIERS[measurement.caveat]
    elif measurement.unit is Unit.PIXELS:
        qualifier = "uncalibrated"
    elif measurement.at_detector:
        qualifier = "at_detector"
    else:
        return measurement.figure
    return language.phrasebook.wordings[qualifier].format(figure=measurement.figure)
