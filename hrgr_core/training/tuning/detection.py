"""Fine-tuning what the model sees: training the image model, and then recalibrating it.

The path is the same for a site of any size. A finding with enough cases trains its map, and enough
corrected ratios train the masks. Each is kept only if cross-validation shows it to be better. Every
finding is then recalibrated on scores from patients that the network had not seen.
"""

import copy
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from hrgr_core.evaluation.detection import Calls, DetectionComparison, compare_detection
from hrgr_core.evaluation.finding_results import (
    BOXES_TO_PLACE,
    CASES_TO_LEARN,
    CASES_TO_RULE_OUT,
    FindingChange,
    FindingResult,
    cases_needed,
)
from hrgr_core.evaluation.findings import auc_gain, auc_with_error, roc_auc
from hrgr_core.evaluation.promotion import RatioResult
from hrgr_core.model.bundle import Model
from hrgr_core.model.devices import fingerprint, to_device
from hrgr_core.model.format1 import Format1ImageModel
from hrgr_core.model.image_model import ImageModel, ratio_term
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.model.settings import TuningSettings
from hrgr_core.training.data import Film
from hrgr_core.training.tuning.events import TUNING_MAPS, Advanced, OnAdvance
from hrgr_core.training.tuning.films import site_films
from hrgr_core.training.tuning.image_tuning import (
    BLANK_PROBABILITY,
    Scores,
    effort_for,
    score,
    tune_maps,
    with_findings,
    with_tuned,
)
from hrgr_core.training.tuning.mask_tuning import readers_ratio, tune_masks
from hrgr_core.training.tuning.recalibration import NEVER, ONE_SIDED_95, Calibration, recalibrate
from hrgr_core.training.tuning.studies import ExaminedStudy, LabelTable, label_table

_MOST_STUDIES = {"cpu": 4000, "mps": 8000, "cuda": 16_000}
_RATIOS_TO_LEARN, _RATIO_TOLERANCE = 10, 0.01
_LEAST_STILL_MEASURED = 0.9
_SHARE_TO_PLACE = 0.7
# Of a dozen findings one gains by chance, so alone it must gain by more standard errors.
_ALONE_BEYOND_DOUBT = 3.0
_AUC_TOLERANCE = 0.01
_CHANCE_AUC, _CASES_TO_SEE_MISMATCH = 0.6, 20
_Floats = NDArray[np.floating]


@dataclass(frozen=True)
class TunedDetection:
    """A candidate's image model and records, with the evidence on them."""

    image: ImageModel | Format1ImageModel
    records: tuple[FindingRecord, ...]
    results: tuple[FindingResult, ...]
    probabilities: dict[str, tuple[float, ...]]
    """By study, from the network that had not seen it. Empty unless the network was trained."""
    comparison: DetectionComparison | None = None
    """None where the reports do not fit their images, and nothing was changed."""
    ratios: RatioResult | None = None
    """Set if the masks were trained, and those of the model in use were not."""


def studies_to_see(studies: Sequence[ExaminedStudy], device_type: str) -> list[ExaminedStudy]:
    """Return as many as the device can take: annotated ones, rare cases, and then the latest."""
    seen, first = Counter[str](), set()
    for study in reversed(studies):
        if study.source.marks or any(seen[f] < 2 * CASES_TO_RULE_OUT for f in study.findings):
            first.add(study.source.id)
            seen.update(study.findings)
    ranked = sorted(range(len(studies)), key=lambda at: (studies[at].source.id in first, at))
    return [studies[at] for at in sorted(ranked[-_MOST_STUDIES[device_type] :])]


