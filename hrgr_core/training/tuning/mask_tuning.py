"""Training the masks of the heart and lungs on the readers' calipers.

Only the masks' own layers learn, so no finding's map is changed.
"""

import math
from collections.abc import Callable, Sequence
from itertools import compress, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.annotations import AnnotationKind
from hrgr_core.imaging.model_input import Picture
from hrgr_core.imaging.views import View
from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.devices import images_on, mixed_precision, to_device
from hrgr_core.model.encoders import resized
from hrgr_core.model.image_model import ImageModel
from hrgr_core.model.memory import in_batches
from hrgr_core.model.settings import TuningSettings
from hrgr_core.training.augmentation import random_framing
from hrgr_core.training.data import PLANE_SIDE, Plane
from hrgr_core.training.loop import Loss, Step, fit
from hrgr_core.training.pretraining import reframed_masks
from hrgr_core.training.tuning.events import TUNING_MASKS, Advanced, OnAdvance
from hrgr_core.training.tuning.folds import Fold, cross_validate, fold_plan
from hrgr_core.training.tuning.studies import ExaminedStudy, ExaminedView

_PLAUSIBLE_RATIOS = (0.25, 0.85)
_SHOWINGS, _SHOWINGS_A_FILM = (400, 4000), 8
_LEFT_ALONE_SHARE = 0.25
_BATCH_SIZE = 4
Calipers = tuple[tuple[float, float], tuple[float, float]]
"""Where the chest begins and ends across the upright picture, and where the heart does."""


class MaskedFilm(NamedTuple):
    """A frontal film with the masks that it should get."""

    picture: Picture
    masks: Plane | None
    """None where no reader corrected them, and they are to stay as they were."""


def calipers_of(view: ExaminedView) -> Calipers | None:
    """Return the reader's latest plausible calipers of the cardiothoracic ratio on a view."""
    marks = [mark for mark in view.marks if mark.kind is AnnotationKind.CARDIOTHORACIC]
    if not marks or view.view == View.LATERAL:
        return None
    columns, rows = view.size
    across = [view.placement.to_picture(x / columns, y / rows)[0] for x, y in marks[-1].points]
    (left, right), (start, end) = sorted(across[:2]), sorted(across[2:])
    least, most = (ratio * (right - left) for ratio in _PLAUSIBLE_RATIOS)
    return ((left, right), (start, end)) if least < end - start < most else None


def readers_ratio(study: ExaminedStudy) -> float:
    """Return the cardiothoracic ratio of a study's calipers, or NaN if it has none."""
    for (left, right), (start, end) in filter(None, map(calipers_of, study.views)):
        return (end - start) / (right - left)
    return math.nan


def corrected_masks(view: ExaminedView, model: ImageModel) -> Plane | None:
    """Return the model's masks, stretched sideways until their widths are the calipers'.

    Calipers give four points and no outline, so the shapes stay the model's own.
    """
    if not (calipers := calipers_of(view)):
        return None
    logits = model.encode([view.upright]).masks[0].cpu()
    if (anatomy := Anatomy.from_masks(logits)) is None:
        return None
    heart, chest = ((left[0], right[0]) for left, right in anatomy.widths)
    moves = ((chest, calipers[0]), (chest, calipers[0]), (heart, calipers[1]))
    planes = []
    for plane, ((left, right), (start, end)) in zip(logits.numpy(), moves, strict=True):
        side, scale = len(plane), (right - left) / (end - start)
        source = (left - start * scale) * side, 0, (left + (1 - start) * scale) * side, side
        stretched = Image.fromarray(plane).transform(
            (PLANE_SIDE, PLANE_SIDE),
            Image.Transform.EXTENT,
            source,
            Image.Resampling.BILINEAR,
            fillcolor=float(plane.min()),
        )
        planes.append(1 / (1 + np.exp(-np.asarray(stretched).clip(-30, 30))))
    masks = np.stack(planes)
    masks[:2] = np.minimum(masks[:2], 1 - masks[2])
    return np.asarray((masks * 255).round(), np.uint8)


