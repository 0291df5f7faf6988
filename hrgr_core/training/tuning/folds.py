"""Cross-validation by patient, in which every patient both teaches and tests.

One copy of a network is trained without each fold, and then scores that fold. The tuned network is
the average of the copies' weights (Wortsman et al., "Model soups", 2022).
"""

import copy
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from hrgr_core.model.devices import round_as_stored
from hrgr_core.model.settings import TuningSettings
from hrgr_core.training.loop import Plan, StepResult, one_cycle
from hrgr_core.training.tuning.events import Advanced, OnAdvance

_SECONDS_BETWEEN_SAVES = 30
_Network = TypeVar("_Network", bound=nn.Module)


class Fold(NamedTuple):
    """One round of cross-validation."""

    number: int
    learns: NDArray[np.bool_]
    """Whether each study teaches in this round."""
    tested: list[int]
    """The positions of the others."""
    on_step: Callable[[StepResult], None]


def cross_validate(
    network: _Network,
    folds: NDArray[np.intp],
    train_and_test: Callable[[_Network, Fold], None],
    stage: str,
    on_advance: OnAdvance,
) -> _Network:
    """Hand a copy of the network to `train_and_test` for each fold, and return the copies' average.

    `folds` has each study's fold. If all are in one, nothing is trained.
    """
    numbers = [n for n in np.unique(folds).tolist() if (folds != n).any()]
    average = copy.deepcopy(network)
    for finished, number in enumerate(numbers):

        def on_step(step: StepResult, finished: int = finished) -> None:
            done, total = finished * step.total + step.done, len(numbers) * step.total
            on_advance(Advanced(stage, done, total, float(step.loss), note=step.note))

        trained, tested = copy.deepcopy(network), np.flatnonzero(folds == number).tolist()
        train_and_test(trained, Fold(number, folds != number, tested, on_step))
        with torch.no_grad():
            for mean, weight in zip(average.parameters(), trained.parameters(), strict=True):
                mean.lerp_(weight, 1 / (finished + 1))
    round_as_stored(average)
    return average


def fold_plan(settings: TuningSettings, batch_size: int) -> Plan:
    """Return the plan of one copy: a single pass over what was drawn for it."""
    return Plan(
        epochs=1,
        batch_size=batch_size,
        learning_rate=settings.image_learning_rate,
        schedule=one_cycle(warm_up=0.1),
        seed=settings.seed,
        pull_to_start=settings.pull_to_parent,
        seconds_between_saves=_SECONDS_BETWEEN_SAVES,
    )