def tune_detection(
    base: Model,
    parent: Model,
    further: Sequence[str],
    studies: Sequence[ExaminedStudy],
    as_parent: Sequence[Sequence[float]],
    settings: TuningSettings,
    checkpoint: Callable[..., Path],
    on_advance: OnAdvance,
) -> TunedDetection:
    """Tune the `base` model's detection, and compare it with that of the `parent`, which is in use.

    The `studies` were examined by the base, and `as_parent` are the parent's probabilities for
    them. `further` are the site's findings for which the parent has no map.
    """
    can_train = isinstance(base.image, ImageModel)
    names = [*parent.action_space.findings, *(further if can_train else ())]
    labels = label_table(studies, names)
    before, in_use = (_with_blank_records(m.manifest.findings, names) for m in (base, parent))
    active = Calls.of(_padded(as_parent, len(names)), in_use)
    as_base = _padded([study.probabilities for study in studies], len(names))
    untuned = torch.from_numpy(as_base).logit(eps=1e-7).float().numpy()
    trial = _Trial(untuned)
    image = copy.deepcopy(base.image)
    if isinstance(image, ImageModel):
        image = with_findings(image, names)
        if settings.image_showings != 0:
            trial = _try_maps(image, studies, labels, untuned, settings, checkpoint, on_advance)
            trial = _try_masks(trial, image, studies, labels, settings, checkpoint, on_advance)
    if _is_mismatch(before, trial.logits, labels):
        unchanged = (
            _result(record.name, FindingChange.MISMATCH, studies, assessed=record.assessed)
            for record in in_use
        )
        return TunedDetection(parent.image, parent.manifest.findings, tuple(unchanged), {})

    image = trial.image or image
    calibration = recalibrate(before, untuned, trial.logits, labels, active)
    _apply(calibration, image)
    probabilities = calibration.probabilities(trial.logits)
    results = [
        _measured_result(column, calibration, trial, studies, labels, active)
        for column in range(len(names))
    ]
    pairs = zip(calibration.records, results, strict=True)
    records = [replace(record, has_places=result.has_places) for record, result in pairs]
    if not can_train:
        results += [_result(name, FindingChange.OLD_FORMAT, studies) for name in further]
    candidate = _cross_fitted(calibration, before, untuned, trial.logits, labels, active)
    rows = zip(studies, probabilities.round(7).tolist(), strict=True)
    return TunedDetection(
        image,
        tuple(records),
        tuple(results),
        {study.source.id: tuple(row) for study, row in rows} if trial.image else {},
        compare_detection(active, candidate, names, labels.truth, labels.patients),
        trial.ratios if trial.ratios and _has_same_masks(parent, base) else None,
    )


@dataclass(frozen=True)
class _Trial:
    """The logits to calibrate, with the trained network if it is to be kept."""

    logits: NDArray[np.float32]
    is_placed: NDArray[np.bool_] | None = None
    image: ImageModel | None = None
    taught: frozenset[str] = frozenset()
    ratios: RatioResult | None = None


def _try_maps(
    image: ImageModel,
    studies: Sequence[ExaminedStudy],
    labels: LabelTable,
    untuned: NDArray[np.float32],
    settings: TuningSettings,
    checkpoint: Callable[..., Path],
    on_advance: OnAdvance,
) -> _Trial:
    """Train the maps of the findings that have enough cases, and keep them if they are better."""
    # Controls alone would only teach it to see nothing.
    taught = np.minimum((labels.truth == 1).sum(0), (labels.truth == 0).sum(0)) >= CASES_TO_LEARN
    if not taught.any():
        return _Trial(untuned)
    effort = effort_for(image, len(studies), taught, image.device.type, settings)
    films = site_films(studies, lambda: on_advance(Advanced(TUNING_MAPS, 0, 1)))
    tuned, scores = tune_maps(
        image,
        studies,
        films,
        labels,
        untuned,
        taught,
        effort,
        settings,
        lambda stage: checkpoint(stage, effort),
        on_advance,
    )
    placed_before = _placed_by(image, studies, films)
    if not _sees_better(scores, untuned, placed_before, labels, taught):
        return _Trial(untuned, placed_before)
    # What a new finding gains would hide, in the mean, what another has lost.
    kept = taught.copy()
    for column in np.flatnonzero(taught):
        gain, error = auc_gain(
            labels.truth[:, column], untuned[:, column], scores.logits[:, column]
        )
        kept[column] = gain >= -max(_AUC_TOLERANCE, ONE_SIDED_95 * error)
    tuned.shares *= to_device(kept, image.device)
    return _Trial(
        np.where(kept, scores.logits, untuned),
        np.where(kept, scores.is_placed, placed_before),
        with_tuned(image, tuned),
        frozenset(np.array(image.findings)[kept].tolist()),
    )