def tune_masks(
    model: ImageModel,
    studies: Sequence[ExaminedStudy],
    folds: NDArray[np.intp],
    settings: TuningSettings,
    checkpoint: Callable[[str], Path],
    on_advance: OnAdvance,
) -> tuple[nn.Sequential, NDArray[np.floating]]:
    """Return the tuned layers, and each study's ratio from the copy that did not learn from it.

    The ratio is NaN where the masks give none, or no view can be measured.
    """
    films: list[MaskedFilm | None] = []
    for study in studies:
        on_advance(Advanced(TUNING_MASKS, 0, 1))
        # A draft measures only an erect PA film, though a reader may put calipers on any.
        views = [*filter(calipers_of, study.views), *(v for v in study.views if v.is_erect_pa)]
        films.append(next((MaskedFilm(v.upright, corrected_masks(v, model)) for v in views), None))
    ratios = np.full(len(studies), np.nan)

    def train_and_test(anatomy: nn.Sequential, fold: Fold) -> None:
        def loss_of(batch: Sequence[MaskedFilm], step: Step) -> Loss:
            return Loss(mask_loss(model, anatomy, batch))

        if shown := _showings([*filter(None, compress(films, fold.learns))], settings):
            fit(
                anatomy,
                torch.optim.Adam(anatomy.parameters(), fused=True),
                shown,
                loss_of,
                fold_plan(settings, _BATCH_SIZE),
                checkpoint_path=checkpoint(f"masks-{fold.number}"),
                on_step=fold.on_step,
            )
        tested = {at: film.picture for at in fold.tested if (film := films[at])}
        ratios[[*tested]] = _ratios(model, anatomy, [*tested.values()])

    return cross_validate(model.anatomy, folds, train_and_test, TUNING_MASKS, on_advance), ratios


def mask_loss(model: ImageModel, anatomy: nn.Module, batch: Sequence[MaskedFilm]) -> Tensor:
    """Return the cross-entropy of the masks that `anatomy` draws on the films, each reframed."""
    device = model.device
    framing = random_framing(len(batch), device)
    images = framing.apply(images_on([film.picture for film in batch], device), model.side)
    with torch.no_grad(), mixed_precision(device):
        levels = model.encoder(images)
        targets = model.anatomy(levels).sigmoid()
    if corrected := {row: film.masks for row, film in enumerate(batch) if film.masks is not None}:
        rows = to_device([*corrected], device)
        masks = reframed_masks([*corrected.values()], framing, rows)
        targets[rows] = resized(masks, targets.shape[-1])
    with mixed_precision(device):
        logits = anatomy(levels)
    return functional.binary_cross_entropy_with_logits(logits, targets)


def _showings(films: Sequence[MaskedFilm], settings: TuningSettings) -> list[MaskedFilm]:
    """Repeat the corrected films, and add some of those whose ratio the readers left alone."""
    corrected = [film for film in films if film.masks is not None]
    left_alone = [film for film in films if film.masks is None]
    if not corrected:
        return []
    count = settings.image_showings or int(np.clip(_SHOWINGS_A_FILM * len(corrected), *_SHOWINGS))
    held = [*islice(cycle(left_alone), round(_LEFT_ALONE_SHARE * count))]
    return [*islice(cycle(corrected), count - len(held)), *held]


@torch.no_grad()
def _ratios(model: ImageModel, anatomy: nn.Module, pictures: Sequence[Picture]) -> list[float]:
    def masks_of(batch: Sequence[Picture]) -> Tensor:
        with mixed_precision(model.device):
            masks: Tensor = anatomy(model.encoder(images_on(batch, model.device)))
        return masks.cpu()

    batches = in_batches(pictures, masks_of, _BATCH_SIZE)
    found = (Anatomy.from_masks(masks) for batch in batches for masks in batch)
    return [(each and each.cardiothoracic_ratio) or math.nan for each in found]
