"""Training the image model on labels, on radiologists' outlines, and on masks of the anatomy."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.views import View
from hrgr_core.model.devices import (
    images_on,
    mixed_precision,
    on_device,
    round_as_stored,
    to_device,
)
from hrgr_core.model.encoders import Encoder, resized
from hrgr_core.model.image_model import MAP_CHANNELS, ImageModel, pooled
from hrgr_core.model.settings import EncoderSettings
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.progress import OnProgress
from hrgr_core.training.augmentation import (
    Framing,
    random_framing,
    reprocessed,
    with_planted_lesions,
    with_planted_pneumothoraces,
    with_planted_tubes,
)
from hrgr_core.training.calibration import mean_auc, observe
from hrgr_core.training.data import PLANE_SIDE, Corpus, Example, Film, Plane
from hrgr_core.training.loop import (
    Loss,
    Plan,
    Step,
    Validation,
    as_progress,
    fit,
    one_cycle,
    process_group,
)

_MIN_TERM_STUDIES = 25
_MOST_POSITIVE_WEIGHT = 3.0
_TERM_WEIGHT, _POINTING_WEIGHT, _EXTENT_WEIGHT, _MASK_WEIGHT = 0.2, 0.5, 0.7, 1.5
_MASK_SHARE, _MOST_MASK_REPEATS = 0.04, 8
_PLANTED_MASSES, _PLANTED_TUBES = 0.15, 2.5
_NODULE, _MASS, _PNEUMOTHORAX, _DEVICE = map(
    FINDINGS.index, ("nodule", "mass", "pneumothorax", "device")
)
_LEAST_LUNG_AREA, _LEAST_AIR_AREA = 0.05, 0.003
_USUAL_WEIGHT = 0.06
_HEAD_RATE, _OFFSET_RATE, _RATE_GROUPS = 3.0, 10.0, 6


class LabelledFilm(NamedTuple):
    """One film with its study's labels. Each target is 1, 0, or -1 for unknown."""

    film: Film
    findings: NDArray[np.float32]
    terms: NDArray[np.float32]
    source: int