def _try_masks(
    trial: _Trial,
    image: ImageModel,
    studies: Sequence[ExaminedStudy],
    labels: LabelTable,
    settings: TuningSettings,
    checkpoint: Callable[..., Path],
    on_advance: OnAdvance,
) -> _Trial:
    """Train the masks if enough ratios were corrected, and keep them if they measure better."""
    drawn = np.array([readers_ratio(study) for study in studies])
    before = np.array([study.ratio or np.nan for study in studies])
    if (abs(drawn - before) > _RATIO_TOLERANCE).sum() < _RATIOS_TO_LEARN:
        return trial
    anatomy, after = tune_masks(image, studies, labels.folds, settings, checkpoint, on_advance)
    errors = abs(np.stack([before, after]) - drawn)
    errors = errors[:, np.isfinite(errors).all(0)]
    is_measured = np.isfinite(before)
    still_measures = np.isfinite(after[is_measured]).mean() >= _LEAST_STILL_MEASURED
    if not (still_measures and _is_positive(errors[0] - errors[1])):
        return trial
    tuned = trial.image or copy.deepcopy(image)
    tuned.anatomy = anatomy
    # The probability of cardiomegaly depends on the ratio.
    shifts = [
        ratio_term(new if new > 0 else None) - ratio_term(study.ratio) if study.ratio else 0
        for study, new in zip(studies, after, strict=True)
    ]
    logits = trial.logits + np.outer(shifts, image.ratio_weight.cpu()).astype(np.float32)
    ratios = RatioResult(errors.shape[1], *errors.mean(1).tolist())
    return replace(trial, logits=logits, image=tuned, ratios=ratios)


def _has_same_masks(one: Model, other: Model) -> bool:
    masks = (model.image.get_submodule("anatomy") for model in (one, other))
    return len(set(map(fingerprint, masks))) == 1


def _sees_better(
    scores: Scores,
    untuned: _Floats,
    placed_before: NDArray[np.bool_],
    labels: LabelTable,
    taught: NDArray[np.bool_],
) -> bool:
    """Return whether it detects or places better beyond doubt, and detects no worse."""
    if not np.isfinite(scores.logits).all():
        return False
    pairs = [
        auc_gain(labels.truth[:, column], untuned[:, column], scores.logits[:, column])
        for column in np.flatnonzero(taught)
    ]
    gains, errors = np.array(pairs).T
    detects_better = gains.sum() > ONE_SIDED_95 * math.hypot(*errors) or any(
        gains > _ALONE_BEYOND_DOUBT * errors
    )
    places_better = _is_positive((scores.is_placed.astype(int) - placed_before).sum(1))
    return (detects_better or places_better) and gains.mean() >= -_AUC_TOLERANCE


def _is_positive(differences: NDArray[np.number]) -> bool:
    """Return whether the mean of paired differences is above 0 beyond doubt."""
    error = float(differences.std()) / math.sqrt(len(differences)) if len(differences) else 0
    return bool(len(differences)) and float(differences.mean()) > ONE_SIDED_95 * error


def _placed_by(
    image: ImageModel, studies: Sequence[ExaminedStudy], films: Sequence[tuple[Film, ...]]
) -> NDArray[np.bool_]:
    is_placed = np.zeros((len(studies), len(image.findings)), bool)
    if rows := [row for row, own in enumerate(films) if any(film.regions for film in own)]:
        marked = [studies[row] for row in rows], [films[row] for row in rows]
        is_placed[rows] = score(image, *marked).is_placed
    return is_placed


def _is_mismatch(records: Sequence[FindingRecord], logits: _Floats, labels: LabelTable) -> bool:
    """Return whether the findings that the model does see elsewhere are all at chance here.

    One such finding may be the model's failing, and is demoted. All of them together mean that the
    reports were joined to the wrong images.
    """
    truth = labels.truth
    seen = [
        (cases, auc_with_error(logits[truth[:, at] == 1, at], logits[truth[:, at] == 0, at])[0])
        for at, record in enumerate(records)
        if record.assessed and (cases := int((truth[:, at] == 1).sum()))
    ]
    total = sum(cases for cases, _ in seen)
    is_enough = len(seen) > 1 and total >= _CASES_TO_SEE_MISMATCH
    return is_enough and sum(cases * auc for cases, auc in seen) < _CHANCE_AUC * total


