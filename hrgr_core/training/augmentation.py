"""The ways in which another film of the same chest could differ, computed on the training device.

Images are (films, 1, side, side), from 0 to 1. Everything here must run in single precision: in
bfloat16 a sampling grid is off by most of a pixel.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from hrgr_core.model.encoders import resized

# In shares of a film's width, which is about 35 cm.
_NODULE_RADII, _MASS_RADII = (0.008, 0.032), (0.045, 0.085)
# Small films hold less disease in some collections, so sharpness must not tell the label.
_BLURRED = {128: 0.1, 192: 0.1, 256: 0.15}


class Framing(NamedTuple):
    """A random turn, zoom, shift and mirroring for each film, to apply to its outlines too."""

    transforms: Tensor
    mirrored: Tensor

    def apply(self, planes: Tensor, side: int, films: Tensor | None = None) -> Tensor:
        """Return the planes reframed. `films` says whose each is, where they are not one a film."""
        transforms = self.transforms if films is None else self.transforms[films]
        grid = functional.affine_grid(transforms, [len(planes), 1, side, side], align_corners=False)
        return functional.grid_sample(planes, grid, align_corners=False)


def random_framing(films: int, device: torch.device) -> Framing:
    """Draw a framing for each film."""
    angle, zoom, stretch, across, down, coin = torch.rand(6, films, device=device) * 2 - 1
    angle, zoom, stretch = angle * math.radians(10), 0.97 + 0.17 * zoom, 1 + 0.09 * stretch
    width, height = zoom * stretch * torch.where(coin < 0, -1, 1), zoom / stretch
    rows = [width * angle.cos(), -height * angle.sin(), 0.09 * across]
    rows += [width * angle.sin(), height * angle.cos(), 0.09 * down]
    return Framing(torch.stack(rows, 1).view(-1, 2, 3), coin < 0)


def reprocessed(images: Tensor) -> Tensor:
    """Return the films as other devices and vendors would have left them.

    Without this, a model learns one hospital's look, and reads sharpness and noise as disease.
    """
    side, images = images.shape[-1], images.clone()
    start = 0
    for small, share in _BLURRED.items():  # A batch is shuffled, so any slice of it is random.
        end = start + int(share * len(images) + float(torch.rand(())))
        if small < side and start < min(end, len(images)):
            images[start:end] = _softened(images[start:end], small)
        start = end
    # Under 0 softens or flattens; over 0 sharpens, or raises local contrast as many vendors do.
    images = images + _sometimes(images, 0.5, -0.4, 1.0) * (images - _softened(images, side // 2))
    images = images + _sometimes(images, 0.4, -0.3, 1.0) * (images - _softened(images, side // 8))
    images = images + _sometimes(images, 0.5, -0.2, 0.6) * (images - _softened(images, 10))
    images = images.clamp(0, 1) ** _uniform(images, -0.5, 0.5).exp()
    images = (images - 0.5) * _uniform(images, 0.7, 1.2) + 0.5 + _uniform(images, -0.1, 0.1)
    images = images + _sometimes(images, 0.5, 0, 0.07) * _clouds(images, 3)
    return (images + _sometimes(images, 0.4, 0, 0.02) * torch.randn_like(images)).clamp(0, 1)


def with_planted_lesions(images: Tensor, is_mass: Tensor) -> tuple[Tensor, Tensor]:
    """Return frontal films with a synthetic nodule or mass in a lung, and each lesion's outline.

    Real nodules are few and their labels are often wrong, while a round shadow is easy to make.
    """
    count, side, device = len(images), images.shape[-1], images.device
    # Of a few places where lungs usually lie, the darkest is nearly always lung.
    offset, height, coin = torch.rand(3, count, 3, device=device)
    xs, ys = (0.22 + 0.44 * offset) * torch.where(coin < 0.5, -1, 1), -0.68 + 1.15 * height
    places = torch.stack([xs, ys], 2)[:, None]
    greys = functional.grid_sample(resized(images, 32), places, align_corners=False)[:, 0, 0]
    darkest = (greys + 0.15 * torch.rand_like(greys)).argmin(1, keepdim=True)
    x, y, grey = (each.gather(1, darkest).view(-1, 1, 1, 1) for each in (xs, ys, greys))

    radii = [_uniform(images, *map(math.log, each)).exp() for each in (_MASS_RADII, _NODULE_RADII)]
    radius = 2 * torch.where(is_mass.view(-1, 1, 1, 1), radii[0], radii[1])
    axis = (torch.arange(side, device=device) + 0.5) * 2 / side - 1
    stretch = _uniform(images, 0.85, 1.18)
    across, down = (axis - x) * stretch, (axis[:, None] - y) / stretch
    bearing = torch.atan2(down, across)
    lobes = [
        _uniform(images, 0, 0.25 / count) * (count * bearing + _uniform(images, 0, 6.3)).cos()
        for count in (2, 3, 5)
    ]
    distance = torch.hypot(across, down) / (radius * (1 + torch.stack(lobes).sum(0)))
    inside = ((1 - distance) / _uniform(images, 0.05, 0.22)).sigmoid()
    thickness = inside * (0.45 + 0.55 * (1 - distance.square()).clamp(min=0).sqrt())
    mottling = 1 + _uniform(images, 0, 0.2) * _clouds(images, side // 6)
    # A larger lesion absorbs more, and any shows less where the film is already bright.
    contrast = _uniform(images, 0.13, 0.33) * (radius / 0.04) ** 0.35 * (1.05 - grey)
    return (images + contrast * thickness * mottling).clamp(0, 1), inside


def _uniform(images: Tensor, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(len(images), 1, 1, 1, device=images.device)


def _sometimes(images: Tensor, chance: float, low: float, high: float) -> Tensor:
    return _uniform(images, low, high) * (_uniform(images, 0, 1) < chance)


def _softened(images: Tensor, small: int) -> Tensor:
    return functional.interpolate(resized(images, small), images.shape[-2:], mode="bilinear")


def _clouds(images: Tensor, cells: int) -> Tensor:
    noise = torch.randn(len(images), 1, cells, cells, device=images.device)
    return functional.interpolate(noise, images.shape[-2:], mode="bilinear")
