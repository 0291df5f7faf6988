"""Findings from the features of a study's views."""

import math

import torch
from torch import Tensor, nn

from hrgr_core.ml.vision.encoder import MAP_CHANNELS, ViewFeatures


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
