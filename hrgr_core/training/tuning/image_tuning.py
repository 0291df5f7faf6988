"""Training the image model on a site's films, with cross-validation by patient.

One copy is trained without each fold, and then scores that fold. The tuned model is the average of
the copies' weights (Wortsman et al., "Model soups", 2022), so every patient both teaches and tests.

The site has none of the films that the model first learned from. What it knew is kept by holding
its maps and masks to the untuned model's on the site's films (Li and Hoiem, "Learning without
forgetting", 2016), also with synthetic lesions drawn on them, by freezing its batch statistics,
and by pulling its weights back.
"""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.devices import (
    images_on,
    mixed_precision,
    on_device,
    round_as_stored,
    to_device,
)
from hrgr_core.model.encoders import resized
from hrgr_core.model.image_model import (
    MAP_CHANNELS,
    ImageModel,
    MapHead,
    pooled,
    ratio_term,
    study_logits,
)
from hrgr_core.model.memory import in_batches
from hrgr_core.model.places import locate
from hrgr_core.model.settings import TuningSettings
from hrgr_core.training.augmentation import (
    Framing,
    random_framing,
    reprocessed,
    with_planted_lesions,
    with_planted_pneumothoraces,
)
from hrgr_core.training.data import PLANE_SIDE, Film
from hrgr_core.training.loop import Loss, Plan, Step, StepResult, fit, one_cycle
from hrgr_core.training.pretraining import layer_rates, reframed_masks, region_loss
from hrgr_core.training.tuning.events import TUNING_ENCODER, Advanced, OnAdvance
from hrgr_core.training.tuning.showings import (
    HELD_ONE_IN,
    TILES_ACROSS,
    Mosaic,
    Showing,
    Tile,
    WholeFilm,
    draw_showings,
    pictures_of,
)
from hrgr_core.training.tuning.snapshot import FOLDS
from hrgr_core.training.tuning.studies import ExaminedStudy, LabelTable

BLANK_PROBABILITY = 0.05
"""What the map of a new finding says before it is trained."""
_HOLD_WEIGHT, _TAUGHT_HOLD_SHARE, _MASK_HOLD_WEIGHT, _CALIPER_WEIGHT = 1.5, 0.05, 30.0, 30.0
_REGION_WEIGHT = 2.0
_TILE_WEIGHT, _TILE_STRIDE = 0.5, 32
_FILMS_TO_START_FROM, _RIDGE = 60, 0.05
_HEAD_RATE, _OFFSET_RATE = 3.0, 30.0
_SCORED_AT_ONCE = {"cpu": 4, "cuda": 32, "mps": 8}
_SECONDS_BETWEEN_SAVES = 30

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
    has_new = bool((taught & _is_new(model)).any())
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
    head = MapHead(MAP_CHANNELS, len(findings)).to(model.device)
    head.bias.fill_(math.log(BLANK_PROBABILITY / (1 - BLANK_PROBABILITY)))
    head.weight[:known], head.bias[:known] = model.finding_head.weight, model.finding_head.bias
    grown.finding_head = head
    for name, blank in (("slope", 1.0), ("intercept", 0.0), ("ratio_weight", 0.0)):
        values = functional.pad(model.get_buffer(name), (0, len(findings) - known), value=blank)
        grown.register_buffer(name, values)
    return on_device(grown, model.device).eval()


class Scores(NamedTuple):
    """What an image model makes of some studies."""

    logits: NDArray[np.float32]
    """(studies, findings), through the untuned model's calibration."""
    is_placed: NDArray[np.bool_]
    """(studies, findings): whether the map peaks inside the finding's annotation."""
    ratios: NDArray[np.float32]
    """The cardiothoracic ratios that its masks give, with NaN where they give none."""


def cross_validate(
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
) -> tuple[ImageModel, Scores]:
    """Return the tuned model, and each study's scores from the copy that did not learn from it.

    `untuned` are the model's logits. Only the `taught` findings learn from the labels.
    """
    folds = [fold for fold in range(FOLDS) if 0 < (labels.folds == fold).sum() < len(studies)]
    shape = untuned.shape
    scores = Scores(untuned.copy(), np.zeros(shape, bool), np.full(len(studies), np.nan, "f4"))
    average = copy.deepcopy(model)
    for number, fold in enumerate(folds):

        def on_step(step: StepResult, number: int = number) -> None:
            done, total = number * step.total + step.done, len(folds) * step.total
            on_advance(Advanced(TUNING_ENCODER, done, total, float(step.loss), note=step.note))

        learns = labels.folds != fold
        own = labels.of_rows(learns)
        shown = list(compress(films, learns))
        tuned = _train(
            _Objective(model, taught, _offsets(own, untuned[learns], taught)),
            draw_showings(
                shown, own, model.findings, taught, _is_new(model), effort.showings, settings.seed
            ),
            effort,
            settings,
            checkpoint(f"image-{fold}"),
            on_step,
        )
        tested = np.flatnonzero(~learns).tolist()
        results = score(tuned, [studies[at] for at in tested], [films[at] for at in tested])
        for whole, part in zip(scores, results, strict=True):
            whole[tested] = part
        with torch.no_grad():
            for mean, weight in zip(average.parameters(), tuned.parameters(), strict=True):
                mean.lerp_(weight, 1 / (number + 1))
    round_as_stored(average)
    return average, scores


