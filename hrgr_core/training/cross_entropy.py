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
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.training.checkpoint import Checkpoint
from hrgr_core.training.demonstrations import Example
from hrgr_core.training.schedule import descend, one_cycle, steps

_Item = TypeVar("_Item")
_VAL_BATCH = 64


def imitation_loss(agent: HrgrAgent, action_space: ActionSpace, batch: Sequence[Example]) -> Tensor:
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
    """Leaves the network with the weights of the epoch with the lowest loss on `val`."""
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    checkpoint = Checkpoint(checkpoint_path, network, optimizer)
    for step in steps(len(train), settings.batch_size, settings.epochs, seed, checkpoint.step):
        if checkpoint.epochs_since_best >= settings.patience:
            break
        network.train()
        batch = [train[index] for index in step.examples]
        rate = settings.learning_rate * one_cycle(step, warm_up=0.03)
        descend(optimizer, summed_loss(batch) / len(batch), rate, clip=5.0)
        checkpoint.step, note = step.number + 1, ""
        if step.ends_epoch:
            network.eval()
            with torch.no_grad():
                batches = (val[at : at + _VAL_BATCH] for at in range(0, len(val), _VAL_BATCH))
                loss = sum(float(summed_loss(each)) for each in batches) / len(val)
            checkpoint.keep_if_best(network, -loss)
            checkpoint.save()
            note = f"epoch {step.epoch + 1}: loss {loss:.2f} a report on val"
        checkpoint.save_if_due()
        on_progress(Progress("Cross-entropy", checkpoint.step, step.total, note))
    network.load_state_dict(checkpoint.best_weights)
    network.eval()
