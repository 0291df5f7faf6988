"""The processes that `torchrun` starts, which share each batch. Without it, a group of one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor, distributed

# The others wait while the leader validates, and for the slowest to read a large collection.
_PATIENCE = timedelta(hours=3)


@dataclass(frozen=True)
class ProcessGroup:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader validates, writes files and goes on to the later stages."""
        return self.rank == 0

    def share(self, examples: Sequence[int]) -> list[int]:
        return list(examples[self.rank :: self.size])

    def agrees(self, value: object) -> bool:
        if self.size == 1:
            return True
        values: list[object] = [None] * self.size
        distributed.all_gather_object(values, value)
        return all(each == value for each in values)

    def sum_gradients(self, parameters: Sequence[Tensor]) -> None:
        """Give every process the sum of all their gradients."""
        if self.size == 1:
            return
        # A process whose films had no masks has no gradient for the anatomy's layers.
        own = [torch.zeros_like(p) if p.grad is None else p.grad for p in parameters]
        total = torch.cat([gradient.flatten() for gradient in own])
        distributed.all_reduce(total)
        parts = torch.split(total, [gradient.numel() for gradient in own])
        for parameter, gradient, part in zip(parameters, own, parts, strict=True):
            parameter.grad = gradient.copy_(part.view(gradient.shape))

    @contextmanager
    def assembled(self, device: torch.device) -> Iterator[None]:
        if self.size == 1:
            yield
            return
        uses_nccl = device.type == "cuda" and distributed.is_nccl_available()
        distributed.init_process_group("nccl" if uses_nccl else "gloo", timeout=_PATIENCE)
        try:
            yield
        finally:
            distributed.destroy_process_group()


def process_group() -> ProcessGroup:
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        return ProcessGroup()
    return ProcessGroup(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))
