"""The image model: one map for each finding, and masks of the heart and lungs.

A finding's probability is pooled from its map, so the map that the reader is shown is the
prediction. Shapes: V views, F findings, and h by w cells of about 16 pixels.
"""

import contextlib
import copy
import hashlib
import math
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.imaging.model_input import Picture
from hrgr_core.imaging.views import View
from hrgr_core.io.atomic import atomic_write
from hrgr_core.model.devices import fingerprint, images_on, mixed_precision
from hrgr_core.model.encoders import Encoder, resized
from hrgr_core.model.manifest import GRAVE
from hrgr_core.nlp.findings import FINDINGS

MAP_CHANNELS = 256
ORGANS = ("right lung", "left lung", "heart")
_ANATOMY_CHANNELS = 96
_CELL = 16
_MAP_ZOOM, _MASK_ZOOM = 2, 4
# At 1 a small nodule would drown in the rest of its map; far above, only one cell would learn.
_POOLING_SHARPNESS = 2.0
_LATERAL_SHARE = 0.35
_BLENDED = frozenset(FINDINGS) - {*GRAVE, "nodule"}
"""The findings that a lateral film can talk down. A site's own may show from the front alone."""
_USUAL_RATIO = 0.48


class Features(NamedTuple):
    """All that later steps need of a batch of pictures, so that it can be cached."""

    maps: Tensor
    """(V, 256, h, w), which the finding head and the agent read."""
    masks: Tensor
    """(V, 3, 4h, 4w): the logits of `ORGANS`."""


class FeaturePyramid(nn.Module):
    """Merges the encoder's feature maps on one grid (the supplement's section 2)."""

    def __init__(self, encoder: Encoder, width: int, dilations: Sequence[int]) -> None:
        super().__init__()
        # A finer map is folded into the cells rather than pooled, which would lose small spots.
        folds = [max(_CELL // stride, 1) for stride in encoder.strides]
        self._reference = max(i for i, stride in enumerate(encoder.strides) if stride <= _CELL)
        self.laterals = nn.ModuleList(
            nn.Sequential(nn.Conv2d(channels, width, fold, fold), nn.GroupNorm(8, width))
            for channels, fold in zip(encoder.channels, folds, strict=True)
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.GELU(),
                nn.Conv2d(width, width, 3, padding=each, dilation=each, groups=2),
                nn.GroupNorm(8, width),
            )
            for each in dilations
        )

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        size = levels[self._reference].shape[-2:]
        parts = [lateral(level) for lateral, level in zip(self.laterals, levels, strict=True)]
        merged = torch.stack([functional.interpolate(part, size) for part in parts]).mean(0)
        for block in self.blocks:
            merged = merged + 0.5 * block(merged)
        return functional.gelu(merged)


class MapHead(nn.Module):
    """Gives each label a map of logits, `zoom` times as fine as the features."""

    def __init__(self, channels: int, labels: int, zoom: int = _MAP_ZOOM) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(labels, zoom * zoom, channels))
        self.bias = nn.Parameter(torch.zeros(labels))
        self._zoom = zoom

    def forward(self, features: Tensor) -> Tensor:
        cells = functional.conv2d(features, self.weight.flatten(0, 1)[..., None, None])
        return functional.pixel_shuffle(cells.float(), self._zoom) + self.bias[:, None, None]


def pooled(maps: Tensor, within: Tensor | None = None) -> Tensor:
    """Pool maps, (..., rows, columns), into logits by log-sum-exp: a soft maximum.

    With `within`, the cells count by its weights, from 0 to 1.
    """
    scaled = maps * _POOLING_SHARPNESS
    if within is not None:
        scaled = scaled + within.clamp(min=1e-20).log()
    cells = maps.shape[-2] * maps.shape[-1]
    return (scaled.flatten(-2).logsumexp(-1) - math.log(cells)) / _POOLING_SHARPNESS


class TunedMaps(nn.Module):
    """A copy of the layers that make the finding maps, trained on a site's films.

    The original layers stay as they are, so a finding that the site did not teach is not forgotten.
    """

    shares: Tensor
    """By finding, how far the model's map moves towards this one's, from 0 to 1."""

    def __init__(self, source: "ImageModel | TunedMaps") -> None:
        super().__init__()
        self.encoder: Encoder = copy.deepcopy(source.encoder)
        self.pyramid: FeaturePyramid = copy.deepcopy(source.pyramid)
        self.finding_head: MapHead = copy.deepcopy(source.finding_head)
        self.register_buffer("shares", torch.zeros_like(source.finding_head.bias))

    def features(self, images: Tensor) -> Tensor:
        """Return what its finding head reads, (V, 256, h, w)."""
        features: Tensor = self.pyramid(self.encoder(images))
        return features

    def forward(self, images: Tensor) -> Tensor:
        maps: Tensor = self.finding_head(self.features(images))
        return maps


