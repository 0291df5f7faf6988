"""The image model of format 1, so that models which users have stored still draft.

It sums four heads over a torchvision backbone, and it has no masks, places or open findings.
Nothing here is trained any more. The names of the layers are those of the stored weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from torchvision import models

from hrgr_core.errors import HrgrError
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.model_input import Picture, Placement
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.views import View
from hrgr_core.model.encoders import resized
from hrgr_core.model.examination import ExaminedImage, Examiner, PreparedImage
from hrgr_core.model.image_model import MAP_CHANNELS

_SIDE = 256
_IMAGENET_MEAN, _IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# The channels at strides 8, 16 and 32.
_CHANNELS = {
    "resnet18": (128, 256, 512),
    "resnet34": (128, 256, 512),
    "resnet50": (512, 1024, 2048),
    "resnet101": (512, 1024, 2048),
    "densenet121": (512, 1024, 1024),
    "vgg19": (256, 512, 512),
}


class Format1ImageModel(nn.Module):
    """The image model of a format 1 folder, with its own input check."""

    slope: Tensor
    intercept: Tensor

    def __init__(self, backbone: str, findings: int, side: int) -> None:
        super().__init__()
        self.side = side
        self.encoder = _Encoder(backbone)
        *earlier, last = _CHANNELS[backbone]
        self.classifier = nn.ModuleDict(
            {
                "whole_image": nn.Linear(last, findings),
                "evidence": nn.Conv2d(MAP_CHANNELS, findings, 1, bias=False),
                "view_weight": nn.Linear(last, findings, bias=False),
            }
        )
        self.gate = _Gate(sum(earlier), last)
        self.probe = nn.Linear(last + sum(earlier) + 2 * MAP_CHANNELS, findings)
        self.correction = nn.Linear(self.probe.in_features, findings)
        self.register_buffer("slope", torch.ones(findings))
        self.register_buffer("intercept", torch.zeros(findings))

    def forward(self, maps: Tensor, summary: Tensor, texture: Tensor) -> Tensor:
        """Return a study's probabilities, from the features of its views."""
        evidence = self.classifier["evidence"](maps).flatten(2)
        strongest = evidence.logsumexp(2) - math.log(evidence.shape[2])
        by_view = self.classifier["whole_image"](summary) + strongest
        weights = self.classifier["view_weight"](summary).tanh().softmax(0)
        means = torch.cat([summary, texture, maps.mean((2, 3))], 1).mean(0)
        vector = (torch.cat([means, maps.amax((0, 2, 3))]).clamp(min=0) + 1e-4).sqrt()
        logits: Tensor = (weights * by_view).sum(0) + self.probe(vector) + self.correction(vector)
        return (logits * self.slope + self.intercept).sigmoid()


class _Encoder(nn.Module):
    def __init__(self, backbone: str) -> None:
        super().__init__()
        if backbone not in _CHANNELS:
            raise HrgrError(f"A model of format 1 has no backbone {backbone!r}.")
        net = models.get_model(backbone, **({"init_weights": False} if backbone == "vgg19" else {}))
        if backbone.startswith("resnet"):
            layers, ends = list(net.children()), (5, 6, 7, 8)
        elif backbone == "densenet121":
            layers, ends = [*net.features, nn.ReLU()], (5, 7, 9, 13)
        else:
            layers, ends = list(net.features), (10, 19, 28, 37)
        bounds = zip((0, *ends), ends, strict=False)
        self.stages = nn.ModuleList(nn.Sequential(*layers[start:end]) for start, end in bounds)
        self.laterals = nn.ModuleList(nn.Conv2d(c, MAP_CHANNELS, 1) for c in _CHANNELS[backbone])
        self.merge = nn.Sequential(
            nn.BatchNorm2d(MAP_CHANNELS),
            nn.ReLU(),
            nn.Conv2d(MAP_CHANNELS, MAP_CHANNELS, 3, padding=1, groups=4, bias=False),
            nn.BatchNorm2d(MAP_CHANNELS),
            nn.ReLU(),
        )

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the pyramid's maps, and the means of the last stage and of the earlier ones."""
        mean, std = (images.new_tensor(v).view(1, 3, 1, 1) for v in (_IMAGENET_MEAN, _IMAGENET_STD))
        fine = self.stages[1](self.stages[0]((images - mean) / std))
        middle = self.stages[2](fine)
        coarse = self.stages[3](middle)
        size = middle.shape[-2:]
        pyramid = (
            self.laterals[0](functional.adaptive_max_pool2d(fine, size))
            + self.laterals[1](middle)
            + functional.interpolate(self.laterals[2](coarse), size)
        )
        texture = torch.cat([fine.mean((2, 3)), middle.mean((2, 3))], dim=1)
        return self.merge(pyramid), coarse.mean((2, 3)), texture


