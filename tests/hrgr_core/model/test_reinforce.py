from dataclasses import replace

import pytest
import torch

from hrgr_core.evaluation.text import CiderReference
from hrgr_core.model.agent import GENERATE
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.decoding import Action, Trajectory, log_probabilities, write_reports
from hrgr_core.model.settings import ReinforceSettings
from hrgr_core.nlp.languages import language
from hrgr_core.nlp.ngrams import DocumentFrequencies
from hrgr_core.progress import ignore_progress
from hrgr_core.training.cross_entropy import (
    AgentExample,
    Unteachable,
    demonstrate,
    teachable_sentences,
)
from hrgr_core.training.reinforce import (
    RewardFunction,
    Rewards,
    discounted,
    policy_loss,
    train_reinforce,
)
from tests.support.toy_collection import BIG_HEART, NORMAL, quick_settings

ENGLISH = language("en")
SHAPE = quick_settings().agent
FREQUENCIES = DocumentFrequencies.from_corpus(
    map(ENGLISH.scored_tokens, [NORMAL, BIG_HEART, "Low volumes.", "Old fracture.", "Scarring."])
)


def test_a_report_becomes_retrievals_and_generated_sentences(action_space):
    trajectory = demonstrate(BIG_HEART, action_space, SHAPE)
    retrieved = [action_space.action_of[name] for name in ("lungs-clear", "no-pneumothorax")]
    assert [move.index for move in trajectory.actions] == [GENERATE, *retrieved]
    assert [move.remaining for move in trajectory.actions] == [{"cardiomegaly"}, set(), set()]


def test_redactions_and_comparisons_are_not_taught_but_their_findings_are(action_space):
    report = "The XXXX are intact. XXXX atelectasis. The heart is stable. Stable mild edema."
    taught = teachable_sentences(report, action_space.library, SHAPE)
    assert list(taught) == [Unteachable(frozenset({"atelectasis"})), "Mild edema."]


def test_deltas_sum_to_the_whole_score(action_space):
    trajectory = demonstrate(BIG_HEART, action_space, SHAPE)
    rewards = RewardFunction(NORMAL, action_space, FREQUENCIES).rewards(
        trajectory, clinical_weight=0
    )
    tokens = ENGLISH.scored_tokens
    whole = tokens(" ".join(move.text for move in trajectory.actions))
    assert sum(rewards.sentences) > 0
    assert sum(rewards.sentences) == pytest.approx(
        CiderReference(tokens(NORMAL), FREQUENCIES).score(whole)
    )
    closest = CiderReference(tokens("The heart is normal in size."), FREQUENCIES)
    (words,) = rewards.words
    assert sum(words) == pytest.approx(closest.score(tokens(trajectory.actions[0].text)))


@pytest.mark.parametrize(("true_report", "term"), [(BIG_HEART, 0.5), (NORMAL, -0.5)])
def test_the_clinical_term_pays_for_true_findings_only(action_space, true_report, term):
    reward_function = RewardFunction(true_report, action_space, FREQUENCIES)
    trajectory = demonstrate(BIG_HEART, action_space, SHAPE)
    plain, clinical = (reward_function.rewards(trajectory, weight).sentences for weight in (0, 0.5))
    assert [b - a for a, b in zip(plain, clinical, strict=True)] == pytest.approx([term, 0, 0])


def test_returns_are_discounted():
    assert discounted([1, 2, 4], 0.5) == [3, 4, 4]


def gradient(module):
    return sum(float(p.grad.abs().sum()) for p in module.parameters() if p.grad is not None)


@pytest.mark.parametrize(("report", "generates"), [(NORMAL, False), (BIG_HEART, True)])
def test_only_a_generated_sentence_gives_the_generator_a_gradient(
    new_agent, action_space, report, generates
):
    agent, reward_function = new_agent(), RewardFunction(report, action_space, FREQUENCIES)
    rollouts = [demonstrate(text, action_space, SHAPE) for text in (report, "Lungs are clear.")]
    rewards = [reward_function.rewards(rollout, 0.2) for rollout in rollouts]
    maps = torch.ones(2, 4, 256)
    policy_loss(agent, action_space, maps, rollouts, rewards, ReinforceSettings()).backward()
    assert gradient(agent.policy) > 0
    assert (gradient(agent.generator) > 0) == generates


def test_the_baseline_cancels_a_reward_that_all_rollouts_share(new_agent, action_space):
    agent = new_agent()
    rollouts = [Trajectory(frozenset(), [Action(action, "x", frozenset())]) for action in (1, 2)]
    rewards = [Rewards([7.0], [])] * 2
    maps = torch.ones(2, 4, 256)
    policy_loss(agent, action_space, maps, rollouts, rewards, ReinforceSettings()).backward()
    assert gradient(agent) == 0


def test_rollouts_are_drawn_with_the_probabilities_that_they_are_scored_by(new_agent, action_space):
    agent, count = new_agent(max_sentences=2), 1500
    agent.policy.bias.data[[action_space.action_of[n] for n in ("lungs-clear", "no-edema")]] += 5
    maps, conditionings = torch.ones(count, 4, 256), [Conditioning(frozenset())] * count
    rollouts = write_reports(agent, action_space, maps, conditionings, sample=True, generates=False)
    commonest = max(rollouts[:20], key=rollouts.count)
    scored = log_probabilities(agent, action_space, maps[:1], [commonest]).decisions.sum().exp()
    assert rollouts.count(commonest) / count == pytest.approx(scored.item(), abs=0.03)


@pytest.mark.parametrize("conditioned", [True, False])
def test_reinforcement_learning_raises_the_reward(new_agent, action_space, tmp_path, conditioned):
    agent, reward_function = (
        new_agent(conditioned=conditioned),
        RewardFunction(NORMAL, action_space, FREQUENCIES),
    )
    conditioning = Conditioning(frozenset() if conditioned else None)
    example = AgentExample(
        torch.ones(4, 256), NORMAL, demonstrate(NORMAL, action_space, SHAPE), conditioning
    )

    def mean_reward():
        torch.manual_seed(1)
        rollouts = write_reports(
            agent, action_space, torch.ones(64, 4, 256), [conditioning] * 64, sample=True
        )
        return sum(sum(reward_function.rewards(rollout, 0).sentences) for rollout in rollouts) / 64

    before = mean_reward()
    settings = replace(ReinforceSettings(), epochs=1, learning_rate=0.01, batch_size=8)
    train_reinforce(
        agent,
        action_space,
        [example] * 320,
        [example],
        FREQUENCIES,
        settings,
        seed=0,
        checkpoint_path=tmp_path / "checkpoint",
        on_progress=ignore_progress,
    )
    assert mean_reward() > before + 1
