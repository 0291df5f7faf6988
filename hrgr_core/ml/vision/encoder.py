"""The CNN with the feature pyramid of the paper's supplement (section 2)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.ml.vision.backbones import PYRAMID_CHANNELS, backbone_stages

MAP_CHANNELS = 256
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)


class ViewFeatures(NamedTuple):
    """All that later steps need of a batch of images, so that it can be cached."""

    maps: Tensor
    """(views, 256, 16, 16) for images of 256 pixels."""
    summary: Tensor
    """(views, channels): the last stage, averaged over the image."""
    texture: Tensor
    """(views, channels): the earlier stages, averaged; they tell what kind of picture it is."""


class Encoder(nn.Module):
    def __init__(self, backbone: str, weights: str = "random") -> None:
        super().__init__()
        self.stages = backbone_stages(backbone, weights)
        channels = PYRAMID_CHANNELS[backbone]
        self.summary_channels = channels[-1]
        self.texture_channels = sum(channels[:-1])
        self.laterals = nn.ModuleList(nn.Conv2d(c, MAP_CHANNELS, 1) for c in channels)
        self.merge = nn.Sequential(
            nn.BatchNorm2d(MAP_CHANNELS),
            nn.ReLU(),
            nn.Conv2d(MAP_CHANNELS, MAP_CHANNELS, 3, padding=1, groups=4, bias=False),
            nn.BatchNorm2d(MAP_CHANNELS),
            nn.ReLU(),
        )

    def forward(self, images: Tensor) -> ViewFeatures:
        """`images` is (views, 1, side, side), from 0 to 1, with bone white."""
        mean = images.new_tensor(_IMAGENET_MEAN).view(1, 3, 1, 1)
        std = images.new_tensor(_IMAGENET_STD).view(1, 3, 1, 1)
        normalised = ((images - mean) / std).contiguous(memory_format=torch.channels_last)
        fine = self.stages[1](self.stages[0](normalised))
        middle = self.stages[2](fine)
        coarse = self.stages[3](middle)
        size = middle.shape[-2:]
        pyramid = (
            # The maximum keeps a spot, such as a granuloma, that a mean would wash out.
            self.laterals[0](functional.adaptive_max_pool2d(fine, size))
            + self.laterals[1](middle)
            + functional.interpolate(self.laterals[2](coarse), size)
        )
        texture = torch.cat([fine.mean((2, 3)), middle.mean((2, 3))], dim=1)
        return ViewFeatures(self.merge(pyramid), coarse.mean((2, 3)), texture)


def resized(images: Tensor, side: int) -> Tensor:
    """Bytes of shape (views, height, width) as the encoder's input."""
    return shrunk(images[:, None].float() / 255, side)


def shrunk(images: Tensor, side: int) -> Tensor:
    if images.shape[-2:] == (side, side):
        return images
    return functional.interpolate(images, (side, side), mode="bilinear", antialias=True)
