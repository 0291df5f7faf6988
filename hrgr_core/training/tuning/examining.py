"""A snapshot's studies as a model sees them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from hrgr_core.drafts import WarningKind
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import View
from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import Model
from hrgr_core.nlp.labeller import label_report, stated_findings
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import split_report
from hrgr_core.training.tuning.events import EXAMINING, Advanced, OnAdvance
from hrgr_core.training.tuning.snapshot import OTHER_LANGUAGE, SignedStudy
from hrgr_core.translation import mark

_REASONS = {
    WarningKind.CHILD: mark("of a child"),
    WarningKind.UNREADABLE_IMAGE: mark("with an unreadable image"),
    WarningKind.NOT_CHEST: mark("without a chest radiograph"),
    WarningKind.NOT_FOR_READING: mark("without a chest radiograph"),
}


@dataclass(frozen=True)
class SeenStudy:
    source: SignedStudy
    images: tuple[Path, ...]
    """The chest views."""
    views: tuple[View, ...]
    corrections: tuple[Orientation, ...]
    """How the input check turned each of them."""
    features: Tensor
    """(views, 256, h, w), in half precision. Empty where the studies are too many to keep it."""
    maps: Tensor
    """The agent's input, on the model's device."""
    probabilities: tuple[float, ...]
    ratio: float | None
    findings: frozenset[str]
    """Those that the signed report states."""


def examine(
    studies: Sequence[SignedStudy],
    model: Model,
    root: Path,
    cache: Path | None,
    on_advance: OnAdvance,
    *,
    with_features: bool = False,
) -> tuple[list[SeenStudy], dict[str, int]]:
    """Return the studies that can teach, and how many were skipped for each reason."""
    examiner, language = model.examiner(cache), model.action_space.language
    seen, skipped = [], Counter[str]()
    for done, study in enumerate(studies, 1):
        on_advance(Advanced(EXAMINING, done, len(studies)))
        if language_of(study.findings, language) is not language:
            skipped[OTHER_LANGUAGE] += 1
            continue
        # An imported report may hold other sections under their headings.
        text = split_report(study.findings, language).sections.get("findings", "")
        if not language.sentences(text):
            skipped[mark("without findings")] += 1
            continue
        if not label_report(text, language):
            skipped[mark("with findings that the model cannot read, as in another language")] += 1
            continue
        paths = [root / image for image in study.images]
        examination = examiner.examine(paths)
        used, kinds = examination.used, {w.kind for w in examination.warnings}
        # What the report says may be on the very view that is missing.
        if not used or WarningKind.UNREADABLE_IMAGE in kinds:
            skipped[next(reason for kind, reason in _REASONS.items() if kind in kinds)] += 1
            continue
        seen.append(
            SeenStudy(
                replace(study, findings=text),
                tuple(paths[position] for position in used),
                tuple(examination.views[position] for position in used),
                tuple(image.correction for image in used.values()),
                examination.features.half() if with_features else torch.empty(0),
                study_maps(examination.features, model.manifest.settings.agent.grid).to(
                    model.device
                ),
                examination.probabilities,
                examination.ratio.ratio if examination.ratio else None,
                stated_findings(text, language),
            )
        )
    return seen, dict(skipped)


def truth_table(studies: Sequence[SeenStudy], findings: Sequence[str]) -> Tensor:
    return torch.tensor([[name in study.findings for name in findings] for study in studies])
