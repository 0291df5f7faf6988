"""Computing on a device, and the precision in which weights are computed and stored."""

import copy
import hashlib
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import save
from torch import Tensor, nn

_Network = TypeVar("_Network", bound=nn.Module)


def start_using(device: torch.device) -> None:
    """Make a GPU this process's own, or raise RuntimeError if it does not start."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
        # Convolutions would otherwise round to 10 bits, and features would differ from the CPU's.
        torch.backends.cudnn.allow_tf32 = False
    torch.ones(1, device=device).cpu()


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


def to_device(values: NDArray[Any] | Tensor | Sequence[object], device: torch.device) -> Tensor:
    """Copy values from the CPU to the device, without waiting for a GPU to finish its earlier work.

    An ordinary copy does wait, and so does indexing with a list. Double precision, which MPS lacks,
    becomes single.
    """
    tensor = torch.as_tensor(values)
    tensor = tensor.float() if tensor.dtype == torch.float64 else tensor
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.contiguous().pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def images_on(pictures: Sequence[NDArray[np.uint8]], device: torch.device) -> Tensor:
    """Return pictures as a batch on the device, (pictures, 1, side, side), from 0 to 1.

    They travel as bytes, which are a quarter of the size.
    """
    return to_device(np.stack(pictures), device)[:, None] / 255


def on_device(network: _Network, device: torch.device) -> _Network:
    """Move a network to the device, in the layout that suits it, and return the network."""
    network.to(device, memory_format=memory_format(device))  # type: ignore[call-overload]
    return network


def copy_on_cpu(network: _Network) -> _Network:
    """Return a copy of a GPU's network on the CPU, without using any more of the GPU's memory."""
    copies: dict[int, Tensor] = {id(buffer): buffer.cpu() for buffer in network.buffers()}
    for weight in network.parameters():
        copies[id(weight)] = nn.Parameter(weight.detach().cpu(), weight.requires_grad)
    return on_device(copy.deepcopy(network, copies), torch.device("cpu"))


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
