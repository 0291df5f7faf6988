"""The active model and a candidate on the held-out patients, drafting as they do in use."""

from collections.abc import Sequence

from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.evaluation.baselines import as_system
from hrgr_core.evaluation.comparison import compare
from hrgr_core.evaluation.promotion import ACTIVE, CANDIDATE, DraftPair, Evidence
from hrgr_core.model.drafter import Drafter
from hrgr_core.training.tuning.events import COMPARING, Advanced, OnAdvance
from hrgr_core.training.tuning.examining import SeenStudy


def findings_to_judge(held_out: Sequence[SeenStudy], not_assessed: Sequence[str]) -> int:
    return sum(len(study.findings.difference(not_assessed)) for study in held_out)


def hold_trial(
    active: Drafter,
    candidate: Drafter,
    held_out: Sequence[SeenStudy],
    probe: SeenStudy,
    detection_changed: bool,
    on_advance: OnAdvance,
) -> tuple[Evidence, tuple[DraftPair, ...]]:
    """`probe` is drafted with each finding in turn, since the site may have seen few of them."""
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
