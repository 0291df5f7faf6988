"""A measurement as a sentence of an English report."""

import re
from datetime import date

from hrgr_core.annotations.measurements import Measurement, RatioDoubt, Unit
from hrgr_core.errors import HrgrError

_SIZE_FIELD = re.compile(r"\[#\s*[mc]m\s*\]")
_QUALIFIERS = {
    RatioDoubt.AP: " on an AP view, which magnifies the heart",
    RatioDoubt.PROJECTION_UNKNOWN: " on a view of unstated projection",
}
_REFUSALS = {
    RatioDoubt.NOT_FRONTAL: "A cardiothoracic ratio needs a frontal view.",
    RatioDoubt.HEART_WIDER_THAN_CHEST: "The heart is drawn wider than the chest.",
}


def sentence_for(measurement: Measurement, label: str, earlier: date | None = None) -> str:
    """`earlier` is the date of the study that was measured, if that is not the report's own."""
    if measurement.doubt in _REFUSALS:
        raise HrgrError(_REFUSALS[measurement.doubt])
    label, figure = label.strip().rstrip("."), measurement.figure
    if measurement.unit is Unit.RATIO:
        qualifier = _QUALIFIERS[measurement.doubt] if measurement.doubt else ""
        subject, predicate = "The cardiothoracic ratio", figure + qualifier
    elif measurement.unit is Unit.DEGREES:
        subject, predicate = label or "The marked angle", figure
    else:
        subject, predicate = label or "The marked finding", figure + _scale_note(measurement)
    subject = subject[0].upper() + subject[1:]
    if earlier:
        return f"{subject} measured {predicate} on the study of {earlier.isoformat()}."
    return f"{subject} measures {predicate}."


def size_in_field(sentence: str, measurement: Measurement) -> tuple[tuple[int, int], str] | None:
    """Where the sentence's first unfilled size is, and the words for it, if they are a size."""
    field = _SIZE_FIELD.search(sentence)
    if field is None or measurement.unit is not Unit.MILLIMETRES:
        return None
    return field.span(), measurement.figure + _scale_note(measurement)


def _scale_note(measurement: Measurement) -> str:
    if measurement.unit is Unit.PIXELS:
        return " (uncalibrated)"
    return " (at detector)" if measurement.at_detector else ""
