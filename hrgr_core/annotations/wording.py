"""A measurement as a sentence of a report."""

import re
from datetime import date

from hrgr_core.annotations.measurements import Measurement, RatioDoubt, Unit
from hrgr_core.errors import HrgrError
from hrgr_core.text.language import Language
from hrgr_core.text.languages import language_of
from hrgr_core.translation import mark, tr

_SIZE_FIELD = re.compile(r"\[#\s*(?:[mc]m|[毫厘]米)\s*\]")
_QUALIFIERS = {RatioDoubt.AP: "on_ap_view", RatioDoubt.PROJECTION_UNKNOWN: "on_unknown_view"}
_REFUSALS = {
    RatioDoubt.NOT_FRONTAL: mark("A cardiothoracic ratio needs a frontal view."),
    RatioDoubt.HEART_WIDER_THAN_CHEST: mark("The heart is drawn wider than the chest."),
}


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
    """Where the sentence's first unfilled size is, and the words for it, if they are a size."""
    field = _SIZE_FIELD.search(sentence)
    if field is None or measurement.unit is not Unit.MILLIMETRES:
        return None
    return field.span(), _qualified(measurement, language_of(sentence))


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
