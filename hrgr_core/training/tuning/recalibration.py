"""Recalibration on a site's cross-validated scores: probabilities, thresholds, what is assessed.

Evidence counts unequally in the two directions. A threshold moves towards fewer wrong "normals" on
any evidence, in proportion to its cases. It moves the other way only on enough cases, and never so
far that it would deny more of them than the model in use does.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrgr_core.evaluation.detection import INDISCRIMINATE, Calls
from hrgr_core.evaluation.finding_results import (
    CASES_TO_LEARN,
    FindingChange,
    cases_needed,
)
from hrgr_core.evaluation.findings import FindingCounts, auc_with_error
from hrgr_core.model.manifest import GRAVE, MIN_AUC, MIN_RECALL, FindingRecord
from hrgr_core.training.calibration import mostly_right_from, stating_thresholds
from hrgr_core.training.tuning.studies import LabelTable

NEVER = 0.9999
"""The threshold of a finding that the model has not learned."""
ONE_SIDED_95 = 1.645
_HALF_TRUSTED_AT = 20
"""With so many cases, a threshold moves half of the way to what the site's cases ask for."""
_MOST_DENIED, _DOUBT = 0.05, 0.05
_MOST_RECALL_KEPT = 0.8
_MOST_CONTROLS_ASKED = 0.2
_MOST_ASKED_TO_PROMOTE = 0.35
# The bar is higher than for staying: once a finding is assessed, its denials are no longer marked.
_AUC_TO_PROMOTE, _RECALL_TO_PROMOTE, _PRECISION_TO_PROMOTE = 0.75, 0.5, 0.5
# Reports miss findings and disagree, so an AUC against them is lower than the true one.
_AUC_TO_DEMOTE = 0.6
_LEAST_SPREAD = 1e-3
_PLATT_PRIORS = (16.0, 1.0)
_SLOPES = (0.5, 2.0)
_DIGITS = 4
_Floats = NDArray[np.floating]


class Calibration(NamedTuple):
    """Each finding's Platt scaling, on top of the base model's own, and its new record."""

    slopes: _Floats
    intercepts: _Floats
    records: tuple[FindingRecord, ...]
    changes: tuple[FindingChange, ...]
    counts: tuple[FindingCounts, ...]
    """What it states, or would state if it were assessed."""

    def probabilities(self, logits: _Floats) -> _Floats:
        return _sigmoid(logits * self.slopes + self.intercepts)


@dataclass(frozen=True)
class _Sample:
    """One finding's calibrated probabilities on the site's studies."""

    every: _Floats
    cases: _Floats
    controls: _Floats
    proving: _Floats
    """Each patient's lowest, of the cases that no draft suggested. Only these prove a rule-out."""
    noticed_before: int
    """The number of cases that the model in use does not deny."""

    @property
    def trust(self) -> float:
        return len(self.cases) / (len(self.cases) + _HALF_TRUSTED_AT)

    def counts(self, threshold: float) -> FindingCounts:
        hits = int((self.cases >= threshold).sum())
        return FindingCounts(hits + int((self.controls >= threshold).sum()), len(self.cases), hits)

    def keeping(self, cases: int) -> float:
        """Return the highest threshold that so many of the cases reach."""
        return float(np.sort(self.cases)[-cases]) if cases else 1.0


def recalibrate(
    base: Sequence[FindingRecord],
    untuned: _Floats,
    logits: _Floats,
    labels: LabelTable,
    active: Calls,
) -> Calibration:
    """Calibrate the `logits` on the labels, starting from the `base` model's records.

    `untuned` are that model's logits, and `active` is what the model in use makes of the studies.
    The arrays are (studies, findings).
    """
    # Training moves a finding's logits, so they are put back on the scale of its thresholds.
    has_spread = (untuned.std(0) > _LEAST_SPREAD) & (logits.std(0) > _LEAST_SPREAD)
    scales = np.where(has_spread, untuned.std(0) / logits.std(0).clip(_LEAST_SPREAD), 1)
    shifts = np.where(has_spread, untuned.mean(0) - scales * logits.mean(0), 0)
    aligned = logits * scales + shifts

    is_measured = (labels.truth == 1).any(0) & (labels.truth == 0).any(0)
    truth = np.where(is_measured, labels.truth, -1).astype(np.int8)
    slopes, intercepts = np.array(list(map(_platt_scaling, aligned.T, truth.T))).T
    probabilities = _sigmoid(aligned * slopes + intercepts)

    samples = [_sample(probabilities, labels, active, column) for column in range(len(base))]
    aucs = [auc_with_error(sample.cases, sample.controls) for sample in samples]
    is_usable = [
        record.assessed or (len(sample.cases) >= CASES_TO_LEARN and auc >= MIN_AUC)
        for record, sample, (auc, _) in zip(base, samples, aucs, strict=True)
    ]
    best = stating_thresholds(probabilities, [truth], is_measured & is_usable)
    decided = []
    for column, record in enumerate(base):
        inherited = _inherited(
            record, slopes[column], intercepts[column], untuned[:, column], samples[column]
        )
        was_assessed = bool(active.assessed[column])
        decided.append(_decide(inherited, samples[column], best[column], was_assessed=was_assessed))
    records, changes, counts = zip(*decided, strict=True)
    return Calibration(scales * slopes, shifts * slopes + intercepts, records, changes, counts)


