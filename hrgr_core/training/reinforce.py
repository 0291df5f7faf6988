"""Hierarchical REINFORCE and its rewards (section 3, equations 12 to 20, and Algorithm 1)."""

from collections.abc import Sequence
from itertools import accumulate, chain, compress, pairwise
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from hrgr_core.evaluation.text import CiderReference, TextStatistics, bleu_1, rouge_l
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.decoding import Trajectory, log_probabilities, write_reports
from hrgr_core.model.devices import to_device
from hrgr_core.model.drafter import draft_sentences
from hrgr_core.model.memory import in_batches
from hrgr_core.model.settings import ReinforceSettings
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.ngrams import DocumentFrequencies
from hrgr_core.progress import OnProgress
from hrgr_core.training.cross_entropy import AgentExample
from hrgr_core.training.loop import Loss, Plan, Step, Validation, as_progress, fit, one_cycle

_VAL_BATCH = 64


class Rewards(NamedTuple):
    """What each sentence and each generated word of a rollout earned."""

    sentences: list[float]
    words: list[list[float]]
    """For each generated sentence, one for each word and for the closing boundary."""


class RewardFunction:
    """The paper's reward module: it rewards any number of rollouts against one true report."""

    def __init__(
        self, report: str, action_space: ActionSpace, frequencies: DocumentFrequencies
    ) -> None:
        self._language = language = action_space.language
        self._vocabulary = action_space.vocabulary
        self._frequencies = frequencies
        self._tokens = language.scored_tokens(report)
        self._report = CiderReference(self._tokens, frequencies)
        self._sentences = [language.scored_tokens(each) for each in language.units(report)]
        self._findings = stated_findings(report, language)

    def rewards(
        self, trajectory: Trajectory, clinical_weight: float, overlap_weight: float = 0.0
    ) -> Rewards:
        """Return delta CIDEr, plus a clinical term for the findings that each sentence adds."""
        actions, language = trajectory.actions, self._language
        pieces = [[*language.words(action.text), "."] if action.text else [] for action in actions]
        sentences = self._report.deltas(pieces)
        if overlap_weight:
            so_far = map(self._overlap, accumulate(pieces, initial=[]))
            rises = (after - before for before, after in pairwise(so_far))
            sentences = [c + overlap_weight * r for c, r in zip(sentences, rises, strict=True)]
        words, said = [], frozenset[str]()
        for index, action in enumerate(actions):
            new = language.parse(action.text).stated - said
            said |= new
            right, wrong = len(new & self._findings), len(new - self._findings) + (not action.text)
            clinical = clinical_weight * (right - wrong)
            sentences[index] += clinical
            if action.words:
                words.append(self._word_rewards(action.words))
                words[-1][-1] += clinical
        return Rewards(sentences, words)

    def _overlap(self, draft: list[str]) -> float:
        return rouge_l(draft, self._tokens) + bleu_1(draft, self._tokens)

    def _word_rewards(self, words: Sequence[int]) -> list[float]:
        """Reward words against the most similar true sentence, since rollouts keep no order."""
        decoded = (self._vocabulary.decode([word]) for word in words)
        pieces = [self._language.words(token[0]) if token else ["."] for token in decoded]
        used, weights = {word for piece in pieces for word in piece}, self._frequencies

        def likeness(sentence: list[str]) -> float:
            shared = used.intersection(sentence)
            unseen = weights.unseen_squared_weight
            return sum(weights.squared_weights.get((word,), unseen) for word in sorted(shared))

        return CiderReference(max(self._sentences, key=likeness), weights).deltas(pieces)


def discounted(rewards: Sequence[float], discount: float) -> list[float]:
    """Return the discounted return from each step on (equations 15 and 18)."""
    returns = [0.0] * (len(rewards) + 1)
    for index in reversed(range(len(rewards))):
        returns[index] = rewards[index] + discount * returns[index + 1]
    return returns[:-1]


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
        patience=settings.patience,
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
    """Sample reports for a batch, and return their policy loss and their mean reward."""
    repeated = [pair for pair in batch for _ in range(settings.samples)]
    maps = torch.stack([example.maps for example, _ in repeated])
    by_study = [
        _conditioning(example, agent.settings.conditioned, settings) for example, _ in batch
    ]
    conditionings = [conditioning for conditioning in by_study for _ in range(settings.samples)]
    rollouts = write_reports(agent, action_space, maps, conditionings, sample=True)
    rewards = [
        function.rewards(rollout, settings.clinical_weight, settings.overlap_weight)
        for rollout, (_, function) in zip(rollouts, repeated, strict=True)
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
    """Return the loss of equation 14.

    A study's rollouts lie together, and `examples` give the fluency term.
    """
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
    return to_device(rows, like.device)


def validation_drafts(
    agent: HrgrAgent,
    action_space: ActionSpace,
    examples: Sequence[AgentExample],
    *,
    generates: bool = True,
) -> list[str]:
    """Return the agent's drafts of held-out studies, written as they are in use."""

    def write(batch: Sequence[AgentExample]) -> list[Trajectory]:
        maps, conditionings = torch.stack([e.maps for e in batch]), [e.conditioning for e in batch]
        return write_reports(agent, action_space, maps, conditionings, generates=generates)

    drafts, trajectories = [], chain.from_iterable(in_batches(examples, write, _VAL_BATCH))
    for trajectory, example in zip(trajectories, examples, strict=True):
        sentences = draft_sentences(
            trajectory, example.conditioning, action_space, by_anatomy=agent.settings.by_anatomy
        )
        drafts.append(action_space.language.join(sentence.text for sentence in sentences))
    return drafts


def validation_scores(
    agent: HrgrAgent,
    action_space: ActionSpace,
    examples: Sequence[AgentExample],
    frequencies: DocumentFrequencies,
    *,
    generates: bool = True,
) -> dict[str, float]:
    """Return the text scores of the agent's drafts of held-out studies."""
    tokens = action_space.language.scored_tokens
    drafts = map(tokens, validation_drafts(agent, action_space, examples, generates=generates))
    return TextStatistics(list(drafts), [tokens(e.report) for e in examples], frequencies).scores()
