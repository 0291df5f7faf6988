"""Drift: whether the latest drafts are clearly worse than those before them.

The question is asked every day and of every finding, so the usual 5% level would raise a false
alarm within days. A change must be far beyond chance, and large enough to matter. Each reader is
compared only with themselves, so that a strict reader's turn on the rota is no drift.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from hrgr_core.evaluation.accuracy import Comparisons, Measure

FEWEST_RECENT = 30
_RECENT_DAYS = 30
_BASELINE_TIMES = 2, 6
"""The earlier reports are at least and at most so many times the recent ones."""
_FEWEST_EVENTS = 10
_Z_OVERALL, _Z_OF_A_FINDING = 3.8, 4.5
_LEAST_CHANGE, _LEAST_RELATIVE_CHANGE = 0.05, 0.25
_LEAST_GAIN_OF_A_NEW_MODEL = 0.1
"""In shares of the drafts. A bad model is noticed long before it has written most of a month's."""


@dataclass(frozen=True)
class Drift:
    """A measure that has become worse."""

    measure: Measure
    finding: str | None
    """None for all findings together."""
    recent: float
    earlier: float
    since: date
    reports: int
    """How many reports are recent."""
    new_model: str | None
    """The version of a model that wrote clearly more of the recent drafts than of the earlier."""


def can_tell_drift(comparisons: Comparisons) -> bool:
    """Return whether there are enough reports to look for drift."""
    return len(comparisons) >= FEWEST_RECENT * (1 + _BASELINE_TIMES[0])


def find_drift(comparisons: Comparisons) -> list[Drift]:
    """Compare the last 30 days' reports with those before them, and return what has worsened."""
    if not can_tell_drift(comparisons):
        return []
    least, most = _BASELINE_TIMES
    in_days = int(np.count_nonzero(comparisons.days > comparisons.days[-1] - _RECENT_DAYS))
    count = min(max(in_days, FEWEST_RECENT), len(comparisons) // (1 + least))
    both = comparisons[-count * (1 + most) :]
    recent, earlier = both[-count:], both[:-count]
    since, new_model = date.fromordinal(recent.days[0]), _new_model(recent, earlier)
    return [
        Drift(measure, finding, now, then, since, count, new_model)
        for measure, finding, now, then in _worsened(recent, earlier)
    ]


def _new_model(recent: Comparisons, earlier: Comparisons) -> str | None:
    versions = recent.model_versions
    now, then = (np.bincount(e.models, minlength=len(versions)) / len(e) for e in (recent, earlier))
    gains = now - then
    return versions[gains.argmax()] if gains.max() >= _LEAST_GAIN_OF_A_NEW_MODEL else None


def _worsened(
    recent: Comparisons, earlier: Comparisons
) -> Iterator[tuple[Measure, str | None, float, float]]:
    for measure in Measure:
        if rates := _rates_if_worse(recent, earlier, measure, _Z_OVERALL):
            yield measure, None, *rates
    for finding in recent.findings:
        own = recent.of_finding(finding), earlier.of_finding(finding)
        for measure in (Measure.MISSES, Measure.FALSE_ALARMS):
            if rates := _rates_if_worse(*own, measure, _Z_OF_A_FINDING):
                yield measure, finding, *rates


def _rates_if_worse(
    recent: Comparisons, earlier: Comparisons, measure: Measure, least_z: float
) -> tuple[float, float] | None:
    """Return the recent and the earlier rate if the measure has worsened.

    This is the Cochran-Mantel-Haenszel test, with each report as one unit. A stratum is one reader,
    either with the draft or without it.
    """
    fractions = recent.fractions(measure), earlier.fractions(measure)
    parts, wholes = (np.concatenate(each) for each in zip(*fractions, strict=True))
    if measure is Measure.HITS:
        parts = wholes - parts  # So that more is worse.
    is_recent = np.arange(len(parts)) < len(recent)
    if parts[is_recent].sum() < _FEWEST_EVENTS or not wholes[~is_recent].any():
        return None
    strata = np.concatenate([2 * e.readers + e.is_begun_from_draft for e in (recent, earlier)])
    totals = np.maximum(np.bincount(strata, wholes), 1)
    residuals = parts - wholes * (np.bincount(strata, parts) / totals)[strata]
    recent_share = np.bincount(strata, wholes * is_recent) / totals
    balance = recent_share * (1 - recent_share)
    excess, weight = residuals[is_recent].sum(), (balance * totals).sum()
    variance = (balance * np.bincount(strata, np.square(residuals))).sum()
    before = parts[~is_recent].sum() / wholes[~is_recent].sum()
    room = min(before, 1 - before) if measure is not Measure.EDITS else before
    matters = excess >= weight * max(_LEAST_CHANGE, _LEAST_RELATIVE_CHANGE * room)
    # A changed mix of readers could otherwise show two rates that seem to say the opposite.
    is_higher = parts[is_recent].sum() > before * wholes[is_recent].sum()
    if not (variance and matters and is_higher and excess >= least_z * np.sqrt(variance)):
        return None
    now, then = (float(part.sum() / whole.sum()) for part, whole in fractions)
    return now, then
