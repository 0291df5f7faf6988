"""The ways in which another film of the same chest could differ, computed on the training device.

Images are (films, 1, side, side), from 0 to 1. Everything here is for single precision, and a
framing insists on it: in bfloat16 its sampling grid is off by most of a pixel.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.transforms.v2.functional import gaussian_blur

from hrgr_core.model.encoders import resized

# In shares of a film's width, which is about 35 cm.
_NODULE_RADII, _MASS_RADII = (0.008, 0.032), (0.045, 0.085)
# Small films hold less disease in some collections, so sharpness must not tell the label.
_BLURRED = {128: 0.1, 192: 0.1, 256: 0.15}
# CUDA's antialiasing runs out of shared memory when it shrinks about 95 times in one go.
_MOST_SHRINKING = 64


class Framing(NamedTuple):
    """A random turn, zoom, shift and mirroring for each film, to apply to its outlines too."""

    transforms: Tensor
    mirrored: Tensor

    def apply(self, planes: Tensor, side: int, films: Tensor | None = None) -> Tensor:
        """Return the planes reframed. `films` says whose each is, where they are not one a film."""
        transforms = self.transforms if films is None else self.transforms[films]
        size = [len(planes), 1, side, side]
        with torch.autocast(planes.device.type, enabled=False):
            grid = functional.affine_grid(transforms, size, align_corners=False)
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


def with_planted_pneumothoraces(images: Tensor, lungs: Tensor) -> tuple[Tensor, Tensor]:
    """Return frontal films with one lung partly collapsed, and the outline of each one's air.

    `lungs` is that lung's mask. Most films that are labelled as a pneumothorax show its drain and
    little else, so these teach the signs themselves: a pleural line with no lung markings beyond.
    """
    side, device = images.shape[-1], images.device
    axis = (torch.arange(64, device=device) + 0.5) / 32 - 1
    coarse = resized(lungs, 64)
    weights = coarse / coarse.sum((2, 3), keepdim=True).clamp(min=1e-6)
    x, y = ((weights * along).sum((2, 3), keepdim=True) for along in (axis, axis[:, None]))
    # A lung shrinks towards its hilum. A small pneumothorax gathers over the apex.
    size = _uniform(images, 0, 1) ** 2.5
    hilum_x, hilum_y = 0.2 * x, y + 0.6 - 0.35 * size
    across = 1 + (0.03 + 0.7 * size) * _uniform(images, 0.2, 1.2)
    down = 1 + (0.11 + 0.3 * size) * _uniform(images, 0.6, 1.2)
    grid_x = (hilum_x + (axis - hilum_x) * across).expand_as(coarse)
    grid_y = (hilum_y + (axis[:, None] - hilum_y) * down).expand_as(coarse)
    # The mask is widened towards the mediastinum and the diaphragm, where the lung stays in place.
    inwards = torch.where(
        x < 0, coarse.cummax(3).values, coarse.flip(3).cummax(3).values.flip(3)
    ).cummax(2)
    grid = torch.stack([grid_x[:, 0], grid_y[:, 0]], 3)
    shrunk = functional.grid_sample(inwards.values, grid, "bilinear", "border", align_corners=False)
    field = _blurred(shrunk, 2.5) + 0.05 * _clouds(shrunk, 6)
    field = functional.interpolate(field, (side, side), mode="bicubic")
    slope = torch.hypot(*torch.gradient(field, dim=(2, 3))).clamp(min=2 / side)
    depth = (field - 0.5) / slope * 384 / side  # In pixels of a film 384 wide, which are 1 mm.

    chest = _blurred(resized(lungs, side), side / 200)
    air = chest * (-depth / 0.6).sigmoid()
    # An opening removes thin bright vessels, and leaves the ribs.
    width = 2 * round(side / 150) + 1
    smooth = _blurred(images, side / 500)
    opened = functional.max_pool2d(-smooth, width, 1, width // 2)
    opened = _blurred(functional.max_pool2d(-opened, width, 1, width // 2), side / 400)
    unmarked = images.lerp(opened + 0.8 * (images - smooth), _uniform(images, 0.4, 1))
    darker = unmarked * (1 - _uniform(images, 0.02, 0.17) - 0.15 * size)
    line = _uniform(images, 0.015, 0.06) * (-((depth / 0.9) ** 2)).exp()
    denser = 0.07 * size * _uniform(images, 0, 1) * (1 - air)
    drawn = images.lerp(darker, air) + chest * (line * (1 + 0.3 * _clouds(images, 12)) + denser)
    return drawn.clamp(0, 1), air


def with_planted_tubes(images: Tensor) -> Tensor:
    """Return frontal films with a synthetic drain or catheter, which then tells of no disease."""
    side = images.shape[-1]
    axis = (torch.arange(side, device=images.device) + 0.5) * 2 / side - 1
    outwards = torch.where(_uniform(images, 0, 1) < 0.5, -1, 1)
    across = axis * outwards - _uniform(images, 0.1, 0.6)
    down = axis[:, None] - _uniform(images, -0.85, 0.1)
    # From its tip, the tube runs down and outwards, and bends.
    angle = _uniform(images, -0.1, 1.0)
    along = across * angle.sin() + down * angle.cos()
    aside = across * angle.cos() - down * angle.sin()
    bend, sway = _uniform(images, -0.6, 0.3), _uniform(images, -0.15, 0.3)
    slope = 2 * bend * along + 3 * sway * along**2
    offset = (aside - bend * along**2 - sway * along**3) / (1 + slope**2).sqrt()
    radius = _uniform(images, 0.006, 0.026)
    body = ((radius - offset.abs()) * side).sigmoid() * (0.5 + 0.5 * (offset / radius) ** 2)
    stripe = (-(((offset - radius * _uniform(images, -1, 1)) / 0.0055) ** 2)).exp()
    tube = _uniform(images, 0.03, 0.2) * body + _uniform(images, 0.1, 0.45) * stripe
    return (images + tube * (along * side).sigmoid() * (1.05 - images)).clamp(0, 1)


def _blurred(images: Tensor, sigma: float) -> Tensor:
    width = 2 * math.ceil(2 * sigma) + 1
    blurred: Tensor = gaussian_blur(images, [width, width], [sigma, sigma])
    return blurred


def _uniform(images: Tensor, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(len(images), 1, 1, 1, device=images.device)


def _sometimes(images: Tensor, chance: float, low: float, high: float) -> Tensor:
    return _uniform(images, low, high) * (_uniform(images, 0, 1) < chance)


def _softened(images: Tensor, small: int) -> Tensor:
    within_reach = resized(images, min(images.shape[-1], _MOST_SHRINKING * small))
    return functional.interpolate(resized(within_reach, small), images.shape[-2:], mode="bilinear")


def _clouds(images: Tensor, cells: int) -> Tensor:
    noise = torch.randn(len(images), 1, cells, cells, device=images.device)
    return functional.interpolate(noise, images.shape[-2:], mode="bilinear")
