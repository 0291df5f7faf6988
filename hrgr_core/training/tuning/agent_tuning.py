"""Cross-entropy and REINFORCE on a site's reports, held close to the parent.

The schedule is fixed: the held-out patients are for the verdict, so nothing is chosen by them.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from torch import Tensor

from hrgr_core.evaluation.frequencies import DocumentFrequencies
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.settings import ReinforceSettings, TuningSettings
from hrgr_core.training.cross_entropy import imitation_loss
from hrgr_core.training.demonstrations import Example
from hrgr_core.training.reinforce import rollout_loss
from hrgr_core.training.rewards import RewardFunction
from hrgr_core.training.tuning.descent import Descent, Measured
from hrgr_core.training.tuning.events import IMITATING, REINFORCING, OnAdvance

# With fewer reports, these layers would learn to recognise each patient's film.
_SEEING = ("image_encoder", "locations", "sentence_decoder.attentions", "generator.attention")
_REPORTS_TO_TRAIN_SEEING = 1000
_IMITATION_DURING_REINFORCE = 0.05


def tune_agent(
    agent: HrgrAgent,
    action_space: ActionSpace,
    signed: Sequence[Example],
    rehearsed: Sequence[Example],
    frequencies: DocumentFrequencies,
    settings: TuningSettings,
    rewards: ReinforceSettings,
    checkpoint: Callable[[str], Path],
    on_advance: OnAdvance,
) -> None:
    for name, parameter in agent.named_parameters():
        parameter.requires_grad_(
            len(signed) >= _REPORTS_TO_TRAIN_SEEING or not name.startswith(_SEEING)
        )
    # However few the signed reports are, they make up half of what is shown.
    mixed = [*signed] * max(len(rehearsed) // len(signed), 1) + [*rehearsed]

    def imitation(batch: Sequence[Example]) -> Measured:
        loss = imitation_loss(agent, action_space, batch) / len(batch)
        return Measured(loss, loss.detach())

    def reinforcement(batch: Sequence[tuple[Example, RewardFunction]]) -> Measured:
        loss, reward = rollout_loss(agent, action_space, batch, rewards)
        held: Tensor = imitation([example for example, _ in batch]).objective
        return Measured(loss + _IMITATION_DURING_REINFORCE * held, held.detach(), reward)

    descent = Descent(agent, settings, on_advance)
    agent.train()
    descent.run(
        IMITATING,
        imitation,
        mixed,
        _epochs(settings.epochs, settings.min_steps, len(mixed), settings),
        settings.learning_rate,
        checkpoint("cross-entropy"),
    )
    agent.eval()  # No dropout: a rollout must be scored by the policy that drew it.
    judged = [
        (example, RewardFunction(example.report, action_space, frequencies)) for example in signed
    ]
    descent.run(
        REINFORCING,
        reinforcement,
        judged,
        _epochs(settings.reinforce_epochs, settings.min_reinforce_steps, len(judged), settings),
        settings.reinforce_learning_rate,
        checkpoint("reinforce"),
    )


def _epochs(epochs: int, min_steps: int, examples: int, settings: TuningSettings) -> int:
    return max(epochs, math.ceil(min_steps / max(examples // settings.batch_size, 1)))
