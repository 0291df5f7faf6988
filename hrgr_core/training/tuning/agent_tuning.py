"""Cross-entropy and REINFORCE on a site's reports, held close to the parent.

The schedule is fixed: the held-out patients are for the verdict, so nothing is chosen by them.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from hrgr_core.evaluation.text import DocumentFrequencies
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.settings import ReinforceSettings, TuningSettings
from hrgr_core.training.cross_entropy import AgentExample, imitation_loss
from hrgr_core.training.loop import Loss, Plan, Step, StepResult, epochs_for, fit, one_cycle
from hrgr_core.training.reinforce import RewardFunction, rollout_loss
from hrgr_core.training.tuning.events import IMITATING, REINFORCING, Advanced, OnAdvance

# With fewer reports, these layers would learn to recognise each patient's film.
_SEEING = ("image_encoder", "locations", "sentence_decoder.attentions", "generator.attention")
_REPORTS_TO_TRAIN_SEEING = 1000
_IMITATION_DURING_REINFORCE = 0.05
_SECONDS_BETWEEN_SAVES = 10


def tune_agent(
    agent: HrgrAgent,
    action_space: ActionSpace,
    signed: Sequence[AgentExample],
    replayed: Sequence[AgentExample],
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
    mixed = [*signed] * max(len(replayed) // len(signed), 1) + [*replayed]

    def imitation(batch: Sequence[AgentExample], step: Step) -> Loss:
        return Loss(imitation_loss(agent, action_space, batch) / len(batch))

    def reinforcement(batch: Sequence[tuple[AgentExample, RewardFunction]], step: Step) -> Loss:
        loss, reward = rollout_loss(agent, action_space, batch, rewards)
        held = imitation([example for example, _ in batch], step).objective
        return Loss(loss + _IMITATION_DURING_REINFORCE * held, held, reward)

    trained = [parameter for parameter in agent.parameters() if parameter.requires_grad]
    epochs = max(settings.epochs, epochs_for(settings.min_steps, len(mixed), settings.batch_size))
    fit(
        agent.train(),
        torch.optim.Adam(trained, fused=True),
        mixed,
        imitation,
        tuning_plan(settings, epochs, settings.learning_rate),
        checkpoint_path=checkpoint("cross-entropy"),
        on_step=as_advance(IMITATING, on_advance),
    )
    epochs = epochs_for(settings.min_reinforce_steps, len(signed), settings.batch_size)
    fit(
        agent.eval(),  # No dropout: a rollout must be scored by the policy that drew it.
        torch.optim.Adam(trained, fused=True),
        [(each, RewardFunction(each.report, action_space, frequencies)) for each in signed],
        reinforcement,
        tuning_plan(
            settings, max(settings.reinforce_epochs, epochs), settings.reinforce_learning_rate
        ),
        checkpoint_path=checkpoint("reinforce"),
        on_step=as_advance(REINFORCING, on_advance),
    )


def tuning_plan(settings: TuningSettings, epochs: int, learning_rate: float) -> Plan:
    """Return the plan of a fine-tuning stage, which is pulled back to where it began."""
    return Plan(
        epochs=epochs,
        batch_size=settings.batch_size,
        learning_rate=learning_rate,
        schedule=one_cycle(warm_up=0.05),
        seed=settings.seed,
        pull_to_start=settings.pull_to_parent,
        seconds_between_saves=_SECONDS_BETWEEN_SAVES,
    )


def as_advance(stage: str, on_advance: OnAdvance) -> Callable[[StepResult], None]:
    """Return a listener for `fit` that reports each step as an event of `stage`."""
    return lambda step: on_advance(
        Advanced(stage, step.done, step.total, float(step.loss), step.reward, step.note)
    )
