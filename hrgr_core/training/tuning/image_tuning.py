"""Training the finding maps on a site's films.

The site has none of the films that the model first learned from, so what is trained is a copy of
the layers that make the maps. A finding that the site cannot teach keeps exactly the map it had.
One that the model already knew gets a blend of its old map and its new one, which keeps some of
what other hospitals taught (Wortsman et al., "Robust fine-tuning of zero-shot models", 2022).
"""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.model.devices import images_on, mixed_precision, on_device, to_device
from hrgr_core.model.encoders import resized
from hrgr_core.model.image_model import (
    MAP_CHANNELS,
    ImageModel,
    MapHead,
    TunedMaps,
    pooled,
    ratio_term,
    study_logits,
)
from hrgr_core.model.memory import in_batches
from hrgr_core.model.places import locate
from hrgr_core.model.settings import TuningSettings
from hrgr_core.training.augmentation import Framing, random_framing, reprocessed
from hrgr_core.training.data import PLANE_SIDE, Film
from hrgr_core.training.loop import Loss, Step, fit
from hrgr_core.training.pretraining import layer_rates, region_loss
from hrgr_core.training.tuning.events import TUNING_MAPS, OnAdvance
from hrgr_core.training.tuning.folds import Fold, cross_validate, fold_plan
from hrgr_core.training.tuning.showings import (
    TILES_ACROSS,
    Mosaic,
    Showing,
    Tile,
    WholeFilm,
    draw_showings,
    pictures_of,
)
from hrgr_core.training.tuning.studies import ExaminedStudy, LabelTable

BLANK_PROBABILITY = 0.05
"""What the map of a new finding says before it is trained."""
_TUNED_SHARE = 0.7
"""The new map's share in the blend."""
_REGION_WEIGHT = 2.0
_TILE_WEIGHT, _TILE_STRIDE = 0.5, 32
_FILMS_TO_START_FROM, _RIDGE = 60, 0.05
_HEAD_RATE, _OFFSET_RATE = 3.0, 30.0
_SCORED_AT_ONCE = {"cpu": 4, "cuda": 32, "mps": 8}

_REPROCESSED_SHARE = 0.3
"""The site's own look is the one to learn, so most films keep it."""

_USUAL_COST = 11.2e6 * 288**2
"""What a film costs the starter, in weights times pixels."""
_HEAVY_COST = 4
_CPU_SHOWINGS, _CPU_SHOWINGS_FOR_NEW, _GPU_SHOWINGS = (400, 4000), 1000, (4000, 60_000)
_CPU_EPOCHS, _GPU_EPOCHS = 2, 8
_STUDIES_FOR_ALL_LAYERS = 1000
_USUAL_DEPTH, _DEPTH_FOR_NEW = 0.75, 0.92
_USUAL_RATES, _RATES_FOR_NEW = (0.3, 0.4), (0.7, 0.25)


@dataclass(frozen=True)
class Effort:
    """How much of the network each fold trains, and for how long."""

    showings: int
    """The number of films and mosaics that it is shown, repeats included."""
    depth: float
    """The share of the backbone's layers that learn, counted from its last."""
    batch_size: int
    backbone_rates: tuple[float, float]
    """The shares of the learning rate that the backbone's first and last layers get."""


def effort_for(
    model: ImageModel,
    studies: int,
    taught: NDArray[np.bool_],
    device_type: str,
    settings: TuningSettings,
) -> Effort:
    """Choose the effort by the data and the device, unless the settings fix it.

    The first layers are the dearest to train, and few films cannot improve them. A new finding
    does need them, since its edges may be ones that they have learned to pass over.
    """
    has_new = bool((taught & _is_new(_latest(model))).any())
    depth = _DEPTH_FOR_NEW if has_new else _USUAL_DEPTH
    cost = sum(p.numel() for p in model.encoder.parameters()) * model.side**2 / _USUAL_COST
    if device_type == "cpu":
        (least, most), epochs = _CPU_SHOWINGS, _CPU_EPOCHS
        least = _CPU_SHOWINGS_FOR_NEW if has_new else least
        depth, batch_size = 0.0 if cost > _HEAVY_COST else depth, 4 if has_new else 8
    else:
        # In full batches, a new finding would get fewer steps here than on a CPU.
        (least, most), epochs, batch_size = _GPU_SHOWINGS, _GPU_EPOCHS, 8 if has_new else 32
        depth = 1.0 if studies >= _STUDIES_FOR_ALL_LAYERS else depth
    showings = int(max(min(epochs * studies, most / max(cost, 1)), least))
    return Effort(
        showings if settings.image_showings is None else settings.image_showings,
        depth if settings.image_depth is None else settings.image_depth,
        settings.image_batch_size or batch_size,
        _RATES_FOR_NEW if has_new else _USUAL_RATES,
    )


