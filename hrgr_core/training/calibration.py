"""Calibration on val: probabilities that mean what they say, thresholds, and what is assessed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hrgr_core.evaluation.findings import FindingCounts, roc_auc
from hrgr_core.imaging.views import View
from hrgr_core.model.agent import study_maps
from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.devices import to_device
from hrgr_core.model.image_model import (
    FeatureCache,
    Features,
    ImageModel,
    pooled,
    ratio_term,
    study_logits,
)
from hrgr_core.model.manifest import GRAVE, MIN_AUC, MIN_POSITIVES, MIN_RECALL, FindingRecord
from hrgr_core.model.memory import in_batches
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.training.data import Example

_STUDIES_AT_ONCE = {"cpu": 4, "cuda": 32, "mps": 8}
_HEART = FINDINGS.index("cardiomegaly")
_PRIORS = (20.0, 2.0, 2.0)
_MIN_OUTLINES = 40
_ENOUGH_REFERENCE_CASES = 20
_MIN_NORMALS_CLEAN = 0.86
_MOST_NORMALS_ASKED = 0.2
_RULE_OUT_LEVELS = np.linspace(0.01, 0.07, 25).tolist()
# The graver a missed finding is, the less probable it must be before a draft denies it.
_TOLERANCES = {"pneumothorax": 0.6, "mass": 0.7, "edema": 0.7, "effusion": 1.0, "opacity": 1.3}
_SOFTNESS, _THRESHOLD_PRIOR = 0.2, 0.004
_Floats = NDArray[np.floating]


class Observation(NamedTuple):
    """What the image model makes of one study."""

    by_view: Tensor
    """(views, findings): the logits, before calibration."""
    ratio: float | None = None
    maps: Tensor | None = None
    """The agent's input."""


@torch.no_grad()
def observe(
    model: ImageModel,
    examples: Sequence[Example],
    side: int | None = None,
    *,
    fast: bool = False,
    grid: int | None = None,
    cache: FeatureCache | None = None,
    on_progress: OnProgress = ignore_progress,
) -> list[Observation]:
    """Run the model on the examples. With `grid`, also give the ratio and the agent's input."""
    has_anatomy = bool(model.has_anatomy)

    def observe_batch(batch: Sequence[Example]) -> list[Observation]:
        pictures = [film.picture for example in batch for film in example.films]
        if cache:
            stored = cache.features(pictures)
            features = Features(*(to_device(part, model.device).float() for part in stored))
        else:
            features = model.encode(pictures, side, fast=fast)
        counts = [len(example.films) for example in batch]
        finding_maps = model.finding_maps(pictures, features.maps, fast=fast)
        logits = torch.split(pooled(finding_maps).cpu(), counts)
        if grid is None:
            return [Observation(by_view) for by_view in logits]
        maps, masks = torch.split(features.maps, counts), torch.split(features.masks.cpu(), counts)
        return [
            Observation(by_view, _ratio(example, own) if has_anatomy else None, study_maps(m, grid))
            for example, by_view, m, own in zip(batch, logits, maps, masks, strict=True)
        ]

    observations: list[Observation] = []
    for observed in in_batches(examples, observe_batch, _STUDIES_AT_ONCE[model.device.type]):
        observations += observed
        on_progress(Progress("Encoding the images", len(observations), len(examples)))
    return observations


def _ratio(example: Example, masks: Tensor) -> float | None:
    for film, own in zip(example.films, masks, strict=True):
        if film.view == View.FRONTAL and film.projection != "AP":
            anatomy = Anatomy.from_masks(own)
            return anatomy.cardiothoracic_ratio if anatomy else None
    return None


def logits_of(
    examples: Sequence[Example],
    observations: Sequence[Observation],
    findings: Sequence[str] = FINDINGS,
) -> Tensor:
    """Return the studies' logits, (studies, findings)."""
    pairs = zip(examples, observations, strict=True)
    return torch.stack(
        [study_logits(o.by_view, [f.view for f in e.films], findings) for e, o in pairs]
    )


