"""Fine-tuning of the image model on the findings that a site's reports state.

They train the finding head, so that the map which the reader sees stays the prediction. With many
studies the feature pyramid learns too. The backbone stays as it is, and so do the masks.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hrgr_core.datasets.collection import CollectionImage
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.findings import FindingCounts, roc_auc
from hrgr_core.model.devices import mixed_precision, to_device
from hrgr_core.model.image_model import MAP_CHANNELS, ImageModel, MapHead, pooled, study_logits
from hrgr_core.model.manifest import GRAVE, MIN_AUC, MIN_RECALL, FindingRecord
from hrgr_core.model.settings import TuningSettings
from hrgr_core.training.augmentation import random_framing, reprocessed
from hrgr_core.training.data import read_films
from hrgr_core.training.loop import Loss, Step, epochs_for, fit
from hrgr_core.training.pretraining import label_loss
from hrgr_core.training.tuning.agent_tuning import step_reporter, tuning_plan
from hrgr_core.training.tuning.events import TUNING_ENCODER, Advanced, OnAdvance
from hrgr_core.training.tuning.studies import ExaminedStudy, label_matrix

MIN_EXAMPLES = 20
"""The fewest studies with a finding, and without it, on which its detection is tuned."""
_FOLDS = 4
_HEAD_STEPS, _HEAD_RATE, _HEAD_DECAY = 200, 0.01, 0.5
_MIN_F1_GAIN = 0.02
_MOST_DENIED = 0.05
# The bar is high: an assessed finding's denials are no longer marked, and each run tries again.
_AUC_TO_PROMOTE, _PRECISION_TO_PROMOTE = 0.9, 0.5


def teachable(truth: Tensor) -> Tensor:
    """Return whether each finding has enough cases and controls, given (studies, findings)."""
    return truth.sum(0).minimum((~truth).sum(0)) >= MIN_EXAMPLES


def tune_head(
    image: ImageModel,
    records: Sequence[FindingRecord],
    studies: Sequence[ExaminedStudy],
    settings: TuningSettings,
    checkpoint_path: Path,
    on_advance: OnAdvance,
) -> tuple[FindingRecord, ...]:
    """Change the maps of the findings for which cross-validation shows that it helps.

    Return the records, of which those of the changed findings are new.
    """
    truth = label_matrix(studies, image.findings)
    chosen = teachable(truth).nonzero()[:, 0].tolist()
    if not chosen:
        return tuple(records)
    device = image.device
    numbers = {p: n for n, p in enumerate(dict.fromkeys(s.source.patient for s in studies))}
    folds = torch.tensor([numbers[study.source.patient] % _FOLDS for study in studies])
    # One change is fitted without each fold, and a last one with all the studies.
    changes = MapHead(MAP_CHANNELS, (_FOLDS + 1) * len(chosen)).to(device)
    left_out = (folds[:, None] == torch.arange(_FOLDS + 1))[..., None]
    targets = torch.where(left_out, -1.0, truth[:, None, chosen].float()).to(device)

    def logits_of(study: ExaminedStudy) -> Tensor:
        """Return the calibrated logits of the chosen findings under each change."""
        features = study.features.to(device).float()
        maps = image.finding_head(features).detach()[:, None].repeat(1, _FOLDS + 1, 1, 1, 1)
        maps[:, :, chosen] += changes(features).unflatten(1, (_FOLDS + 1, len(chosen)))
        return image.calibrated(
            study_logits(pooled(maps), study.views, image.findings), study.ratio
        )[:, chosen]

    def loss_of(batch: Sequence[int], step: Step) -> Loss:
        logits = torch.stack([logits_of(studies[index]) for index in batch])
        return Loss(label_loss(logits, targets[list(batch)]) / len(batch) / _FOLDS)

    epochs = epochs_for(_HEAD_STEPS, len(studies), settings.batch_size)
    fit(
        changes,
        torch.optim.Adam(changes.parameters()),
        range(len(studies)),
        loss_of,
        replace(tuning_plan(settings, epochs, _HEAD_RATE), pull_to_start=_HEAD_DECAY),
        checkpoint_path=checkpoint_path,
        on_step=step_reporter(TUNING_ENCODER, on_advance),
    )
    with torch.no_grad():
        unseen = torch.stack([logits_of(s)[f] for s, f in zip(studies, folds, strict=True)])
        as_parent = torch.tensor([study.probabilities for study in studies])[:, chosen]
        updated, head = list(records), image.finding_head
        for column, index in enumerate(chosen):
            before, after = (
                _measured(records[index], scores[:, column].numpy(), truth[:, index].numpy())
                for scores in (as_parent, unseen.sigmoid().cpu())
            )
            if _helps(before, after):
                updated[index] = after
                head.weight[index] += changes.weight[_FOLDS * len(chosen) + column]
                head.bias[index] += changes.bias[_FOLDS * len(chosen) + column]
    return tuple(updated)


def tune_pyramid(
    image: ImageModel,
    studies: Sequence[ExaminedStudy],
    settings: TuningSettings,
    checkpoint_path: Path,
    on_advance: OnAdvance,
) -> None:
    """Train the feature pyramid and the finding head on the studies' augmented films.

    A finding that the site has seldom seen is held to the parent's probabilities.
    """
    device, truth = image.device, label_matrix(studies, image.findings)
    as_parent = torch.tensor([study.probabilities for study in studies])
    targets = torch.where(teachable(truth), truth.float(), as_parent).to(device)
    files = [CollectionImage(path) for study in studies for path in study.images]
    placed = iter(read_films(files, image.side, checkpoint_path.parent))
    pictures = []
    for study in studies:
        own = []
        for orientation in study.orientations:
            if isinstance(film := next(placed), str):
                raise HrgrError(film)
            own.append(orientation.apply(film.picture))
        pictures.append(own)
        on_advance(Advanced(TUNING_ENCODER, 0, 1))

    def loss_of(batch: Sequence[int], step: Step) -> Loss:
        images = to_device(np.stack([p for index in batch for p in pictures[index]]), device)
        framing = random_framing(len(images), device)
        images = reprocessed(framing.apply(images[:, None] / 255, image.side))
        with mixed_precision(device):
            with torch.no_grad():
                levels = image.encoder(images)
            maps = image.finding_head(image.pyramid(levels))
        by_study = torch.split(pooled(maps), [len(pictures[index]) for index in batch])
        logits = [
            image.calibrated(
                study_logits(by_view, studies[index].views, image.findings), studies[index].ratio
            )
            for index, by_view in zip(batch, by_study, strict=True)
        ]
        return Loss(label_loss(torch.stack(logits), targets[list(batch)]) / len(batch))

    trained = torch.nn.ModuleList([image.pyramid, image.finding_head])
    fit(
        trained,
        torch.optim.Adam(trained.parameters(), fused=True),
        range(len(studies)),
        loss_of,
        tuning_plan(settings, settings.encoder_epochs, settings.encoder_learning_rate),
        checkpoint_path=checkpoint_path,
        on_step=step_reporter(TUNING_ENCODER, on_advance),
    )


def _measured(
    record: FindingRecord, probabilities: NDArray[np.floating], truth: NDArray[np.bool_]
) -> FindingRecord:
    counts = FindingCounts.from_marks(probabilities >= record.threshold, truth)
    auc = roc_auc(truth, probabilities) or 0.0
    is_convincing = auc >= _AUC_TO_PROMOTE and counts.precision >= _PRECISION_TO_PROMOTE
    assessed = auc >= MIN_AUC and counts.recall >= MIN_RECALL and (record.assessed or is_convincing)
    rule_out = min(float(np.quantile(probabilities[truth], _MOST_DENIED)), record.threshold / 2)
    return replace(
        record,
        assessed=assessed,
        positives=counts.true,
        auc=round(auc, 4),
        precision=round(counts.precision, 4),
        recall=round(counts.recall, 4),
        rule_out=round(rule_out, 4) if assessed and record.name in GRAVE else None,
    )


def _helps(before: FindingRecord, after: FindingRecord) -> bool:
    """Return whether F1 rose on patients that the fit had not seen, without any loss of recall."""

    def f1(record: FindingRecord) -> float:
        return 2 * record.precision * record.recall / max(record.precision + record.recall, 1e-9)

    gains = f1(after) >= f1(before) + _MIN_F1_GAIN
    return after.assessed and gains and after.recall >= before.recall
