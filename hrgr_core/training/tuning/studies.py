"""Running models on a snapshot's studies: to prepare examples, and to compare two models."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.drafts import WarningKind
from hrgr_core.evaluation.baselines import as_system
from hrgr_core.evaluation.comparison import compare
from hrgr_core.evaluation.promotion import ACTIVE, CANDIDATE, DraftPair, Evidence
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import View
from hrgr_core.model.agent import study_maps
from hrgr_core.model.bundle import Model
from hrgr_core.model.drafter import Drafter
from hrgr_core.nlp.labeller import label_report, stated_findings
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.training.tuning.events import COMPARING, EXAMINING, Advanced, OnAdvance
from hrgr_core.training.tuning.snapshot import OTHER_LANGUAGE, SignedStudy
from hrgr_core.translation import mark

_EXCLUSION_REASONS = {
    WarningKind.CHILD: mark("of a child"),
    WarningKind.UNREADABLE_IMAGE: mark("with an unreadable image"),
    WarningKind.NOT_CHEST: mark("without a chest radiograph"),
    WarningKind.NOT_FOR_READING: mark("without a chest radiograph"),
}


@dataclass(frozen=True)
class ExaminedStudy:
    """A signed study, with what the image model made of it."""

    source: SignedStudy
    images: tuple[Path, ...]
    """The files of its chest views."""
    views: tuple[View, ...]
    orientations: tuple[Orientation, ...]
    """How the input check turned each of them."""
    features: Tensor
    """(views, 256, h, w), in half precision. Empty where the studies are too many to keep it."""
    maps: Tensor
    """The agent's input, on the model's device."""
    probabilities: tuple[float, ...]
    ratio: float | None
    findings: frozenset[str]
    """The findings that the signed report states."""


def examine_studies(
    studies: Sequence[SignedStudy],
    model: Model,
    root: Path,
    cache: Path | None,
    on_advance: OnAdvance,
    *,
    with_features: bool = False,
) -> tuple[list[ExaminedStudy], dict[str, int]]:
    """Return the usable studies, and how many were skipped for each reason."""
    examiner, language = model.examiner(cache), model.action_space.language
    examined, skipped = [], Counter[str]()
    for done, study in enumerate(studies, 1):
        on_advance(Advanced(EXAMINING, done, len(studies)))
        if language_of(study.findings, language) is not language:
            skipped[OTHER_LANGUAGE] += 1
            continue
        # An imported report may hold other sections under their headings.
        text = findings_as_sentences(study.findings, language)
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
            skipped[
                next(reason for kind, reason in _EXCLUSION_REASONS.items() if kind in kinds)
            ] += 1
            continue
        examined.append(
            ExaminedStudy(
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
    return examined, dict(skipped)


def label_matrix(studies: Sequence[ExaminedStudy], findings: Sequence[str]) -> Tensor:
    """Return whether each study's report states each finding, as (studies, findings)."""
    return torch.tensor([[name in study.findings for name in findings] for study in studies])


def findings_to_judge(held_out: Sequence[ExaminedStudy], not_assessed: Sequence[str]) -> int:
    """Count the held-out reports' findings that the model assesses."""
    return sum(len(study.findings.difference(not_assessed)) for study in held_out)


def compare_on_held_out(
    active: Drafter,
    candidate: Drafter,
    held_out: Sequence[ExaminedStudy],
    probe: ExaminedStudy,
    detection_changed: bool,
    on_advance: OnAdvance,
) -> tuple[Evidence, tuple[DraftPair, ...]]:
    """Draft the held-out studies with both models, and return the evidence and the drafts.

    `probe` is also drafted with each finding in turn, since the site may have seen few of them.
    """
    language, findings = active.language, active.model.action_space.findings
    total = len(findings) + len(held_out)
    indescribable = []
    for done, finding in enumerate(findings, 1):
        if finding not in candidate.draft(probe.images, [finding]).described and (
            finding in active.draft(probe.images, [finding]).described
        ):
            indescribable.append(finding)
        on_advance(Advanced(COMPARING, done, total))
    old, new = [], []
    for done, study in enumerate(held_out, len(findings) + 1):
        old.append(active.draft(study.images))
        new.append(candidate.draft(study.images))
        on_advance(Advanced(COMPARING, done, total))

    systems = {ACTIVE: as_system(old, language), CANDIDATE: as_system(new, language)}
    signed = [study.source for study in held_out]
    reports = [CollectionStudy(s.id, s.patient, "test", (), s.findings) for s in signed]
    frequencies = active.model.frequencies
    evidence = Evidence(
        compare(systems, reports, language, against=ACTIVE, frequencies=frequencies)
        if reports
        else None,
        patients=len({study.patient for study in signed}),
        abnormal_reports=sum(bool(study.findings) for study in held_out),
        true_findings=findings_to_judge(held_out, active.model.manifest.not_assessed),
        detection_changed=detection_changed,
        indescribable=tuple(indescribable),
    )
    texts = zip(signed, systems[ACTIVE].texts, systems[CANDIDATE].texts, strict=True)
    return evidence, tuple(DraftPair(s.id, s.findings, one, other) for s, one, other in texts)