def _cross_fitted(
    whole: Calibration,
    base: Sequence[FindingRecord],
    untuned: _Floats,
    logits: _Floats,
    labels: LabelTable,
    active: Calls,
) -> Calls:
    """Return the candidate's calls, each fold's by thresholds that were chosen without that fold.

    Three folds may be too few to promote a finding that four do, and it then keeps its thresholds.
    """
    calls = Calls.of(whole.probabilities(logits), whole.records)
    for fold in np.unique(labels.folds):
        if (tested := labels.folds == fold).all():
            break
        rest = Calls._make([*(each[~tested] for each in active[:3]), active.assessed])
        part = recalibrate(base, untuned[~tested], logits[~tested], labels.of_rows(~tested), rest)
        own = Calls.of(part.probabilities(logits[tested]), part.records)
        agrees = own.assessed == calls.assessed
        calls.stated[tested] = np.where(agrees, own.stated, calls.stated[tested])
        calls.noticed[tested] = np.where(agrees, own.noticed, calls.noticed[tested])
    return calls


@torch.no_grad()
def _apply(calibration: Calibration, image: ImageModel | Format1ImageModel) -> None:
    """Compose the new Platt scaling with the model's own."""
    slopes, intercepts = (to_device(each, image.slope.device) for each in calibration[:2])
    image.slope.mul_(slopes)
    image.intercept.mul_(slopes).add_(intercepts)
    if isinstance(image, ImageModel):
        image.ratio_weight.mul_(slopes)


def _measured_result(
    column: int,
    calibration: Calibration,
    trial: _Trial,
    studies: Sequence[ExaminedStudy],
    labels: LabelTable,
    active: Calls,
) -> FindingResult:
    record, change = calibration.records[column], calibration.changes[column]
    if change is FindingChange.RECALIBRATED and record.name in trial.taught:
        change = FindingChange.TRAINED
    result = _result(record.name, change, studies, assessed=record.assessed)
    truth, counts = labels.truth[:, column], calibration.counts[column]
    placed = 0 if trial.is_placed is None else int(trial.is_placed[truth == 1, column].sum())
    is_placed = result.boxes >= BOXES_TO_PLACE and placed >= _SHARE_TO_PLACE * result.boxes
    before, after = (
        roc_auc(truth[truth >= 0], scores[truth >= 0, column])
        for scores in (active.probabilities, trial.logits)
    )
    return replace(
        result,
        hits=counts.hits,
        false_alarms=counts.stated - counts.hits,
        auc_before=before and round(before, 4),
        auc=after and round(after, 4),
        placed=placed,
        has_places=record.has_places or is_placed,
    )


def _result(
    name: str, change: FindingChange, studies: Sequence[ExaminedStudy], *, assessed: bool = False
) -> FindingResult:
    cases = [study for study in studies if name in study.findings]
    unknown = sum(name in study.labels and not study.labels[name].weight for study in studies)
    return FindingResult(
        name,
        change,
        assessed,
        len(cases),
        len(studies) - len(cases) - unknown,
        cases_needed(name, assessed=assessed),
        boxes=sum(name in _marked(study) for study in cases),
    )


def _marked(study: ExaminedStudy) -> set[str]:
    return {mark.finding for view in study.views for mark in view.marks}


def _with_blank_records(
    records: Sequence[FindingRecord], names: Sequence[str]
) -> list[FindingRecord]:
    blank = (FindingRecord(name, NEVER, False, 0, None, 0, 0) for name in names[len(records) :])
    return [*records, *blank]


def _padded(probabilities: Sequence[Sequence[float]], findings: int) -> NDArray[np.float64]:
    """Return the studies' probabilities, with those of a blank map for each further finding."""
    known = np.array(probabilities, np.float64)
    return np.pad(
        known, ((0, 0), (0, findings - known.shape[1])), constant_values=BLANK_PROBABILITY
    )
