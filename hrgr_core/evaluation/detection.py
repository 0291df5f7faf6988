"""Two models' findings on the same studies, scored against the studies' labels. Free of torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hrgr_core.evaluation.bootstrap import ALL, Interval, Sample, intervals, paired_differences
from hrgr_core.evaluation.findings import FindingCounts, roc_auc
from hrgr_core.model.manifest import GRAVE, FindingRecord

INDISCRIMINATE = 0.2
"""A model that flags a finding on more of its controls than this earns no credit for its cases."""
_RESAMPLES = 300
_CASES_FOR_AUC = 10


class Calls(NamedTuple):
    """What a model makes of some studies. All but `assessed` are (studies, findings)."""

    probabilities: NDArray[np.floating]
    stated: NDArray[np.bool_]
    noticed: NDArray[np.bool_]
    """Whether a draft states the finding, asks about it, or at least does not reassure about it."""
    assessed: NDArray[np.bool_]

    @classmethod
    def of(cls, probabilities: NDArray[np.floating], records: Sequence[FindingRecord]) -> Self:
        """Apply a model's thresholds."""
        assessed = np.array([record.assessed for record in records])
        thresholds = np.array([record.threshold for record in records])
        lowest = np.array([r.threshold if r.rule_out is None else r.rule_out for r in records])
        stated = (probabilities >= thresholds) & assessed
        return cls(probabilities, stated, probabilities >= lowest, assessed)


@dataclass(frozen=True)
class DetectionComparison:
    """How the model in use and the candidate detect findings, on all of a run's patients.

    The scores are `finding_recall`, `finding_precision`, `finding_f1`, `normals_left_clean`,
    `mean_auc`, and `denied`: the share of cases that a draft would pass over as normal.
    """

    studies: int
    cases: int
    active: dict[str, Interval]
    candidate: dict[str, Interval]
    gains: dict[str, Interval]
    denied: dict[str, tuple[int, int, int]]
    """By finding: its cases, those that only the candidate denies, and only the model in use."""
    differs: bool
    """Whether the two would state or ask about anything differently."""

    @property
    def grave_denied(self) -> tuple[int, int, int]:
        """The counts of `denied`, summed over the grave findings."""
        cases, lost, won = (sum(self.denied[f][i] for f in GRAVE) for i in range(3))
        return cases, lost, won


def compare_detection(
    active: Calls,
    candidate: Calls,
    findings: Sequence[str],
    truth: NDArray[np.int8],
    patients: NDArray[np.intp],
) -> DetectionComparison:
    """Score both models, with intervals from resampling patients. A `truth` of -1 is unknown."""
    flagged = (active.noticed & (truth == 0)).sum(0) / (truth == 0).sum(0).clip(min=1)
    is_waived = (flagged > INDISCRIMINATE) & ~np.isin(findings, GRAVE)
    active = active._replace(noticed=active.noticed & (candidate.noticed | ~is_waived))
    old, new = (_ByPatient(calls, truth, patients) for calls in (active, candidate))
    cases = truth == 1
    lost, won = (
        (cases & one.noticed & ~other.noticed).sum(0).tolist()
        for one, other in ((active, candidate), (candidate, active))
    )
    return DetectionComparison(
        len(truth),
        int(cases.sum()),
        intervals(old, resamples=_RESAMPLES),
        intervals(new, resamples=_RESAMPLES),
        paired_differences(new, old, resamples=_RESAMPLES),
        dict(zip(findings, zip(cases.sum(0).tolist(), lost, won, strict=True), strict=True)),
        bool(((active.stated != candidate.stated) | (active.noticed != candidate.noticed)).any()),
    )


class _ByPatient:
    """Statistics whose samples are of patients, since one patient's films are much alike."""

    def __init__(self, calls: Calls, truth: NDArray[np.int8], patients: NDArray[np.intp]) -> None:
        self._calls, self._truth = calls, truth
        self._patients = np.unique(patients, return_inverse=True)[1]
        self._common = np.flatnonzero((truth == 1).sum(0) >= _CASES_FOR_AUC)

    def __len__(self) -> int:
        return int(self._patients.max()) + 1

    def scores(self, sample: Sample = ALL) -> dict[str, float]:
        drawn = np.bincount(np.arange(len(self))[sample], minlength=len(self))
        rows = np.repeat(np.arange(len(self._truth)), drawn[self._patients])
        truth, stated = self._truth[rows], self._calls.stated[rows]
        cases = truth == 1
        counts = FindingCounts.from_marks(stated & (truth >= 0), cases)
        scores = {}
        if counts.true:
            scores["finding_recall"], scores["finding_f1"] = counts.recall, counts.f1
            scores["finding_precision"] = counts.precision
            scores["denied"] = float((~self._calls.noticed[rows])[cases].mean())
        if (is_normal := ~cases.any(1)).any():
            scores["normals_left_clean"] = float(np.mean(~stated[is_normal].any(1)))
        known = ((column, truth[:, column] >= 0) for column in self._common)
        aucs = [roc_auc(cases[k, c], self._calls.probabilities[rows[k], c]) for c, k in known]
        if measured := [auc for auc in aucs if auc is not None]:
            scores["mean_auc"] = sum(measured) / len(measured)
        return scores