def proven_rule_out(cases: _Floats) -> float | None:
    """Return the highest threshold that denies at most 5% of all cases, with 95% confidence.

    It is an order statistic of the cases' scores, which assumes nothing of their distribution. With
    fewer than 59 cases there is none.
    """
    count, denied = len(cases), -1
    log_chance = count * math.log(1 - _MOST_DENIED)
    doubt = math.exp(log_chance)
    while doubt <= _DOUBT:
        denied += 1
        log_chance += math.log((count - denied) / (denied + 1) * _MOST_DENIED / (1 - _MOST_DENIED))
        doubt += math.exp(log_chance)
    return float(np.sort(cases)[denied]) if denied >= 0 else None


def _platt_scaling(logits: _Floats, truth: NDArray[np.int8]) -> tuple[float, float]:
    """Fit a slope and an intercept, which stay near 1 and 0 unless the labels insist.

    The slope is bounded, since cases that all stand apart would drive it to infinity.
    """
    inputs = np.stack([logits[truth >= 0], np.ones((truth >= 0).sum())], 1)
    fitted, start, priors = np.array([1.0, 0.0]), np.array([1.0, 0.0]), np.diag(_PLATT_PRIORS)
    # Newton's method with a bound on the curvature, which cannot overshoot.
    curvature = inputs.T @ inputs / 4 + priors
    for _ in range(200 if len(inputs) else 0):
        errors = _sigmoid(inputs @ fitted) - truth[truth >= 0]
        step = np.linalg.solve(curvature, inputs.T @ errors + priors @ (fitted - start))
        slope = np.clip(fitted[0] - step[0], *_SLOPES)
        # What the bound keeps from the slope is made up for by the intercept.
        kept = (slope - fitted[0] + step[0]) * curvature[0, 1] / curvature[1, 1]
        fitted = np.array([slope, fitted[1] - step[1] - kept])
    return float(fitted[0]), float(fitted[1])


def _sample(probabilities: _Floats, labels: LabelTable, active: Calls, column: int) -> _Sample:
    scores, truth, own = probabilities[:, column], labels.truth[:, column], labels.is_own[:, column]
    lowest = np.full(labels.patients.max() + 1, np.inf)
    np.minimum.at(lowest, labels.patients[own], scores[own])
    noticed = int(active.noticed[truth == 1, column].sum())
    return _Sample(scores, scores[truth == 1], scores[truth == 0], lowest[lowest <= 1], noticed)


def _inherited(
    record: FindingRecord, slope: float, intercept: float, untuned: _Floats, sample: _Sample
) -> FindingRecord:
    """Return the record with its thresholds where they were, but on the new scale."""

    def moved(threshold: float) -> float:
        return float(_sigmoid(slope * _logit(threshold) + intercept))

    threshold = NEVER if record.threshold == NEVER else moved(record.threshold)
    if record.rule_out is None:
        return replace(record, threshold=threshold)
    # However the network has changed, it rules out no more of the site's studies than before.
    ruled_out = int((untuned < _logit(record.rule_out)).sum())
    as_many = float(np.sort(np.append(sample.every, 1))[ruled_out])
    return replace(record, threshold=threshold, rule_out=min(moved(record.rule_out), as_many))


def _decide(
    record: FindingRecord, sample: _Sample, best: float, *, was_assessed: bool
) -> tuple[FindingRecord, FindingChange, FindingCounts]:
    """Return a finding's new record. `best` is the threshold that the cases alone ask for."""
    cases, controls = len(sample.cases), len(sample.controls)
    if record.name == "pneumothorax":
        truth = np.arange(cases + controls) < cases
        best = mostly_right_from(best, np.concatenate([sample.cases, sample.controls]), truth)
    if record.assessed:
        new, change = _of_assessed(record, sample, best)
    else:
        new, change = _of_unassessed(record, sample, best, was_assessed=was_assessed)
    threshold = _rounded_down(new.threshold)
    rule_out = None if new.rule_out is None else _rounded_down(min(new.rule_out, threshold / 2))
    new = replace(new, threshold=threshold, rule_out=rule_out)
    is_tried = change in (FindingChange.NOT_SEEN, FindingChange.NOT_RULED_OUT)
    counts = sample.counts(best if is_tried else threshold)
    if min(cases, controls) >= CASES_TO_LEARN:
        auc = auc_with_error(sample.cases, sample.controls)[0]
        precision, recall = round(counts.precision, 4), round(counts.recall, 4)
        new = replace(new, positives=cases, auc=round(auc, 4), precision=precision, recall=recall)
    if new.assessed != was_assessed and change is not FindingChange.TOO_FEW_CASES:
        change = FindingChange.PROMOTED if new.assessed else FindingChange.DEMOTED
    return new, change, counts


