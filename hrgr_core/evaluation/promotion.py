"""How a fine-tuned model compares. Apart from the judging, so that storage need not load numpy."""

from dataclasses import dataclass, field
from enum import StrEnum

from hrgr_core.evaluation.comparison import Comparison, SystemScores
from hrgr_core.translation import mark


# MERGED verdicts: How a fine-tuned model compares. Apart from the judging, so that storage need not load numpy.
class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "undecided"


# MERGED promotion: Whether a candidate is better than the active model, by stated rules. Free of torch.
ACTIVE, CANDIDATE = "active", "candidate"

MIN_REPORTS_TO_JUDGE = 5
MIN_FINDINGS_TO_JUDGE = 30
_MIN_ABNORMAL_FOR_COLLAPSE = 10
_RECALL_TOLERANCE = 0.02
_HITS_TOLERANCE = 0.2
_FALSE_ALARM_TOLERANCE = 0.05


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


def decide_verdict(evidence: Evidence) -> tuple[Verdict, str]:
    """The verdict, and its reason in plain words. Findings come before wording."""
    if evidence.indescribable:
        names = ", ".join(evidence.indescribable).replace("_", " ")
        return Verdict.WORSE, mark("The new model can no longer describe: {}.").format(names)
    comparison = evidence.comparison
    if comparison is None or evidence.patients < MIN_REPORTS_TO_JUDGE:
        reason = mark(
            "Too few reports to tell: it takes those of {} held-out patients, and there were {}."
        )
        return Verdict.UNDECIDED, reason.format(MIN_REPORTS_TO_JUDGE, evidence.patients)
    active, candidate = comparison.systems[ACTIVE], comparison.systems[CANDIDATE]
    if harm := _regression(active, candidate, evidence):
        return Verdict.WORSE, harm
    if evidence.detection_changed and evidence.true_findings < MIN_FINDINGS_TO_JUDGE:
        reason = mark(
            "Too few reports to tell: detection has changed, but the held-out reports have only "
            "{} findings, and it takes {}."
        )
        return Verdict.UNDECIDED, reason.format(evidence.true_findings, MIN_FINDINGS_TO_JUDGE)
    return _verdict_from_gains(active, candidate, evidence.detection_changed)


def _verdict_from_gains(
    active: SystemScores, candidate: SystemScores, detection_changed: bool
) -> tuple[Verdict, str]:
    edits, finds = candidate.gains["word_edits"], candidate.gains["finding_f1"]
    verdict, score = Verdict.BETTER, "word_edits"
    if edits.low > 0:
        verdict = Verdict.WORSE
        reason = mark(
            "The new model needs more correcting: {} corrections in 100 words, against {}."
        )
    elif edits.high < 0 and detection_changed:
        reason = mark(
            "The new model needs less correcting: {} corrections in 100 words, against {}."
        )
    elif edits.high < 0:
        reason = mark(
            "The new model needs less correcting: {} corrections in 100 words, against {}. "
            "It detects findings as before."
        )
    elif detection_changed and finds.low > 0:
        score = "finding_recall"
        reason = mark("The new model is right more often: {} of 100 findings stated, against {}.")
    else:
        verdict = Verdict.UNDECIDED
        reason = mark(
            "Too few reports to tell the two apart: {} corrections in 100 words, against {}."
        )
    return verdict, reason.format(*_in_100(score, candidate, active))


def _regression(active: SystemScores, candidate: SystemScores, evidence: Evidence) -> str:
    """What rules a candidate out, whatever its text scores. Doubt counts against it."""
    states_findings = any(counts.stated for counts in active.by_finding.values())
    should_differ = evidence.abnormal_reports >= _MIN_ABNORMAL_FOR_COLLAPSE or (
        states_findings and active.distinct_drafts > 1 and evidence.detection_changed
    )
    if candidate.distinct_drafts == 1 and should_differ:
        return mark("The new model gives every study the same report.")
    if candidate.declined > active.declined:
        return mark("The new model gives no draft for studies that the active one drafts.")
    if candidate.gains["finding_recall"].value < -_RECALL_TOLERANCE:
        harm = mark("The new model misses more findings: {} of 100 findings stated, against {}.")
        return harm.format(*_in_100("finding_recall", candidate, active))
    for name, old in active.by_finding.items():
        hits = candidate.by_finding[name].hits
        if old.hits - hits > max(1, _HITS_TOLERANCE * old.hits):
            harm = mark("The new model finds {} less often: {} of {}, against {}.")
            return harm.format(name.replace("_", " "), hits, old.true, old.hits)
    clean = candidate.gains.get("normals_left_clean")
    if clean and clean.value < -_FALSE_ALARM_TOLERANCE:
        harm = mark(
            "The new model raises more false alarms: {} of 100 normal studies left clean, "
            "against {}."
        )
        return harm.format(*_in_100("normals_left_clean", candidate, active))
    return ""


def _in_100(score: str, *systems: SystemScores) -> list[int]:
    return [round(100 * system.scores[score].value) for system in systems]
