"""The one training loop, which every stage of training and fine-tuning runs on.

The batches, the learning rate and the random numbers depend on the step alone, so a run that is
resumed from its checkpoint repeats an unbroken one exactly.
"""

import copy
import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, distributed, nn

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.training.checkpoint import Checkpoint
from hrgr_core.translation import tr

# The others wait while the leader validates, and for the slowest to read a large collection.
_TIMEOUT = timedelta(hours=3)
_Example = TypeVar("_Example")
_Network = TypeVar("_Network", bound=nn.Module)


@dataclass(frozen=True)
class ProcessGroup:
    """The processes that `torchrun` starts, which share each batch. Without it, a group of one."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this process validates, writes files and goes on to the later stages."""
        return self.rank == 0

    def share(self, examples: Sequence[int]) -> list[int]:
        return list(examples[self.rank :: self.size])

    def agrees(self, value: object) -> bool:
        """Return whether every process has this same value."""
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
        """Connect the processes for the length of a stage."""
        if self.size == 1:
            yield
            return
        uses_nccl = device.type == "cuda" and distributed.is_nccl_available()
        distributed.init_process_group("nccl" if uses_nccl else "gloo", timeout=_TIMEOUT)
        try:
            yield
        finally:
            distributed.destroy_process_group()


def process_group() -> ProcessGroup:
    """Return the group that this process belongs to."""
    if not distributed.is_available() or not distributed.is_torchelastic_launched():
        return ProcessGroup()
    return ProcessGroup(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))


@dataclass(frozen=True)
class Step:
    """One step of training, with the indices of its batch."""

    number: int
    total: int
    epoch: int
    examples: list[int]
    ends_epoch: bool


class Loss(NamedTuple):
    """The means of a batch's loss and reward."""

    objective: Tensor
    shown: Tensor | None = None
    """For the curve, where the objective would mean nothing, as REINFORCE's does not."""
    reward: float | None = None


class StepResult(NamedTuple):
    """What the loop reports after a step."""

    done: int
    total: int
    loss: Tensor
    reward: float | None
    note: str


class Validation(NamedTuple):
    """An epoch's result on val."""

    score: float | None
    """Higher is better. None keeps this epoch from being chosen."""
    note: str


def one_cycle(warm_up: float) -> Callable[[Step], float]:
    """Return a schedule of shares of the peak learning rate: a linear rise, then a cosine fall."""

    def share(step: Step) -> float:
        position = (step.number + 0.5) / step.total
        if position < warm_up:
            return position / warm_up
        return 0.02 + 0.49 * (1 + math.cos(math.pi * (position - warm_up) / (1 - warm_up)))

    return share


@dataclass(frozen=True, kw_only=True)
class Plan:
    """How long and how fast one stage trains."""

    epochs: int
    batch_size: int
    learning_rate: float
    """At its peak. A parameter group with a `rate_share` gets that share of it."""
    schedule: Callable[[Step], float]
    seed: int
    max_gradient_norm: float = 5.0
    patience: int | None = None
    """Stop after this many epochs without a better score on val."""
    average_decay: float = 0.0
    """Above 0, a moving average of the weights is validated and kept."""
    pull_to_start: float = 0.0
    """Weight decay towards the weights that the stage began with, in place of zero."""
    seconds_between_saves: float = 60.0


