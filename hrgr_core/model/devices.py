"""Where to compute."""

import hashlib
import os
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from numpy.typing import NDArray
from safetensors.torch import save
from torch import Tensor, nn

from hrgr_core.errors import HrgrError
from hrgr_core.translation import mark, tr


# MERGED devices: Where to compute.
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


def device_reason(device: torch.device) -> str:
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
    """Compute in bfloat16 where the hardware has it; emulated, it is slower than single precision.

    It has the range of single precision, so gradients need no scaling.
    """
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
        native = bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return torch.autocast(device.type, torch.bfloat16) if native else nullcontext()


def to_device(values: NDArray[Any], device: torch.device) -> torch.Tensor:
    """Copy an array to the device, without waiting for a GPU to finish its earlier work."""
    tensor = torch.from_numpy(values)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def memory_format(device: torch.device) -> torch.memory_format:
    """Return the fastest layout for convolutions that is right on the device.

    On MPS, some versions of torch compute BatchNorm's gradients wrongly with channels last.
    """
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


# MERGED weights: Weights as they are stored.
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
