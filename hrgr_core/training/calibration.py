"""On val: probabilities that mean what they say, a threshold, and which findings are assessed."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hrgr_core.evaluation.findings import FindingCounts
from hrgr_core.evaluation.ranking import roc_auc
from hrgr_core.model.manifest import MIN_AUC, MIN_POSITIVES, MIN_RECALL, FindingRecord

_THRESHOLDS = np.arange(10, 61) / 100
_SMOOTHED_OVER = 0.03
_MIN_NORMALS_CLEAN = 0.85
_SLOPE_PRIOR, _INTERCEPT_PRIOR = 20.0, 2.0


def fit_platt_scaling(logits: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """A slope and an intercept for each finding, held near the shared ones where cases are few."""
    logits, truth = logits.cpu(), truth.cpu().float()
    shared = torch.zeros(2, 1, requires_grad=True)
    own = torch.zeros(2, logits.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([shared, own], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        log_slope, intercept = shared + own
        scaled = logits * log_slope.exp() + intercept
        value = binary_cross_entropy_with_logits(scaled, truth, reduction="sum")
        value += _SLOPE_PRIOR * own[0].square().sum() + _INTERCEPT_PRIOR * own[1].square().sum()
        value += shared.square().sum()
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    log_slope, intercept = (shared + own).detach()
    return log_slope.exp(), intercept


def assess_findings(
    names: Sequence[str], probabilities: NDArray[np.floating], truth: NDArray[np.bool_]
) -> tuple[FindingRecord, ...]:
    aucs = [roc_auc(truth[:, i], probabilities[:, i]) for i in range(len(names))]
    ranks_well = (truth.sum(0) >= MIN_POSITIVES) & (np.array([a or 0 for a in aucs]) >= MIN_AUC)
    threshold = _best_threshold(
        probabilities[:, ranks_well], truth[:, ranks_well], truth.sum(1) == 0
    )
    records = []
    for index, (name, auc) in enumerate(zip(names, aucs, strict=True)):
        counts = FindingCounts.from_marks(probabilities[:, index] >= threshold, truth[:, index])
        records.append(
            FindingRecord(
                name=name,
                threshold=threshold,
                assessed=bool(ranks_well[index]) and counts.recall >= MIN_RECALL,
                positives=counts.true,
                auc=auc and round(auc, 4),
                precision=round(counts.precision, 4),
                recall=round(counts.recall, 4),
            )
        )
    return tuple(records)


def _best_threshold(
    probabilities: NDArray[np.floating], truth: NDArray[np.bool_], normal: NDArray[np.bool_]
) -> float:
    """One for all findings: on calibrated probabilities, that is what maximises their pooled F1.

    A few hundred studies give a jagged curve, so its peak is taken after smoothing.
    """
    if not probabilities.size:
        return 0.5
    f1 = np.array([FindingCounts.from_marks(probabilities >= t, truth).f1 for t in _THRESHOLDS])
    nearness = np.exp(-0.5 * ((_THRESHOLDS[:, None] - _THRESHOLDS) / _SMOOTHED_OVER) ** 2)
    smoothed = nearness @ f1 / nearness.sum(1)
    if normal.any():
        clean = (probabilities[normal].max(1)[:, None] < _THRESHOLDS).mean(0)
        smoothed[clean < min(_MIN_NORMALS_CLEAN, clean.max())] = -1
    return float(_THRESHOLDS[smoothed.argmax()])
