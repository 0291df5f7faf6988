"""The device to compute on, and the precision in which weights are computed and stored."""

import hashlib
import os
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from numpy.typing import NDArray
from safetensors.torch import save
from torch import Tensor, nn

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr


def choose_device(name: str = "auto") -> torch.device:
    """Return the named device. `auto` prefers CUDA, then Apple's MPS, then the CPU."""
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
    """Select this process's GPU under `torchrun`."""
    if rank >= (gpus := torch.cuda.device_count()):
        message = tr("There are more processes than GPUs; use --nproc-per-node {}.")
        raise HrgrError(message.format(gpus))
    torch.cuda.set_device(rank)


def device_reason(device: torch.device) -> str:
    """Return why the work runs on this device."""
    if device.type == "cuda":
        return tr("CUDA found {}.").format(torch.cuda.get_device_name(device))
    if device.type == "mps":
        return tr("This Mac has a GPU that Apple's MPS can use.")
    if torch.cuda.is_available() or torch.backends.mps.is_available():
        return tr("The CPU was asked for.")
    if torch.version.cuda is None:
        return tr("This build of torch has no CUDA, and Apple's MPS is not available.")
    return tr("CUDA found no NVIDIA GPU with a working driver.")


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


def stored_weights(module: nn.Module) -> dict[str, Tensor]:
    """Return a module's weights as they are stored, with its matrices in half precision.

    Vectors stay in single precision, since a variance can underflow a half.
    """
    return {
        name: (value.half() if value.ndim > 1 else value).detach().cpu().contiguous()
        for name, value in module.state_dict().items()
    }


def round_as_stored(module: nn.Module) -> None:
    """Round a module's weights, so that what is measured on it holds for its saved copy."""
    module.load_state_dict(stored_weights(module))


def fingerprint(module: nn.Module) -> str:
    """Return a short hash of a module's weights."""
    return hashlib.sha256(save(stored_weights(module))).hexdigest()[:16]
