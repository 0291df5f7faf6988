"""The ways in which another film of the same chest could differ."""

import io
import math

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from torch import Tensor
from torch.nn import functional


def augmented(images: Tensor, may_mirror: Tensor, generator: torch.Generator) -> Tensor:
    """Jitter framing and contrast. Only lateral films are mirrored: a frontal one has sides."""

    def uniform(low: float, high: float) -> Tensor:
        return (low + (high - low) * torch.rand(len(images), generator=generator)).to(images.device)

    angle = uniform(-1, 1) * math.radians(10)
    zoom, stretch = uniform(0.78, 1.08), uniform(0.92, 1.08)
    width = zoom * stretch * torch.where(may_mirror & (uniform(0, 1) < 0.5), -1, 1)
    height = zoom / stretch
    rows = [width * angle.cos(), -height * angle.sin(), uniform(-0.1, 0.1)]
    rows += [width * angle.sin(), height * angle.cos(), uniform(-0.1, 0.1)]
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), list(images.shape), False)
    mode = "bilinear" if images.is_mps else "bicubic"  # Not every torch has bicubic on MPS.
    moved = functional.grid_sample(images, grid, mode, align_corners=False).clamp(0, 1)
    gamma, contrast, brightness = (
        values.view(-1, 1, 1, 1)
        for values in (uniform(-0.45, 0.45).exp(), uniform(0.85, 1.15), uniform(-0.06, 0.06))
    )
    return ((moved**gamma - 0.5) * contrast + 0.5 + brightness).clamp(0, 1)


def reprocessed(picture: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    """As another device, resizing filter or file format would have left it.

    Without this, an encoder reads sharpness and noise as signs of disease.
    """
    image = Image.fromarray(picture)
    if random.random() < 0.4:  # Vendors raise or flatten local contrast.
        surround = image.filter(ImageFilter.GaussianBlur(random.uniform(4, 30)))
        image = Image.blend(surround, image, random.uniform(0.75, 1.6))
    if random.random() < 0.7:  # Under 1 softens, and over 1 sharpens.
        soft = image.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 1.0)))
        image = Image.blend(soft, image, random.uniform(0.2, 1.8))
    if random.random() < 0.3:
        noisy = np.asarray(image) + random.normal(0, random.uniform(0, 3), picture.shape)
        image = Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8))
    if random.random() < 0.5:
        file = io.BytesIO()
        image.save(file, "JPEG", quality=int(random.integers(60, 96)))
        image = Image.open(file)
    return np.array(image)