@torch.no_grad()
def with_findings(model: ImageModel, findings: Sequence[str]) -> ImageModel:
    """Return a copy of the model that has a blank map for each further finding."""
    grown, known = copy.deepcopy(model), len(model.findings)
    grown.findings = tuple(findings)
    further = len(findings) - known
    for layers in (grown, *grown.tuned):
        old, head = layers.get_submodule("finding_head"), MapHead(MAP_CHANNELS, len(findings))
        head.to(model.device).bias.fill_(math.log(BLANK_PROBABILITY / (1 - BLANK_PROBABILITY)))
        head.weight[:known], head.bias[:known] = old.parameters()
        layers.finding_head = head
    for tuned in grown.tuned:
        tuned.register_buffer("shares", functional.pad(tuned.get_buffer("shares"), (0, further)))
    for name, blank in (("slope", 1.0), ("intercept", 0.0), ("ratio_weight", 0.0)):
        values = functional.pad(model.get_buffer(name), (0, further), value=blank)
        grown.register_buffer(name, values)
    return on_device(grown, model.device).eval()


class Scores(NamedTuple):
    """What an image model makes of some studies."""

    logits: NDArray[np.float32]
    """(studies, findings), through the untuned model's calibration."""
    is_placed: NDArray[np.bool_]
    """(studies, findings): whether the map peaks inside the finding's annotation."""


def tune_maps(
    model: ImageModel,
    studies: Sequence[ExaminedStudy],
    films: Sequence[tuple[Film, ...]],
    labels: LabelTable,
    untuned: NDArray[np.float32],
    taught: NDArray[np.bool_],
    effort: Effort,
    settings: TuningSettings,
    checkpoint: Callable[[str], Path],
    on_advance: OnAdvance,
) -> tuple[TunedMaps, Scores]:
    """Return the tuned layers, and each study's scores with the copy that did not learn from it.

    `untuned` are the model's logits. Only the `taught` findings learn, and only their maps change.
    """
    start = TunedMaps(_latest(model)).eval()
    is_new = _is_new(start)
    start.shares = to_device(taught * np.where(is_new, 1, _TUNED_SHARE), model.device)
    scores = Scores(untuned.copy(), np.zeros(untuned.shape, bool))

    def train_and_test(tuned: TunedMaps, fold: Fold) -> None:
        own, shown = labels.of_rows(fold.learns), list(compress(films, fold.learns))
        showings = draw_showings(
            shown, own, model.findings, taught, is_new, effort.showings, settings.seed
        )
        _start_new_maps(tuned, model.findings, showings)
        objective = _Objective(tuned, model, _offsets(own, untuned[fold.learns], taught))

        def loss_of(batch: Sequence[Showing], step: Step) -> Loss:
            return Loss(objective(batch))

        fit(
            objective.eval(),  # Batches are too small to say anything of their statistics.
            _optimizer(objective, effort),
            showings,
            loss_of,
            fold_plan(settings, effort.batch_size),
            checkpoint_path=checkpoint(f"maps-{fold.number}"),
            on_step=fold.on_step,
            pictures_of=pictures_of,
        )
        tested = [studies[at] for at in fold.tested], [films[at] for at in fold.tested]
        logits, scores.is_placed[fold.tested] = score(with_tuned(model, tuned), *tested)
        scores.logits[fold.tested] = np.where(taught, logits, untuned[fold.tested])

    return cross_validate(start, labels.folds, train_and_test, TUNING_MAPS, on_advance), scores


def with_tuned(model: ImageModel, tuned: TunedMaps) -> ImageModel:
    """Return a copy of the model that blends in the tuned layers' maps."""
    result = copy.deepcopy(model)
    result.tuned.append(tuned)
    return result


