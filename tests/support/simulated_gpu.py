"""A GPU that computes on the CPU, and refuses what CUDA or MPS would refuse.

A tensor is "on the GPU" if its storage is tagged so. Every call of torch is checked against the
tags of its arguments, and tags its results. This finds no bug in a real kernel or driver.
"""

import sys
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
import torch
import torchgen
import yaml
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

CPU = torch.device("cpu")
_autocast, _group_tensors = torch.autocast, torch._C._group_tensors_by_device_and_dtype


def _words(text):
    return frozenset(text.split())


# These look at no values, or only at the shape of their other arguments.
_UNCHECKED = _words(
    "size dim numel stride len is_floating_point is_complex is_contiguous untyped_storage "
    "parse_to has_compatible_shallow_copy_type set_grad_enabled expand_as view_as reshape_as"
)
# Elementwise kernels take a CPU tensor without dimensions as a number.
_TAKE_NUMBERS = _words(
    "add radd iadd sub rsub isub mul rmul imul div rdiv idiv truediv rtruediv itruediv pow rpow "
    "eq ne lt le gt ge where fill masked_fill maximum minimum foreach_add foreach_mul"
)
_FROM_PYTHON = _words("tensor as_tensor asarray new_tensor")
_READ_BACK = _words("tolist repr format")
# CUDA's autocast computes these in single precision (ATen/autocast_mode.h). The CPU's does not.
_AUTOCAST_TO_SINGLE = _words(
    "group_norm layer_norm interpolate exp log pow softplus logsumexp softmax log_softmax sum"
)
_AUTOCAST_REFUSES = _words("binary_cross_entropy")
# Torch 2.11, which the project allows, lacks these on MPS.
_NEW_ON_MPS = _words(
    "grid_sampler_2d_backward _upsample_bilinear2d_aa_backward _upsample_bicubic2d_aa_backward "
    "_cdist_backward _linalg_eigh _linalg_svd linalg_lstsq linalg_qr index_reduce index_reduce_ "
    "nonzero_static poisson binomial _standard_gamma _sample_dirichlet"
)
_SHARED_MEMORY_SHRINKING = 94


class GpuFault(BaseException):
    """What a real GPU would refuse or get wrong. No handler in the product can swallow it."""


def is_on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "is_on_gpu", False)


def _tensors(value):
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            if isinstance(each, Tensor | list | tuple):
                yield from _tensors(each)


