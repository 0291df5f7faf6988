"""Training the input check on a corpus's films, turned every way, and on made-up other pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from hrgr_core.imaging.model_input import Picture
from hrgr_core.imaging.views import View
from hrgr_core.model.bundle import input_check_weights
from hrgr_core.model.devices import memory_format, mixed_precision, to_device
from hrgr_core.model.encoders import resized
from hrgr_core.model.input_check import SKILLS, InputCheck, Logits
from hrgr_core.model.manifest import IMAGE
from hrgr_core.model.settings import InputCheckSettings
from hrgr_core.model.weights import round_as_stored
from hrgr_core.progress import OnProgress
from hrgr_core.training.augmentation import random_framing, reprocessed
from hrgr_core.training.data import Corpus, Film
from hrgr_core.training.image_training import label_loss
from hrgr_core.training.loop import Loss, Plan, Step, as_progress, epochs_for, fit, one_cycle
from hrgr_core.training.other_pictures import not_a_chest
from hrgr_resources import STARTER_MODEL

_MOST_OTHERS, _MOST_MEASURED = 3000, 2000
_SHRINKAGE = 0.02
# Other hospitals' films lie further out than the collection's own val films do.
_DISTANCE_MARGIN = 1.3
_VAL_SHARE_DECLINED = 0.001
_LEAST_ACCURACY = 0.95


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
    check.to(device, memory_format=memory_format(device))  # type: ignore[call-overload]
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
    )
    round_as_stored(check)
    measured = [train[index] for index in random.permutation(len(train))[:_MOST_MEASURED]]
    _set_limits(check, measured, val[:: max(len(val) // _MOST_MEASURED, 1)])
    return check


def _loss(check: InputCheck, batch: Sequence[Film | Picture]) -> Tensor:
    device = check.centre.device
    images = _images([each.picture if isinstance(each, Film) else each for each in batch], check)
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


def _targets(example: Film | Picture) -> tuple[int, int, int]:
    """Return whether it is a chest film, a lateral one, and an AP one. -1 is unknown."""
    if not isinstance(example, Film):
        return 0, -1, -1
    lateral = {View.FRONTAL: 0, View.LATERAL: 1}.get(example.view, -1)
    return 1, lateral, {"PA": 0, "AP": 1}.get(example.projection, -1)


def _images(pictures: Sequence[Picture], check: InputCheck) -> Tensor:
    return resized(to_device(np.stack(pictures), check.centre.device)[:, None] / 255, check.side)


@torch.no_grad()
def _set_limits(check: InputCheck, train: Sequence[Film], val: Sequence[Film]) -> None:
    """Set how unusual a picture may be, and which of the skills are good enough to use."""

    def answers(films: Sequence[Film], *, varied: bool = False, turns: int = 0) -> Logits:
        parts = []
        for start in range(0, len(films), 64):
            images = _images([film.picture for film in films[start : start + 64]], check)
            images = reprocessed(images) if varied else images
            parts.append(check.both_ways(images.rot90(turns, (2, 3))))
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
