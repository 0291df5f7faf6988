"""What kind of picture it is, by the pixels alone."""

import torch
from torch import Tensor, nn

from hrgr_core.imaging.views import View
from hrgr_core.ml.vision.encoder import ViewFeatures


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
