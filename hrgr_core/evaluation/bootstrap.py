"""Bootstrap confidence intervals for scores, by resampling studies."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Sample = NDArray[np.intp] | slice
"""Positions of studies, which may repeat."""
ALL = slice(None)


class Statistics(Protocol):
    """Counts for each study, from which any sample of the studies can be scored cheaply."""

    def __len__(self) -> int: ...

    def scores(self, sample: Sample = ALL) -> dict[str, float]:
        """Return the scores by name, leaving out any that the sample does not define."""


@dataclass(frozen=True)
class Interval:
    """A score on all the studies, with its 95% percentile interval."""

    value: float
    low: float
    high: float


def intervals(
    statistics: Statistics, *, resamples: int = 1000, seed: int = 0
) -> dict[str, Interval]:
    """Return each score with its interval."""
    return _resample(statistics.scores, len(statistics), resamples, seed)


def paired_differences(
    candidate: Statistics, baseline: Statistics, *, resamples: int = 1000, seed: int = 0
) -> dict[str, Interval]:
    """Return each score of the candidate minus the baseline's, on the same studies in order."""
    if len(candidate) != len(baseline):
        raise ValueError("a paired comparison needs the same studies on both sides")

    def differences(sample: Sample) -> dict[str, float]:
        ours, theirs = candidate.scores(sample), baseline.scores(sample)
        return {name: score - theirs[name] for name, score in ours.items() if name in theirs}

    return _resample(differences, len(candidate), resamples, seed)


def _resample(
    scores: Callable[[Sample], dict[str, float]], studies: int, resamples: int, seed: int
) -> dict[str, Interval]:
    generator = np.random.default_rng(seed)
    drawn = defaultdict(list)
    for _ in range(resamples):
        for name, score in scores(generator.integers(studies, size=studies, dtype=np.intp)).items():
            drawn[name].append(score)
    return {
        name: Interval(value, *np.percentile(drawn[name] or [value], [2.5, 97.5]).tolist())
        for name, value in scores(ALL).items()
    }