def epochs_for(steps: int, examples: int, batch_size: int) -> int:
    """Return the fewest epochs that take at least so many steps."""
    return math.ceil(steps / max(examples // batch_size, 1))


def steps(examples: int, batch_size: int, epochs: int, seed: int, start: int) -> Iterator[Step]:
    """Yield shuffled batches from step `start` on."""
    per_epoch = max(examples // batch_size, 1)
    for epoch in range(start // per_epoch, epochs):
        shuffler = torch.Generator().manual_seed(seed * 1_000_003 + epoch)
        batches = torch.randperm(examples, generator=shuffler).tensor_split(per_epoch)
        for number, batch in enumerate(batches, epoch * per_epoch):
            if number >= start:
                ends_epoch = (number + 1) % per_epoch == 0
                yield Step(number, epochs * per_epoch, epoch, batch.tolist(), ends_epoch)


def as_progress(stage: str, on_progress: OnProgress) -> Callable[[StepResult], None]:
    """Return a listener for `fit` that reports each step as the progress of `stage`."""
    return lambda step: on_progress(Progress(stage, step.done, step.total, step.note))


def fit(
    network: _Network,
    optimizer: torch.optim.Optimizer,
    examples: Sequence[_Example],
    loss_of: Callable[[Sequence[_Example], Step], Loss],
    plan: Plan,
    *,
    checkpoint_path: Path,
    on_step: Callable[[StepResult], None],
    validate: Callable[[_Network, Step], Validation] | None = None,
    group: ProcessGroup | None = None,
) -> None:
    """Train the network, and leave it with the weights of its best epoch, or else of its last.

    `loss_of` puts the network in the mode that it needs. In a `group`, every process calls this,
    and only the leader's result is of use.
    """
    group = group or ProcessGroup()
    trained = [p for each in optimizer.param_groups for p in each["params"]]
    start = [p.detach().clone() for p in trained] if plan.pull_to_start else []
    kept = copy.deepcopy(network) if plan.average_decay else network
    saved = nn.ModuleList([network, kept] if plan.average_decay else [network])
    checkpoint = Checkpoint(checkpoint_path, saved, optimizer)
    if not group.agrees((checkpoint_path.name, checkpoint.step)):
        cause = tr("every process must be given the same data and settings, and see this folder")
        raise FileError(checkpoint_path.parent, cause)
    gradients = _Gradients(network, loss_of, 2 * plan.batch_size)
    average = _MovingAverage(kept, network)

    for step in steps(len(examples), plan.batch_size, plan.epochs, plan.seed, checkpoint.step):
        if plan.patience is not None and checkpoint.epochs_since_best >= plan.patience:
            break
        torch.manual_seed(plan.seed * 1_000_003 + step.number + (group.rank << 40))
        own = [examples[index] for index in group.share(step.examples)]
        loss, reward, note = gradients.compute(own, step)
        group.sum_gradients(trained)
        rate = plan.learning_rate * plan.schedule(step)
        for parameters in optimizer.param_groups:
            parameters["lr"] = rate * parameters.get("rate_share", 1.0)
        nn.utils.clip_grad_norm_(trained, plan.max_gradient_norm)
        optimizer.step()
        if plan.pull_to_start:
            _move_towards(trained, start, rate * plan.pull_to_start)
        if not group.leads:
            continue

        if plan.average_decay:
            average.update(min(plan.average_decay, step.number / (step.number + 10)))
        checkpoint.step = step.number + 1
        if step.ends_epoch and validate:
            with torch.no_grad():
                score, note = validate(kept.eval(), step)
            if score is not None:
                checkpoint.keep_if_best(kept, score)
        # A GPU can get through an epoch faster than its checkpoint is written.
        is_milestone = step.ends_epoch and validate is not None and trained[0].is_cpu
        due = checkpoint.step == step.total or is_milestone
        checkpoint.save_if_due(0 if due else plan.seconds_between_saves)
        on_step(StepResult(checkpoint.step, step.total, loss, reward, note))
    network.load_state_dict(checkpoint.best_weights or kept.state_dict())
    network.zero_grad()
    network.eval()


class _Gradients(Generic[_Example]):
    """Computes a batch's gradients, in smaller parts once memory has run out."""

    def __init__(
        self, network: nn.Module, loss_of: Callable[[Sequence[_Example], Step], Loss], at_once: int
    ) -> None:
        self._network = network
        self._loss_of = loss_of
        self._at_once = at_once

    def compute(self, batch: Sequence[_Example], step: Step) -> tuple[Tensor, float | None, str]:
        """Return the loss, the reward, and a note if the parts had to become smaller."""
        note = ""
        while True:
            self._network.zero_grad()
            try:
                return (*self._in_parts(batch, step), note)
            except RuntimeError as error:
                # Only CUDA has a type of its own for this.
                if not re.search("out of memory|allocate memory|not enough memory", str(error)):
                    raise
            if self._at_once == 1:
                raise HrgrError(tr("There is too little memory to train; close other programs."))
            self._at_once = max(min(self._at_once, len(batch)) // 2, 1)
            note = tr("Out of memory; going on with {} at a time.").format(self._at_once)
            torch.cuda.empty_cache()

    def _in_parts(self, batch: Sequence[_Example], step: Step) -> tuple[Tensor, float | None]:
        losses, rewards = [], []
        for start in range(0, len(batch), self._at_once):
            part = batch[start : start + self._at_once]
            share = len(part) / len(step.examples)
            loss = self._loss_of(part, step)
            (loss.objective * share).backward()  # type: ignore[no-untyped-call]
            losses.append((loss.objective if loss.shown is None else loss.shown).detach() * share)
            if loss.reward is not None:
                rewards.append(loss.reward * share)
        return torch.stack(losses).sum(), sum(rewards) if rewards else None


class _MovingAverage:
    def __init__(self, averaged: nn.Module, trained: nn.Module) -> None:
        self._averaged, self._trained = (
            [value for value in module.state_dict().values() if value.is_floating_point()]
            for module in (averaged, trained)
        )

    def update(self, decay: float) -> None:
        _move_towards(self._averaged, self._trained, 1 - decay)


@torch.no_grad()
def _move_towards(tensors: list[Tensor], targets: list[Tensor], share: float) -> None:
    torch._foreach_lerp_(tensors, targets, share)