class ImageModel(nn.Module):
    """The encoder with its finding maps, its anatomy masks and its calibration."""

    slope: Tensor
    intercept: Tensor
    ratio_weight: Tensor
    has_anatomy: Tensor

    def __init__(self, encoder: Encoder, findings: Sequence[str], side: int) -> None:
        """`side` is the size of the pictures that it was last trained on."""
        super().__init__()
        self.findings = tuple(findings)
        self.side = side
        self.encoder = encoder
        self.pyramid = FeaturePyramid(encoder, MAP_CHANNELS, (1, 2))
        self.finding_head = MapHead(MAP_CHANNELS, len(findings))
        # With layers of its own, so that calipers can teach the masks and change no finding.
        self.anatomy = nn.Sequential(
            FeaturePyramid(encoder, _ANATOMY_CHANNELS, (1, 2, 1)),
            MapHead(_ANATOMY_CHANNELS, len(ORGANS), _MASK_ZOOM),
        )
        # One `TunedMaps` for each workspace that trained the maps, the earliest first.
        self.tuned = nn.ModuleList()
        self.register_buffer("has_anatomy", torch.tensor(False))
        # Platt scaling, and what the cardiothoracic ratio adds to it.
        self.register_buffer("slope", torch.ones(len(findings)))
        self.register_buffer("intercept", torch.zeros(len(findings)))
        self.register_buffer("ratio_weight", torch.zeros(len(findings)))

    @property
    def device(self) -> torch.device:
        return self.slope.device

    def forward(self, images: Tensor) -> Features:
        levels = self.encoder(images)
        return Features(self.pyramid(levels), self.anatomy(levels))

    @torch.no_grad()
    def encode(
        self, pictures: Sequence[Picture], side: int | None = None, *, fast: bool = False
    ) -> Features:
        """Return the pictures' features, rounded as the cache stores them so that both agree.

        `fast` allows mixed precision, which drafts do without so as to be alike on every machine.
        """
        with mixed_precision(self.device) if fast else nullcontext():
            features = self(self._images(pictures, side))
        return Features(*(part.half().float() for part in features))

    @torch.no_grad()
    def finding_maps(
        self, pictures: Sequence[Picture], features: Tensor, *, fast: bool = False
    ) -> Tensor:
        """Return the pictures' maps in logits, (V, F, 2h, 2w), given their `Features.maps`."""
        maps: Tensor = self.finding_head(features)
        for tuned in self.tuned:
            with mixed_precision(self.device) if fast else nullcontext():
                own = tuned(self._images(pictures))
            maps = maps.lerp(own, tuned.get_buffer("shares")[:, None, None])
        return maps

    def _images(self, pictures: Sequence[Picture], side: int | None = None) -> Tensor:
        return resized(images_on(pictures, self.device), side or self.side)

    def calibrated(self, logits: Tensor, ratio: float | None = None) -> Tensor:
        """Return the logits of calibrated probabilities, given any cardiothoracic ratio."""
        return logits * self.slope + self.intercept + self.ratio_weight * ratio_term(ratio)


def ratio_term(ratio: float | None) -> float:
    """Return a cardiothoracic ratio as calibration takes it: 0 if it is usual or unknown."""
    return 0.0 if ratio is None else (ratio - _USUAL_RATIO) * 20


def study_logits(by_view: Tensor, views: Sequence[View], findings: Sequence[str]) -> Tensor:
    """Combine the logits of a study's views, (V, ..., F), into the study's, (..., F).

    A lateral film adds a second opinion, but it cannot talk down what shows best from the front.
    """
    frontal, lateral = (
        [row for row, view in enumerate(views) if (view == View.LATERAL) == wanted]
        for wanted in (False, True)
    )
    if not (frontal and lateral):
        return by_view.amax(0)
    front = by_view[frontal].amax(0)
    blend = front.lerp(by_view[lateral].amax(0), _LATERAL_SHARE)
    is_focal = torch.tensor([name not in _BLENDED for name in findings], device=front.device)
    return torch.where(is_focal, front.maximum(blend), blend)


class FeatureCache:
    """Keeps image features on disk, by picture and weights, so that each picture is encoded once.

    An entry that cannot be read or written is computed again.
    """

    def __init__(self, model: ImageModel, folder: Path | None) -> None:
        self._model = model
        # Only the layers that make the features, so that a tuned model shares its parent's entries.
        layers = nn.ModuleList([model.encoder, model.pyramid, model.anatomy])
        self._folder = folder and folder / "features" / f"{fingerprint(layers)}-{model.side}"

    def features(self, pictures: Sequence[Picture]) -> Features:
        """Return the pictures' features, in half precision on the CPU."""
        if self._folder is None:
            return self._encoded(pictures)
        keys = [hashlib.sha256(picture.tobytes()).hexdigest() for picture in pictures]
        paths = [self._folder / key[:2] / key for key in keys]
        entries = {path: entry for path in paths if (entry := _read_entry(path))}
        missing = {p: each for p, each in zip(paths, pictures, strict=True) if p not in entries}
        if missing:
            encoded = self._encoded([*missing.values()])
            for row, path in enumerate(missing):
                entries[path] = Features(*(part[row : row + 1] for part in encoded))
                _write_entry(path, entries[path])
        parts = zip(*(entries[path] for path in paths), strict=True)
        return Features(*(torch.cat(part) for part in parts))

    def _encoded(self, pictures: Sequence[Picture]) -> Features:
        return Features(*(part.half().contiguous().cpu() for part in self._model.encode(pictures)))


def _read_entry(path: Path) -> Features | None:
    try:
        return Features(**load(path.read_bytes()))
    except (OSError, SafetensorError, TypeError):
        return None


def _write_entry(path: Path, entry: Features) -> None:
    with contextlib.suppress(OSError):
        for folder in reversed(path.parents[:4]):  # From the cache's own, down.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Flushed, since zeros left by a power cut would read as features, and mislead a draft.
        atomic_write(path, save(entry._asdict()))