@torch.no_grad()
def score(
    model: ImageModel, studies: Sequence[ExaminedStudy], films: Sequence[tuple[Film, ...]]
) -> Scores:
    """Run the model on the studies, as a draft would."""

    def see(batch: Sequence[Film]) -> list[tuple[Tensor, Tensor]]:
        features = model.encode([film.picture for film in batch], fast=True)
        return list(zip(model.finding_head(features.maps).cpu(), features.masks.cpu(), strict=True))

    every = [film for own in films for film in own]
    batches = in_batches(every, see, _SCORED_AT_ONCE[model.device.type])
    seen = (each for batch in batches for each in batch)
    logits, terms, ratios = [], [], np.full(len(studies), np.nan, np.float32)
    has_anatomy = bool(model.has_anatomy)
    is_placed = np.zeros((len(studies), len(model.findings)), bool)
    for row, (study, own) in enumerate(zip(studies, films, strict=True)):
        maps, masks = zip(*(next(seen) for _ in own), strict=True)
        views = [film.view for film in own]
        logits.append(study_logits(pooled(torch.stack(maps)), views, model.findings))
        for film, its_maps in zip(own, maps, strict=True):
            for column, name in enumerate(model.findings):
                if name in film.regions:
                    x, y = locate(its_maps[column], None, 0).peak
                    inside = film.regions[name][int(y * PLANE_SIDE), int(x * PLANE_SIDE)]
                    is_placed[row, column] |= bool(inside)
        corrected = [at for at, film in enumerate(own) if film.masks is not None]
        erect = [at for at, view in enumerate(study.views) if view.is_erect_pa]
        if (corrected or erect) and has_anatomy:
            anatomy = Anatomy.from_masks(masks[(corrected or erect)[0]])
            ratios[row] = (anatomy and anatomy.cardiothoracic_ratio) or np.nan
        # A draft measures only an erect PA film, though a reader may put calipers on any.
        terms.append([ratio_term(float(ratios[row]) if erect and ratios[row] > 0 else None)])
    calibrated = torch.stack(logits) * model.slope.cpu() + model.intercept.cpu()
    return Scores(
        (calibrated + torch.tensor(terms) * model.ratio_weight.cpu()).numpy(), is_placed, ratios
    )


