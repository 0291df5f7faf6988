"""torchvision's CNNs, cut into the stages that a feature pyramid taps."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torchvision import models

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.views import View

# The channels at strides 8, 16 and 32.
PYRAMID_CHANNELS = {
    "resnet18": (128, 256, 512),
    "resnet34": (128, 256, 512),
    "resnet50": (512, 1024, 2048),
    "resnet101": (512, 1024, 2048),
    "densenet121": (512, 1024, 1024),
    "vgg19": (256, 512, 512),
}


def backbone_stages(name: str, weights: str = "random") -> nn.ModuleList:
    """The network as four stages that end at strides 4, 8, 16 and 32."""
    if name not in PYRAMID_CHANNELS:
        raise HrgrError(f"There is no backbone {name!r}; choose {', '.join(PYRAMID_CHANNELS)}.")
    if name.startswith("resnet"):
        net = _network(name, weights)
        layers = [net.conv1, net.bn1, net.relu, net.maxpool]
        layers += [net.layer1, net.layer2, net.layer3, net.layer4]
        ends = (5, 6, 7, 8)
    elif name == "densenet121":
        layers = [*_network(name, weights).features, nn.ReLU()]
        ends = (5, 7, 9, 13)
    else:
        layers = list(_network(name, weights).features)
        ends = (10, 19, 28, 37)
    starts = (0, *ends[:-1])
    return nn.ModuleList(nn.Sequential(*layers[a:b]) for a, b in zip(starts, ends, strict=True))


def _network(name: str, weights: str) -> models.ResNet | models.DenseNet | models.VGG:
    # VGG would initialise its classifier twice: 120 million weights that are thrown away.
    options = {"init_weights": False} if name == "vgg19" else {}
    if weights == "torchvision":
        try:
            return models.get_model(name, weights="DEFAULT")
        except OSError as error:
            raise HrgrError(
                f"torchvision's {name} weights could not be downloaded; "
                "name a local safetensors file instead."
            ) from error
    network = models.get_model(name, **options)
    if weights != "random":
        _load_weights(network, name, _weights_file(weights))
    elif name == "vgg19":
        for layer in network.features:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return network


def _weights_file(weights: str) -> Path:
    path = Path(weights)
    if path.is_file():
        return path
    if path.suffix in (".safetensors", ".pt", ".pth", ".bin") or weights.count("/") != 1:
        raise FileError(path, "there is no such weights file.")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(weights, "model.safetensors"))
    except Exception as error:  # The hub's client raises its HTTP library's own errors too.
        raise HrgrError(
            f"The weights {weights} could not be downloaded from huggingface.co; "
            "name a local safetensors file instead."
        ) from error


def _load_weights(network: nn.Module, name: str, path: Path) -> None:
    try:
        stored: dict[str, torch.Tensor] = load_file(path)
    except (SafetensorError, OSError) as error:
        raise FileError(path, "it is not a safetensors file; pickles are never loaded.") from error
    heads = ("fc.", "classifier.")
    wanted = {
        key: value.shape
        for key, value in network.state_dict().items()
        if not key.startswith(heads) and not key.endswith("num_batches_tracked")
    }
    if any(key not in stored or stored[key].shape != shape for key, shape in wanted.items()):
        raise FileError(path, f"these are not weights of torchvision's {name}.")
    network.load_state_dict({key: stored[key] for key in wanted}, strict=False)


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


class FindingClassifier(nn.Module):
    """Scores each view, then weighs the views: the spine shows best on the lateral film."""

    def __init__(self, summary_channels: int, labels: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.whole_image = nn.Linear(summary_channels, labels)
        self.evidence = nn.Conv2d(MAP_CHANNELS, labels, 1, bias=False)
        self.view_weight = nn.Linear(summary_channels, labels, bias=False)
        for layer in (self.whole_image, self.evidence, self.view_weight):
            nn.init.zeros_(layer.weight)

    def forward(self, features: ViewFeatures, owners: Tensor) -> tuple[Tensor, Tensor]:
        """Logits by study and by view. `owners` is (studies, views), true for a study's own."""
        evidence = self.evidence(features.maps).flatten(2)  # (views, labels, positions)
        strongest = evidence.logsumexp(2) - math.log(evidence.shape[2])
        by_view = self.whole_image(self.dropout(features.summary)) + strongest
        weights = self.view_weight(features.summary).tanh()  # Bounded, so no view is ignored.
        weights = torch.where(owners[:, :, None], weights, -torch.inf).softmax(1)
        return (weights * by_view).sum(1), by_view


def view_owners(view_counts: list[int], device: torch.device) -> Tensor:
    """The `owners` of views that lie one study after another."""
    studies = torch.arange(len(view_counts))
    return (studies[:, None] == studies.repeat_interleave(torch.tensor(view_counts))).to(device)


