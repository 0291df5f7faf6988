"""The agent learns to imitate the true reports."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.settings import CrossEntropySettings
from hrgr_core.model.trajectory import log_probabilities
from hrgr_core.progress import OnProgress
from hrgr_core.training.demonstrations import AgentExample
from hrgr_core.training.loop import Loss, Plan, Step, Validation, as_progress, fit, one_cycle

_Item = TypeVar("_Item")
_VAL_BATCH = 64


def imitation_loss(
    agent: HrgrAgent, action_space: ActionSpace, batch: Sequence[AgentExample]
) -> Tensor:
    """The negative log-likelihood of the reports' stops, actions and generated words."""
    maps = torch.stack([example.maps for example in batch])
    likelihood = log_probabilities(agent, action_space, maps, [e.demonstration for e in batch])
    return -likelihood.decisions.sum() - likelihood.words.sum()


def minimise(
    network: nn.Module,
    summed_loss: Callable[[Sequence[_Item]], Tensor],
    train: Sequence[_Item],
    val: Sequence[_Item],
    settings: CrossEntropySettings,
    *,
    seed: int,
    checkpoint_path: Path,
    on_progress: OnProgress,
) -> None:
    """Train the network, and leave it with the weights of the epoch with the lowest loss on val."""

    def loss_of(batch: Sequence[_Item], step: Step) -> Loss:
        network.train()
        return Loss(summed_loss(batch) / len(batch))

    def validate(network: nn.Module, step: Step) -> Validation:
        batches = (val[at : at + _VAL_BATCH] for at in range(0, len(val), _VAL_BATCH))
        loss = sum(float(summed_loss(each)) for each in batches) / len(val)
        return Validation(-loss, f"epoch {step.epoch + 1}: loss {loss:.2f} a report on val")

    plan = Plan(
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        schedule=one_cycle(warm_up=0.03),
        seed=seed,
        patience=settings.patience,
    )
    fit(
        network,
        torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True),
        train,
        loss_of,
        plan,
        checkpoint_path=checkpoint_path,
        on_step=as_progress("Cross-entropy", on_progress),
        validate=validate,
    )
