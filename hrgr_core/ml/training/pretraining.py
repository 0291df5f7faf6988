"""Encoder pretraining as multi-label classification (the supplement's section 2)."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from hrgr_core.metrics.ranking import roc_auc
from hrgr_core.ml.settings import EncoderSettings
from hrgr_core.ml.training.augmentation import augmented
from hrgr_core.ml.training.checkpoint import Checkpoint
from hrgr_core.ml.training.schedule import Step, descend, one_cycle, steps
from hrgr_core.ml.vision.classifier import FindingClassifier, view_owners
from hrgr_core.ml.vision.encoder import Encoder, resized
from hrgr_core.progress import OnProgress, Progress

_MIN_TERM_STUDIES = 25
_TERM_LOSS_WEIGHT = 0.3
_VIEW_LOSS_WEIGHT = 0.5
_MIN_POSITIVES_TO_SCORE = 10


@dataclass(frozen=True)
class LabelledStudy:
    images: Tensor
    """(views, 256, 256) bytes."""
    lateral: tuple[bool, ...]
    findings: frozenset[str]
    terms: frozenset[str]
    """Further labels, learned only because they shape the features."""


class _Network(nn.Module):
    def __init__(self, encoder: Encoder, findings: int, terms: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.findings = FindingClassifier(encoder.summary_channels, findings, dropout=0.2)
        # One more label, "any finding", so that the head exists where there are no terms.
        self.terms = FindingClassifier(encoder.summary_channels, terms + 1, dropout=0.2)


def pretrain_encoder(
    train: Sequence[LabelledStudy],
    val: Sequence[LabelledStudy],
    findings: Sequence[str],
    settings: EncoderSettings,
    *,
    seed: int,
    device: torch.device,
    checkpoint_path: Path,
    on_progress: OnProgress,
) -> tuple[Encoder, FindingClassifier]:
    """The encoder and classifier of the full-size epoch with the best AUC on `val`."""
    counts = Counter(term for study in train for term in study.terms)
    terms = sorted(term for term, count in counts.items() if count >= _MIN_TERM_STUDIES)
    finding_targets = _targets([s.findings for s in train], findings).to(device)
    any_finding = finding_targets.amax(1, keepdim=True)
    term_targets = torch.cat([_targets([s.terms for s in train], terms).to(device), any_finding], 1)

    torch.manual_seed(seed)
    weights = "random" if checkpoint_path.exists() else settings.weights
    network = _Network(Encoder(settings.backbone, weights), len(findings), len(terms))
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    for head, targets in ((network.findings, finding_targets), (network.terms, term_targets)):
        head.whole_image.bias.data = targets.mean(0).logit(eps=1e-3)
    frozen = network.encoder.stages[: settings.frozen_stages].requires_grad_(False)
    averaged = copy.deepcopy(network).eval()
    optimizer = _optimizer(network, settings)
    checkpoint = Checkpoint(checkpoint_path, nn.ModuleList([network, averaged]), optimizer)

    sizes = settings.epoch_sizes
    for step in steps(len(train), settings.batch_size, len(sizes), seed, checkpoint.step):
        network.train()
        frozen.eval()
        batch = [train[index] for index in step.examples]
        images = resized(torch.cat([s.images for s in batch]).to(device), sizes[step.epoch])
        lateral = torch.tensor([flag for s in batch for flag in s.lateral], device=device)
        features = network.encoder(augmented(images, lateral, torch.default_generator))
        owners = view_owners([len(s.images) for s in batch], device)
        loss = _loss(network.findings(features, owners), finding_targets[step.examples], owners)
        loss += _TERM_LOSS_WEIGHT * _loss(
            network.terms(features, owners), term_targets[step.examples], owners
        )
        descend(optimizer, loss, _learning_rate(step, settings))
        _follow(averaged, network, min(settings.average_decay, step.number / (step.number + 10)))

        checkpoint.step, note = step.number + 1, ""
        if step.ends_epoch:
            auc = _mean_auc(averaged, val, findings, sizes[step.epoch], device)
            if sizes[step.epoch] == sizes[-1]:
                checkpoint.keep_if_best(averaged, auc)
            checkpoint.save()
            note = f"epoch {step.epoch + 1}: mean AUC {auc:.3f} on val"
        checkpoint.save_if_due()
        on_progress(Progress("Pretraining the encoder", checkpoint.step, step.total, note))
    averaged.load_state_dict(checkpoint.best_weights)
    return averaged.encoder, averaged.findings


def _targets(labelled: Sequence[frozenset[str]], names: Sequence[str]) -> Tensor:
    return torch.tensor([[float(name in labels) for name in names] for labels in labelled])


def _loss(logits: tuple[Tensor, Tensor], targets: Tensor, owners: Tensor) -> Tensor:
    """Views are also scored alone, since many studies have only one."""
    by_study, by_view = logits
    study_loss = binary_cross_entropy_with_logits(by_study, targets)
    view_loss = binary_cross_entropy_with_logits(by_view, owners.T.float() @ targets)
    return (study_loss + _VIEW_LOSS_WEIGHT * view_loss) * targets.shape[1]


def _optimizer(network: nn.Module, settings: EncoderSettings) -> torch.optim.Optimizer:
    trained = [p for p in network.parameters() if p.requires_grad]
    groups = [
        {"params": [p for p in trained if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0},
    ]
    if settings.optimizer == "sgd_steps":
        return torch.optim.SGD(groups, lr=settings.learning_rate, momentum=0.9)
    return torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)


def _learning_rate(step: Step, settings: EncoderSettings) -> float:
    if settings.optimizer == "sgd_steps":
        return settings.learning_rate * 0.1 ** (step.epoch // 10)
    return settings.learning_rate * one_cycle(step)


@torch.no_grad()
def _follow(averaged: nn.Module, trained: nn.Module, decay: float) -> None:
    for kept, new in zip(
        averaged.state_dict().values(), trained.state_dict().values(), strict=True
    ):
        if kept.is_floating_point():
            kept.lerp_(new, 1 - decay)


@torch.no_grad()
def _mean_auc(
    network: _Network,
    studies: Sequence[LabelledStudy],
    findings: Sequence[str],
    side: int,
    device: torch.device,
) -> float:
    """Over the findings with enough positives to measure; over all where none has."""
    batches = []
    for start in range(0, len(studies), 8):
        batch = studies[start : start + 8]
        features = network.encoder(resized(torch.cat([s.images for s in batch]).to(device), side))
        owners = view_owners([len(s.images) for s in batch], device)
        batches.append(network.findings(features, owners)[0].cpu())
    logits, truth = torch.cat(batches), _targets([s.findings for s in studies], findings)
    common = (truth.sum(0) >= _MIN_POSITIVES_TO_SCORE).nonzero()[:, 0].tolist()
    aucs = [roc_auc(truth[:, i], logits[:, i]) for i in common or range(len(findings))]
    measured = [auc for auc in aucs if auc is not None]
    return sum(measured) / len(measured) if measured else 0.5
