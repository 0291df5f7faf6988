from dataclasses import replace

import pytest
import torch

from hrgr_core.metrics.cider import CiderReference
from hrgr_core.metrics.frequencies import DocumentFrequencies
from hrgr_core.ml.agent.decoding import write_reports
from hrgr_core.ml.agent.moves import Move, Trajectory, log_probabilities
from hrgr_core.ml.agent.network import GENERATE
from hrgr_core.ml.agent.rules import Brief
from hrgr_core.ml.settings import ReinforceSettings
from hrgr_core.ml.training.demonstrations import (
    Example,
    Unteachable,
    demonstrate,
    teachable_sentences,
)
from hrgr_core.ml.training.reinforce import policy_loss, train_reinforce
from hrgr_core.ml.training.rewards import Judge, Rewards, discounted
from hrgr_core.progress import ignore_progress
from hrgr_core.text.languages import language
from tests.support.toy_collection import BIG_HEART, NORMAL, quick_settings

ENGLISH = language("en")
SHAPE = quick_settings().agent
FREQUENCIES = DocumentFrequencies.from_corpus(
    map(ENGLISH.scored_tokens, [NORMAL, BIG_HEART, "Low volumes.", "Old fracture.", "Scarring."])
)


def test_a_report_becomes_retrievals_and_generated_sentences(repertoire):
    trajectory = demonstrate(BIG_HEART, repertoire, SHAPE)
    retrieved = [repertoire.action_of[name] for name in ("lungs-clear", "no-pneumothorax")]
    assert [move.action for move in trajectory.moves] == [GENERATE, *retrieved]
    assert [move.remaining for move in trajectory.moves] == [{"cardiomegaly"}, set(), set()]


def test_redactions_and_comparisons_are_not_taught_but_their_findings_are(repertoire):
    report = "The XXXX are intact. XXXX atelectasis. The heart is stable. Stable mild edema."
    taught = teachable_sentences(report, repertoire.library, SHAPE)
    assert list(taught) == [Unteachable(frozenset({"atelectasis"})), "Mild edema."]


def test_deltas_sum_to_the_whole_score(repertoire):
    trajectory = demonstrate(BIG_HEART, repertoire, SHAPE)
    rewards = Judge(NORMAL, repertoire, FREQUENCIES).rewards(trajectory, clinical_weight=0)
    tokens = ENGLISH.scored_tokens
    whole = tokens(" ".join(move.text for move in trajectory.moves))
    assert sum(rewards.sentences) > 0
    assert sum(rewards.sentences) == pytest.approx(
        CiderReference(tokens(NORMAL), FREQUENCIES).score(whole)
    )
    closest = CiderReference(tokens("The heart is normal in size."), FREQUENCIES)
    (words,) = rewards.words
    assert sum(words) == pytest.approx(closest.score(tokens(trajectory.moves[0].text)))


@pytest.mark.parametrize(("true_report", "term"), [(BIG_HEART, 0.5), (NORMAL, -0.5)])
def test_the_clinical_term_pays_for_true_findings_only(repertoire, true_report, term):
    judge = Judge(true_report, repertoire, FREQUENCIES)
    trajectory = demonstrate(BIG_HEART, repertoire, SHAPE)
    plain, clinical = (judge.rewards(trajectory, weight).sentences for weight in (0, 0.5))
    assert [b - a for a, b in zip(plain, clinical, strict=True)] == pytest.approx([term, 0, 0])


def test_returns_are_discounted():
    assert discounted([1, 2, 4], 0.5) == [3, 4, 4]


def gradient(module):
    return sum(float(p.grad.abs().sum()) for p in module.parameters() if p.grad is not None)


@pytest.mark.parametrize(("report", "generates"), [(NORMAL, False), (BIG_HEART, True)])
def test_only_a_generated_sentence_gives_the_generator_a_gradient(
    new_agent, repertoire, report, generates
):
    agent, judge = new_agent(), Judge(report, repertoire, FREQUENCIES)
    rollouts = [demonstrate(text, repertoire, SHAPE) for text in (report, "Lungs are clear.")]
    rewards = [judge.rewards(rollout, 0.2) for rollout in rollouts]
    maps = torch.ones(2, 4, 256)
    policy_loss(agent, repertoire, maps, rollouts, rewards, ReinforceSettings()).backward()
    assert gradient(agent.policy) > 0
    assert (gradient(agent.generator) > 0) == generates


def test_the_baseline_cancels_a_reward_that_all_rollouts_share(new_agent, repertoire):
    agent = new_agent()
    rollouts = [Trajectory(frozenset(), [Move(action, "x", frozenset())]) for action in (1, 2)]
    rewards = [Rewards([7.0], [])] * 2
    maps = torch.ones(2, 4, 256)
    policy_loss(agent, repertoire, maps, rollouts, rewards, ReinforceSettings()).backward()
    assert gradient(agent) == 0


def test_rollouts_are_drawn_with_the_probabilities_that_they_are_scored_by(new_agent, repertoire):
    agent, count = new_agent(max_sentences=2), 1500
    agent.policy.bias.data[[repertoire.action_of[n] for n in ("lungs-clear", "no-edema")]] += 5
    maps, briefs = torch.ones(count, 4, 256), [Brief(frozenset())] * count
    rollouts = write_reports(agent, repertoire, maps, briefs, sample=True, generates=False)
    commonest = max(rollouts[:20], key=rollouts.count)
    scored = log_probabilities(agent, repertoire, maps[:1], [commonest]).decisions.sum().exp()
    assert rollouts.count(commonest) / count == pytest.approx(scored.item(), abs=0.03)


@pytest.mark.parametrize("conditioned", [True, False])
def test_reinforcement_learning_raises_the_reward(new_agent, repertoire, tmp_path, conditioned):
    agent, judge = new_agent(conditioned=conditioned), Judge(NORMAL, repertoire, FREQUENCIES)
    brief = Brief(frozenset() if conditioned else None)
    example = Example(torch.ones(4, 256), NORMAL, demonstrate(NORMAL, repertoire, SHAPE), brief)

    def mean_reward():
        torch.manual_seed(1)
        rollouts = write_reports(
            agent, repertoire, torch.ones(64, 4, 256), [brief] * 64, sample=True
        )
        return sum(sum(judge.rewards(rollout, 0).sentences) for rollout in rollouts) / 64

    before = mean_reward()
    settings = replace(ReinforceSettings(), epochs=1, learning_rate=0.01, batch_size=8)
    train_reinforce(
        agent,
        repertoire,
        [example] * 320,
        [example],
        FREQUENCIES,
        settings,
        seed=0,
        checkpoint_path=tmp_path / "checkpoint",
        on_progress=ignore_progress,
    )
    assert mean_reward() > before + 1
