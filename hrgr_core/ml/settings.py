"""Everything that a training run can be told, and the named presets. Free of torch."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class EncoderSettings:
    backbone: str = "resnet18"
    weights: str = "timm/resnet18.a1_in1k"
    """`torchvision`, `random`, a safetensors file, or a repository on huggingface.co."""
    labels: Literal["auto", "codes", "reports"] = "auto"
    """Where the findings come from; `auto` prefers the collection's codes."""
    epoch_sizes: tuple[int, ...] = (128, 128, 160, 160, 192, 192, 224, 224, 256, 256)
    """The side of the images in each epoch: the early epochs learn as much from small ones."""
    frozen_stages: int = 1
    optimizer: Literal["adamw_one_cycle", "sgd_steps"] = "adamw_one_cycle"
    learning_rate: float = 1.5e-3
    weight_decay: float = 0.05
    batch_size: int = 16
    average_decay: float = 0.995
    """The kept weights are a moving average of the trained ones; 0 turns that off."""
