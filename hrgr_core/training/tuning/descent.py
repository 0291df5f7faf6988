"""The loop of each fine-tuning stage: resumable, and content with whatever memory there is."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from hrgr_core.errors import HrgrError
from hrgr_core.model.devices import mixed_precision
from hrgr_core.model.settings import TuningSettings
from hrgr_core.training.checkpoint import Checkpoint
from hrgr_core.training.schedule import one_cycle, steps
from hrgr_core.training.tuning.events import Advanced, OnAdvance
from hrgr_core.translation import tr

_Item = TypeVar("_Item")
_SECONDS_BETWEEN_SAVES = 10
_MOST_GRADIENT = 5.0


class Measured(NamedTuple):
    """Means over a batch."""

    objective: Tensor
    loss: Tensor
    """For the curve, on which REINFORCE's own objective would mean nothing."""
    reward: float | None = None


class Descent:
    def __init__(self, network: nn.Module, settings: TuningSettings, on_advance: OnAdvance) -> None:
        """The weights that the network has now are those that it is pulled back to."""
        self._network = network
        self._settings = settings
        self._on_advance = on_advance
        self._trained = [p for p in network.parameters() if p.requires_grad]
        self._anchors = [p.detach().clone() for p in self._trained]
        self._at_once = 2 * settings.batch_size

    def run(
        self,
        stage: str,
        measure: Callable[[Sequence[_Item]], Measured],
        items: Sequence[_Item],
        epochs: int,
        learning_rate: float,
        checkpoint_path: Path,
    ) -> None:
        settings = self._settings
        optimizer = torch.optim.Adam(self._trained, fused=True)
        checkpoint = Checkpoint(checkpoint_path, self._network, optimizer)
        for step in steps(len(items), settings.batch_size, epochs, settings.seed, checkpoint.step):
            at_once = self._at_once
            loss, reward = self._add_gradients(measure, [items[i] for i in step.examples])
            rate = learning_rate * one_cycle(step, warm_up=0.05)
            optimizer.param_groups[0]["lr"] = rate
            nn.utils.clip_grad_norm_(self._trained, _MOST_GRADIENT)
            optimizer.step()
            with torch.no_grad():
                for parameter, anchor in zip(self._trained, self._anchors, strict=True):
                    parameter.lerp_(anchor, rate * settings.pull_to_parent)
            checkpoint.step = step.number + 1
            checkpoint.save_if_due(0 if checkpoint.step == step.total else _SECONDS_BETWEEN_SAVES)
            note = tr("Out of memory; going on with {} at a time.").format(self._at_once)
            note = note if self._at_once < at_once else ""
            self._on_advance(Advanced(stage, checkpoint.step, step.total, loss, reward, note))

    def _add_gradients(
        self, measure: Callable[[Sequence[_Item]], Measured], batch: Sequence[_Item]
    ) -> tuple[float, float | None]:
        while True:
            self._network.zero_grad()
            try:
                return self._add_in_parts(measure, batch)
            except RuntimeError as error:
                # Only CUDA has a type of its own for this.
                if not re.search("out of memory|allocate memory|not enough memory", str(error)):
                    raise
            if self._at_once == 1:
                raise HrgrError(tr("There is too little memory to train; close other programs."))
            self._at_once = max(min(self._at_once, len(batch)) // 2, 1)
            torch.cuda.empty_cache()

    def _add_in_parts(
        self, measure: Callable[[Sequence[_Item]], Measured], batch: Sequence[_Item]
    ) -> tuple[float, float | None]:
        losses, rewards = [], []
        for start in range(0, len(batch), self._at_once):
            part = batch[start : start + self._at_once]
            share = len(part) / len(batch)
            with mixed_precision(self._trained[0].device):
                measured = measure(part)
            (measured.objective * share).backward()  # type: ignore[no-untyped-call]
            losses.append(measured.loss * share)
            if measured.reward is not None:
                rewards.append(measured.reward * share)
        return float(sum(losses)), sum(rewards) if rewards else None
