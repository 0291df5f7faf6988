"""Where to compute."""

import torch

from hrgr_core.errors import HrgrError


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA, then Apple's MPS, then the CPU."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if not available.get(name):
        usable = ", ".join(kind for kind, present in available.items() if present)
        raise HrgrError(f"The device {name!r} is not available; choose from: auto, {usable}.")
    return torch.device(name)