class _Objective(nn.Module):
    """A copy of the image model, with the loss that teaches it and holds it to the original."""

    def __init__(
        self, original: ImageModel, taught: NDArray[np.bool_], offsets: NDArray[np.float32]
    ) -> None:
        super().__init__()
        self.model = copy.deepcopy(original)
        # These take up how common each finding is here, so that the maps need not move for that.
        self.offsets = nn.Parameter(to_device(offsets, original.device))
        self._original = (original,)  # In a tuple, so that no checkpoint holds it.
        # A finding that is new to the model has nothing to forget.
        holds = np.where(taught, _TAUGHT_HOLD_SHARE * ~_is_new(original), 1)
        self._holds = to_device(holds, original.device)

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
        model, device, across = self.model, self.model.device, TILES_ACROSS
        side = _TILE_STRIDE * max(round(model.side / across / _TILE_STRIDE), 1)
        transforms, mirrored = random_framing(len(tiles), device)
        centres = to_device([tile.centre for tile in tiles], device)[..., None] * 2 - 1
        framing = Framing(
            torch.cat([transforms[..., :2] * side / model.side, centres], 2), mirrored
        )
        images = framing.apply(images_on([tile.picture for tile in tiles], device), side)
        images = images.view(-1, across, across, side, side).transpose(2, 3)
        mosaics = _sometimes_reprocessed(images.reshape(-1, 1, across * side, across * side))
        with mixed_precision(device):
            maps = model.finding_head(model.pyramid(model.encoder(mosaics)))
        cells = maps.shape[-1] // across
        maps = maps[..., : across * cells, : across * cells].unflatten(3, (across, cells))
        maps = maps.unflatten(2, (across, cells)).permute(0, 2, 4, 1, 3, 5).flatten(0, 2)
        columns = to_device([tile.finding for tile in tiles], device)
        maps = maps[torch.arange(len(tiles), device=device), columns]
        # This is the logit of a film that shows nothing outside the tile.
        logits = pooled(functional.pad(maps, (cells,) * 4, value=-1e4))
        logits = logits * model.slope[columns] + (model.intercept + self.offsets)[columns]
        targets = to_device([float(tile.region is not None) for tile in tiles], device)
        loss = functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        regions = {row: tile.region for row, tile in enumerate(tiles) if tile.region is not None}
        if regions:
            rows = to_device([*regions], device)
            planes = framing.apply(images_on([*regions.values()], device), side, rows)
            loss = loss + _REGION_WEIGHT * region_loss(maps[rows], planes, torch.zeros_like(rows))
        return loss

    def _loss_of_films(self, batch: Sequence[WholeFilm]) -> Tensor:
        model, device = self.model, self.model.device
        batch = sorted(batch, key=lambda showing: not showing.is_held)
        framing = random_framing(len(batch), device)
        images = images_on([showing.film.picture for showing in batch], device)
        self._plant(images, [showing.planted for showing in batch])
        images = _sometimes_reprocessed(framing.apply(images, model.side))
        with mixed_precision(device):
            features = model(images)
            maps = model.finding_head(features.maps)
        loss = functional.binary_cross_entropy_with_logits(
            model.calibrated(pooled(maps)) + self.offsets,
            to_device(np.stack([showing.targets for showing in batch]), device),
            to_device(np.stack([showing.weights for showing in batch]), device),
            reduction="sum",
        )
        outlined = [
            (row, model.findings.index(name), plane)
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
        corrected = {r: s.film.masks for r, s in enumerate(batch) if s.film.masks is not None}
        if corrected:
            rows = to_device([*corrected], device)
            masks = reframed_masks([*corrected.values()], framing, rows)
            masks = resized(masks, features.masks.shape[-1])
            loss = loss + _CALIPER_WEIGHT * _mask_losses(features.masks[rows], masks).sum()
        if held := sum(showing.is_held for showing in batch):
            is_free = to_device([row not in corrected for row in range(held)], device)
            drift = self._drift(images[:held], maps[:held], features.masks[:held], is_free)
            loss = loss + HELD_ONE_IN * drift
        return loss

    @torch.no_grad()
    def _plant(self, images: Tensor, findings: Sequence[str]) -> None:
        """Draw a synthetic finding on each image that names one."""
        (original,), device = self._original, images.device
        if rows := [row for row, name in enumerate(findings) if name in ("nodule", "mass")]:
            at, is_mass = to_device(rows, device), [findings[row] == "mass" for row in rows]
            images[at] = with_planted_lesions(images[at], to_device(is_mass, device))[0]
        if rows := [row for row, name in enumerate(findings) if name == "pneumothorax"]:
            at = to_device(rows, device)
            with mixed_precision(device):
                masks = original(images[at]).masks
            is_right = torch.rand(len(rows), 1, 1, 1, device=device) < 0.5
            lungs = (2 * torch.where(is_right, masks[:, :1], masks[:, 1:2]) - 1).sigmoid()
            images[at] = with_planted_pneumothoraces(images[at], lungs)[0]

    def _drift(self, images: Tensor, maps: Tensor, masks: Tensor, holds_masks: Tensor) -> Tensor:
        """Return how far the maps and masks are from the original's, summed over the films.

        Maps are compared as logits, since a rule-out is decided where probabilities are near 0.
        """
        (original,) = self._original
        with torch.no_grad(), mixed_precision(images.device):
            features = original(images)
            before = original.finding_head(features.maps)
        by_cell = functional.smooth_l1_loss(maps, before, reduction="none").mean((2, 3))
        overall = functional.smooth_l1_loss(pooled(maps), pooled(before), reduction="none")
        of_maps = ((0.5 * by_cell + overall) * self._holds).sum() / 4
        of_masks = (_mask_losses(masks, features.masks.sigmoid()) * holds_masks).sum()
        return _HOLD_WEIGHT * of_maps + _MASK_HOLD_WEIGHT * of_masks


def _sometimes_reprocessed(images: Tensor) -> Tensor:
    draws = torch.rand(len(images), 1, 1, 1, device=images.device)
    return torch.where(draws < _REPROCESSED_SHARE, reprocessed(images), images)


def _mask_losses(logits: Tensor, masks: Tensor) -> Tensor:
    """Return each film's Kullback-Leibler divergence from the masks."""
    entropy = functional.binary_cross_entropy_with_logits
    least = entropy(masks.logit(eps=1e-4), masks, reduction="none")
    return (entropy(logits, masks, reduction="none") - least).mean((1, 2, 3))


def _train(
    objective: _Objective,
    showings: Sequence[Showing],
    effort: Effort,
    settings: TuningSettings,
    checkpoint_path: Path,
    on_step: Callable[[StepResult], None],
) -> ImageModel:
    model = objective.model
    _start_new_maps(model, showings)
    backbone = list(model.encoder.parameters())
    for weight in backbone[: round((1 - effort.depth) * len(backbone))]:
        weight.requires_grad_(False)
    shares = layer_rates(backbone, *effort.backbone_rates)
    shares |= dict.fromkeys(model.finding_head.parameters(), _HEAD_RATE)
    shares[objective.offsets] = _OFFSET_RATE
    groups: dict[float, list[Tensor]] = {}
    for weight in (each for each in objective.parameters() if each.requires_grad):
        groups.setdefault(shares.get(weight, 1.0), []).append(weight)
    optimizer = torch.optim.Adam(
        [{"params": weights, "rate_share": share} for share, weights in groups.items()], fused=True
    )

    def loss_of(batch: Sequence[Showing], step: Step) -> Loss:
        return Loss(objective(batch))

    plan = Plan(
        epochs=1,
        batch_size=effort.batch_size,
        learning_rate=settings.image_learning_rate,
        schedule=one_cycle(warm_up=0.1),
        seed=settings.seed,
        pull_to_start=settings.pull_to_parent,
        seconds_between_saves=_SECONDS_BETWEEN_SAVES,
    )
    fit(
        objective.eval(),
        optimizer,
        showings,
        loss_of,
        plan,
        checkpoint_path=checkpoint_path,
        on_step=on_step,
        pictures_of=pictures_of,
    )
    return model


@torch.no_grad()
def _start_new_maps(model: ImageModel, showings: Sequence[Showing]) -> None:
    """Start each blank map as the linear discriminant of its annotated cells from all the others.

    From a blank map no gradient reaches the encoder, and a short run would be half over before the
    map had found its way (Kumar et al., "Fine-tuning can distort pretrained features", 2022).
    """
    films = {id(s.film): s.film for s in showings if isinstance(s, WholeFilm)}.values()

    def cells_of(batch: Sequence[Film]) -> Tensor:
        return model.encode([film.picture for film in batch], fast=True).maps.cpu()

    for column in np.flatnonzero(_is_new(model)).tolist():
        name = model.findings[column]
        marked = [film for film in films if name in film.regions][:_FILMS_TO_START_FROM]
        if not marked:
            continue
        maps = torch.cat([*in_batches(marked, cells_of, _SCORED_AT_ONCE[model.device.type])])
        regions = images_on([film.regions[name] for film in marked], maps.device)
        inside = resized(regions, maps.shape[-1]).flatten(1).square()
        inside = (inside / inside.sum(1, keepdim=True).clamp(min=1e-9)).flatten() / len(marked)
        cells = maps.flatten(2).transpose(1, 2).flatten(0, 1)
        covariance = cells.T.cov()
        ridge = _RIDGE * covariance.diagonal().mean() * torch.eye(len(covariance))
        weights = torch.linalg.solve(covariance + ridge, inside @ cells - cells.mean(0))
        spread, mean = torch.std_mean(cells @ weights)
        if spread > 0:
            model.finding_head.weight[column] = to_device(weights / spread, model.device)
            model.finding_head.bias[column] -= float(mean / spread) + 1


def _is_new(model: ImageModel) -> NDArray[np.bool_]:
    """Return whether each finding's map is still blank."""
    return ~model.finding_head.weight.detach().cpu().flatten(1).any(1).numpy()


def _offsets(
    labels: LabelTable, logits: NDArray[np.float32], taught: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Return how much commoner each finding is than the model expects, in logits."""
    seen, expected = (
        torch.from_numpy(((each * labels.weights).sum(0) + 0.5) / (labels.weights.sum(0) + 1))
        for each in (labels.truth == 1, torch.from_numpy(logits).sigmoid().numpy())
    )
    return np.asarray((seen.logit() - expected.logit()).numpy() * taught, np.float32)
