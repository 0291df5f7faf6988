"""Weights as they are stored."""

import hashlib

from safetensors.torch import save
from torch import Tensor, nn


def stored_weights(module: nn.Module) -> dict[str, Tensor]:
    """Matrices in half precision. Vectors stay single: a variance can underflow a half."""
    return {
        name: (value.half() if value.ndim > 1 else value).detach().cpu().contiguous()
        for name, value in module.state_dict().items()
    }


def round_as_stored(module: nn.Module) -> None:
    """So that what is measured on the module holds for its saved copy."""
    module.load_state_dict(stored_weights(module))


def fingerprint(module: nn.Module) -> str:
    return hashlib.sha256(save(stored_weights(module))).hexdigest()[:16]
