"""The order of batches and the learning rate, as functions of the step alone.

Nothing here keeps state, so a resumed run repeats an uninterrupted one exactly.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Step:
    number: int
    total: int
    epoch: int
    examples: list[int]
    ends_epoch: bool


def steps(examples: int, batch_size: int, epochs: int, seed: int, start: int) -> Iterator[Step]:
    """Shuffled batches from step `start` on. Each step also seeds torch, for dropout."""
    per_epoch = max(examples // batch_size, 1)
    for epoch in range(start // per_epoch, epochs):
        shuffler = torch.Generator().manual_seed(seed * 1_000_003 + epoch)
        batches = torch.randperm(examples, generator=shuffler).tensor_split(per_epoch)
        for number, batch in enumerate(batches, epoch * per_epoch):
            if number >= start:
                torch.manual_seed(seed * 1_000_003 + number)
                ends_epoch = (number + 1) % per_epoch == 0
                yield Step(number, epochs * per_epoch, epoch, batch.tolist(), ends_epoch)


def one_cycle(step: Step, warm_up: float = 0.15) -> float:
    """The share of the peak learning rate: a linear rise, then a cosine fall."""
    position = (step.number + 0.5) / step.total
    if position < warm_up:
        return position / warm_up
    return 0.02 + 0.49 * (1 + math.cos(math.pi * (position - warm_up) / (1 - warm_up)))


def descend(
    optimizer: torch.optim.Optimizer, loss: torch.Tensor, rate: float, clip: float | None = None
) -> None:
    """One step down the gradient, whose norm is first cut to `clip`."""
    optimizer.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    for group in optimizer.param_groups:
        group["lr"] = rate
        if clip is not None:
            torch.nn.utils.clip_grad_norm_(group["params"], clip)
    optimizer.step()
