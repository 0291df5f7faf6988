"""Metrics of findings: precision, recall, F1, AUC and the paper's abnormality-term scores."""

import math
from collections import Counter
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hrgr_core.evaluation.bootstrap import ALL, Sample

_PAPER_TERMS = 10
_Scores = NDArray[np.floating]


@dataclass(frozen=True)
class FindingCounts:
    """The numbers of studies in which a finding is stated, is true, and is both.

    A ratio whose denominator is zero is given as 0.
    """

    stated: int
    true: int
    hits: int

    @classmethod
    def from_marks(cls, stated: NDArray[np.bool_], true: NDArray[np.bool_]) -> Self:
        """Count from two Boolean arrays with one element for each study."""
        return cls(int(stated.sum()), int(true.sum()), int((stated & true).sum()))

    @classmethod
    def pooled(cls, each: Collection["FindingCounts"]) -> Self:
        """Add up the counts of several findings."""
        return cls(
            sum(c.stated for c in each), sum(c.true for c in each), sum(c.hits for c in each)
        )

    @property
    def precision(self) -> float:
        return self.hits / max(self.stated, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.stated + self.true, 1)


class FindingStatistics:
    """Scores `finding_precision`, `finding_recall` and `finding_f1`, pooled and as `..._macro`.

    Only the findings in `names` count. `normals_left_clean` is the share of normal studies whose
    draft states none of them; a study is normal where `normal` says so, or by default where it has
    no true finding at all.
    """

    def __init__(
        self,
        stated: Sequence[Set[str]],
        true: Sequence[Set[str]],
        names: Sequence[str],
        normal: Sequence[bool] | None = None,
    ) -> None:
        normal = [not findings for findings in true] if normal is None else normal
        if not len(stated) == len(true) == len(normal) > 0:
            raise ValueError("finding scores need one draft for each study, and at least one study")
        self.names = tuple(names)
        self._stated, self._true = _indicator_matrix(stated, names), _indicator_matrix(true, names)
        self._normal = np.array(normal, dtype=bool)

    def __len__(self) -> int:
        return len(self._true)

    def by_finding(self, sample: Sample = ALL) -> dict[str, FindingCounts]:
        """Return each finding's counts in a sample of the studies."""
        stated, true = self._stated[sample], self._true[sample]
        totals = np.stack([stated, true, stated & true]).sum(axis=1).T.tolist()
        return {name: FindingCounts(*row) for name, row in zip(self.names, totals, strict=True)}

    def scores(self, sample: Sample = ALL) -> dict[str, float]:
        each = self.by_finding(sample).values()
        pooled = FindingCounts.pooled(each)
        findings = max(len(each), 1)
        scores = {
            "finding_precision": pooled.precision,
            "finding_recall": pooled.recall,
            "finding_f1": pooled.f1,
            "finding_precision_macro": sum(c.precision for c in each) / findings,
            "finding_recall_macro": sum(c.recall for c in each) / findings,
            "finding_f1_macro": sum(c.f1 for c in each) / findings,
        }
        on_normals = self._stated[sample][self._normal[sample]]
        if len(on_normals):
            scores["normals_left_clean"] = float(np.mean(~on_normals.any(axis=1)))
        return scores


class TermStatistics:
    """The paper's abnormality-term scores, over the ten commonest terms of the true reports.

    The paper gives no formulas. Here `term_precision` is the mean of the terms' precisions, with 0
    for a term that no draft states, and `term_false_positives` (its AFP) is the mean number of
    these terms that a draft states and its true report does not.
    """

    def __init__(self, stated: Sequence[Set[str]], true: Sequence[Set[str]]) -> None:
        reports = Counter(term for terms in true for term in terms)
        self.terms = tuple(sorted(reports, key=lambda t: (-reports[t], t))[:_PAPER_TERMS])
        self._findings = FindingStatistics(stated, true, self.terms)

    def __len__(self) -> int:
        return len(self._findings)

    def scores(self, sample: Sample = ALL) -> dict[str, float]:
        if not self.terms:
            return {}
        each = self._findings.by_finding(sample).values()
        studies = len(np.arange(len(self))[sample])
        return {
            "term_precision": sum(c.precision for c in each) / len(each),
            "term_false_positives": sum(c.stated - c.hits for c in each) / studies,
        }


def roc_auc(truth: ArrayLike, scores: ArrayLike) -> float | None:
    """Return the area under the ROC curve, or None if the studies are all of one class."""
    positive, values = np.asarray(truth, dtype=bool), np.asarray(scores, dtype=float)
    if positive.all() or not positive.any():
        return None
    return float(_share_below(values[positive], values[~positive]).mean())


def auc_with_error(cases: _Scores, controls: _Scores) -> tuple[float, float]:
    """Return the AUC with DeLong's standard error. Without both classes it is 0.5, in all doubt."""
    if not (len(cases) and len(controls)):
        return 0.5, 0.5
    of_cases, of_controls = _share_below(cases, controls), _share_below(controls, cases)
    return float(of_cases.mean()), _standard_error(of_cases, of_controls)


def auc_gain(truth: NDArray[np.int8], before: _Scores, after: _Scores) -> tuple[float, float]:
    """Return the rise in AUC, with DeLong's paired standard error. A `truth` of -1 is unknown."""
    of_cases, of_controls = (
        _share_below(after[own], after[other]) - _share_below(before[own], before[other])
        for own, other in ((truth == 1, truth == 0), (truth == 0, truth == 1))
    )
    return float(of_cases.mean()), _standard_error(of_cases, of_controls)


def _share_below(scores: _Scores, others: _Scores) -> _Scores:
    """Return, for each score, the share of the others that are lower. A tie counts half."""
    ordered = np.sort(others)
    below = np.searchsorted(ordered, scores, side="left")
    return np.asarray((below + np.searchsorted(ordered, scores, side="right")) / 2 / len(ordered))


def _standard_error(*samples: _Scores) -> float:
    return math.sqrt(sum(float(each.var()) / max(len(each) - 1, 1) for each in samples))


def _indicator_matrix(studies: Sequence[Set[str]], names: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([[name in findings for name in names] for findings in studies], dtype=bool)
