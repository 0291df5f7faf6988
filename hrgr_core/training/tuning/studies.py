"""Running a model on a snapshot's studies, and gathering their labels into arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from hrgr_core.drafts import WarningKind
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.model_input import Picture, Placement
from hrgr_core.imaging.reading_ahead import reading_ahead
from hrgr_core.imaging.views import View
from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import Model
from hrgr_core.model.examination import PreparedImage
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.training.data import PictureStore
from hrgr_core.training.tuning.events import EXAMINING, Advanced, OnAdvance
from hrgr_core.training.tuning.labels import Label, text_labels
from hrgr_core.training.tuning.snapshot import Mark, SignedStudy, text_exclusion
from hrgr_core.translation import mark

_EXCLUSION_REASONS = {
    WarningKind.CHILD: mark("of a child"),
    WarningKind.UNREADABLE_IMAGE: mark("with an unreadable image"),
    WarningKind.NOT_CHEST: mark("without a chest radiograph"),
    WarningKind.NOT_FOR_READING: mark("without a chest radiograph"),
}


@dataclass(frozen=True)
class ExaminedView:
    """One chest view of a signed study, as the model took it."""

    path: Path
    view: View
    prepared: PreparedImage
    """Its picture lies on disk, for the later stages, so that a run decodes each film once."""
    placement: Placement
    correction: Orientation
    """How the input check turned it, beyond what its header asked for."""
    is_erect_pa: bool
    marks: tuple[Mark, ...]

    @property
    def upright(self) -> Picture:
        """Its picture, turned as the model saw it."""
        return self.correction.apply(self.prepared.picture)

    @property
    def size(self) -> tuple[int, int]:
        """Its columns and rows, as stored."""
        return self.prepared.header.columns, self.prepared.header.rows


@dataclass(frozen=True)
class ExaminedStudy:
    """A signed study, with what an image model made of it."""

    source: SignedStudy
    views: tuple[ExaminedView, ...]
    maps: Tensor
    """The agent's input. It stays on the CPU, since a large site's would fill a GPU."""
    probabilities: tuple[float, ...]
    ratio: float | None
    labels: dict[str, Label]

    @property
    def images(self) -> list[Path]:
        return [view.path for view in self.views]

    @property
    def prepared(self) -> list[PreparedImage]:
        return [view.prepared for view in self.views]

    @property
    def findings(self) -> frozenset[str]:
        """The findings of which it is a case."""
        return frozenset(name for name, label in self.labels.items() if label.is_case)


def examine_studies(
    studies: Sequence[SignedStudy],
    model: Model,
    root: Path,
    cache: Path | None,
    on_advance: OnAdvance = lambda event: None,
    scratch: Path | None = None,
) -> tuple[list[ExaminedStudy], dict[str, int]]:
    """Return the usable studies, and how many were skipped for each reason.

    Their pictures are kept in a nameless file in `scratch`.
    """
    examiner, language = model.examiner(cache), model.action_space.language
    examined, skipped = [], Counter[str]()
    files = [[root / image for image in study.images] for study in studies]
    store = PictureStore(sum(map(len, files)), examiner.side, scratch)
    to_examine, to_keep = tee(reading_ahead(files, examiner.prepare))
    each_study = zip(studies, files, to_keep, examiner.examine_each(to_examine), strict=True)
    for done, (study, paths, images, examination) in enumerate(each_study, 1):
        on_advance(Advanced(EXAMINING, done, len(studies)))
        if reason := text_exclusion(study.findings, language):
            skipped[reason] += 1
            continue
        used, kinds = examination.used, {w.kind for w in examination.warnings}
        # What the report says may be on the very view that is missing.
        if not used or WarningKind.UNREADABLE_IMAGE in kinds:
            skipped[
                next(reason for kind, reason in _EXCLUSION_REASONS.items() if kind in kinds)
            ] += 1
            continue
        views = (
            ExaminedView(
                paths[position],
                examination.views[position],
                replace(prepared, picture=store.keep(prepared.picture)),
                image.placement,
                image.correction,
                image.is_erect_pa and image.view != View.LATERAL,
                tuple(each for each in study.marks if each.image == position),
            )
            for position, image in used.items()
            if isinstance(prepared := images[position], PreparedImage)
        )
        text = findings_as_sentences(study.findings, language)
        maps = study_maps(examination.features, model.manifest.settings.agent.grid)
        examined.append(
            ExaminedStudy(
                replace(study, findings=text),
                tuple(views),
                maps,
                examination.probabilities,
                examination.ratio.ratio if examination.ratio else None,
                text_labels(text, language) if study.labels is None else study.labels,
            )
        )
    return examined, dict(skipped)


class LabelTable(NamedTuple):
    """The labels of some studies. The first three arrays are (studies, findings)."""

    truth: NDArray[np.int8]
    """1 for a case, 0 for a control, and -1 where nothing is known."""
    weights: NDArray[np.float32]
    is_own: NDArray[np.bool_]
    """Whether it is a case on the reader's own word, and not one that a draft suggested."""
    patients: NDArray[np.intp]
    folds: NDArray[np.intp]

    def of_rows(self, rows: NDArray[np.bool_]) -> "LabelTable":
        return LabelTable._make([each[rows] for each in self])


def label_table(studies: Sequence[ExaminedStudy], findings: Sequence[str]) -> LabelTable:
    """Gather the labels. Silence about a finding that no report states says nothing of it."""
    reported = frozenset[str]().union(*(study.findings for study in studies))
    unsaid = {f: Label.UNMENTIONED if f in reported else Label.UNKNOWN for f in findings}
    labels = [[study.labels.get(f, unsaid[f]) for f in findings] for study in studies]
    weights = np.array([[label.weight for label in row] for row in labels], np.float32)
    is_case = np.array([[label.is_case for label in row] for row in labels])
    is_drafted = np.array([[label is Label.LEFT_STATED for label in row] for row in labels])
    return LabelTable(
        np.where(weights > 0, is_case, -1).astype(np.int8),
        weights,
        is_case & ~is_drafted,
        np.unique([study.source.patient for study in studies], return_inverse=True)[1],
        np.array([study.source.fold for study in studies]),
    )
