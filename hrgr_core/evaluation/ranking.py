"""How well scores rank the studies with a finding above those without."""

import numpy as np
from numpy.typing import ArrayLike


def roc_auc(truth: ArrayLike, scores: ArrayLike) -> float | None:
    """The area under the ROC curve, or None where the studies are all of one kind."""
    positive, values = np.asarray(truth, dtype=bool), np.asarray(scores, dtype=float)
    if positive.all() or not positive.any():
        return None
    negatives = np.sort(values[~positive])
    below = np.searchsorted(negatives, values[positive], side="left")
    below_or_tied = np.searchsorted(negatives, values[positive], side="right")
    return float((below + below_or_tied).mean() / 2 / len(negatives))