def reference_sets(examples: Sequence[Example]) -> list[NDArray[np.int8]]:
    """Return the best labels of each collection, (studies, findings): 1, 0, or -1 for unknown.

    Where radiologists read part of a collection, their labels stand for it.
    """
    sets = []
    for number in sorted({example.collection for example in examples}):
        own = [example.collection == number for example in examples]
        labels = [
            dict(e.study.expert_labels) if o else {} for e, o in zip(examples, own, strict=True)
        ]
        if not any(labels):
            labels = [dict(e.labels) if o else {} for e, o in zip(examples, own, strict=True)]
        sets.append(np.array([[each.get(f, -1) for f in FINDINGS] for each in labels], np.int8))
    return sets


def mean_auc(examples: Sequence[Example], observations: Sequence[Observation]) -> float:
    """Return the mean AUC of the findings with enough cases, averaged over the collections."""
    logits, means = logits_of(examples, observations).numpy(), []
    for truth in reference_sets(examples):
        common = np.flatnonzero((truth == 1).sum(0) >= 10).tolist() or range(len(FINDINGS))
        known = truth >= 0
        aucs = [roc_auc(truth[known[:, i], i], logits[known[:, i], i]) for i in common]
        if measured := [auc for auc in aucs if auc is not None]:
            means.append(sum(measured) / len(measured))
    return sum(means) / len(means) if means else 0.5


def calibrate(
    model: ImageModel,
    val: Sequence[Example],
    observations: Sequence[Observation],
    train: Sequence[Example],
) -> tuple[FindingRecord, ...]:
    """Fit the model's Platt scaling on val, and return each finding's thresholds and scores."""
    logits = logits_of(val, observations)
    labels = torch.tensor([[float(e.labels.get(name, -1)) for name in FINDINGS] for e in val])
    ratios = torch.tensor([[ratio_term(each.ratio)] for each in observations])
    fitted = fit_platt_scaling(logits, labels, ratios * torch.eye(len(FINDINGS))[_HEART])
    for buffer, values in zip(
        (model.slope, model.intercept, model.ratio_weight), fitted, strict=True
    ):
        buffer.copy_(values)
    probabilities = (logits * fitted[0] + fitted[1] + ratios * fitted[2]).sigmoid().numpy()
    outlines = Counter(f for example in train for film in example.films for f in film.regions)
    records = assess_findings(probabilities, reference_sets(val), labels.numpy())
    return tuple(replace(r, has_places=outlines[r.name] >= _MIN_OUTLINES) for r in records)


