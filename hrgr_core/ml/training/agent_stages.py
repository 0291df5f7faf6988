"""The stages that make the agent: its repertoire, cross-entropy, then reinforcement learning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

from hrgr_core.errors import HrgrError
from hrgr_core.metrics.frequencies import DocumentFrequencies
from hrgr_core.ml.agent.network import HrgrAgent
from hrgr_core.ml.agent.repertoire import Repertoire
from hrgr_core.ml.agent.rules import Brief
from hrgr_core.ml.agent.vocabulary import Vocabulary
from hrgr_core.ml.settings import Settings
from hrgr_core.ml.training.cross_entropy import imitation_loss, minimise
from hrgr_core.ml.training.demonstrations import Example, demonstrate, generator_lessons
from hrgr_core.ml.training.reinforce import train_reinforce
from hrgr_core.ml.training.run_folder import RunFolder
from hrgr_core.ml.training.validation import validation_scores
from hrgr_core.ml.weights import round_as_stored
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.templates.mining import build_library
from hrgr_core.text.languages import language


@dataclass(frozen=True)
class ReportedStudy:
    maps: Tensor
    report: str
    brief: Brief


@dataclass(frozen=True)
class TrainedAgent:
    agent: HrgrAgent
    repertoire: Repertoire
    frequencies: DocumentFrequencies
    scores: dict[str, float]


def build_repertoire(
    reports: Sequence[str],
    findings: Sequence[str],
    settings: Settings,
    site_words: Sequence[str] = (),
) -> Repertoire:
    tongue, templates = language(settings.language).with_words(site_words), settings.templates
    library = build_library(reports, tongue, templates.source, templates.min_frequency)
    generated = generator_lessons(reports, library, settings.agent)
    vocabulary = Vocabulary.from_sentences(generated, settings.agent.min_word_frequency)
    if settings.agent.known_runs_only:
        vocabulary = vocabulary.with_runs(generated)
    return Repertoire([t.id for t in library.retrievable], vocabulary, findings, library)


def examples(
    studies: Sequence[ReportedStudy], repertoire: Repertoire, settings: Settings
) -> list[Example]:
    return [
        Example(s.maps, s.report, demonstrate(s.report, repertoire, settings.agent), s.brief)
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
    """`features_id` stands for the maps in the names of checkpoints."""
    reports = [study.report for study in train]
    repertoire = build_repertoire(reports, findings, settings, site_words)
    frequencies = DocumentFrequencies.from_corpus(map(repertoire.language.scored_tokens, reports))
    templates, words = len(repertoire.template_ids), len(repertoire.vocabulary)
    on_progress(Progress("Mining templates", 1, 1, f"{templates} templates and {words} words"))
    held_out = examples(val, repertoire, settings)
    taught = [e for e in examples(train, repertoire, settings) if e.demonstration.moves]
    if not taught:
        raise HrgrError("No training report has a sentence that the agent could learn.")

    torch.manual_seed(settings.seed)
    agent = HrgrAgent(settings.agent, templates, words, len(findings)).to(train[0].maps.device)
    # Masking the generator changes no training, so such a run can resume another's.
    shape = replace(settings.agent, generates=True)
    texts = (reports, [study.report for study in val], list(repertoire.library), *site_words)
    inputs = (settings.seed, features_id, texts, shape, settings.cross_entropy)
    minimise(
        agent,
        partial(imitation_loss, agent, repertoire),
        taught,
        held_out,
        settings.cross_entropy,
        seed=settings.seed,
        checkpoint_path=run.checkpoint("cross-entropy", *inputs),
        on_progress=on_progress,
    )
    train_reinforce(
        agent,
        repertoire,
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
    scores = validation_scores(agent, repertoire, held_out, frequencies, generates=generates)
    return TrainedAgent(agent, repertoire, frequencies, scores)
