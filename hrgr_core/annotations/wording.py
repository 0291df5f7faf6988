"""A measurement as a sentence of a report."""

import re
from datetime import date

from hrgr_core.annotations.measurements import Measurement, RatioDoubt, Unit
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.translation import mark, tr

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
_QUALIFIERS = {RatioDoubt.AP: "on_ap_view", RatioDoubt.PROJECTION_UNKNOWN: "on_unknown_view"}
_REFUSALS = {
    RatioDoubt.NOT_FRONTAL: mark("A cardiothoracic ratio needs a frontal view."),
    RatioDoubt.HEART_WIDER_THAN_CHEST: mark("The heart is drawn wider than the chest."),
}


def is_reportable(measurement: Measurement) -> bool:
    return measurement.doubt not in _REFUSALS


def sentence_for(
    measurement: Measurement,
    label: str,
    earlier: date | None = None,
    language: Language | None = None,
) -> str:
    """`earlier` is the date of the study that was measured, if that is not the report's own.

    Without `language`, the sentence is in that of the label.
    """
    if measurement.doubt in _REFUSALS:
        raise HrgrError(tr(_REFUSALS[measurement.doubt]))
    language = language or language_of(label)
    wordings, subject = language.phrasebook.wordings, label.strip().rstrip(".。")
    if measurement.unit is Unit.RATIO:
        subject = wordings["the_ratio"]
    elif not subject:
        subject = wordings["the_angle" if measurement.unit is Unit.DEGREES else "the_finding"]
    return wordings["measured_earlier" if earlier else "measures"].format(
        subject=subject[0].upper() + subject[1:],
        figure=_qualified(measurement, language),
        date=earlier and earlier.isoformat(),
    )


def size_in_field(sentence: str, measurement: Measurement) -> tuple[tuple[int, int], str] | None:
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


def _qualified(measurement: Measurement, language: Language) -> str:
    """The figure, with whatever a reader must know to trust it."""
    if measurement.doubt:
        qualifier = _QUALIFIERS[measurement.doubt]
    elif measurement.unit is Unit.PIXELS:
        qualifier = "uncalibrated"
    elif measurement.at_detector:
        qualifier = "at_detector"
    else:
        return measurement.figure
    return language.phrasebook.wordings[qualifier].format(figure=measurement.figure)
