"""Everything that looks at pixels: the encoder, the finding classifier and the gate."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hrgr_core.ml.vision.classifier import FindingClassifier, pooled, view_owners
from hrgr_core.ml.vision.encoder import MAP_CHANNELS, Encoder, ViewFeatures, resized
from hrgr_core.ml.vision.gate import PictureGate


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