class SimulatedGpu(TorchFunctionMode):
    """Holds the calls that Python makes to the device's rules."""

    def __init__(self, kind):
        super().__init__()
        self.kind, self.device = kind, torch.device(kind, 0)
        self.waits = Counter()
        """How often the host waited for the GPU, by the product's functions then running."""
        self.runs_out = lambda name, first: False
        """Whether a call on the GPU runs out of memory, given its name and its first tensor."""
        self.is_computing = False

    def wait(self):
        frame, names = sys._getframe(), []
        while frame := frame.f_back:
            if frame.f_globals.get("__name__", "").startswith("hrgr_"):
                names.append(frame.f_code.co_name)
        self.waits[tuple(reversed(names))] += 1

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.__name__
        if name == "__get__":
            return self._attribute(function, args[0])
        if name == "__set__":
            if function.__self__.__name__ == "grad" and args[1] is not None:
                self._check_together("grad", args)
            return function(*args)
        name = name.strip("_")
        if name in _UNCHECKED:
            return function(*args, **kwargs)
        if name in ("to", "cpu", "cuda", "type_as"):
            return self._move(name, *args, **kwargs)
        if name == "pin_memory":
            return self._pin(args[0])
        tensors, asked = list(_tensors([*args, *kwargs.values()])), kwargs.get("device")
        if asked is not None and self._is_mine(asked):
            kwargs["device"], on_gpu = CPU, True
        else:
            on_gpu = asked is None and any(map(is_on_gpu, tensors))
        if not on_gpu:
            return function(*args, **kwargs)
        if name == "copy":
            self._note_copy(*args[:2], kwargs.get("non_blocking", False))
            return function(*args, **kwargs)
        return self._compute(function, name, args, kwargs, tensors, is_factory=asked is not None)

    def _compute(self, function, name, args, kwargs, tensors, is_factory):
        if name in ("getitem", "setitem"):
            self._check_indexing(*args)
        elif not is_factory:
            self._check_together(name, tensors)
        self._check_call(name, args, kwargs)
        if tensors and self.runs_out(name, tensors[0]):
            raise self.out_of_memory()
        is_upload = name in _FROM_PYTHON and (is_factory or name == "new_tensor")
        if is_upload or name in _READ_BACK:
            self.wait()
        if torch.is_autocast_enabled("cpu") and name in _AUTOCAST_TO_SINGLE:
            args = [a.float() if getattr(a, "dtype", 0) == torch.bfloat16 else a for a in args]
        self.is_computing = True
        try:
            result = function(*args, **kwargs)
        finally:
            self.is_computing = False
        return self._tag(result.clone() if is_upload else result)

    def out_of_memory(self):
        if self.kind == "cuda":
            return torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")
        return RuntimeError("MPS backend out of memory (MPS allocated: 9.01 GiB).")

    def _is_mine(self, device):
        kind = torch.device(device).type
        if kind not in (self.kind, "cpu", "meta"):
            raise GpuFault(f"this computer has no {kind} device")
        return kind == self.kind

    def _tag(self, result):
        for tensor in _tensors(result):
            if self.kind == "mps" and tensor.dtype == torch.float64:
                raise GpuFault("MPS has no float64")
            tensor.untyped_storage().is_on_gpu = True
        return result

    def _attribute(self, getter, tensor):
        name = getter.__self__.__name__
        if name in ("device", "is_cpu", "is_cuda", "is_mps", "grad") and is_on_gpu(tensor):
            if name == "grad":
                return self._tag(getter(tensor))
            return self.device if name == "device" else name == f"is_{self.kind}"
        return getter(tensor)

    def _pin(self, tensor):
        if is_on_gpu(tensor) or self.kind != "cuda":
            raise GpuFault("only a CPU tensor can be pinned, and only for CUDA")
        pinned = tensor.clone()
        pinned.untyped_storage().was_pinned = True
        return pinned

    def _move(self, name, tensor, *args, copy=False, **kwargs):
        if name in ("cpu", "cuda"):
            args = (name,)
        device, dtype, non_blocking, layout = torch._C._nn._parse_to(*args, **kwargs)
        if args and isinstance(args[0], Tensor):
            to_gpu = is_on_gpu(args[0])
        else:
            to_gpu = is_on_gpu(tensor) if device is None else self._is_mine(device)
        moves = to_gpu != is_on_gpu(tensor)
        if moves and to_gpu and self.runs_out("to", tensor):
            raise self.out_of_memory()
        layout = layout or torch.preserve_format
        moved = tensor.to(dtype or tensor.dtype, copy=copy or moves, memory_format=layout)
        self._note_copy(self._tag(moved) if to_gpu else moved, tensor, non_blocking)
        return moved

    def _note_copy(self, target, source, non_blocking):
        if is_on_gpu(target) == is_on_gpu(source):
            return
        if non_blocking and (is_on_gpu(source) or self.kind == "mps"):
            raise GpuFault("a copy that does not block may be read or freed before it is done")
        if not (non_blocking and hasattr(source.untyped_storage(), "was_pinned")):
            self.wait()

    def _check_together(self, name, tensors):
        on_cpu = [tensor for tensor in tensors if not is_on_gpu(tensor)]
        are_numbers = name in _TAKE_NUMBERS and not any(tensor.ndim for tensor in on_cpu)
        if on_cpu and len(on_cpu) < len(tensors) and not are_numbers:
            raise GpuFault(f"{name} was given tensors on two devices")

    def _check_indexing(self, tensor, index, value=None):
        parts = index if isinstance(index, tuple) else (index,)
        indices = [p for p in parts if not isinstance(p, int | slice | type(None) | type(...))]
        on_gpu = [isinstance(each, Tensor) and is_on_gpu(each) for each in indices]
        if not is_on_gpu(tensor) and any(on_gpu):
            raise GpuFault("a CPU tensor was indexed by one on another device")
        crosses = isinstance(value, Tensor) and is_on_gpu(value) != is_on_gpu(tensor)
        if crosses and indices and value.ndim:
            raise GpuFault("index_put was given tensors on two devices")
        if crosses or not all(on_gpu):
            self.wait()

    def _check_call(self, name, args, kwargs):
        if name in ("numpy", "array") and not kwargs.get("force"):
            raise GpuFault("numpy cannot read a tensor on the GPU")
        if kwargs.get("generator") is not None:
            raise GpuFault(f"{name} was given the CPU's generator")
        if name.startswith("fused_adam"):
            for weight, *others in zip(*args[:4], strict=True):
                if any(_layout(other) != _layout(weight) for other in others):
                    raise GpuFault("fused Adam needs equal types and strides")
        if torch.is_autocast_enabled("cpu") and name in _AUTOCAST_REFUSES:
            raise GpuFault(f"{name} is unsafe to autocast")
        if torch.is_autocast_enabled("cpu") and name == "affine_grid":
            raise GpuFault("a grid that is made under autocast is off by most of a pixel")


