"""Training the input check, on chest films and on made-up pictures that it is to decline.

A chest collection holds no legs or mammograms, so rough likenesses stand in for them.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from hrgr_core.imaging.model_input import Picture, film_box, to_picture
from hrgr_core.imaging.views import View
from hrgr_core.model.bundle import input_check_weights
from hrgr_core.model.devices import (
    images_on,
    mixed_precision,
    on_device,
    round_as_stored,
    to_device,
)
from hrgr_core.model.encoders import resized
from hrgr_core.model.input_check import SKILLS, InputCheck, Logits
from hrgr_core.model.manifest import IMAGE
from hrgr_core.model.memory import in_batches
from hrgr_core.model.settings import InputCheckSettings
from hrgr_core.progress import OnProgress
from hrgr_core.training.augmentation import random_framing, reprocessed
from hrgr_core.training.data import Corpus, Film
from hrgr_core.training.loop import Loss, Plan, Step, as_progress, epochs_for, fit, one_cycle
from hrgr_core.training.pretraining import label_loss
from hrgr_resources import STARTER_MODEL

_MOST_OTHERS, _MOST_MEASURED = 3000, 2000
_SHRINKAGE = 0.02
# Other hospitals' films lie further out than the collection's own val films do.
_DISTANCE_MARGIN = 1.3
_VAL_SHARE_DECLINED = 0.001
_LEAST_ACCURACY = 0.95
_SIDE = 192
_Grey = NDArray[np.floating]
_Y, _X = np.mgrid[-1 : 1 : _SIDE * 1j, -1 : 1 : _SIDE * 1j]


def train_input_check(
    corpus: Corpus,
    settings: InputCheckSettings,
    *,
    seed: int,
    device: torch.device,
    checkpoint_path: Path,
    on_progress: OnProgress,
) -> InputCheck:
    """Return an input check that accepts the corpus's films, with the skills proved on val."""
    random = np.random.default_rng(seed)
    train, val = ([f for each in split for f in each.films] for split in (corpus.train, corpus.val))
    lenders = random.choice(len(train), min(max(len(train) // 2, 24), _MOST_OTHERS))
    side = len(train[0].picture)
    others = [not_a_chest(train[index].picture, side, random) for index in lenders]
    examples: list[Film | Picture] = [*train, *others]

    torch.manual_seed(seed)
    is_fresh = settings.weights != "starter" and not checkpoint_path.exists()
    check = InputCheck(settings.side, settings.weights if is_fresh else "random")
    if settings.weights == "starter":
        check.load_state_dict(input_check_weights(load_file(STARTER_MODEL / IMAGE)))
    on_device(check, device)
    plan = Plan(
        epochs=epochs_for(settings.steps, len(examples), settings.batch_size),
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        schedule=one_cycle(warm_up=0.1),
        seed=seed,
    )

    def loss_of(batch: Sequence[Film | Picture], step: Step) -> Loss:
        return Loss(_loss(check.train(), batch))

    fit(
        check,
        torch.optim.AdamW(check.parameters(), weight_decay=0.05, fused=True),
        examples,
        loss_of,
        plan,
        checkpoint_path=checkpoint_path,
        on_step=as_progress("Training the input check", on_progress),
        pictures_of=lambda example: [_picture_of(example)],
    )
    round_as_stored(check)
    measured = [train[index] for index in random.permutation(len(train))[:_MOST_MEASURED]]
    _set_limits(check, measured, val[:: max(len(val) // _MOST_MEASURED, 1)])
    return check


def _loss(check: InputCheck, batch: Sequence[Film | Picture]) -> Tensor:
    device = check.centre.device
    images = _images([_picture_of(each) for each in batch], check)
    framing = random_framing(len(batch), device)
    images = reprocessed(framing.apply(images, check.side))
    # Half stay upright, since only upright films are asked the other questions.
    turns = torch.randint(-2, 4, (len(batch),), device=device).clamp(min=0)
    every_way = torch.stack([images.rot90(count, (2, 3)) for count in range(4)])
    with mixed_precision(device):
        logits = check(every_way[turns, torch.arange(len(batch), device=device)])

    chest, lateral, ap = to_device(np.array([_targets(each) for each in batch], "f4"), device).T
    mirrored = torch.where((turns == 0) & (lateral == 0), framing.mirrored.float(), -1.0)
    turn_losses = functional.cross_entropy(
        logits.turn, turns, reduction="none", label_smoothing=0.01
    )
    answers = torch.stack([logits.chest, logits.lateral, logits.ap, logits.mirrored])
    loss = label_loss(answers, torch.stack([chest, lateral, ap, mirrored]))
    total: Tensor = loss + (turn_losses * chest).sum()
    return total / len(batch)


def _picture_of(example: Film | Picture) -> Picture:
    return example.picture if isinstance(example, Film) else example


def _targets(example: Film | Picture) -> tuple[int, int, int]:
    """Return whether it is a chest film, a lateral one, and an AP one. -1 is unknown."""
    if not isinstance(example, Film):
        return 0, -1, -1
    lateral = {View.FRONTAL: 0, View.LATERAL: 1}.get(example.view, -1)
    return 1, lateral, {"PA": 0, "AP": 1}.get(example.projection, -1)


def _images(pictures: Sequence[Picture], check: InputCheck) -> Tensor:
    return resized(images_on(pictures, check.centre.device), check.side)


@torch.no_grad()
def _set_limits(check: InputCheck, train: Sequence[Film], val: Sequence[Film]) -> None:
    """Set how unusual a picture may be, and which of the skills are good enough to use."""

    def answers(films: Sequence[Film], *, varied: bool = False, turns: int = 0) -> Logits:
        def answer(batch: Sequence[Film]) -> Logits:
            images = _images([film.picture for film in batch], check)
            images = reprocessed(images) if varied else images
            return check.both_ways(images.rot90(turns, (2, 3)))

        parts = in_batches(films, answer, 64)
        return Logits(*(torch.cat(part).cpu() for part in zip(*parts, strict=True)))

    torch.manual_seed(0)
    texture = torch.cat([answers(train).texture, answers(train, varied=True).texture])
    scale = texture.std(0) + 0.02
    variances, axes = torch.linalg.eigh((texture / scale).T.cov())
    check.centre.copy_(texture.mean(0))
    check.whitening.copy_(axes / scale[:, None] / (variances.clamp(min=0) + _SHRINKAGE).sqrt())
    round_as_stored(check)

    upright = answers(val)
    distances = [check.distance(t.to(check.centre.device)) for t in (upright.texture, texture)]
    furthest = max(distances[0].quantile(1 - _VAL_SHARE_DECLINED), distances[1].quantile(0.99))
    check.max_distance.copy_(furthest * _DISTANCE_MARGIN)
    check.min_chest_logit.copy_(upright.chest.quantile(_VAL_SHARE_DECLINED).clamp(max=0) - 0.5)

    _, lateral, ap = torch.tensor([_targets(film) for film in val]).T
    groups = {
        "lateral": [upright.lateral[lateral == 1] > 0, upright.lateral[lateral == 0] <= 0],
        "turn": [upright.turn.argmax(1) == 0, answers(val, turns=1).turn.argmax(1) == 1],
        "mirrored": [upright.mirrored[lateral == 0] < 0],
        "ap": [upright.ap[ap == 1] > 0, upright.ap[ap == 0] <= 0],
    }
    for index, skill in enumerate(SKILLS):
        right = groups[skill]
        check.skills[index] = all(len(r) and r.float().mean() >= _LEAST_ACCURACY for r in right)


def not_a_chest(film: Picture, side: int, random: np.random.Generator) -> Picture:
    """Return a picture of something else, to some kinds of which the real `film` lends texture."""
    small = np.asarray(Image.fromarray(film).resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    grey = _KINDS[random.integers(len(_KINDS))](small, random).astype(np.float32)
    left, top, right, bottom = film_box(grey)
    return to_picture(grey[top:bottom, left:right], side)


def _negative(film: Picture, random: np.random.Generator) -> _Grey:
    return 1 - film / 255


def _detail(film: Picture, random: np.random.Generator) -> _Grey:
    """Cut out a shoulder, a neck, or the upper abdomen."""
    width, height = (random.uniform(0.2, 0.43, 2) * _SIDE).astype(int)
    left, top = random.integers(_SIDE - width), random.choice([0, _SIDE - height])
    part = Image.fromarray(film[top : top + height, left : left + width])
    grey = np.asarray(part.resize(film.shape, Image.Resampling.BICUBIC)) / 255
    return np.asarray(grey + random.uniform(0, 0.03) * _clouds(random, 0.7))


def _limb(film: Picture, random: np.random.Generator) -> _Grey:
    angle = random.normal(0, 0.3) + (random.random() < 0.2) * np.pi / 2
    across = _X * np.cos(angle) + _Y * np.sin(angle) + random.uniform(-0.3, 0.3)
    flesh = random.uniform(0.25, 0.8) * (1 + random.uniform(-0.3, 0.3) * _Y)
    grey = random.uniform(0.2, 0.6) * np.sqrt(np.clip(1 - (across / flesh) ** 2, 0, 1))
    for _ in range(random.integers(1, 6)):
        joint = np.abs(_Y - random.uniform(-1, 1))
        width = random.uniform(0.04, 0.2) * (1 + np.exp(-((joint / 0.25) ** 2)))
        radius = np.abs(across - flesh * random.uniform(-0.6, 0.6)) / width
        grey += (radius < 1) * (joint > 0.02) * (0.2 + 0.15 * np.minimum(radius, 1) ** 2)
    return _softened(grey * (1 + 0.05 * _clouds(random, 1.0)), random)


def _rounded_organ(film: Picture, random: np.random.Generator) -> _Grey:
    """Draw a breast against one edge, or a skull or a CT slice in the middle."""
    centre, width, height = random.choice([-1, 0, 1]), *random.uniform(0.6, 1.0, 2)
    radius = np.hypot((_X - centre) / (width * (1 + abs(centre) * 0.7)), _Y / height)
    inside = np.clip((1 - radius) * random.uniform(3, 30), 0, 1)
    rim = (centre == 0) * random.uniform(0, 0.5) * (np.abs(radius - 0.93) < 0.05)
    tissue = 0.5 + random.uniform(0.05, 0.2) * _clouds(random, random.uniform(1.0, 1.7))
    return _softened(inside * tissue + rim, random)


def _test_pattern(film: Picture, random: np.random.Generator) -> _Grey:
    image = Image.new("L", film.shape, int(random.integers(256)))
    draw = ImageDraw.Draw(image)
    for _ in range(random.integers(1, 40)):
        x, y = random.integers(0, _SIDE, 2)
        box = (x, y, x + random.integers(2, 120), y + random.integers(2, 120))
        shade = int(random.integers(256))
        (draw.rectangle if random.random() < 0.7 else draw.ellipse)(box, fill=shade)
        draw.text((int(y), int(x)), str(random.integers(10**9)), fill=255 - shade)
    stripes = np.sin(_X * random.uniform(2, 90)) * np.sin(_Y * random.uniform(0, 90)) > 0
    overlay = stripes * random.choice([0, 0.3, 2]) + _X * random.random()
    return np.asarray(np.asarray(image) / 255 + overlay)


def _noise(film: Picture, random: np.random.Generator) -> _Grey:
    """Draw anything from snow to smooth clouds, and now and then nothing at all."""
    return _clouds(random, random.uniform(0, 3)) * (random.random() > 0.1)


def _clouds(random: np.random.Generator, smoothness: float) -> _Grey:
    frequencies = np.hypot(np.fft.fftfreq(_SIDE)[:, None], np.fft.rfftfreq(_SIDE))
    spectrum = np.fft.rfft2(random.normal(size=_X.shape)) / (frequencies + 0.004) ** smoothness
    clouds = np.fft.irfft2(spectrum)
    return np.asarray((clouds - clouds.mean()) / clouds.std())


def _softened(grey: _Grey, random: np.random.Generator) -> _Grey:
    image = Image.fromarray((grey.clip(0, 1.2) * 212).astype(np.uint8))
    return np.asarray(image.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 1.5))), np.float32)


_KINDS: tuple[Callable[[Picture, np.random.Generator], _Grey], ...] = (
    _negative,
    _negative,
    _detail,
    _limb,
    _rounded_organ,
    _test_pattern,
    _noise,
)
