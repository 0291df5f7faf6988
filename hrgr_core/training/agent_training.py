"""Training the agent: its action space, cross-entropy, then reinforcement learning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

from hrgr_core.errors import HrgrError
from hrgr_core.model.action_space import ActionSpace, Vocabulary
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.devices import round_as_stored
from hrgr_core.model.settings import Settings
from hrgr_core.nlp.languages import language
from hrgr_core.nlp.ngrams import DocumentFrequencies
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.templates.mining import build_library
from hrgr_core.training.checkpoint import RunFolder
from hrgr_core.training.cross_entropy import (
    AgentExample,
    demonstrate,
    generator_sentences,
    imitation_loss,
    minimise,
)
from hrgr_core.training.reinforce import train_reinforce, validation_scores


@dataclass(frozen=True)
class ReportedStudy:
    """A study's image features and report, before the agent's action space is known."""

    maps: Tensor
    report: str
    conditioning: Conditioning


@dataclass(frozen=True)
class TrainedAgent:
    """The result of training the agent, with its scores on val."""

    agent: HrgrAgent
    action_space: ActionSpace
    frequencies: DocumentFrequencies
    scores: dict[str, float]


def build_action_space(
    reports: Sequence[str],
    findings: Sequence[str],
    settings: Settings,
    site_words: Sequence[str] = (),
) -> ActionSpace:
    """Mine the templates and the generator's vocabulary from the training reports."""
    report_language, templates = (
        language(settings.language).with_words(site_words),
        settings.templates,
    )
    library = build_library(reports, report_language, templates.source, templates.min_frequency)
    generated = generator_sentences(reports, library, settings.agent)
    vocabulary = Vocabulary.from_sentences(generated, settings.agent.min_word_frequency)
    if settings.agent.known_runs_only:
        vocabulary = vocabulary.with_runs(generated)
    return ActionSpace([t.id for t in library.retrievable], vocabulary, findings, library)


def examples(
    studies: Sequence[ReportedStudy], action_space: ActionSpace, settings: Settings
) -> list[AgentExample]:
    """Turn the studies into the agent's training examples."""
    return [
        AgentExample(
            s.maps, s.report, demonstrate(s.report, action_space, settings.agent), s.conditioning
        )
        for s in studies
    ]


def train_agent(
    train: Sequence[ReportedStudy],
    val: Sequence[ReportedStudy],
    findings: Sequence[str],
    settings: Settings,
    run: RunFolder,
    features_id: str,
    on_progress: OnProgress,
    site_words: Sequence[str] = (),
) -> TrainedAgent:
    """Train the agent by cross-entropy, and then by reinforcement learning.

    `features_id` stands for the maps in the names of checkpoints.
    """
    reports = [study.report for study in train]
    action_space = build_action_space(reports, findings, settings, site_words)
    frequencies = DocumentFrequencies.from_corpus(map(action_space.language.scored_tokens, reports))
    templates, words = len(action_space.template_ids), len(action_space.vocabulary)
    on_progress(Progress("Mining templates", 1, 1, f"{templates} templates and {words} words"))
    held_out = examples(val, action_space, settings)
    taught = [e for e in examples(train, action_space, settings) if e.demonstration.actions]
    if not taught:
        raise HrgrError("No training report has a sentence that the agent could learn.")

    torch.manual_seed(settings.seed)
    agent = HrgrAgent(settings.agent, templates, words, len(findings)).to(train[0].maps.device)
    # Masking the generator changes no training, so such a run can resume another's.
    shape = replace(settings.agent, generates=True)
    texts = (reports, [study.report for study in val], list(action_space.library), *site_words)
    inputs = (settings.seed, features_id, texts, shape, settings.cross_entropy)
    minimise(
        agent,
        partial(imitation_loss, agent, action_space),
        taught,
        held_out,
        settings.cross_entropy,
        seed=settings.seed,
        checkpoint_path=run.checkpoint("cross-entropy", *inputs),
        on_progress=on_progress,
    )
    train_reinforce(
        agent,
        action_space,
        taught,
        held_out,
        frequencies,
        settings.reinforce,
        seed=settings.seed + 1,
        checkpoint_path=run.checkpoint("reinforce", *inputs, settings.reinforce),
        on_progress=on_progress,
    )
    round_as_stored(agent)
    generates = settings.agent.generates
    scores = validation_scores(agent, action_space, held_out, frequencies, generates=generates)
    return TrainedAgent(agent, action_space, frequencies, scores)