def pooled(features: ViewFeatures, owners: Tensor) -> Tensor:
    """(studies, channels): every stage of the encoder, over each study's views."""
    means = torch.cat([features.summary, features.texture, features.maps.mean((2, 3))], 1)
    peaks = (owners[:, :, None] * features.maps.amax((2, 3))).amax(1)
    vectors = torch.cat([(owners / owners.sum(1, keepdim=True)) @ means.float(), peaks], 1)
    # The root evens out channels that are nearly always zero.
    return (vectors.clamp(min=0) + 1e-4).sqrt()


class PictureGate(nn.Module):
    """Two tests, since either alone misses too much.

    A linear probe knows the other pictures that it was shown. The distance from the training
    films, in the covariance of their features, catches kinds that nobody thought of.
    """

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

    def standardised(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) / self.scale

    def distance(self, standardised: Tensor) -> Tensor:
        texture = standardised[:, : len(self.centre)] - self.centre
        return (texture @ self.whitening).square().mean(1).sqrt()

    def forward(self, features: ViewFeatures) -> list[View | None]:
        """Each picture's view, or None if it is no chest radiograph."""
        vectors = self.standardised(gate_vectors(features))
        is_chest = self.chest(vectors)[:, 0] >= self.min_chest_logit
        is_chest &= self.distance(vectors) <= self.max_distance
        views = [View.LATERAL if logit > 0 else View.FRONTAL for logit in self.lateral(vectors)]
        if not self.tells_views:
            views = [View.UNKNOWN] * len(views)
        return [view if chest else None for view, chest in zip(views, is_chest, strict=True)]


def gate_vectors(features: ViewFeatures) -> Tensor:
    # The root evens out channels that are nearly always zero.
    return torch.cat([features.texture, features.summary], 1).clamp(min=0).sqrt()


class ImageModel(nn.Module):
    slope: Tensor
    intercept: Tensor

    def __init__(self, encoder: Encoder, findings: int, side: int) -> None:
        """`side` is the size of the images that the encoder was last trained on."""
        super().__init__()
        self.side = side
        self.encoder = encoder.to(memory_format=torch.channels_last)
        self.classifier = FindingClassifier(encoder.summary_channels, findings)
        self.gate = PictureGate(encoder.texture_channels, encoder.summary_channels)
        channels = encoder.summary_channels + encoder.texture_channels + 2 * MAP_CHANNELS
        # Both add to the classifier's logits: a second opinion, and what fine-tuning has taught.
        self.probe = nn.Linear(channels, findings)
        self.correction = nn.Linear(channels, findings)
        for parameter in (*self.probe.parameters(), *self.correction.parameters()):
            nn.init.zeros_(parameter)
        # Platt scaling of the classifier's logits.
        self.register_buffer("slope", torch.ones(findings))
        self.register_buffer("intercept", torch.zeros(findings))

    @property
    def device(self) -> torch.device:
        return self.slope.device

    @torch.no_grad()
    def encode(self, pictures: Sequence[NDArray[np.uint8]]) -> list[ViewFeatures]:
        """One picture's features each, rounded as the cache stores them so that both agree."""
        images = resized(torch.from_numpy(np.stack(pictures)).to(self.device), self.side)
        parts = [part.half().cpu() for part in self.encoder(images)]
        return [ViewFeatures(*(p[i : i + 1] for p in parts)) for i in range(len(pictures))]

    def together(self, views: Sequence[ViewFeatures]) -> ViewFeatures:
        """Stored features as one batch that is ready to compute with."""
        parts = (torch.cat(part) for part in zip(*views, strict=True))
        return ViewFeatures(*(part.to(self.device, torch.float32) for part in parts))

    @torch.no_grad()
    def logits(self, study: ViewFeatures) -> Tensor:
        """Uncalibrated, for the views of one study."""
        return self.study_logits(study, view_owners([len(study.maps)], self.device))[0]

    def study_logits(self, views: ViewFeatures, owners: Tensor) -> Tensor:
        vectors = pooled(views, owners)
        added = self.probe(vectors) + self.correction(vectors)
        logits: Tensor = self.classifier(views, owners)[0] + added
        return logits

    def vector(self, study: ViewFeatures) -> Tensor:
        """The input of the probe and the correction, for the views of one study."""
        return pooled(study, view_owners([len(study.maps)], self.device))[0]

    @torch.no_grad()
    def evidence(self, study: ViewFeatures, findings: Sequence[int]) -> Tensor:
        """(views, rows, columns), 0 to 1: where the classifier sees most of any of the findings."""
        maps: Tensor = self.classifier.evidence(study.maps)[:, list(findings)]
        above_usual = (maps - maps.flatten(2).median(2).values[..., None, None]).amax(1).relu()
        return above_usual / above_usual.max().clamp(min=1e-6)

    def probabilities(self, logits: Tensor) -> Tensor:
        return (logits * self.slope + self.intercept).sigmoid()