def fit_platt_scaling(logits: Tensor, labels: Tensor, ratios: Tensor) -> tuple[Tensor, ...]:
    """Return each finding's slope, intercept and weight of `ratios`. A label of -1 is unknown.

    Where cases are few, the slope and intercept are held near those that all findings share.
    """
    shared = torch.zeros(2, 1, requires_grad=True)
    own = torch.zeros(3, logits.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([shared, own], max_iter=200, line_search_fn="strong_wolfe")

    def parameters() -> tuple[Tensor, Tensor, Tensor]:
        log_slope, intercept = shared + own[:2]
        return log_slope.exp(), intercept, own[2]

    def loss() -> Tensor:
        optimizer.zero_grad()
        slope, intercept, weight = parameters()
        value = binary_cross_entropy_with_logits(
            logits * slope + intercept + ratios * weight,
            labels.clamp(min=0),
            labels >= 0,
            reduction="sum",
        )
        value += (torch.tensor(_PRIORS)[:, None] * own.square()).sum() + 0.1 * shared.square().sum()
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    return tuple(each.detach() for each in parameters())


def assess_findings(
    probabilities: _Floats, references: Sequence[NDArray[np.int8]], labels: NDArray[np.floating]
) -> tuple[FindingRecord, ...]:
    """Choose the thresholds, and measure each finding at them.

    All arrays are (studies, findings). `labels` stand in where the `references` have few cases.
    """
    best = np.max(references, axis=0)
    truth = np.where((best == 1).sum(0) >= _ENOUGH_REFERENCE_CASES, best, labels)
    known = truth >= 0
    aucs = [
        roc_auc(truth[known[:, i], i], probabilities[known[:, i], i]) for i in range(len(FINDINGS))
    ]
    ranks_well = ((truth == 1).sum(0) >= MIN_POSITIVES) & (
        np.array([a or 0 for a in aucs]) >= MIN_AUC
    )
    thresholds = stating_thresholds(probabilities, references, ranks_well)
    records = []
    for index, (name, auc, threshold) in enumerate(zip(FINDINGS, aucs, thresholds, strict=True)):
        scores, cases = probabilities[known[:, index], index], truth[known[:, index], index] == 1
        if name == "pneumothorax":
            threshold = mostly_right_from(threshold, scores, cases)
        counts = FindingCounts.from_marks(scores >= threshold, cases)
        # A grave finding that is seldom stated is still asked about, so it needs no recall.
        assessed = bool(ranks_well[index]) and (name in GRAVE or counts.recall >= MIN_RECALL)
        records.append(
            FindingRecord(
                name=name,
                threshold=threshold,
                assessed=assessed,
                positives=counts.true,
                auc=auc and round(auc, 4),
                precision=round(counts.precision, 4),
                recall=round(counts.recall, 4),
            )
        )
    return _with_rule_outs(records, probabilities[best.max(1) == 0])


def mostly_right_from(threshold: float, scores: _Floats, cases: NDArray[np.bool_]) -> float:
    """Raise a threshold, to 0.5 at most, until half of what it states is right.

    A stated pneumothorax is a critical result, so a doubtful one is better left as a question.
    """
    while threshold < 0.5 and FindingCounts.from_marks(scores >= threshold, cases).precision < 0.5:
        threshold = min(round(threshold + 0.02, 3), 0.5)
    return threshold


def _with_rule_outs(
    records: Sequence[FindingRecord], of_normals: _Floats
) -> tuple[FindingRecord, ...]:
    """Give the grave findings the most sensitive second thresholds that spare most normal studies.

    A reader who is asked about every normal study stops reading the questions. Even so, the
    thresholds never rise above their last level, however many questions that leaves.
    """
    for level in _RULE_OUT_LEVELS:
        lowest = {
            record.name: round(min(level * _TOLERANCES[record.name], record.threshold / 2), 4)
            for record in records
            if record.assessed and record.name in GRAVE
        }
        is_open = [
            (lowest[record.name] <= scores) & (scores < record.threshold)
            for record, scores in zip(records, of_normals.T, strict=True)
            if record.name in lowest
        ]
        if np.sum(np.any(is_open, axis=0)) <= _MOST_NORMALS_ASKED * len(of_normals):
            break
    return tuple(replace(record, rule_out=lowest.get(record.name)) for record in records)


def stating_thresholds(
    probabilities: _Floats, references: Sequence[NDArray[np.int8]], usable: NDArray[np.bool_]
) -> list[float]:
    """Maximise the collections' mean pooled F1, while their normal studies stay clean.

    A few hundred studies give a jagged curve, so each study counts a little on both sides of a
    threshold, and each finding's threshold is held near the others'.
    """
    scores = torch.from_numpy(probabilities).logit(eps=1e-6)
    shared = torch.full((1,), -1.0, requires_grad=True)
    own = torch.zeros(scores.shape[1], requires_grad=True)
    optimizer = torch.optim.Adam([shared, own], lr=0.03)
    truths = [torch.from_numpy(each) for each in references if (each == 1).any()]
    for _ in range(300 if truths and usable.any() else 0):
        stated = ((scores - shared - own) / _SOFTNESS).sigmoid() * torch.from_numpy(usable)
        loss = _THRESHOLD_PRIOR * own.square().sum() + 1e-3 * shared.square().sum()
        for truth in truths:
            said, cases = stated * (truth >= 0), truth == 1
            loss = loss - 2 * (said * cases).sum() / (said.sum() + cases.sum()) / len(truths)
            normal = truth.amax(1) == 0
            if normal.any():
                clean = 1 - said[normal].amax(1).mean()
                loss = loss + 10 * (_MIN_NORMALS_CLEAN - clean).relu().square()
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
    return [round(threshold, 3) for threshold in (shared + own).sigmoid().tolist()]
