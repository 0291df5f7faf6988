"""Where to compute."""

from contextlib import AbstractContextManager, nullcontext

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


def why_chosen(device: torch.device) -> str:
    if device.type == "cuda":
        return f"CUDA found {torch.cuda.get_device_name(device)}."
    if device.type == "mps":
        return "This Mac has a GPU that Apple's MPS can use."
    if torch.cuda.is_available() or torch.backends.mps.is_available():
        return "The CPU was asked for."
    if torch.version.cuda is None:
        return "This build of torch has no CUDA, and Apple's MPS is not available."
    return "CUDA found no NVIDIA GPU with a working driver."


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 has the range of single precision, so that gradients need no scaling."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return nullcontext()
