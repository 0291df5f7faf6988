"""The agent learns to imitate the true reports."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from hrgr_core.ml.agent.moves import log_probabilities
from hrgr_core.ml.agent.network import HrgrAgent
from hrgr_core.ml.agent.repertoire import Repertoire
from hrgr_core.ml.settings import CrossEntropySettings
from hrgr_core.ml.training.checkpoint import Checkpoint
from hrgr_core.ml.training.demonstrations import Example
from hrgr_core.ml.training.schedule import descend, one_cycle, steps
from hrgr_core.progress import OnProgress, Progress


def train_cross_entropy(
    agent: HrgrAgent,
    repertoire: Repertoire,
    train: Sequence[Example],
    val: Sequence[Example],
    settings: CrossEntropySettings,
    *,
    seed: int,
    checkpoint_path: Path,
    on_progress: OnProgress,
) -> None:
    """Leaves the agent with the weights of the epoch with the lowest loss on `val`."""
    optimizer = torch.optim.AdamW(agent.parameters(), weight_decay=0.05, fused=True)
    checkpoint = Checkpoint(checkpoint_path, agent, optimizer)
    for step in steps(len(train), settings.batch_size, settings.epochs, seed, checkpoint.step):
        if checkpoint.epochs_since_best >= settings.patience:
            break
        agent.train()
        batch = [train[index] for index in step.examples]
        rate = settings.learning_rate * one_cycle(step, warm_up=0.03)
        descend(optimizer, imitation_loss(agent, repertoire, batch) / len(batch), rate, clip=5.0)
        checkpoint.step, note = step.number + 1, ""
        if step.ends_epoch:
            loss = mean_loss(agent, repertoire, val)
            checkpoint.keep_if_best(agent, -loss)
            checkpoint.save()
            note = f"epoch {step.epoch + 1}: loss {loss:.2f} a report on val"
        checkpoint.save_if_due()
        on_progress(Progress("Cross-entropy", checkpoint.step, step.total, note))
    agent.load_state_dict(checkpoint.best_weights)
    agent.eval()


def imitation_loss(agent: HrgrAgent, repertoire: Repertoire, batch: Sequence[Example]) -> Tensor:
    """The negative log-likelihood of the reports' stops, actions and generated words."""
    maps = torch.stack([example.maps for example in batch])
    likelihood = log_probabilities(agent, repertoire, maps, [e.demonstration for e in batch])
    return -likelihood.decisions.sum() - likelihood.words.sum()


@torch.no_grad()
def mean_loss(agent: HrgrAgent, repertoire: Repertoire, examples: Sequence[Example]) -> float:
    agent.eval()
    batches = (examples[start : start + 64] for start in range(0, len(examples), 64))
    return sum(float(imitation_loss(agent, repertoire, b)) for b in batches) / len(examples)
