"""The ways in which another film of the same chest could differ."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def augmented(images: Tensor, may_mirror: Tensor, generator: torch.Generator) -> Tensor:
    """Jitter framing and contrast. Only lateral films are mirrored: a frontal one has sides."""

    def uniform(low: float, high: float) -> Tensor:
        return (low + (high - low) * torch.rand(len(images), generator=generator)).to(images.device)

    angle = uniform(-1, 1) * math.radians(8)
    zoom, stretch = uniform(0.82, 1.06), uniform(0.93, 1.07)
    width = zoom * stretch * torch.where(may_mirror & (uniform(0, 1) < 0.5), -1, 1)
    height = zoom / stretch
    rows = [width * angle.cos(), -height * angle.sin(), uniform(-0.08, 0.08)]
    rows += [width * angle.sin(), height * angle.cos(), uniform(-0.08, 0.08)]
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), list(images.shape), False)
    mode = "bilinear" if images.is_mps else "bicubic"  # Not every torch has bicubic on MPS.
    moved = functional.grid_sample(images, grid, mode, align_corners=False).clamp(0, 1)
    gamma, contrast, brightness = (
        values.view(-1, 1, 1, 1)
        for values in (uniform(-0.35, 0.35).exp(), uniform(0.85, 1.15), uniform(-0.06, 0.06))
    )
    return ((moved**gamma - 0.5) * contrast + 0.5 + brightness).clamp(0, 1)
