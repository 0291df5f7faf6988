"""Fitting the gate on a finished encoder."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from hrgr_core.imaging.views import View
from hrgr_core.model.feature_cache import FeatureCache
from hrgr_core.model.format1 import ImageModel, gate_vectors
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.training.logistic import fit_standardised_logistic
from hrgr_core.training.other_pictures import Picture, from_elsewhere, not_a_chest

_MOST_FILMS = 1200
_WEIGHT_DECAY = 3e-3
_SHRINKAGE = 0.02
# Other hospitals' films lie further out than the collection's own val films do.
_DISTANCE_MARGIN = 1.3
_VAL_SHARE_DECLINED = 0.005


def fit_gate(
    model: ImageModel,
    cache: FeatureCache,
    train: Sequence[tuple[Picture, View]],
    val: Sequence[Picture],
    *,
    seed: int,
    on_progress: OnProgress,
) -> None:
    random = np.random.default_rng(seed)
    chosen = [train[index] for index in random.permutation(len(train))[:_MOST_FILMS]]
    films, views = [film for film, _ in chosen], [view for _, view in chosen] * 2
    done, total = 0, 3 * len(films) + len(val)

    def vectors(
        pictures: Sequence[Picture],
        change: Callable[[Picture, np.random.Generator], Picture] | None = None,
    ) -> Tensor:
        nonlocal done
        parts = []
        for start in range(0, len(pictures), 8):
            batch = pictures[start : start + 8]
            features = (
                model.encode([change(p, random) for p in batch])
                if change
                else cache.features(batch)
            )
            parts.append(gate_vectors(model.together(features)))
            done += len(batch)
            on_progress(Progress("Learning to tell chest films", done, total))
        return torch.cat(parts)

    chests = torch.cat([vectors(films), vectors(films, from_elsewhere)])
    others, held_out = vectors(films, not_a_chest), vectors(val)
    gate = model.gate
    gate.mean, gate.scale = chests.mean(0), chests.std(0) + 0.02
    chests, others, held_out = map(gate.standardised, (chests, others, held_out))

    everything = torch.cat([chests, others])
    _fit_probe(gate.chest, everything, torch.arange(len(everything)) < len(chests))
    gate.tells_views = torch.tensor(View.FRONTAL in views and View.LATERAL in views)
    if gate.tells_views:
        known = torch.tensor([view != View.UNKNOWN for view in views])
        lateral = torch.tensor([view == View.LATERAL for view in views])
        _fit_probe(gate.lateral, chests[known], lateral[known])

    texture = chests[:, : len(gate.centre)].cpu()
    variances, axes = torch.linalg.eigh(texture.T.cov())
    gate.centre = texture.mean(0).to(model.device)
    gate.whitening = (axes / (variances + _SHRINKAGE).sqrt()).to(model.device)
    with torch.no_grad():
        gate.min_chest_logit = gate.chest(held_out).quantile(_VAL_SHARE_DECLINED).clamp(max=0)
        furthest = gate.distance(held_out).quantile(1 - _VAL_SHARE_DECLINED)
        gate.max_distance = (
            furthest.maximum(gate.distance(chests).quantile(0.99)) * _DISTANCE_MARGIN
        )


def _fit_probe(probe: nn.Linear, inputs: Tensor, truth: Tensor) -> None:
    weight, bias = fit_standardised_logistic(
        inputs, truth[:, None], 0.0, weight_prior=_WEIGHT_DECAY * len(inputs), bias_prior=0.0
    )
    probe.load_state_dict({"weight": weight, "bias": bias})
