import numpy as np
import pytest
import torch
from torch import nn

from hrgr_core.errors import HrgrError
from hrgr_core.model.devices import on_device, to_device
from hrgr_core.model.memory import in_batches, is_out_of_memory
from hrgr_core.training import loop
from hrgr_core.training.augmentation import random_framing, reprocessed
from hrgr_core.training.loop import Loss, Plan, fit, one_cycle
from tests.support.simulated_gpu import simulated_gpu

CPU = torch.device("cpu")
PICTURES = np.random.default_rng(0).random((14, 2, 6, 6))
PLAN = Plan(
    epochs=3,
    batch_size=7,
    learning_rate=0.01,
    schedule=one_cycle(0.1),
    seed=0,
    seconds_between_saves=0,
)


def trained(path, device=CPU, *, learns_statistics=True, after=lambda batch: 1, **options):
    """Return a small network's weights. `after` is called after each forward pass."""
    torch.manual_seed(0)
    network = on_device(nn.Sequential(nn.Conv2d(2, 3, 3, bias=False), nn.BatchNorm2d(3)), device)

    def loss_of(batch, step):
        outputs = network.train(learns_statistics)(to_device(PICTURES[list(batch)], device))
        return Loss((outputs - 1).abs().mean() * after(batch))

    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    options = {"on_step": lambda result: None} | options
    fit(network, optimizer, range(len(PICTURES)), loss_of, PLAN, checkpoint_path=path, **options)
    weights = network.state_dict().values()
    return torch.cat([each.flatten().cpu() for each in weights if each.is_floating_point()])


def stop_at_third_step(result):
    if result.done == 3:
        raise KeyboardInterrupt


def with_room_for(most, sizes):
    def after(batch):
        sizes.append(len(batch))
        if len(batch) > most:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return 1

    return after


@pytest.mark.parametrize("kind", ["cuda", "mps"])
def test_a_run_resumes_exactly_and_may_change_its_device(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_REPORTS", 0)
    with simulated_gpu(kind) as gpu:
        unbroken = trained(tmp_path / "unbroken", gpu.device)
        for number, devices in enumerate([[gpu.device] * 2, [CPU, gpu.device], [gpu.device, CPU]]):
            with pytest.raises(KeyboardInterrupt):
                trained(tmp_path / str(number), devices[0], on_step=stop_at_third_step)
            resumed = trained(tmp_path / str(number), devices[1])
            assert resumed.allclose(unbroken, rtol=0, atol=1e-5 if number else 0)


def test_a_gpu_is_waited_for_only_to_report_and_save_and_no_step_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_REPORTS", float("inf"))
    on_cpu, on_gpu, read = [], [], []

    def pictures_of(index):
        read.append(index)
        return [PICTURES[index]]

    trained(tmp_path / "cpu", on_step=on_cpu.append)
    with simulated_gpu("cuda") as gpu:
        trained(tmp_path / "gpu", gpu.device, on_step=on_gpu.append, pictures_of=pictures_of)
    in_loop = {names[1]: count for names, count in gpu.waits.items() if names[:1] == ("fit",)}
    assert (in_loop.keys(), in_loop["read"]) == ({"read", "save_if_due"}, 1)
    assert on_gpu == on_cpu
    assert len(read) == 5 * 7  # Every batch but the first.


def test_a_batch_in_even_parts_gives_the_whole_batchs_weights(tmp_path):
    sizes, results = [], []
    whole = trained(tmp_path / "whole", learns_statistics=False)
    after = with_room_for(3, sizes)
    split = trained(
        tmp_path / "split", learns_statistics=False, after=after, on_step=results.append
    )
    assert split.allclose(whole, atol=1e-6)
    assert sizes[:7] == [7, 3, 4, 1, 2, 2, 2]
    assert [r.note for r in results if r.note] == ["Out of memory; going on with 2 at a time."]


def test_an_attempt_that_ran_out_of_memory_leaves_no_trace(tmp_path):
    def noisy(fails_late):
        def after(batch):
            noise = torch.rand(())
            if len(batch) == 7 or (fails_late and len(batch) == 4):
                raise MemoryError
            if not fails_late and len(batch) == 3:
                raise MemoryError
            return noise

        return after

    # One gets through a part of three before it fails, and the other does not.
    assert trained(tmp_path / "a", after=noisy(True)).equal(
        trained(tmp_path / "b", after=noisy(False))
    )


def test_too_little_memory_and_a_loss_that_is_no_number_are_clear_errors(tmp_path):
    with pytest.raises(HrgrError, match=r"The GPU has too little free memory.*choose the CPU"):
        trained(tmp_path / "full", after=with_room_for(0, []))
    with pytest.raises(HrgrError, match="no longer gave numbers"):
        trained(tmp_path / "broken", after=lambda batch: float("nan"))
    assert not any(tmp_path.iterdir())


def test_a_pass_without_gradients_halves_its_batches_and_keeps_their_order():
    sizes = []
    check = with_room_for(3, sizes)
    batches = in_batches(range(11), lambda batch: check(batch) and list(batch), 8)
    assert [item for batch in batches for item in batch] == list(range(11))
    assert sizes == [8, 4, 2, 2, 2, 2, 2, 1]
    with pytest.raises(torch.OutOfMemoryError):
        list(in_batches(range(2), with_room_for(0, []), 8))


def test_each_librarys_lack_of_memory_is_recognised():
    with pytest.raises(RuntimeError) as from_the_cpu:
        torch.empty(2**60, dtype=torch.uint8)
    messages = (
        str(from_the_cpu.value),
        "DefaultCPUAllocator: not enough memory: you tried to allocate 1 bytes.",
        "CUDA error: out of memory",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
        "MPS backend out of memory (MPS allocated: 9.01 GiB)",
        "Invalid buffer size: 24.00 GiB",
    )
    assert all(is_out_of_memory(RuntimeError(message)) for message in messages)
    assert not is_out_of_memory(RuntimeError("CUDA error: an illegal memory access"))


def test_autocast_does_not_move_a_framing_and_cuda_can_reprocess_the_largest_films():
    torch.manual_seed(0)
    films, framing = torch.rand(2, 1, 64, 64), random_framing(2, CPU)
    with torch.autocast("cpu", torch.bfloat16):
        mixed = framing.apply(films, 64)
    assert mixed.equal(framing.apply(films, 64))
    with simulated_gpu("cuda") as gpu:
        assert reprocessed(torch.rand(1, 1, 1024, 1024, device=gpu.device)).isfinite().all()
