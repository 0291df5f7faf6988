"""What corrected findings teach the classifier: a linear correction, where it proves to help.

It is fitted afresh in each run and kept apart from the classifier's own weights, so that many
rounds on the same reports do not add up.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hrgr_core.evaluation.findings import FindingCounts
from hrgr_core.evaluation.ranking import roc_auc
from hrgr_core.model.format1 import ImageModel
from hrgr_core.model.manifest import MIN_AUC, MIN_RECALL, FindingRecord
from hrgr_core.training.logistic import fit_logistic

MIN_EXAMPLES = 20
"""Of a finding, and of its absence."""
_FOLDS = 4
_WEIGHT_PRIOR, _BIAS_PRIOR = 1000.0, 2.0
_MIN_F1_GAIN = 0.02
# To become assessed takes away the mark on its denials, and each run is another chance at it.
_AUC_TO_PROMOTE, _PRECISION_TO_PROMOTE = 0.9, 0.5


def teachable(truth: Tensor) -> Tensor:
    """(findings,) from (studies, findings)."""
    return truth.sum(0).minimum((~truth).sum(0)) >= MIN_EXAMPLES


def correct_classifier(
    image: ImageModel,
    records: Sequence[FindingRecord],
    vectors: Tensor,
    logits: Tensor,
    truth: Tensor,
    patients: Sequence[str],
) -> tuple[FindingRecord, ...]:
    """Gives the records, of which those of the corrected findings are new.

    `vectors` and `logits` are by study, as `image` gives them now.
    """
    chosen = teachable(truth).nonzero()[:, 0].tolist()
    if not chosen:
        return tuple(records)
    with torch.no_grad():
        uncorrected = (logits - image.correction(vectors)) * image.slope + image.intercept
    offsets, truth, vectors = uncorrected[:, chosen].cpu(), truth[:, chosen], vectors.cpu()
    numbers = {patient: number for number, patient in enumerate(dict.fromkeys(patients))}
    folds = torch.tensor([numbers[patient] % _FOLDS for patient in patients])
    unseen = offsets.clone()
    for fold in range(_FOLDS):
        weight, bias = _fit(*(each[folds != fold] for each in (vectors, truth, offsets)))
        unseen[folds == fold] += vectors[folds == fold] @ weight.T + bias

    weight, bias = _fit(vectors, truth, offsets)
    updated = list(records)
    for column, index in enumerate(chosen):
        before, after = (
            _measured(records[index], scores[:, column].sigmoid().numpy(), truth[:, column].numpy())
            for scores in (offsets, unseen)
        )
        if _helps(before, after):
            updated[index] = after
            with torch.no_grad():
                image.correction.weight[index] = (
                    weight[column].to(image.device) / image.slope[index]
                )
                image.correction.bias[index] = float(bias[column]) / image.slope[index]
    return tuple(updated)


def _fit(vectors: Tensor, truth: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
    return fit_logistic(vectors, truth, offsets, weight_prior=_WEIGHT_PRIOR, bias_prior=_BIAS_PRIOR)


def _measured(
    record: FindingRecord, probabilities: NDArray[np.floating], truth: NDArray[np.bool_]
) -> FindingRecord:
    counts = FindingCounts.from_marks(probabilities >= record.threshold, truth)
    auc = roc_auc(truth, probabilities) or 0.0
    is_convincing = auc >= _AUC_TO_PROMOTE and counts.precision >= _PRECISION_TO_PROMOTE
    suffices = auc >= MIN_AUC and counts.recall >= MIN_RECALL
    return replace(
        record,
        assessed=suffices and (record.assessed or is_convincing),
        positives=counts.true,
        auc=round(auc, 4),
        precision=round(counts.precision, 4),
        recall=round(counts.recall, 4),
    )


def _helps(before: FindingRecord, after: FindingRecord) -> bool:
    """On patients that the fit had not seen, and without giving up any recall."""

    def f1(record: FindingRecord) -> float:
        return 2 * record.precision * record.recall / max(record.precision + record.recall, 1e-9)

    gains = f1(after) >= f1(before) + _MIN_F1_GAIN
    return after.assessed and gains and after.recall >= before.recall
