"""The simulated GPU must catch each kind of fault, or the tests that use it would prove nothing."""

import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from hrgr_core.model.devices import mixed_precision, to_device
from tests.support.simulated_gpu import GpuFault, simulated_gpu

BOTH = ("cuda", "mps")


def resumed_with_contiguous_moments(x):
    convolution = nn.Conv2d(2, 2, 3).to(x.device, memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(convolution.parameters(), fused=True)
    convolution(x).sum().backward()
    optimizer.step()
    state = optimizer.state[convolution.weight]
    state["exp_avg"] = state["exp_avg"].contiguous()
    optimizer.step()


def normalised_with_channels_last(x):
    channels_last = x.contiguous(memory_format=torch.channels_last)
    nn.BatchNorm2d(2).to(x.device)(channels_last).sum().backward()


def under_autocast(compute):
    def fault(x):
        with torch.autocast(x.device.type, torch.bfloat16):
            compute(x)

    return fault


def shrunk(x, side):
    return functional.interpolate(x, (side, side), mode="bilinear", antialias=True)


FAULTS = [
    (BOTH, "two devices", lambda x: x + torch.ones(4)),
    (BOTH, "two devices", lambda x: nn.Linear(4, 1)(x)),
    (BOTH, "two devices", lambda x: torch.stack([x.sum(), torch.tensor(1.0)])),
    (BOTH, "two devices", lambda x: x.__setitem__([0], torch.ones(1, 2, 4, 4))),
    (BOTH, "indexed", lambda x: torch.ones(3)[x.long()]),
    (BOTH, "numpy", lambda x: x[0].detach().numpy()),
    (BOTH, "numpy", lambda x: np.asarray(copy.deepcopy(x))),
    (BOTH, "generator", lambda x: torch.rand(2, device=x.device, generator=torch.Generator())),
    (BOTH, "generator", lambda x: x.flatten().multinomial(1, generator=torch.Generator())),
    (BOTH, "strides", resumed_with_contiguous_moments),
    (BOTH, "pinned", lambda x: x.pin_memory()),
    (BOTH, "does not block", lambda x: x.to("cpu", non_blocking=True)),
    (["cuda"], "autocast", under_autocast(lambda x: functional.binary_cross_entropy(x, x))),
    (["cuda"], "grid", under_autocast(lambda x: functional.affine_grid(x[0, :, :2, :3], x.shape))),
    (["cuda"], "shared memory", lambda x: shrunk(shrunk(x, 200), 2)),
    (["mps"], "no cuda device", lambda x: x.cuda()),
    (["mps"], "float64", lambda x: x.double()),
    (["mps"], "float64", lambda x: torch.from_numpy(np.ones(2)).to(x.device)),
    (["mps"], "no kernel", lambda x: torch.linalg.eig(x)),
    (["mps"], "no kernel", lambda x: shrunk(x.requires_grad_(), 2).sum().backward()),
    (["mps"], "BatchNorm", normalised_with_channels_last),
    (["mps"], "divide", lambda x: functional.adaptive_avg_pool2d(x, 3)),
    (["mps"], "integers", lambda x: 1000 ** x.long()),
]


@pytest.mark.parametrize(
    ("kind", "message", "fault"), [(k, *rest) for kinds, *rest in FAULTS for k in kinds]
)
def test_it_refuses_what_the_device_would(kind, message, fault):
    with simulated_gpu(kind) as gpu:
        x = torch.rand(2, 2, 4, 4, device=gpu.device)
        with pytest.raises(GpuFault, match=message):
            fault(x)


@pytest.mark.parametrize(
    "waiting",
    [
        lambda x: float(x.sum()),
        lambda x: bool(x.any()),
        lambda x: x.tolist(),
        lambda x: x.cpu(),
        lambda x: x[x > 0.5],
        lambda x: x[[0, 1]],
        lambda x: x.nonzero(),
        lambda x: x.new_tensor([1.0]),
        lambda x: torch.tensor([1.0], device=x.device),
        lambda x: torch.ones(2).to(x.device, non_blocking=True),
    ],
)
def test_it_counts_each_way_of_waiting(waiting):
    with simulated_gpu("cuda") as gpu:
        x = torch.rand(4, device=gpu.device)
        (x[to_device([0, 1], x.device)] * torch.tensor(2.0)).sum()
        assert not gpu.waits
        waiting(x)
        assert gpu.waits


def test_tensors_know_their_device_and_cuda_computes_in_mixed_precision():
    with simulated_gpu("cuda") as gpu:
        layer = nn.Linear(2, 2).to(gpu.device)
        with mixed_precision(gpu.device):
            result = layer(torch.ones(1, 2, device=gpu.device))
        result.sum().backward()
        assert result.dtype == torch.bfloat16
        assert {t.device for t in (result, layer.weight, layer.weight.grad.T)} == {gpu.device}
        assert (result.cpu().is_cpu, result.is_cuda, torch.ones(1).is_cuda) == (True, True, False)