def _layout(tensor):
    """Strides count only along dimensions longer than 1 (ATen/native/ForeachUtils.h)."""
    return tensor.dtype, [s for s, n in zip(tensor.stride(), tensor.shape, strict=True) if n > 1]


class _Kernels(TorchDispatchMode):
    """Checks the kernels that a call on the GPU comes down to, those of the backward pass too."""

    def __init__(self, gpu):
        super().__init__()
        self._gpu = gpu

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if self._gpu.is_computing:
            name = operation.__name__.removesuffix(".default")
            if _waits(operation, name, args, kwargs or {}):
                self._gpu.wait()
            (_check_on_mps if self._gpu.kind == "mps" else _check_on_cuda)(name, args)
        return operation(*args, **(kwargs or {}))


def _waits(operation, name, args, kwargs):
    """Return whether a kernel's result, or its size, must come back to the host."""
    if name.startswith(("index.", "index_put")):
        return any(index is not None and index.dtype == torch.bool for index in args[1])
    return _depends_on_values(operation) and not kwargs.get("output_size")


@cache
def _depends_on_values(operation):
    return bool(
        {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & {*operation.tags}
    )


def _check_on_cuda(name, args):
    is_shrinking = name == "_upsample_bilinear2d_aa"
    if is_shrinking and args[0].shape[-1] > _SHARED_MEMORY_SHRINKING * args[1][-1]:
        raise GpuFault("antialiasing needs too much shared memory")


def _check_on_mps(name, args):
    if name in _NEW_ON_MPS or name in lacking_on_mps():
        raise GpuFault(f"MPS has no kernel for {name}")
    if name == "native_batch_norm_backward" and not args[1].is_contiguous():
        raise GpuFault("MPS gets BatchNorm's gradients wrong with channels last")
    if name == "_adaptive_avg_pool2d":
        sizes = zip(args[0].shape[-2:], args[1], strict=True)
        if any(max(pair) % min(pair) for pair in sizes):
            raise GpuFault("MPS pools only to sizes that divide the input's")
    if name.startswith("pow.") and not any(t.is_floating_point() for t in _tensors(args)):
        raise GpuFault("MPS may compute a power of integers in single precision")


@cache
def lacking_on_mps():
    """Return the operations for which the installed torch declares no kernel on MPS."""
    path = Path(torchgen.__file__).parent / "packaged/ATen/native/native_functions.yaml"
    declared = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    entries = {entry["func"].partition("(")[0]: entry for entry in declared}

    def has_kernel(entry):
        keys = " ".join(entry.get("dispatch", ()))
        if "MPS" in keys or "Composite" in keys:
            return True
        if "structured_delegate" in entry:
            return has_kernel(entries[entry["structured_delegate"]])
        return not keys

    # A GPU picks kernels of its own in place of those that are named for the CPU.
    return {name for name, e in entries.items() if not has_kernel(e) and "for_cpu" not in name}


@contextmanager
def simulated_gpu(kind):
    """Give this thread one GPU, "cuda" or "mps". CUDA's is recent enough to have bfloat16."""
    gpu = SimulatedGpu(kind)

    class Autocast(_autocast):
        def __init__(self, device_type, *args, **kwargs):
            super().__init__("cpu", *args, **kwargs)

    def group_tensors(lists, with_indices=False):
        groups = _group_tensors(lists, with_indices)
        return {(group[0][0][0].device, dtype): group for (_, dtype), group in groups.items()}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "autocast", Autocast)
        patch.setattr(torch._C, "_group_tensors_by_device_and_dtype", group_tensors)
        patch.setattr(torch.backends.cudnn, "allow_tf32", True)
        patch.setattr(torch.cuda, "device_count", lambda: int(kind == "cuda"))
        patch.setattr(torch.cuda, "set_device", lambda device: None)
        patch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
        patch.setattr(torch.cuda, "get_device_name", lambda device: "Simulated GPU")
        patch.setattr(torch.cuda, "get_device_capability", lambda device: (8, 6))
        patch.setattr(torch.backends.mps, "is_available", lambda: kind == "mps")
        patch.setattr(torch.backends.mps, "get_name", lambda: "Simulated GPU")
        patch.setattr(torch.mps, "empty_cache", lambda: None)
        with gpu, _Kernels(gpu):
            yield gpu
