"""Training a baseline and drafting with it, on the agent's data, sizes and schedule."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from benchmarks.paper.captioners import AdaAtt, Att2in, Baseline, CnnRnn, Lesson, Lrcn
from benchmarks.paper.coatt import CoAtt
from hrgr_core.model.action_space import Vocabulary
from hrgr_core.model.settings import Settings
from hrgr_core.nlp.languages import language
from hrgr_core.progress import OnProgress
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.training.cross_entropy import minimise, teachable_sentences

BASELINES: dict[str, type[Baseline]] = {
    "CNN-RNN": CnnRnn,
    "LRCN": Lrcn,
    "AdaAtt": AdaAtt,
    "Att2in": Att2in,
    "CoAtt": CoAtt,
}
_MIN_TAG_STUDIES = 10


class SeenStudy(NamedTuple):
    """A study's feature maps, with its report and the terms that its coders gave it."""

    maps: Tensor
    report: str
    terms: frozenset[str]


class Splits(NamedTuple):
    """The studies to learn from, to choose an epoch on, and to draft."""

    train: Sequence[SeenStudy]
    val: Sequence[SeenStudy]
    scored: Sequence[SeenStudy]


def baseline_drafts(
    name: str, splits: Splits, settings: Settings, checkpoint_path: Path, on_progress: OnProgress
) -> list[str]:
    """Train one of `BASELINES`, and return its drafts of the scored studies."""
    tongue, shape = language(settings.language), settings.agent
    no_templates = TemplateLibrary([], tongue)

    def sentences(study: SeenStudy) -> list[list[str]]:
        taught = teachable_sentences(study.report, no_templates, shape)
        return [tongue.tokenise(s) for s in taught if isinstance(s, str)][: shape.max_sentences]

    every = (sentence for study in splits.train for sentence in sentences(study))
    vocabulary = Vocabulary.from_sentences(every, shape.min_word_frequency)
    counts = Counter(term for study in splits.train for term in study.terms)
    tags = sorted(term for term, count in counts.items() if count >= _MIN_TAG_STUDIES)

    def lessons(studies: Sequence[SeenStudy]) -> list[Lesson]:
        return [
            Lesson(study.maps, ids, torch.tensor([tag in study.terms for tag in tags]))
            for study in studies
            if (ids := [list(vocabulary.encode(each)[:-1]) for each in sentences(study)])
        ]

    torch.manual_seed(settings.seed)
    network = BASELINES[name](shape, len(vocabulary), len(tags))
    minimise(
        network,
        network.loss,
        lessons(splits.train),
        lessons(splits.val),
        settings.cross_entropy,
        seed=settings.seed,
        checkpoint_path=checkpoint_path,
        on_progress=on_progress,
    )
    with torch.no_grad():
        reports = network.write(torch.stack([study.maps for study in splits.scored]))
    worded = ([tongue.detokenise(vocabulary.decode(s)) for s in report if s] for report in reports)
    return [tongue.join(report[: shape.max_sentences]) for report in worded]
