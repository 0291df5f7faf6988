"""A collection's studies as training takes them: with their pictures, and their true findings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.datasets.report_text import by_headings, has_findings_in
from hrgr_core.datasets.truth import true_findings
from hrgr_core.errors import FileError
from hrgr_core.imaging.model_input import MODEL_SIDE, to_model_input
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.views import View
from hrgr_core.model.settings import LabelSource
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.text.language import Language
from hrgr_core.text.languages import language_of

_STAGE = "Reading images"


@dataclass(frozen=True)
class CorpusStudy:
    source: CollectionStudy
    pictures: NDArray[np.uint8]
    """(views, 256, 256)."""
    views: tuple[View, ...]
    findings: frozenset[str] | None
    """None where there is nothing to label it by."""
    terms: frozenset[str]


@dataclass(frozen=True)
class Corpus:
    """The test split is never read."""

    collection: Collection
    train: list[CorpusStudy]
    val: list[CorpusStudy]


def _uses_codes(collection: Collection, labels: LabelSource) -> bool:
    coded = any(study.coded_findings is not None for study in collection.studies)
    if labels == "codes" and not coded:
        raise FileError(
            collection.path, "it has no codes, so its labels must come from its reports"
        )
    return coded and labels != "reports"


def load_corpus(
    collection: Collection,
    language: Language,
    labels: LabelSource,
    scratch: IO[bytes],
    on_progress: OnProgress,
) -> Corpus:
    """The pictures are mapped onto the file `scratch`, since a large collection outgrows memory."""
    studies = [
        by_headings(s, language) for name in ("train", "val") for s in collection.split(name)
    ]
    by_codes = _uses_codes(collection, labels)
    shape = (1 + sum(len(study.images) for study in studies), MODEL_SIDE, MODEL_SIDE)
    store = np.memmap(scratch, np.uint8, "w+", shape=shape)
    loaded: list[CorpusStudy] = []
    used = 0
    for done, study in enumerate(studies, 1):
        views: list[View] = []
        for image in study.images:
            try:
                radiograph = read_image(image.path)
            except FileError as error:
                on_progress(Progress(_STAGE, done, len(studies), f"left out {error}"))
                continue
            store[used + len(views)] = to_model_input(radiograph.bone_white())
            views.append(radiograph.header.view if image.view == View.UNKNOWN else image.view)
        written_in = language_of(study.findings or study.impression, language)
        findings = true_findings(study, written_in, by_codes=by_codes)
        terms = study.code_terms if by_codes else frozenset()
        pictures = np.asarray(store[used : used + len(views)])
        loaded.append(CorpusStudy(study, pictures, tuple(views), findings, terms))
        used += len(views)
        on_progress(Progress(_STAGE, done, len(studies)))
    on_progress(Progress(_STAGE, len(studies), len(studies), _skipped(loaded, language)))
    return Corpus(
        collection,
        train=[study for study in loaded if study.views and study.source.split == "train"],
        val=[study for study in loaded if study.views and study.source.split == "val"],
    )


def _skipped(studies: Sequence[CorpusStudy], language: Language) -> str:
    reasons: Counter[str] = Counter()
    for study in studies:
        if not study.views:
            reasons["have no readable image, and are skipped"] += 1
            continue
        if study.findings is None:
            reasons["have no labels, so the encoder skips them"] += 1
        if not language.sentences(study.source.findings):
            reasons["have no findings section, so the agent skips them"] += 1
        elif not has_findings_in(language, study.source):
            reasons["are in another language, so the agent skips them"] += 1
    counts = "".join(f"; {count} {reason}" for reason, count in sorted(reasons.items()))
    return f"{len(studies)} train and val studies{counts}"
