"""How often the drift notice is raised at made-up sites that look at it every third day.

    python -m benchmarks.drift

A site has 12 findings, on 2% to 20% of films, and 6 readers of whom two work each day. Its model
misses a quarter of the findings. The readers differ in how much they report and rewrite.
"""

import sys
from collections.abc import Iterator
from datetime import date

import numpy as np

from benchmarks.figures import Figure, at_most, observed, report
from hrgr_core.evaluation.accuracy import Comparisons, Result
from hrgr_core.evaluation.drift import find_drift

SITES, MOST_ALARMED = 40, 10
_FINDINGS, _READERS, _MISS_RATE = 12, 6, 0.25
_FIRST_DAY = date(2026, 1, 1).toordinal()


def simulated_site(
    seed: int,
    days: int,
    a_day: int,
    since: int | None = None,
    miss_rate: float = _MISS_RATE,
    of_findings: int = _FINDINGS,
) -> Comparisons:
    """From the day `since` on, the commonest `of_findings` are missed at `miss_rate`."""
    rng, count = np.random.default_rng(seed), days * a_day
    day = np.arange(count) // a_day
    readers = rng.integers(_READERS, size=(days, 2))[day, rng.integers(2, size=count)]
    zeal = rng.uniform(0.7, 1.3, _READERS)[readers]
    shape, prevalence = (count, _FINDINGS), np.geomspace(0.2, 0.02, _FINDINGS)
    sickness = rng.exponential(size=count)  # So that a film's findings come together.
    is_signed = rng.random(shape) < prevalence * sickness[:, None]
    missed = np.full(shape, _MISS_RATE)
    if since is not None:
        missed[day >= since, :of_findings] = miss_rate
    results = np.where(rng.random(shape) < missed * zeal[:, None], Result.MISS, Result.HIT)
    alarms = Result.FALSE_ALARM * (rng.random(shape) < prevalence / 3)
    return Comparisons(
        studies=np.arange(count),
        days=_FIRST_DAY + day,
        readers=readers,
        models=np.zeros(count, np.int64),
        is_begun_from_draft=np.ones(count, np.bool_),
        edits=rng.poisson(8 * sickness * zeal**2),
        words=rng.integers(25, 60, count),
        results=np.where(is_signed, results, alarms).astype(np.uint8),
        findings=tuple(f"f{n}" for n in range(_FINDINGS)),
        reader_names=tuple(map(str, range(_READERS))),
        model_versions=("model",),
    )


def _is_alarmed(site: Comparisons, days: range) -> bool:
    ends = (date.fromordinal(_FIRST_DAY + day) for day in days)
    return any(find_drift(site.between(date.min, end)) for end in ends)


def figures() -> Iterator[Figure]:
    for a_day in (10, 60):
        steady = (simulated_site(seed, 365, a_day) for seed in range(100, 100 + SITES))
        alarmed = sum(_is_alarmed(site, range(0, 365, 3)) for site in steady)
        name = f"Steady sites of {a_day} reports a day with any notice in a year"
        yield at_most(name, 100 * alarmed / SITES, MOST_ALARMED, "%")
        for change, options in (
            ("misses rise to 40%", {"miss_rate": 0.4}),
            ("one finding's misses rise to 60%", {"miss_rate": 0.6, "of_findings": 1}),
        ):
            sites = (simulated_site(n, 240, a_day, since=210, **options) for n in range(SITES))
            noticed = sum(_is_alarmed(site, range(212, 240, 3)) for site in sites)
            yield observed(f"Noticed within 30 days, when {change}", 100 * noticed / SITES, "%")


if __name__ == "__main__":
    sys.exit(report(figures()))