class _Gate(nn.Module):
    mean: Tensor
    scale: Tensor
    centre: Tensor
    whitening: Tensor
    max_distance: Tensor
    min_chest_logit: Tensor
    tells_views: Tensor

    def __init__(self, texture_channels: int, summary_channels: int) -> None:
        super().__init__()
        channels = texture_channels + summary_channels
        self.chest = nn.Linear(channels, 1)
        self.lateral = nn.Linear(channels, 1)
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("scale", torch.ones(channels))
        self.register_buffer("centre", torch.zeros(texture_channels))
        self.register_buffer("whitening", torch.eye(texture_channels))
        self.register_buffer("max_distance", torch.tensor(torch.inf))
        self.register_buffer("min_chest_logit", torch.tensor(-torch.inf))
        self.register_buffer("tells_views", torch.tensor(False))

    def forward(self, summary: Tensor, texture: Tensor) -> View | None:
        """Return one picture's view, or None if it is no chest radiograph."""
        vector = (torch.cat([texture, summary]).clamp(min=0).sqrt() - self.mean) / self.scale
        distance = ((vector[: len(texture)] - self.centre) @ self.whitening).square().mean().sqrt()
        if self.chest(vector) < self.min_chest_logit or distance > self.max_distance:
            return None
        if not self.tells_views:
            return View.UNKNOWN
        return View.LATERAL if self.lateral(vector) > 0 else View.FRONTAL


@dataclass(frozen=True)
class _SeenImage(ExaminedImage):
    summary: Tensor = field(default_factory=lambda: torch.empty(0))
    texture: Tensor = field(default_factory=lambda: torch.empty(0))


class Format1Examiner(Examiner):
    """Examines a study with an image model of format 1."""

    def __init__(self, model: Format1ImageModel) -> None:
        super().__init__(_SIDE, model.slope.device)
        self._model = model

    def picture_of(self, radiograph: Radiograph) -> tuple[Picture, Placement]:
        orientation = radiograph.header.orientation or Orientation()
        picture = _picture(orientation.apply(radiograph.bone_white()))
        return picture, Placement(orientation=orientation)

    def see(self, images: Sequence[PreparedImage]) -> list[ExaminedImage]:
        return [self._see_one(image) for image in images]

    def _see_one(self, prepared: PreparedImage) -> ExaminedImage:
        model, picture = self._model, torch.from_numpy(prepared.picture)
        image = resized(picture.to(model.slope.device)[None, None] / 255, model.side)
        maps, summary, texture = (part.half().float() for part in model.encoder(image))
        evidence = model.classifier["evidence"](maps)[0].cpu()
        # These maps are no probabilities, so each is scaled from its median to its peak.
        above = (evidence - evidence.flatten(1).median(1).values[:, None, None]).relu()
        return _SeenImage(
            prepared.header,
            model.gate(summary[0], texture[0]),
            prepared.placement,
            features=maps[0].half().cpu(),
            maps=(above / above.amax((1, 2), keepdim=True).clamp(min=1e-6)).logit(eps=0.01),
            summary=summary[0],
            texture=texture[0],
        )

    def probabilities(self, images: Sequence[ExaminedImage], ratio: float | None) -> Tensor:
        own = [(i.features, i.summary, i.texture) for i in images if isinstance(i, _SeenImage)]
        device = self._model.slope.device
        parts = (torch.stack(part).to(device).float() for part in zip(*own, strict=True))
        probabilities: Tensor = self._model(*parts)
        return probabilities


def _picture(bone_white: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Clip the extremes, scale to bytes, and resize to a square, as these models were trained."""
    stride = max(round((bone_white.size / 1e6) ** 0.5), 1)
    low, high = map(float, np.percentile(bone_white[::stride, ::stride], (0.5, 99.5)))
    scaled = (np.clip(bone_white, low, high) - low) * (255 / (high - low) if high > low else 0.0)
    square = Image.fromarray(scaled).resize((_SIDE, _SIDE), Image.Resampling.LANCZOS)
    return np.asarray(square).round().clip(0, 255).astype(np.uint8)