@torch.no_grad()
def score(
    model: ImageModel, studies: Sequence[ExaminedStudy], films: Sequence[tuple[Film, ...]]
) -> Scores:
    """Run the model on the studies, as a draft would."""

    def see(batch: Sequence[Film]) -> Tensor:
        pictures = [film.picture for film in batch]
        features = model.encode(pictures, fast=True)
        return model.finding_maps(pictures, features.maps, fast=True).cpu()

    every = [film for own in films for film in own]
    seen = chain.from_iterable(in_batches(every, see, _SCORED_AT_ONCE[model.device.type]))
    logits, is_placed = [], np.zeros((len(studies), len(model.findings)), bool)
    for row, own in enumerate(films):
        maps, views = torch.stack([next(seen) for _ in own]), [film.view for film in own]
        logits.append(study_logits(pooled(maps), views, model.findings))
        for film, its_maps in zip(own, maps, strict=True):
            for column, name in enumerate(model.findings):
                if name in film.regions:
                    x, y = locate(its_maps[column], None, 0).peak
                    inside = film.regions[name][int(y * PLANE_SIDE), int(x * PLANE_SIDE)]
                    is_placed[row, column] |= bool(inside)
    terms = torch.tensor([[ratio_term(study.ratio)] for study in studies])
    calibrated = torch.stack(logits) * model.slope.cpu() + model.intercept.cpu()
    return Scores((calibrated + terms * model.ratio_weight.cpu()).numpy(), is_placed)


class _Objective(nn.Module):
    """The layers that are being tuned, with their loss."""

    def __init__(self, tuned: TunedMaps, model: ImageModel, offsets: NDArray[np.float32]) -> None:
        super().__init__()
        self.tuned = tuned
        # These take up how common each finding is here, so that the maps need not move for that.
        self.offsets = nn.Parameter(to_device(offsets, model.device))
        self._findings, self._side, self._device = model.findings, model.side, model.device
        self._slope, self._intercept = model.slope, model.intercept

    def forward(self, batch: Sequence[Showing]) -> Tensor:
        """Return the mean loss of the showings, each augmented."""
        whole = [each for each in batch if isinstance(each, WholeFilm)]
        tiles = [tile for each in batch if isinstance(each, Mosaic) for tile in each.tiles]
        losses = [self._loss_of_films(whole)] if whole else []
        losses += [_TILE_WEIGHT * self._loss_of_tiles(tiles)] if tiles else []
        return torch.stack(losses).sum() / len(batch)

    def _loss_of_tiles(self, tiles: Sequence[Tile]) -> Tensor:
        """Return the summed loss of the tiles, which are shown as mosaics.

        The pyramid normalises over a whole picture, so a tile alone would look unlike any film.
        """
        device, across = self._device, TILES_ACROSS
        side = _TILE_STRIDE * max(round(self._side / across / _TILE_STRIDE), 1)
        transforms, mirrored = random_framing(len(tiles), device)
        centres = to_device([tile.centre for tile in tiles], device)[..., None] * 2 - 1
        framing = Framing(
            torch.cat([transforms[..., :2] * side / self._side, centres], 2), mirrored
        )
        images = framing.apply(images_on([tile.picture for tile in tiles], device), side)
        images = images.view(-1, across, across, side, side).transpose(2, 3)
        mosaics = _sometimes_reprocessed(images.reshape(-1, 1, across * side, across * side))
        with mixed_precision(device):
            maps = self.tuned(mosaics)
        cells = maps.shape[-1] // across
        maps = maps[..., : across * cells, : across * cells].unflatten(3, (across, cells))
        maps = maps.unflatten(2, (across, cells)).permute(0, 2, 4, 1, 3, 5).flatten(0, 2)
        columns = to_device([tile.finding for tile in tiles], device)
        maps = maps[torch.arange(len(tiles), device=device), columns]
        # This is the logit of a film that shows nothing outside the tile.
        logits = pooled(functional.pad(maps, (cells,) * 4, value=-1e4))
        logits = logits * self._slope[columns] + (self._intercept + self.offsets)[columns]
        targets = to_device([float(tile.region is not None) for tile in tiles], device)
        loss = functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        regions = {row: tile.region for row, tile in enumerate(tiles) if tile.region is not None}
        if regions:
            rows = to_device([*regions], device)
            planes = framing.apply(images_on([*regions.values()], device), side, rows)
            loss = loss + _REGION_WEIGHT * region_loss(maps[rows], planes, torch.zeros_like(rows))
        return loss

    def _loss_of_films(self, batch: Sequence[WholeFilm]) -> Tensor:
        device = self._device
        framing = random_framing(len(batch), device)
        images = images_on([showing.film.picture for showing in batch], device)
        images = _sometimes_reprocessed(framing.apply(images, self._side))
        with mixed_precision(device):
            maps = self.tuned(images)
        loss = functional.binary_cross_entropy_with_logits(
            pooled(maps) * self._slope + self._intercept + self.offsets,
            to_device(np.stack([showing.targets for showing in batch]), device),
            to_device(np.stack([showing.weights for showing in batch]), device),
            reduction="sum",
        )
        outlined = [
            (row, self._findings.index(name), plane)
            for row, showing in enumerate(batch)
            for name, plane in showing.film.regions.items()
        ]
        if outlined:
            rows, columns = to_device([each[:2] for each in outlined], device).T
            planes = images_on([each[2] for each in outlined], device)
            regions = framing.apply(planes, PLANE_SIDE, rows)
            # A reader need not box every place that shows the finding.
            is_complete = torch.zeros_like(rows)
            loss = loss + _REGION_WEIGHT * region_loss(maps[rows, columns], regions, is_complete)
        return loss


