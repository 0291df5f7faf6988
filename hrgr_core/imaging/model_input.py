"""A picture as the model sees it: the recipe by which the training images were made."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

MODEL_SIDE = 256
_CLIPPED_PERCENT = 0.5


def to_model_input(bone_white: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Clip the extremes, scale to bytes, and resize to a square whatever the aspect ratio."""
    # A million pixels place the percentiles as well as nine million do.
    stride = max(round((bone_white.size / 1e6) ** 0.5), 1)
    sample = bone_white[::stride, ::stride]
    low, high = (
        float(v) for v in np.percentile(sample, (_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT))
    )
    scaled = (np.clip(bone_white, low, high) - low) * (255 / (high - low) if high > low else 0.0)
    square = Image.fromarray(scaled).resize((MODEL_SIDE, MODEL_SIDE), Image.Resampling.LANCZOS)
    return np.asarray(square).round().clip(0, 255).astype(np.uint8)
