"""The one training loop, which every stage of training and fine-tuning runs on.

The batches, the learning rate and the random numbers depend on the step alone, so a run that is
resumed from its checkpoint repeats an unbroken one. On a CPU it does so exactly.

A GPU works through a queue while Python prepares the next step. Reading any value back waits until
the queue is empty, so no step does that, and the losses are read a few times a second.
"""

import copy
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain, pairwise
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor, distributed, nn

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.model_input import Picture
from hrgr_core.model.memory import explaining_lack_of_memory, is_out_of_memory, release_memory
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.training.checkpoint import Checkpoint
from hrgr_core.translation import tr

# The others wait while the leader validates, and for the slowest to read a large collection.
_TIMEOUT = timedelta(hours=3)
_SECONDS_BETWEEN_REPORTS = 0.25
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
    loss: float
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


@explaining_lack_of_memory()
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
    pictures_of: Callable[[_Example], Iterable[Picture]] | None = None,
    group: ProcessGroup | None = None,
) -> None:
    """Train the network, and leave it with the weights of its best epoch, or else of its last.

    `loss_of` puts the network in the mode that it needs, and returns the mean over the examples
    that it is given, which are only part of the batch when memory is short. `pictures_of` names the
    pictures that are mapped from disk, so that they are read a step ahead. In a `group`, every
    process calls this, and only the leader's result is of use.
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
    results = _UnreadResults()

    def own_examples(step: Step) -> list[_Example]:
        return [examples[index] for index in group.share(step.examples)]

    planned = steps(len(examples), plan.batch_size, plan.epochs, plan.seed, checkpoint.step)
    batches = ((step, own_examples(step)) for step in planned)
    for step, batch in _reading_ahead(batches, pictures_of) if pictures_of else batches:
        if plan.patience is not None and checkpoint.epochs_since_best >= plan.patience:
            break
        seed = plan.seed * 1_000_003 + step.number + (group.rank << 40)
        loss, reward, note = gradients.compute(batch, step, seed)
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
                score, remark = validate(kept.eval(), step)
            note = f"{note} {remark}".strip()
            if score is not None:
                checkpoint.keep_if_best(kept, score)
        results.add(step, loss, reward, note)
        is_last, was_validated = checkpoint.step == step.total, step.ends_epoch and bool(validate)
        if is_last or was_validated or results.are_due:
            read = results.read()
            # A GPU can get through an epoch faster than its checkpoint is written.
            is_milestone = is_last or (was_validated and loss.is_cpu)
            checkpoint.save_if_due(0 if is_milestone else plan.seconds_between_saves)
            for result in read:
                on_step(result)
    network.load_state_dict(checkpoint.best_weights or kept.state_dict())
    network.zero_grad()
    network.eval()


def _reading_ahead(
    batches: Iterable[tuple[Step, list[_Example]]],
    pictures_of: Callable[[_Example], Iterable[Picture]],
) -> Iterator[tuple[Step, list[_Example]]]:
    """Yield each batch while a thread brings the next one's pictures into memory."""

    def read(batch: Sequence[_Example]) -> None:
        for picture in chain.from_iterable(map(pictures_of, batch)):
            picture.max()

    with ThreadPoolExecutor(1) as reader:
        for current, following in pairwise(chain(batches, [None])):
            assert current is not None
            reading = reader.submit(read, following[1] if following else ())
            yield current
            reading.result()


class _UnreadResults:
    """Holds the results of the latest steps, whose losses a GPU may still be computing."""

    def __init__(self) -> None:
        self._steps: list[tuple[Step, float | None, str]] = []
        self._losses: list[Tensor] = []
        self._read_at = time.monotonic()

    def add(self, step: Step, loss: Tensor, reward: float | None, note: str) -> None:
        self._steps.append((step, reward, note))
        self._losses.append(loss)

    @property
    def are_due(self) -> bool:
        waited = time.monotonic() - self._read_at
        return self._losses[-1].is_cpu or waited >= _SECONDS_BETWEEN_REPORTS

    def read(self) -> list[StepResult]:
        """Return the results, and forget them. Raise HrgrError if training has broken down."""
        losses = torch.stack(self._losses).tolist()
        if not all(map(math.isfinite, losses)):
            raise HrgrError(
                tr("Training stopped, because its calculations no longer gave numbers.")
            )
        results = [
            StepResult(step.number + 1, step.total, loss, reward, note)
            for (step, reward, note), loss in zip(self._steps, losses, strict=True)
        ]
        self._steps, self._losses, self._read_at = [], [], time.monotonic()
        return results


class _Gradients(Generic[_Example]):
    """Computes a batch's gradients, and adds them up from parts once memory has run out.

    The sum is the whole batch's gradient, except that a BatchNorm in training sees one part alone.
    """

    def __init__(
        self, network: nn.Module, loss_of: Callable[[Sequence[_Example], Step], Loss], at_once: int
    ) -> None:
        self._network = network
        self._loss_of = loss_of
        self._at_once = at_once
        self._statistics = [
            buffer
            for name, buffer in network.named_buffers()
            if name.endswith(("running_mean", "running_var"))
        ]
        self._statistics_before = [buffer.clone() for buffer in self._statistics]

    def compute(
        self, batch: Sequence[_Example], step: Step, seed: int
    ) -> tuple[Tensor, float | None, str]:
        """Return the loss, the reward, and a note if the parts had to become smaller."""
        note = ""
        _copy(self._statistics_before, self._statistics)
        while True:
            torch.manual_seed(seed)
            self._network.zero_grad()
            parts = math.ceil(len(batch) / self._at_once)
            try:
                return (*self._in_parts(batch, parts, step), note)
            except Exception as error:
                if parts == len(batch) or not is_out_of_memory(error):
                    raise
            self._at_once = math.ceil(len(batch) / parts / 2)
            note = tr("Out of memory; going on with {} at a time.").format(self._at_once)
            release_memory()
            _copy(self._statistics, self._statistics_before)

    def _in_parts(
        self, batch: Sequence[_Example], parts: int, step: Step
    ) -> tuple[Tensor, float | None]:
        losses, rewards = [], []
        for start, end in pairwise(len(batch) * part // parts for part in range(parts + 1)):
            share = (end - start) / len(step.examples)
            loss = self._loss_of(batch[start:end], step)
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


@torch.no_grad()
def _copy(tensors: list[Tensor], sources: list[Tensor]) -> None:
    if tensors:
        torch._foreach_copy_(tensors, sources)
