"""A snapshot's studies as a model sees them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from hrgr_core.drafts import WarningKind
from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import Model
from hrgr_core.model.examination import Examiner
from hrgr_core.text.headings import split_report
from hrgr_core.text.labeller import label, stated_findings
from hrgr_core.text.languages import language_of
from hrgr_core.training.tuning.events import EXAMINING, Advanced, OnAdvance
from hrgr_core.training.tuning.snapshot import OTHER_LANGUAGE, SignedStudy
from hrgr_core.translation import mark

_REASONS = {
    WarningKind.CHILD: mark("of a child"),
    WarningKind.UNREADABLE_IMAGE: mark("with an unreadable image"),
    WarningKind.NOT_CHEST: mark("without a chest radiograph"),
}


@dataclass(frozen=True)
class SeenStudy:
    source: SignedStudy
    images: tuple[Path, ...]
    """The chest views."""
    maps: Tensor
    vector: Tensor
    logits: Tensor
    """On the model's device."""
    findings: frozenset[str]
    """Those that the signed report states."""


def examine(
    studies: Sequence[SignedStudy],
    model: Model,
    root: Path,
    cache: Path | None,
    on_advance: OnAdvance,
) -> tuple[list[SeenStudy], dict[str, int]]:
    """Also gives how many were skipped, by the reason."""
    examiner, language = Examiner(model.image, cache), model.action_space.language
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
        if not label(text, language):
            skipped[mark("with findings that the model cannot read, as in another language")] += 1
            continue
        paths = [root / image for image in study.images]
        examination = examiner.examine(paths)
        features, kinds = examination.features, {w.kind for w in examination.warnings}
        # What the report says may be on the very view that is missing.
        if features is None or WarningKind.UNREADABLE_IMAGE in kinds:
            skipped[next(reason for kind, reason in _REASONS.items() if kind in kinds)] += 1
            continue
        seen.append(
            SeenStudy(
                replace(study, findings=text),
                tuple(paths[position] for position in examination.used),
                study_maps(features.maps, model.manifest.settings.agent.grid),
                model.image.vector(features),
                model.image.logits(features),
                stated_findings(text, language),
            )
        )
    return seen, dict(skipped)


def truth_table(studies: Sequence[SeenStudy], findings: Sequence[str]) -> Tensor:
    return torch.tensor([[name in study.findings for name in findings] for study in studies])
