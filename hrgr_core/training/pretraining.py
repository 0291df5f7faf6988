"""Encoder pretraining as multi-label classification (the supplement's section 2)."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.evaluation.ranking import roc_auc
from hrgr_core.model.format1 import Encoder, FindingClassifier, resized, shrunk, view_owners
from hrgr_core.model.settings import EncoderSettings
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.training.augmentation import augmented, reprocessed
from hrgr_core.training.checkpoint import Checkpoint
from hrgr_core.training.pretraining_network import PretrainingNetwork
from hrgr_core.training.process_group import process_group
from hrgr_core.training.schedule import Step, descend, one_cycle, steps

_MIN_TERM_STUDIES = 25
_MIN_POSITIVES_TO_SCORE = 10


@dataclass(frozen=True)
class LabelledStudy:
    images: Tensor
    """(views, 256, 256) bytes."""
    lateral: tuple[bool, ...]
    findings: frozenset[str]
    terms: frozenset[str]
    """Further labels, learned only because they shape the features."""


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
    """The encoder and classifier of the full-size epoch with the best AUC on `val`.

    Under `torchrun` every process calls this, and only the leader's result is of use.
    """
    team, sizes = process_group(), settings.epoch_sizes
    if min(len(train), settings.batch_size) < team.size:
        raise HrgrError(
            f"A batch is too small for {team.size} processes to share; raise encoder.batch_size."
        )
    finding_targets = _targets([s.findings for s in train], findings).to(device)
    # One more label, "any finding", so that the second head exists where there are no terms.
    any_finding = finding_targets.amax(1, keepdim=True)
    term_targets = torch.cat([_term_targets(train).to(device), any_finding], 1)

    torch.manual_seed(seed)
    encoder = Encoder(settings.backbone, "random" if checkpoint_path.exists() else settings.weights)
    network = PretrainingNetwork(encoder, finding_targets.mean(0), term_targets.mean(0))
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    frozen = encoder.stages[: settings.frozen_stages].requires_grad_(False)
    averaged = copy.deepcopy(network).eval()
    optimizer = _optimizer(network, settings)
    checkpoint = Checkpoint(checkpoint_path, nn.ModuleList([network, averaged]), optimizer)

    def learn(step: Step, loss_of: nn.Module) -> None:
        network.train()
        frozen.eval()
        if not team.leads:
            torch.manual_seed(torch.initial_seed() + (team.rank << 32))
        own = team.share(step.examples)
        random = np.random.default_rng([seed, step.number, team.rank])
        batch = [_varied(train[index], settings.kept_laterals, random) for index in own]
        images, owners = _augmented_views(batch, sizes[step.epoch], device)
        loss = loss_of(images, owners, finding_targets[own], term_targets[own])
        weight = team.size * len(own) / len(step.examples)  # Shares can differ by a study.
        descend(optimizer, weight * loss, _learning_rate(step, settings))

    def keep(step: Step) -> None:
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

    with team.assembled(device):
        if not team.agrees((checkpoint_path.name, checkpoint.step)):
            cause = "every process must be given the same data and settings, and see this folder"
            raise FileError(checkpoint_path.parent, cause)
        shared = team.synchronised(network)
        for step in steps(len(train), settings.batch_size, len(sizes), seed, checkpoint.step):
            learn(step, shared)
            if team.leads:
                keep(step)
    if team.leads:
        averaged.load_state_dict(checkpoint.best_weights)
    return averaged.encoder, averaged.findings


def _varied(
    study: LabelledStudy, kept_laterals: float, random: np.random.Generator
) -> LabelledStudy:
    keeps_lateral = all(study.lateral) or random.random() < kept_laterals
    kept = [i for i, lateral in enumerate(study.lateral) if keeps_lateral or not lateral]
    images = np.stack([reprocessed(study.images[i].numpy(), random) for i in kept])
    lateral = tuple(study.lateral[i] for i in kept)
    return replace(study, images=torch.from_numpy(images), lateral=lateral)


def _augmented_views(
    batch: Sequence[LabelledStudy], side: int, device: torch.device
) -> tuple[Tensor, Tensor]:
    """The encoder's input, and which study owns each view."""
    images = torch.cat([study.images for study in batch]).to(device)[:, None] / 255
    lateral = torch.tensor([flag for study in batch for flag in study.lateral], device=device)
    owners = view_owners([len(study.images) for study in batch], device)
    return shrunk(augmented(images, lateral, torch.default_generator), side), owners


def _targets(labelled: Sequence[frozenset[str]], names: Sequence[str]) -> Tensor:
    return torch.tensor([[float(name in labels) for name in names] for labels in labelled])


def _term_targets(studies: Sequence[LabelledStudy]) -> Tensor:
    counts = Counter(term for study in studies for term in study.terms)
    terms = sorted(term for term, count in counts.items() if count >= _MIN_TERM_STUDIES)
    return _targets([study.terms for study in studies], terms)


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
    network: PretrainingNetwork,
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