def _sometimes_reprocessed(images: Tensor) -> Tensor:
    draws = torch.rand(len(images), 1, 1, 1, device=images.device)
    return torch.where(draws < _REPROCESSED_SHARE, reprocessed(images), images)


def _optimizer(objective: _Objective, effort: Effort) -> torch.optim.Optimizer:
    """Freeze the backbone's first layers, and give each of the others its learning rate."""
    backbone = list(objective.tuned.encoder.parameters())
    for weight in backbone[: round((1 - effort.depth) * len(backbone))]:
        weight.requires_grad_(False)
    shares = layer_rates(backbone, *effort.backbone_rates)
    shares |= dict.fromkeys(objective.tuned.finding_head.parameters(), _HEAD_RATE)
    shares[objective.offsets] = _OFFSET_RATE
    groups: dict[float, list[Tensor]] = {}
    for weight in (each for each in objective.parameters() if each.requires_grad):
        groups.setdefault(shares.get(weight, 1.0), []).append(weight)
    return torch.optim.Adam(
        [{"params": weights, "rate_share": share} for share, weights in groups.items()], fused=True
    )


@torch.no_grad()
def _start_new_maps(tuned: TunedMaps, findings: Sequence[str], showings: Sequence[Showing]) -> None:
    """Start each blank map as the linear discriminant of its annotated cells from all the others.

    From a blank map no gradient reaches the encoder, and a short run would be half over before the
    map had found its way (Kumar et al., "Fine-tuning can distort pretrained features", 2022).
    """
    films = {id(s.film): s.film for s in showings if isinstance(s, WholeFilm)}.values()
    head, device = tuned.finding_head, tuned.shares.device

    def cells_of(batch: Sequence[Film]) -> Tensor:
        with mixed_precision(device):
            features = tuned.features(images_on([film.picture for film in batch], device))
        return features.float().cpu()

    for column in np.flatnonzero(_is_new(tuned)).tolist():
        name = findings[column]
        marked = [film for film in films if name in film.regions][:_FILMS_TO_START_FROM]
        if not marked:
            continue
        maps = torch.cat([*in_batches(marked, cells_of, _SCORED_AT_ONCE[device.type])])
        regions = images_on([film.regions[name] for film in marked], maps.device)
        inside = resized(regions, maps.shape[-1]).flatten(1).square()
        inside = (inside / inside.sum(1, keepdim=True).clamp(min=1e-9)).flatten() / len(marked)
        cells = maps.flatten(2).transpose(1, 2).flatten(0, 1)
        covariance = cells.T.cov()
        ridge = _RIDGE * covariance.diagonal().mean() * torch.eye(len(covariance))
        weights = torch.linalg.solve(covariance + ridge, inside @ cells - cells.mean(0))
        spread, mean = torch.std_mean(cells @ weights)
        if spread > 0:
            head.weight[column] = to_device(weights / spread, device)
            head.bias[column] -= float(mean / spread) + 1


def _latest(model: ImageModel) -> ImageModel | TunedMaps:
    """Return the layers that have learned most: another site's, if the model was tuned there."""
    return cast("ImageModel | TunedMaps", [model, *model.tuned][-1])


def _is_new(layers: ImageModel | TunedMaps) -> NDArray[np.bool_]:
    """Return whether each finding's map is still blank."""
    return ~layers.finding_head.weight.detach().cpu().flatten(1).any(1).numpy()


def _offsets(
    labels: LabelTable, logits: NDArray[np.float32], taught: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Return how much commoner each finding is than the model expects, in logits."""
    seen, expected = (
        torch.from_numpy(((each * labels.weights).sum(0) + 0.5) / (labels.weights.sum(0) + 1))
        for each in (labels.truth == 1, torch.from_numpy(logits).sigmoid().numpy())
    )
    return np.asarray((seen.logit() - expected.logit()).numpy() * taught, np.float32)
