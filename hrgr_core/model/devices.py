"""Where to compute."""

import os
from contextlib import AbstractContextManager, nullcontext

import torch

from hrgr_core.errors import HrgrError
from hrgr_core.translation import mark, tr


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
        message = tr("The device {!r} is not available; choose from: auto, {}.")
        raise HrgrError(message.format(name, usable))
    if name == "cuda" and "LOCAL_RANK" in os.environ:
        _take_own_gpu(int(os.environ["LOCAL_RANK"]))
    return torch.device(name)


def _take_own_gpu(rank: int) -> None:
    """Under `torchrun`, each process has one."""
    if rank >= (gpus := torch.cuda.device_count()):
        message = tr("There are more processes than GPUs; use --nproc-per-node {}.")
        raise HrgrError(message.format(gpus))
    torch.cuda.set_device(rank)


def why_chosen(device: torch.device) -> str:
    if device.type == "cuda":
        return mark("CUDA found {}.").format(torch.cuda.get_device_name(device))
    if device.type == "mps":
        return mark("This Mac has a GPU that Apple's MPS can use.")
    if torch.cuda.is_available() or torch.backends.mps.is_available():
        return mark("The CPU was asked for.")
    if torch.version.cuda is None:
        return mark("This build of torch has no CUDA, and Apple's MPS is not available.")
    return mark("CUDA found no NVIDIA GPU with a working driver.")


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 has the range of single precision, so that gradients need no scaling."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return nullcontext()
