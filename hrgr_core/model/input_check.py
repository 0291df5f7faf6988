"""The input check: whether a picture is a chest film, which view it is, and which way up.

It is a small network of its own, so that it never depends on weights that a site tunes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.model_input import Picture
from hrgr_core.imaging.views import View
from hrgr_core.model.devices import images_on
from hrgr_core.model.encoders import Encoder, resized

SKILLS = ("lateral", "turn", "mirrored", "ap")
_GRID = 4
_SURE_LOGIT = 2.2  # A probability of 0.9.
_SURELY_PA_LOGIT = -4.0
"""Another hospital's bedside films lie on both sides of 0. Below this are 96% of val's PA films."""


class Logits(NamedTuple):
    """The input check's outputs for a batch of pictures."""

    chest: Tensor
    lateral: Tensor
    mirrored: Tensor
    ap: Tensor
    turn: Tensor
    """(pictures, 4): of the clockwise quarter turns that would put each upright."""
    texture: Tensor
    """(pictures, channels): the features' means, which tell what kind of picture it is."""


@dataclass(frozen=True)
class CheckedPicture:
    """What the input check found a picture to be."""

    view: View | None
    """None for a picture that is no chest radiograph."""
    orientation: Orientation = field(default_factory=Orientation)
    """What would put it upright, with the heart on the usual side."""
    may_be_ap: bool = False


class InputCheck(nn.Module):
    """Applies two tests for a chest film, since either alone misses too much.

    A classifier knows the other pictures that it was shown. The distance from the training films,
    in the covariance of their features, catches kinds that nobody thought of.
    """

    centre: Tensor
    whitening: Tensor
    max_distance: Tensor
    min_chest_logit: Tensor
    skills: Tensor
    """Which of `SKILLS` it proved to have on val. It keeps silent about the others."""

    def __init__(self, side: int, weights: str = "random") -> None:
        super().__init__()
        self.side = side
        self.encoder = Encoder("resnet18", side, weights, stages=(2, 3))
        self.head = nn.Linear(self.encoder.channels[-1] * _GRID**2, 8)
        channels = sum(self.encoder.channels)
        self.register_buffer("centre", torch.zeros(channels))
        self.register_buffer("whitening", torch.eye(channels))
        self.register_buffer("max_distance", torch.tensor(torch.inf))
        self.register_buffer("min_chest_logit", torch.tensor(-torch.inf))
        self.register_buffer("skills", torch.zeros(len(SKILLS), dtype=torch.bool))

    def forward(self, images: Tensor) -> Logits:
        levels = self.encoder(images)
        cells = functional.avg_pool2d(levels[-1], levels[-1].shape[-1] // _GRID)
        logits = self.head(cells.flatten(1)).float()
        # The root evens out channels that are nearly always zero.
        texture = torch.cat([level.float().mean((2, 3)) for level in levels], 1).sqrt()
        chest, lateral, mirrored, ap = logits[:, :4].unbind(1)
        return Logits(chest, lateral, mirrored, ap, logits[:, 4:], texture)

    def both_ways(self, images: Tensor) -> Logits:
        """Average over the images and their mirror images, so that both get the same answer."""
        one, other = self(images), self(images.flip(-1))
        other = other._replace(mirrored=-other.mirrored, turn=other.turn.flip(1).roll(1, 1))
        return Logits(*((a + b) / 2 for a, b in zip(one, other, strict=True)))

    def distance(self, texture: Tensor) -> Tensor:
        """Return the Mahalanobis distance from the training films."""
        return ((texture - self.centre) @ self.whitening).square().mean(1).sqrt()

    @torch.no_grad()
    def check(self, pictures: Sequence[Picture]) -> list[CheckedPicture]:
        """Say what each picture is, and how it must be turned."""
        has = dict(zip(SKILLS, self.skills.tolist(), strict=True))
        images = resized(images_on(pictures, self.centre.device), self.side)
        logits = self.both_ways(images)
        checks = self._as_they_lie(logits, has)
        is_sure = logits.turn.amax(1) - logits.turn[:, 0] > _SURE_LOGIT
        for at, turns in enumerate((logits.turn.argmax(1) * is_sure).tolist()):
            if has["turn"] and turns:
                upright = images[at : at + 1].rot90(-turns, (2, 3))
                (checks[at],) = self._as_they_lie(self.both_ways(upright), has, turns)
        return checks

    def _as_they_lie(
        self, logits: Logits, has: dict[str, bool], turns: int = 0
    ) -> list[CheckedPicture]:
        """Judge pictures that have been turned by `turns`, reading from the device only once."""
        is_far = self.distance(logits.texture) > self.max_distance
        answers = [
            (logits.chest < self.min_chest_logit) | is_far,
            logits.lateral > 0,
            logits.mirrored > _SURE_LOGIT,
            logits.ap > _SURELY_PA_LOGIT,
        ]

        def checked(is_other: bool, lateral: bool, mirrored: bool, ap: bool) -> CheckedPicture:
            if is_other:
                return CheckedPicture(None)
            if has["lateral"] and lateral:
                return CheckedPicture(View.LATERAL, Orientation(turns))
            return CheckedPicture(
                View.FRONTAL if has["lateral"] else View.UNKNOWN,
                Orientation(turns, has["mirrored"] and mirrored),
                may_be_ap=has["ap"] and ap,
            )

        return [checked(*row) for row in torch.stack(answers, 1).tolist()]
