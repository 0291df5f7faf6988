"""First drafts against signed reports: what became of each finding, and rates with intervals."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
_Z = 1.96
_FEWEST_FOR_AN_INTERVAL = 5
_EPOCH = date(1970, 1, 1).toordinal()


class Result(IntEnum):
    """What a first draft and its signed report together say of one finding."""

    NEITHER = 0
    HIT = 1
    """The draft stated it, and the report states or suspects it."""
    MISS = 2
    """The report has it, and the draft neither stated it nor asked."""
    FALSE_ALARM = 3
    ASKED_PRESENT = 4
    """The draft left it open, and the report has it."""
    ASKED_ABSENT = 5
    NOT_ASSESSED = 6
    """The report has it, and the model does not look for it."""


class Measure(StrEnum):
    """A rate. The values are its keys in JSON and CSV."""

    HITS = "hit_rate"
    """Hits, of the assessed findings that were signed. Asking is no hit."""
    MISSES = "miss_rate"
    """Misses, of the same findings."""
    FALSE_ALARMS = "false_alarm_share"
    """False alarms, of the findings that were stated."""
    EDITS = "word_edits"
    """Words inserted, deleted or replaced, for each word that was signed."""


class Grouping(StrEnum):
    """What figures can be broken down by."""

    FINDING = "finding"
    MONTH = "month"
    READER = "reader"
    MODEL = "model"


@dataclass(frozen=True)
class Rate:
    """A ratio with its 95% interval, which is None if there are too few reports to give one."""

    value: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Figures:
    """The counts and rates of some reports. A rate of nothing is left out."""

    reports: int
    counts: dict[Result, int]
    edits: int
    words: int
    rates: dict[Measure, Rate]


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Many reports beside their first drafts, as columns, in the order of their days."""

    studies: Counts
    days: Counts
    """The days of signing, as ordinals."""
    readers: Counts
    """Positions in `reader_names`, as `models` are in `model_versions`."""
    models: Counts
    is_begun_from_draft: NDArray[np.bool_]
    edits: Counts
    words: Counts
    """The signed words. They are 0 where the reader did not edit the draft into the report."""
    results: NDArray[np.uint8]
    """A `Result` for each report and each of `findings`."""
    findings: tuple[str, ...]
    reader_names: tuple[str, ...]
    model_versions: tuple[str, ...]

    @classmethod
    def of(cls, column: Mapping[str, Sequence[str]], findings: Sequence[str]) -> Self:
        """Gather the reports from columns of text. Only these findings are counted.

        `study`, `day`, `edits`, `words` and `is_begun_from_draft` are numbers, and `reader` and
        `model` are names. The draft's `stated`, `asked` and `assessed`, and the report's `present`
        and `uncertain`, are the keys of findings, joined by spaces.
        """
        studies, days, edits, words, is_begun = (
            np.fromiter(map(int, column[name]), np.int64)
            for name in ("study", "day", "edits", "words", "is_begun_from_draft")
        )
        stated, asked, assessed, present, uncertain = (
            _flags(column[name], findings)
            for name in ("stated", "asked", "assessed", "present", "uncertain")
        )
        signed = present | uncertain
        # The later of two conditions wins.
        results = np.zeros(stated.shape, np.uint8)
        for result, condition in (
            (Result.NOT_ASSESSED, signed),
            (Result.MISS, signed & assessed),
            (Result.ASKED_ABSENT, asked),
            (Result.ASKED_PRESENT, asked & signed),
            (Result.FALSE_ALARM, stated),
            (Result.HIT, stated & signed),
        ):
            results[condition] = result
        (readers, names), (models, versions) = map(_codes, (column["reader"], column["model"]))
        columns = (studies, days, readers, models, is_begun > 0, edits, words, results)
        return cls(*columns, tuple(findings), names, versions)[np.lexsort((studies, days))]

    def __len__(self) -> int:
        return len(self.studies)

    def __getitem__(self, rows: slice | NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        """Return some of the reports."""
        own = ("studies", "days", "readers", "models", "is_begun_from_draft", "edits", "words")
        return replace(self, **{name: getattr(self, name)[rows] for name in (*own, "results")})

    def of_finding(self, finding: str) -> Self:
        """Return the reports in which either side has this finding, with no other finding."""
        place = self.findings.index(finding)
        one = replace(self, results=self.results[:, place : place + 1], findings=(finding,))
        return one[np.flatnonzero(one.results[:, 0])]

    def of_reader(self, name: str) -> Self:
        return self[_is_named(self.readers, self.reader_names, name)]

    def of_model(self, version: str) -> Self:
        return self[_is_named(self.models, self.model_versions, version)]

    def between(self, first: date, last: date) -> Self:
        """Return the reports that were signed from the first day to the last."""
        start, stop = np.searchsorted(self.days, [first.toordinal(), last.toordinal() + 1])
        return self[start:stop]

    def having(self, results: Collection[Result]) -> Self:
        """Return the reports in which any finding had one of these results."""
        return self[np.flatnonzero(self.counts[list(results)].sum(axis=0))]

    def groups(self, by: Grouping) -> Iterator[tuple[str, Self]]:
        """Yield the key and the reports of each group that has any."""
        if by is Grouping.MONTH:
            found = ((f"{day:%Y-%m}", own) for day, own in self.periods("M"))
        elif by is Grouping.FINDING:
            found = ((finding, self.of_finding(finding)) for finding in self.findings)
        elif by is Grouping.READER:
            found = ((n, self.of_reader(n)) for n in sorted(self.reader_names, key=str.casefold))
        else:
            in_order_of_use = (self.model_versions[n] for n in dict.fromkeys(self.models.tolist()))
            found = ((version, self.of_model(version)) for version in in_order_of_use)
        return ((key, own) for key, own in found if len(own))

    def periods(self, unit: str) -> Iterator[tuple[date, Self]]:
        """Yield the first day and the reports of each day ("D"), week ("W") or month ("M")."""
        starts = self.days
        if unit == "W":
            starts = self.days - (self.days - 1) % 7  # Day 1 was a Monday.
        elif unit == "M":
            months = (self.days - _EPOCH).astype("datetime64[D]").astype("datetime64[M]")
            starts = months.astype("datetime64[D]").astype(np.int64) + _EPOCH
        for day, start, count in zip(*np.unique(starts, True, return_counts=True), strict=True):
            yield date.fromordinal(day), self[start : start + count]

    @cached_property
    def counts(self) -> Counts:
        """For each result, its number in each report. The row of `NEITHER` is left at 0."""
        reports, _ = places = np.nonzero(self.results)
        cells = self.results[places].astype(np.int64) * len(self) + reports
        return np.bincount(cells, minlength=len(Result) * len(self)).reshape(len(Result), -1)

    def fractions(self, measure: Measure) -> tuple[Counts, Counts]:
        """Return each report's share of a measure's numerator and of its denominator."""
        if measure is Measure.EDITS:
            return self.edits, self.words
        hits, misses = self.counts[Result.HIT], self.counts[Result.MISS]
        if measure is Measure.FALSE_ALARMS:
            return self.counts[Result.FALSE_ALARM], hits + self.counts[Result.FALSE_ALARM]
        signed = hits + misses + self.counts[Result.ASKED_PRESENT]
        return (hits if measure is Measure.HITS else misses), signed

    @cached_property
    def figures(self) -> Figures:
        counts = {each: int(self.counts[each].sum()) for each in Result if each}
        rates = {}
        for measure in Measure:
            parts, wholes = self.fractions(measure)
            if wholes.any():
                rates[measure] = (_ratio if measure is Measure.EDITS else _share)(parts, wholes)
        return Figures(len(self), counts, int(self.edits.sum()), int(self.words.sum()), rates)


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share of so many independent cases."""
    middle = (share * count + _Z**2 / 2) / (count + _Z**2)
    spread = _Z * math.sqrt(share * (1 - share) * count + _Z**2 / 4) / (count + _Z**2)
    return min(max(middle - spread, 0), share), max(min(middle + spread, 1), share)


def _share(parts: Counts, wholes: Counts) -> Rate:
    """Return a share of findings. Those of one report go together, which widens the interval."""
    share, total = float(parts.sum() / wholes.sum()), int(wholes.sum())
    if 0 < share < 1:
        independent = min(total, share * (1 - share) / max(_variance(parts, wholes), 1e-12))
    else:  # With no spread to go by, a report counts once.
        independent = int(np.count_nonzero(wholes))
    return Rate(share, wilson_interval(share, float(independent)))


def _ratio(parts: Counts, wholes: Counts) -> Rate:
    """Return a ratio that can pass 1. Edits are skewed, so its interval is on a log scale."""
    ratio, reports = float(parts.sum() / wholes.sum()), int(np.count_nonzero(wholes))
    if reports < _FEWEST_FOR_AN_INTERVAL or not ratio:
        return Rate(ratio, None)
    student = _Z + (_Z**3 + _Z) / (4 * (reports - 1))
    error = math.sqrt(_variance(parts, wholes) * reports / (reports - 1))
    factor = math.exp(student * error / ratio)
    return Rate(ratio, (ratio / factor, ratio * factor))


def _variance(parts: Counts, wholes: Counts) -> float:
    """Estimate the variance of a ratio of two sums, with the reports as the sampled units."""
    residuals = parts - wholes * (parts.sum() / wholes.sum())
    return float(np.square(residuals).sum() / float(wholes.sum()) ** 2)


def _codes(values: Sequence[str]) -> tuple[Counts, tuple[str, ...]]:
    """Return each value's position among the distinct values, and those."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    codes = np.fromiter(map(places.__getitem__, values), np.int64, len(values))
    return codes, tuple(places)


def _flags(joined: Sequence[str], findings: Sequence[str]) -> NDArray[np.bool_]:
    """Return which findings each text names. Few texts are distinct, so only those are split."""
    codes, texts = _codes(joined)
    places = {finding: place for place, finding in enumerate(findings)}
    distinct = np.zeros((len(texts), len(findings)), np.bool_)
    for row, text in enumerate(texts):
        distinct[row, [places[key] for key in text.split() if key in places]] = True
    return distinct[codes]


def _is_named(codes: Counts, names: Sequence[str], name: str) -> NDArray[np.intp]:
    return np.flatnonzero(codes == (names.index(name) if name in names else -1))