class ImageObjective(nn.Module):
    """The image model with the parts that only training needs, and its loss."""

    positive_weights: Tensor

    def __init__(self, model: ImageModel, views: Sequence[LabelledFilm], planted: float) -> None:
        """`planted` is the chance that a film without a lesion is shown with a synthetic one."""
        super().__init__()
        self.model = model
        self._planted = planted
        self._has_anatomy = any(view.film.masks is not None for view in views)
        targets = np.stack([view.findings for view in views])
        self.rates = ((targets == 1).sum(0) + 0.5) / ((targets >= 0).sum(0) + 1)
        weights = np.sqrt((1 - self.rates) / self.rates).clip(1, _MOST_POSITIVE_WEIGHT)
        self.register_buffer("positive_weights", torch.tensor(weights, dtype=torch.float32))
        self.term_head = nn.Linear(2 * MAP_CHANNELS, len(views[0].terms))
        # Findings are commoner in some sources than in others. These offsets take that up, so the
        # maps gain nothing by recognising a hospital or a film's size. Drafts do without them.
        sources = 1 + max(view.source for view in views)
        self.offsets = nn.Parameter(torch.zeros(sources, len(FINDINGS)))

    def forward(self, batch: Sequence[LabelledFilm], side: int) -> Tensor:
        """Return the mean loss of the views, each augmented and shown at `side` pixels."""
        device = self.model.device
        images = images_on([view.film.picture for view in batch], device)
        targets = np.stack([view.findings for view in batch])
        planes, outlined = _outlines(batch, device)
        terms = np.stack([view.terms for view in batch])
        for rows, findings, drawn in self._plant(batch, images, side):
            targets[rows, findings], terms[rows] = 1, -1
            planes = torch.cat([planes, resized(drawn, PLANE_SIDE)])
            outlined += [(row, finding, True) for row, finding in zip(rows, findings, strict=True)]
        if rows := _some_frontal_rows(batch, _PLANTED_TUBES * self._planted):
            at = to_device(rows, device)
            images[at] = with_planted_tubes(images[at])
            targets[rows, _DEVICE] = np.where(targets[rows, _DEVICE] == 1, 1, -1)
        framing = random_framing(len(batch), device)
        # Reframing blurs a little, so it is done above the final size where the film allows.
        larger = min(images.shape[-1], side * 5 // 4)
        images = reprocessed(resized(framing.apply(resized(images, larger), larger), side))

        with mixed_precision(device):
            features = self.model(images)
            maps = self.model.finding_head(features.maps)
            summary = torch.cat([features.maps.mean((2, 3)), features.maps.amax((2, 3))], 1)
            term_logits = self.term_head(summary).float()
        sources = to_device(np.array([view.source for view in batch]), device)
        logits = pooled(maps) + (self.offsets - self.offsets.mean(0))[sources]
        loss = label_loss(logits, to_device(targets, device), self.positive_weights)
        loss = loss + _TERM_WEIGHT * label_loss(term_logits, to_device(terms, device))
        if outlined:
            films, labels, complete = to_device(np.array(outlined), device).T
            regions = framing.apply(planes, PLANE_SIDE, films)
            loss = loss + region_loss(maps[films, labels], regions, complete)
        masked = {row: v.film.masks for row, v in enumerate(batch) if v.film.masks is not None}
        if masked:
            films = to_device(np.array([*masked]), device)
            masks = reframed_masks([*masked.values()], framing, films)
            loss = loss + _MASK_WEIGHT * _mask_loss(features.masks[films], masks)
        return loss / len(batch)

    def _plant(
        self, batch: Sequence[LabelledFilm], images: Tensor, side: int
    ) -> Iterator[tuple[list[int], list[int], Tensor]]:
        """Draw synthetic findings on a few of the images, and yield their rows and outlines."""
        chosen = _some_frontal_rows(batch, self._planted)
        if rows := [row for row in chosen if not batch[row].findings[[_NODULE, _MASS]].any()]:
            at, is_mass = to_device(rows, images.device), torch.rand(len(rows)) < _PLANTED_MASSES
            images[at], drawn = with_planted_lesions(images[at], to_device(is_mass, images.device))
            yield rows, [_MASS if each else _NODULE for each in is_mass.tolist()], drawn

        # A pleural line would not show on a small film, and needs the model's own lung masks.
        chosen = _some_frontal_rows(batch, self._planted) if self._has_anatomy else []
        clear = (row for row in chosen if not batch[row].findings[_PNEUMOTHORAX])
        if rows := [row for row in clear if not batch[row].film.is_small]:
            films = images[to_device(rows, images.device)]
            lungs = self._either_lung(films, side)
            collapsed, air = with_planted_pneumothoraces(films, lungs)
            lung_areas, air_areas = lungs.mean((1, 2, 3)), air.mean((1, 2, 3))
            # The labels depend on this, so here a step does wait for a GPU.
            shows = ((lung_areas >= _LEAST_LUNG_AREA) & (air_areas >= _LEAST_AIR_AREA)).tolist()
            for index, row in compress(enumerate(rows), shows):
                images[row] = collapsed[index]
                yield [row], [_PNEUMOTHORAX], air[index : index + 1]

    @torch.no_grad()
    def _either_lung(self, images: Tensor, side: int) -> Tensor:
        """Return a mask of one lung on each image, as the model now sees it, or an empty one."""
        modes = {module: module.training for module in self.model.modules()}
        with mixed_precision(images.device):
            masks: Tensor = self.model.eval()(resized(images, side)).masks
        for module, mode in modes.items():
            module.training = mode
        is_right = torch.rand(len(images), 1, 1, 1, device=images.device) < 0.5
        return (2 * torch.where(is_right, masks[:, :1], masks[:, 1:2]) - 1).sigmoid()


def _some_frontal_rows(batch: Sequence[LabelledFilm], chance: float) -> list[int]:
    draws = torch.rand(len(batch)).tolist()
    frontal = (row for row, view in enumerate(batch) if view.film.view == View.FRONTAL)
    return [row for row in frontal if draws[row] < chance]


def label_loss(logits: Tensor, targets: Tensor, positive_weights: Tensor | None = None) -> Tensor:
    """Return the summed cross-entropy of the known labels. A target of -1 is unknown."""
    return functional.binary_cross_entropy_with_logits(
        logits, targets.clamp(min=0), targets >= 0, reduction="sum", pos_weight=positive_weights
    )


def region_loss(maps: Tensor, regions: Tensor, complete: Tensor) -> Tensor:
    """Ask each map to peak inside its region, and to be high there and low elsewhere.

    Outside an outline that is not `complete`, the finding may show as well.
    """
    inside = resized(regions, maps.shape[-1])[:, 0]
    strongest = inside.amax((1, 2), keepdim=True)
    in_frame = strongest.flatten() > 0.02
    inside = inside / strongest.clamp(min=1e-6)
    pointing = pooled(maps) - pooled(maps, inside)
    outside = 1 - functional.max_pool2d(inside[:, None], 3, 1, 1)[:, 0]

    def mean(losses: Tensor, weights: Tensor) -> Tensor:
        return (losses * weights).sum((1, 2)) / weights.sum((1, 2)).clamp(min=1e-6)

    # A box holds more than its finding, so it is only half trusted to be filled.
    extent = mean(functional.softplus(-maps), inside) * (0.5 + 0.5 * complete)
    extent = extent + 4 * mean(functional.softplus(maps), outside) * complete
    return ((_POINTING_WEIGHT * pointing + _EXTENT_WEIGHT * extent) * in_frame).sum()


def reframed_masks(masks: Sequence[Plane], framing: Framing, films: Tensor) -> Tensor:
    """Return the masks of some of a batch's `films`, reframed as those are, from 0 to 1."""
    moved = framing.apply(to_device(np.stack(masks), films.device) / 255, PLANE_SIDE, films)
    # The channels stand for the sides of the picture, so mirroring swaps the lungs.
    swapped = torch.cat([moved[:, :2].flip(1), moved[:, 2:]], 1)
    return torch.where(framing.mirrored[films].view(-1, 1, 1, 1), swapped, moved)


def _mask_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """Return the cross-entropy and Dice loss of the masks, summed over films and organs."""
    masks = resized(masks, logits.shape[-1])
    entropy = functional.binary_cross_entropy_with_logits(logits, masks, reduction="none")
    found = logits.sigmoid()
    dice = 1 - 2 * (found * masks).sum((2, 3)) / (found + masks).sum((2, 3)).clamp(min=1)
    return (4 * entropy.mean((2, 3)) + dice).sum()


def _outlines(
    batch: Sequence[LabelledFilm], device: torch.device
) -> tuple[Tensor, list[tuple[int, int, bool]]]:
    """Return the batch's regions, and for each its row, its finding and whether it is complete."""
    planes, outlined = [np.zeros((0, PLANE_SIDE, PLANE_SIDE), np.uint8)], []
    for row, view in enumerate(batch):
        for finding, plane in view.film.regions.items():
            planes.append(plane[None])
            outlined.append((row, FINDINGS.index(finding), finding in view.film.complete))
    return to_device(np.concatenate(planes), device)[:, None] / 255, outlined


def labelled_films(examples: Sequence[Example]) -> Iterator[LabelledFilm]:
    """Yield each film that can teach something. Films with masks are few, so they are repeated."""
    counts = Counter((each.collection, term) for each in examples for term in each.terms)
    terms = sorted(key for key, count in counts.items() if count >= _MIN_TERM_STUDIES) or [(-1, "")]
    films = [film for example in examples for film in example.films]
    with_masks = max(sum(film.masks is not None for film in films), 1)
    repeats = min(max(round(_MASK_SHARE * len(films) / with_masks), 1), _MOST_MASK_REPEATS)
    sources: dict[tuple[int, bool, bool], int] = {}
    for example in examples:
        findings = np.array([example.labels.get(name, -1) for name in FINDINGS], np.float32)
        own = example.collection if example.terms else None
        has = [term in example.terms if number == own else -1 for number, term in terms]
        for film in example.films:
            if example.labels or film.masks is not None:
                kind = (example.collection, film.is_small, bool(film.complete))
                source = sources.setdefault(kind, len(sources)) if example.labels else 0
                view = LabelledFilm(film, findings, np.array(has, np.float32), source)
                yield from [view] * (_showings(film) if film.masks is None else repeats)


def _showings(film: Film) -> int:
    """Return how often a film is shown in an epoch. Sharp outlines are few, and teach most."""
    return 1 + ("pneumothorax" in film.regions) + bool(film.regions and not film.is_small)


def train_image_model(
    corpus: Corpus,
    settings: EncoderSettings,
    *,
    seed: int,
    device: torch.device,
    checkpoint_path: Path,
    on_progress: OnProgress,
) -> ImageModel:
    """Return the image model of the full-size epoch with the best mean AUC on val.

    Under `torchrun` every process calls this, and only the leader's result is of use.
    """
    group, sizes = process_group(), settings.epoch_sizes
    val = [example for example in corpus.val if example.labels]
    if not val or not any(example.labels for example in corpus.train):
        cause = "both its train and its val split need studies with an image and a report or codes"
        raise FileError(corpus.path, cause)
    if min(len(corpus.train), settings.batch_size) < group.size:
        raise HrgrError(
            f"A batch is too small for {group.size} processes to share; raise encoder.batch_size."
        )
    torch.manual_seed(seed)
    # A resumed run loads the pretrained weights too, since their sizes set its learning rates.
    encoder = Encoder(settings.backbone, sizes[-1], settings.weights, drop_path=settings.drop_path)
    model = ImageModel(encoder.requires_grad_(not settings.frozen), FINDINGS, sizes[-1])
    views = list(labelled_films(corpus.train))
    objective = ImageObjective(model, views, settings.planted_lesions)
    model.has_anatomy.fill_(any(view.film.masks is not None for view in views))
    model.finding_head.bias.data = torch.tensor(objective.rates).logit().float()
    on_device(objective, device)

    def loss_of(batch: Sequence[LabelledFilm], step: Step) -> Loss:
        objective.train()
        if settings.frozen:
            encoder.eval()
        side = sizes[step.epoch]
        shown = _worth_showing(batch, step) if side > settings.thrifty_above else batch
        return Loss(objective(shown, side))

    def validate(kept: ImageObjective, step: Step) -> Validation:
        side = sizes[step.epoch]
        auc = mean_auc(val, observe(kept.model, val, side, fast=True))
        note = f"epoch {step.epoch + 1}: mean AUC {auc:.3f} on val"
        return Validation(auc if side == sizes[-1] else None, note)

    plan = Plan(
        epochs=len(sizes),
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        schedule=_schedule(settings),
        seed=seed,
        average_decay=settings.average_decay,
    )
    with group.assembled(device):
        fit(
            objective,
            _optimizer(objective, settings),
            views,
            loss_of,
            plan,
            checkpoint_path=checkpoint_path,
            on_step=as_progress("Training the image model", on_progress),
            validate=validate,
            pictures_of=lambda view: [view.film.picture],
            group=group,
        )
    round_as_stored(model)
    return model


def _worth_showing(batch: Sequence[LabelledFilm], step: Step) -> Sequence[LabelledFilm]:
    """Leave out what a large picture would be wasted on: small films, and every other lateral."""
    kept = [
        view
        for row, view in enumerate(batch, step.number)
        if view.film.regions
        or not (view.film.is_small or (view.film.view == View.LATERAL and row % 2))
    ]
    return kept if len(kept) > 1 else batch


def _schedule(settings: EncoderSettings) -> Callable[[Step], float]:
    if settings.optimizer == "sgd_steps":
        return lambda step: 0.1 ** (step.epoch // 10)
    return one_cycle(warm_up=0.08)


def layer_rates(backbone: Sequence[Tensor], first: float, last: float) -> dict[Tensor, float]:
    """Return each weight's share of the learning rate, rising from the first layers to the last."""
    rates = np.linspace(first**0.5, last**0.5, _RATE_GROUPS) ** 2
    shares = {p: float(rates[i * _RATE_GROUPS // len(backbone)]) for i, p in enumerate(backbone)}
    # Adam's steps are of one size, so large pretrained weights would hardly move at the same rate.
    for matrix in (p for p in backbone if p.ndim > 1):
        shares[matrix] *= max(round(float(matrix.detach().std()) / _USUAL_WEIGHT), 1)
    return shares


def _optimizer(objective: ImageObjective, settings: EncoderSettings) -> torch.optim.Optimizer:
    shares = layer_rates(list(objective.model.encoder.parameters()), *settings.backbone_rates)
    heads = (objective.model.finding_head, objective.model.anatomy[-1])
    shares |= {parameter: _HEAD_RATE for head in heads for parameter in head.parameters()}
    shares[objective.offsets] = _OFFSET_RATE
    grouped: dict[tuple[float, bool], list[Tensor]] = {}
    for parameter in (p for p in objective.parameters() if p.requires_grad):
        decays = parameter.ndim > 1 and parameter is not objective.offsets
        grouped.setdefault((shares.get(parameter, 1.0), decays), []).append(parameter)
    groups = [
        {"params": parameters, "rate_share": share, "weight_decay": settings.weight_decay * decays}
        for (share, decays), parameters in grouped.items()
    ]
    if settings.optimizer == "sgd_steps":
        return torch.optim.SGD(groups, lr=settings.learning_rate, momentum=0.9)
    return torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)