def _of_assessed(
    record: FindingRecord, sample: _Sample, best: float
) -> tuple[FindingRecord, FindingChange]:
    if not (len(sample.cases) and len(sample.controls)):
        return record, FindingChange.NO_CASES
    has_enough = min(len(sample.cases), len(sample.controls)) >= CASES_TO_LEARN
    auc, error = auc_with_error(sample.cases, sample.controls)
    rule_out = None if record.rule_out is None else _rule_out(record.rule_out, sample)
    # It keeps its thresholds, so that drafts go on asking about it and do not reassure.
    if has_enough and auc + ONE_SIDED_95 * error < _AUC_TO_DEMOTE:
        return replace(record, assessed=False, rule_out=rule_out), FindingChange.DEMOTED
    threshold = _between(record.threshold, best, sample.trust)
    if not has_enough:
        threshold = min(threshold, record.threshold)
    if rule_out is None:
        threshold = _keeping_recall(threshold, sample)
    return replace(record, threshold=threshold, rule_out=rule_out), FindingChange.RECALIBRATED


def _of_unassessed(
    record: FindingRecord, sample: _Sample, best: float, *, was_assessed: bool
) -> tuple[FindingRecord, FindingChange]:
    needed = cases_needed(record.name, assessed=False)
    if len(sample.cases) < needed or len(sample.controls) < CASES_TO_LEARN:
        return record, FindingChange.TOO_FEW_CASES
    auc, error = auc_with_error(sample.cases, sample.controls)
    is_grave = record.name in GRAVE
    threshold = best if is_grave else _keeping_recall(best, sample)
    counts = sample.counts(threshold)
    if was_assessed:
        is_seen = auc >= MIN_AUC and (is_grave or counts.recall >= MIN_RECALL)
    else:
        # A grave finding that is seldom stated is still asked about, so it needs no recall.
        is_seen = auc - ONE_SIDED_95 * error >= _AUC_TO_PROMOTE and (
            is_grave
            or (counts.recall >= _RECALL_TO_PROMOTE and counts.precision >= _PRECISION_TO_PROMOTE)
        )
    if not is_seen:
        return record, FindingChange.NOT_SEEN
    rule_out = proven_rule_out(sample.proving) if is_grave else None
    if rule_out is not None:
        rule_out = min(rule_out, sample.keeping(sample.noticed_before))
    if is_grave and (not rule_out or (sample.controls >= rule_out).mean() > _MOST_ASKED_TO_PROMOTE):
        return record, FindingChange.NOT_RULED_OUT
    promoted = replace(record, assessed=True, threshold=threshold, rule_out=rule_out)
    return promoted, FindingChange.RECALIBRATED


def _rule_out(inherited: float, sample: _Sample) -> float:
    """Return an assessed grave finding's second threshold."""
    proven = proven_rule_out(sample.proving)
    if proven is not None and proven > inherited:
        threshold = proven
    else:
        # A reader who is asked about every study stops reading the questions.
        bearable = float(np.quantile(sample.controls, 1 - _MOST_CONTROLS_ASKED))
        wanted = max(float(np.quantile(sample.cases, _MOST_DENIED)), bearable)
        threshold = _between(inherited, min(wanted, inherited), sample.trust)
    return min(threshold, sample.keeping(sample.noticed_before))


def _keeping_recall(threshold: float, sample: _Sample) -> float:
    """Lower the only threshold of a finding until it misses no more cases than the model in use.

    A recall that was bought by stating the finding on many of the controls is not worth keeping.
    """
    most = math.ceil(_MOST_RECALL_KEPT * len(sample.cases))
    bearable = float(np.quantile(sample.controls, 1 - INDISCRIMINATE))
    return min(threshold, max(sample.keeping(min(sample.noticed_before, most)), bearable))


def _between(start: float, end: float, share: float) -> float:
    return float(_sigmoid(np.float64((1 - share) * _logit(start) + share * _logit(end))))


def _rounded_down(probability: float) -> float:
    """Round a threshold so that no case that reached it falls below it."""
    if probability == NEVER:
        return NEVER
    digits = _DIGITS - math.ceil(math.log10(probability))
    return float(math.floor(probability * 10**digits) / 10**digits)


def _logit(probability: float) -> float:
    probability = min(max(probability, 1e-12), 1 - 1e-12)
    return math.log(probability / (1 - probability))


def _sigmoid(logits: _Floats | float | np.floating) -> _Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -30, 30))), np.float64)
