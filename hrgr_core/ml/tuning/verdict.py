"""Whether a candidate is better than the active model, by stated rules. Free of torch."""

from dataclasses import dataclass, field
from enum import StrEnum

from hrgr_core.metrics.comparison import Comparison, SystemScores

ACTIVE, CANDIDATE = "active", "candidate"

MIN_REPORTS_TO_JUDGE = 5
MIN_FINDINGS_TO_JUDGE = 30
_MIN_ABNORMAL_FOR_COLLAPSE = 10
_RECALL_TOLERANCE = 0.02
_HITS_TOLERANCE = 0.2
_FALSE_ALARM_TOLERANCE = 0.05


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class DraftPair:
    """One held-out study."""

    study: str
    signed: str
    active: str
    candidate: str


@dataclass(frozen=True)
class Evidence:
    comparison: Comparison | None
    """Of the systems `ACTIVE` and `CANDIDATE`; None where no report was held out."""
    patients: int = 0
    abnormal_reports: int = 0
    true_findings: int = 0
    """In the held-out reports, of the kinds that the active model assesses."""
    detection_changed: bool = False
    indescribable: tuple[str, ...] = ()
    """Findings that the active model describes when asked to, and the candidate does not."""


@dataclass(frozen=True)
class Outcome:
    model: str
    parent: str
    """Versions."""
    verdict: Verdict
    reason: str
    evidence: Evidence
    drafts: tuple[DraftPair, ...] = ()
    learned_from: tuple[str, ...] = ()
    """The studies' ids."""
    skipped: dict[str, int] = field(default_factory=dict)
    """How many studies, by the reason."""
    new_templates: tuple[str, ...] = ()
    reworded_templates: tuple[str, ...] = ()
    """Their ids."""
    taught_findings: tuple[str, ...] = ()
    """Those whose detection has changed."""
    encoder_tuned: bool = False
    device: str = "cpu"


def judge(evidence: Evidence) -> tuple[Verdict, str]:
    """The verdict, and its reason in plain words. Findings come before wording."""
    if evidence.indescribable:
        names = ", ".join(evidence.indescribable).replace("_", " ")
        return Verdict.WORSE, f"The new model can no longer describe: {names}."
    comparison = evidence.comparison
    if comparison is None or evidence.patients < MIN_REPORTS_TO_JUDGE:
        return Verdict.UNDECIDED, (
            f"Too few reports to tell: it takes those of {MIN_REPORTS_TO_JUDGE} held-out patients, "
            f"and there were {evidence.patients}."
        )
    active, candidate = comparison.systems[ACTIVE], comparison.systems[CANDIDATE]
    if harm := _harm(active, candidate, evidence):
        return Verdict.WORSE, harm
    if evidence.detection_changed and evidence.true_findings < MIN_FINDINGS_TO_JUDGE:
        return Verdict.UNDECIDED, (
            f"Too few reports to tell: detection has changed, but the held-out reports have only "
            f"{evidence.true_findings} findings, and it takes {MIN_FINDINGS_TO_JUDGE}."
        )
    edits, finds = candidate.gains["word_edits"], candidate.gains["finding_f1"]
    wording = _against("corrections in 100 words", "word_edits", active, candidate)
    if edits.low > 0:
        return Verdict.WORSE, f"The new model needs more correcting: {wording}."
    if edits.high < 0:
        unchanged = "" if evidence.detection_changed else " It detects findings as before."
        return Verdict.BETTER, f"The new model needs less correcting: {wording}.{unchanged}"
    if evidence.detection_changed and finds.low > 0:
        found = _against("of 100 findings stated", "finding_recall", active, candidate)
        return Verdict.BETTER, f"The new model is right more often: {found}."
    return Verdict.UNDECIDED, f"Too few reports to tell the two apart: {wording}."


def _harm(active: SystemScores, candidate: SystemScores, evidence: Evidence) -> str:
    """What rules a candidate out, whatever its text scores. Doubt counts against it."""
    states_findings = any(counts.stated for counts in active.by_finding.values())
    should_differ = evidence.abnormal_reports >= _MIN_ABNORMAL_FOR_COLLAPSE or (
        states_findings and active.distinct_drafts > 1 and evidence.detection_changed
    )
    if candidate.distinct_drafts == 1 and should_differ:
        return "The new model gives every study the same report."
    if candidate.declined > active.declined:
        return "The new model gives no draft for studies that the active one drafts."
    if candidate.gains["finding_recall"].value < -_RECALL_TOLERANCE:
        found = _against("of 100 findings stated", "finding_recall", active, candidate)
        return f"The new model misses more findings: {found}."
    for name, old in active.by_finding.items():
        hits = candidate.by_finding[name].hits
        if old.hits - hits > max(1, _HITS_TOLERANCE * old.hits):
            found = f"{hits} of {old.true}, against {old.hits}"
            return f"The new model finds {name.replace('_', ' ')} less often: {found}."
    clean = candidate.gains.get("normals_left_clean")
    if clean and clean.value < -_FALSE_ALARM_TOLERANCE:
        left = _against("of 100 normal studies left clean", "normals_left_clean", active, candidate)
        return f"The new model raises more false alarms: {left}."
    return ""


def _against(unit: str, score: str, active: SystemScores, candidate: SystemScores) -> str:
    new, old = (round(100 * system.scores[score].value) for system in (candidate, active))
    return f"{new} {unit}, against {old}"
