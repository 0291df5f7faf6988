"""What the heart and lung masks measure: the cardiothoracic ratio, and a place's side and zone.

Points are in fractions of the upright picture, where the patient's right is at the left.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from hrgr_core.drafts import Point, zone_at

_SIDE = 384
_PLAUSIBLE_RATIOS = (0.3, 0.8)
_PLAUSIBLE_AREAS = (0.025, 0.35)
_LEAST_LUNG_BALANCE = 0.35
_LEAST_CERTAINTY = 0.85


@dataclass(frozen=True)
class Organ:
    """The extent of one mask."""

    left: Point
    right: Point
    """Its outermost points."""
    top: float
    bottom: float
    area: float
    certainty: float
    """The mean probability inside it."""


@dataclass(frozen=True)
class Anatomy:
    """The lungs and the heart on one frontal film."""

    right_lung: Organ
    left_lung: Organ
    heart: Organ

    @classmethod
    def from_masks(cls, logits: Tensor) -> Self | None:
        """Measure the masks, (3, rows, columns). Return None unless they show a chest."""
        large = functional.interpolate(logits[None].float().cpu(), (_SIDE, _SIDE), mode="bilinear")
        right, left, heart = map(_organ, large[0].sigmoid().numpy())
        if not (right and left and heart) or right.left[0] >= left.left[0]:
            return None
        return cls(right, left, heart)

    @property
    def midline(self) -> float:
        return (self.right_lung.left[0] + self.left_lung.right[0]) / 2

    @property
    def lung_levels(self) -> tuple[float, float]:
        """The heights of the lungs' top and bottom."""
        lungs = (self.right_lung, self.left_lung)
        return min(lung.top for lung in lungs), max(lung.bottom for lung in lungs)

    def zone(self, y: float) -> str | None:
        """Return the third of the lungs that a height lies in, or None at a boundary."""
        top, bottom = self.lung_levels
        return zone_at((y - top) / (bottom - top))

    @property
    def widths(self) -> tuple[tuple[Point, Point], tuple[Point, Point]]:
        """The level lines that span the heart and the inside of the chest."""
        ends = ((self.heart.left, self.heart.right), (self.right_lung.left, self.left_lung.right))
        heart, thorax = (((a[0], (a[1] + b[1]) / 2), (b[0], (a[1] + b[1]) / 2)) for a, b in ends)
        return heart, thorax

    @property
    def cardiothoracic_ratio(self) -> float | None:
        """The heart's width over the chest's, or None where the masks are not plausible."""
        heart, thorax = (right[0] - left[0] for left, right in self.widths)
        organs = (self.right_lung, self.left_lung, self.heart)
        smaller, larger = sorted((self.right_lung.area, self.left_lung.area))
        is_plausible = (
            _PLAUSIBLE_RATIOS[0] <= heart / thorax <= _PLAUSIBLE_RATIOS[1]
            and all(_PLAUSIBLE_AREAS[0] <= each.area <= _PLAUSIBLE_AREAS[1] for each in organs)
            and all(each.certainty >= _LEAST_CERTAINTY for each in organs)
            # An opaque lung hides the border of the heart and of the chest.
            and smaller >= _LEAST_LUNG_BALANCE * larger
            and self.right_lung.left[0] < self.heart.left[0] < self.midline < self.heart.right[0]
            and self.heart.right[0] <= self.left_lung.right[0] + 0.02
        )
        return heart / thorax if is_plausible else None


def _organ(probabilities: NDArray[np.float32]) -> Organ | None:
    mask = probabilities > 0.5
    if not mask.any():
        return None
    # Only the heaviest run of rows, and then of columns, is kept, which drops stray islands.
    top, bottom = _heaviest_run(mask.sum(1))
    mask[:top] = mask[bottom:] = False
    left, right = _heaviest_run(mask.sum(0))
    mask[:, :left] = mask[:, right:] = False
    left_y, right_y = (float(mask[:, x].nonzero()[0].mean() + 0.5) for x in (left, right - 1))
    return Organ(
        (left / _SIDE, left_y / _SIDE),
        (right / _SIDE, right_y / _SIDE),
        top / _SIDE,
        bottom / _SIDE,
        float(mask.mean()),
        float(probabilities[mask].mean()),
    )


def _heaviest_run(counts: NDArray[np.integer]) -> tuple[int, int]:
    edges = np.flatnonzero(np.diff(np.pad(counts > 0, 1))).reshape(-1, 2)
    start, end = max(edges, key=lambda run: counts[run[0] : run[1]].sum())
    return int(start), int(end)
