"""Evaluation of a model beside three baselines that need no understanding of the image."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hrgr_core.datasets.collection import (
    Collection,
    CollectionStudy,
    commonest_language,
    has_findings_in,
    split_sections,
)
from hrgr_core.drafts import Draft, Source
from hrgr_core.errors import FileError
from hrgr_core.evaluation.comparison import Comparison, System, compare
from hrgr_core.evaluation.text import CiderReference
from hrgr_core.imaging.reading_ahead import reading_ahead
from hrgr_core.model.bundle import Model
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.examination import Examination
from hrgr_core.model.image_model import MAP_CHANNELS
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.ngrams import DocumentFrequencies
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.templates.multilingual import library_in_language

MODEL, CONSTANT, NEAREST, SHUFFLED = "model", "constant", "nearest_neighbour", "shuffled_images"
_CONSTANT_CANDIDATES = 30


def evaluate_model(
    model: Model,
    collection: Collection,
    split: str,
    *,
    cache: Path | None = None,
    seed: int = 0,
    on_progress: OnProgress = ignore_progress,
) -> Comparison:
    """Score a model beside a constant report, a nearest neighbour and shuffled images.

    The drafts are in the language of most of the split's reports, and other reports are left out.
    """
    language = commonest_language(collection.split(split), model.action_space.language)
    drafter = Drafter(model, cache)
    drafter.use_library(library_in_language(model.action_space.library, language))
    studies, train = (
        studies_with_findings(collection, name, language) for name in (split, "train")
    )

    def examined(part: Sequence[CollectionStudy]) -> Iterator[Examination]:
        files = ([image.path for image in study.images] for study in part)
        return drafter.examine_each(reading_ahead(files, drafter.examiner.prepare))

    drafts, queries = [], []
    for done, examination in enumerate(examined(studies), 1):
        drafts.append(drafter.write(examination))
        queries.append(_embedding(examination))
        on_progress(Progress("Drafting", done, len(studies)))
    neighbours = []
    for done, examination in enumerate(examined(train), 1):
        neighbours.append(_embedding(examination))
        on_progress(Progress("Encoding the train images", done, len(train)))

    similarity = torch.stack(queries) @ torch.stack(neighbours).T
    own = [[study.patient == other.patient for other in train] for study in studies]
    nearest = similarity.masked_fill(torch.tensor(own), -torch.inf).argmax(1).tolist()
    ours = as_system(drafts, language)
    systems = {
        MODEL: ours,
        CONSTANT: System([constant_report([s.findings for s in train], language)] * len(studies)),
        NEAREST: System([train[index].findings for index in nearest]),
        # A draft depends on its images alone, so passing drafts round equals passing images round.
        SHUFFLED: ours.reordered(_derangement(len(studies), seed)),
    }
    return compare(systems, studies, language, against=CONSTANT, seed=seed)


def as_system(drafts: Sequence[Draft], language: Language) -> System:
    """Convert drafts to the form in which they are scored."""
    sources = Counter(sentence.source for draft in drafts for sentence in draft.sentences)
    chosen = sources[Source.TEMPLATE] + sources[Source.GENERATED]
    return System(
        [language.join(sentence.text for sentence in draft.sentences) for draft in drafts],
        [draft.probabilities for draft in drafts],
        retrieval_share=sources[Source.TEMPLATE] / max(chosen, 1),
    )


def studies_with_findings(
    collection: Collection, split: str, language: Language
) -> list[CollectionStudy]:
    """Return the split's studies that have findings in the language, or raise FileError."""
    sectioned = (split_sections(study, language) for study in collection.split(split))
    studies = [study for study in sectioned if has_findings_in(language, study)]
    if not studies:
        raise FileError(collection.path, f"it has no study with findings in the split {split!r}")
    return studies


def constant_report(reports: Sequence[str], language: Language) -> str:
    """Return the common training report that has the best CIDEr against all the others."""
    tokens = [language.scored_tokens(report) for report in reports]
    frequencies = DocumentFrequencies.from_corpus(tokens)
    references = [CiderReference(each, frequencies) for each in tokens]

    def total(report: str) -> float:
        draft = language.scored_tokens(report)
        return sum(reference.score(draft) for reference in references)

    return max((text for text, _ in Counter(reports).most_common(_CONSTANT_CANDIDATES)), key=total)


def _embedding(examination: Examination) -> Tensor:
    """Return the study's features at unit length, so that a product is a cosine; 0 if declined."""
    if not examination.used:
        return torch.zeros(2 * MAP_CHANNELS)
    features = examination.features
    return functional.normalize(
        torch.cat([features.mean((0, 2, 3)), features.amax((0, 2, 3))]), dim=0
    )


def _derangement(count: int, seed: int) -> list[int]:
    """Return a permutation in which no study keeps its place."""
    circle = np.random.default_rng(seed).permutation(count)
    order = np.empty(count, dtype=int)
    order[circle] = np.roll(circle, 1)
    return list(map(int, order))
