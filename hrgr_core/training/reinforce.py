"""Hierarchical REINFORCE (section 3.2, equations 12 to 20, and Algorithm 1)."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import torch
from torch import Tensor

from hrgr_core.evaluation.frequencies import DocumentFrequencies
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.settings import ReinforceSettings
from hrgr_core.model.trajectory import Trajectory, log_probabilities
from hrgr_core.progress import OnProgress
from hrgr_core.training.demonstrations import AgentExample
from hrgr_core.training.loop import Loss, Plan, Step, Validation, as_progress, fit, one_cycle
from hrgr_core.training.rewards import RewardFunction, Rewards, discounted
from hrgr_core.training.validation import validation_scores


def train_reinforce(
    agent: HrgrAgent,
    action_space: ActionSpace,
    train: Sequence[AgentExample],
    val: Sequence[AgentExample],
    frequencies: DocumentFrequencies,
    settings: ReinforceSettings,
    *,
    seed: int,
    checkpoint_path: Path,
    on_progress: OnProgress,
) -> None:
    """Train the agent, and leave it with the epoch whose drafts of val earn the best reward."""
    agent.eval()  # No dropout: a rollout must be scored by the policy that drew it.

    def loss_of(batch: Sequence[tuple[AgentExample, RewardFunction]], step: Step) -> Loss:
        return Loss(rollout_loss(agent, action_space, batch, settings)[0])

    def validate(agent: HrgrAgent, step: Step) -> Validation:
        scores = validation_scores(agent, action_space, val, frequencies)
        cider, overlap = scores["cider"], scores["rouge_l"] + scores["bleu1"]
        note = f"epoch {step.epoch + 1}: CIDEr {cider:.3f} on val"
        return Validation(cider + settings.overlap_weight * overlap, note)

    plan = Plan(
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        schedule=one_cycle(warm_up=0.02) if settings.anneals else lambda step: 1.0,
        seed=seed,
    )
    fit(
        agent,
        torch.optim.Adam(agent.parameters(), fused=True),
        [(each, RewardFunction(each.report, action_space, frequencies)) for each in train],
        loss_of,
        plan,
        checkpoint_path=checkpoint_path,
        on_step=as_progress("Reinforcement learning", on_progress),
        validate=validate,
    )


def rollout_loss(
    agent: HrgrAgent,
    action_space: ActionSpace,
    batch: Sequence[tuple[AgentExample, RewardFunction]],
    settings: ReinforceSettings,
) -> tuple[Tensor, float]:
    """Also the rollouts' mean reward."""
    repeated = [pair for pair in batch for _ in range(settings.samples)]
    maps = torch.stack([example.maps for example, _ in repeated])
    by_study = [
        _conditioning(example, agent.settings.conditioned, settings) for example, _ in batch
    ]
    conditionings = [conditioning for conditioning in by_study for _ in range(settings.samples)]
    rollouts = write_reports(agent, action_space, maps, conditionings, sample=True)
    rewards = [
        judge.rewards(rollout, settings.clinical_weight, settings.overlap_weight)
        for rollout, (_, judge) in zip(rollouts, repeated, strict=True)
    ]
    examples = [example for example, _ in batch]
    loss = policy_loss(agent, action_space, maps, rollouts, rewards, settings, examples)
    return loss, sum(sum(each.sentences) for each in rewards) / len(rewards)


def _conditioning(
    example: AgentExample, conditioned: bool, settings: ReinforceSettings
) -> Conditioning:
    if not conditioned:
        return Conditioning()
    true = sorted(example.demonstration.wanted or ())
    return Conditioning(frozenset(compress(true, torch.rand(len(true)) < settings.kept_findings)))


def policy_loss(
    agent: HrgrAgent,
    action_space: ActionSpace,
    maps: Tensor,
    rollouts: Sequence[Trajectory],
    rewards: Sequence[Rewards],
    settings: ReinforceSettings,
    examples: Sequence[AgentExample] = (),
) -> Tensor:
    """Equation 14. A study's rollouts lie together; `examples` give the fluency term."""
    anchors = [e for e in examples if any(action.words for action in e.demonstration.actions)]
    anchors = anchors if settings.fluency_weight else []
    maps = torch.cat([maps, *(example.maps[None] for example in anchors)])
    trajectories = [*rollouts, *(example.demonstration for example in anchors)]
    of_decisions, of_words = log_probabilities(agent, action_space, maps, trajectories)

    # (15)-(17). The baseline is what the study's other rollouts earned in all, less what this one
    # has earned so far: neither depends on the action.
    sentences = [each.sentences for each in rewards]
    returns, earned = (_returns(sentences, of_decisions, d) for d in (settings.discount, 0.0))
    totals = earned.sum(1).view(-1, settings.samples)
    others = (totals.sum(1, keepdim=True) - totals) / max(settings.samples - 1, 1)
    baseline = others.view(-1, 1) - (earned.cumsum(1) - earned)
    loss = -((returns - baseline) * of_decisions[: len(rollouts)]).sum()

    # (18)-(20), only where the generator was chosen. The baseline is the batch's other sentences.
    generated = [words for each in rewards for words in each.words]
    if generated:
        returns = _returns(generated, of_words, settings.discount)
        present = _returns([[1.0] * len(words) for words in generated], of_words, 0.0)
        baseline = (returns.sum(0) - returns) / (present.sum(0) - present).clamp(min=1)
        loss -= ((returns - baseline) * of_words[: len(generated)]).sum() * settings.word_weight
    if anchors:
        loss -= of_words[len(generated) :].sum() * settings.fluency_weight * settings.samples
    return loss / len(rollouts)


def _returns(rewards: Sequence[Sequence[float]], like: Tensor, discount: float) -> Tensor:
    rows = [discounted(row, discount) + [0.0] * (like.shape[1] - len(row)) for row in rewards]
    return like.new_tensor(rows)
