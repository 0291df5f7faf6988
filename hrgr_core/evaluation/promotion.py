"""The promotion decision: whether a fine-tuned candidate is better than the active model."""

from dataclasses import dataclass, field
from enum import StrEnum

from hrgr_core.evaluation.comparison import Comparison, SystemScores
from hrgr_core.evaluation.finding_results import FindingResult
from hrgr_core.names import finding_messages
from hrgr_core.translation import Message, mark


class Verdict(StrEnum):
    """How a fine-tuned model compares with the model that it was tuned from."""

    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "undecided"


ACTIVE, CANDIDATE = "active", "candidate"

MIN_REPORTS_TO_JUDGE = 5
MIN_FINDINGS_TO_JUDGE = 30
_MIN_ABNORMAL_FOR_COLLAPSE = 10
_RECALL_TOLERANCE = 0.02
_HITS_TOLERANCE = 0.2
_FALSE_ALARM_TOLERANCE = 0.05


@dataclass(frozen=True)
class DraftPair:
    """A held-out study's signed findings, with the two models' drafts."""

    study: str
    signed: str
    active: str
    candidate: str


@dataclass(frozen=True)
class Evidence:
    """What was measured on the held-out patients, from which the verdict is decided."""

    comparison: Comparison | None
    """The scores of `ACTIVE` and `CANDIDATE`, or None if no report was held out."""
    patients: int = 0
    abnormal_reports: int = 0
    true_findings: int = 0
    """The number of findings in the held-out reports that the active model assesses."""
    detection_changed: bool = False
    indescribable: tuple[str, ...] = ()
    """Findings that the active model describes when asked to, and the candidate does not."""


@dataclass(frozen=True)
class Outcome:
    """The result of a fine-tuning run, as it is stored with the new model.

    `model` and `parent` are versions. Studies and templates are given by their ids.
    """

    model: str
    parent: str
    verdict: Verdict
    reason: str
    """An encoded `Message`. Older releases stored plain English."""
    evidence: Evidence
    drafts: tuple[DraftPair, ...] = ()
    learned_from: tuple[str, ...] = ()
    skipped: dict[str, int] = field(default_factory=dict)
    """The number of studies that were left out, by the reason."""
    new_templates: tuple[str, ...] = ()
    reworded_templates: tuple[str, ...] = ()
    taught_findings: tuple[str, ...] = ()
    """The findings whose detection has changed."""
    encoder_tuned: bool = False
    device: str = "cpu"
    findings: tuple[FindingResult, ...] = ()
    """One for each finding, the site's own included. Older releases stored none."""


def decide_verdict(evidence: Evidence) -> tuple[Verdict, Message]:
    """Return the verdict and its reason. Findings count before wording.

    Findings are the only arguments of a reason that are tuples, so that the window can name them
    in its own language.
    """
    if evidence.indescribable:
        key = mark("The new model can no longer describe: {}.")
        return Verdict.WORSE, Message(key, (finding_messages(evidence.indescribable),))
    comparison = evidence.comparison
    if comparison is None or evidence.patients < MIN_REPORTS_TO_JUDGE:
        key = mark(
            "Too few reports to tell: the test needs those of {} patients, and there were {}."
        )
        return Verdict.UNDECIDED, _message(key, MIN_REPORTS_TO_JUDGE, evidence.patients)
    active, candidate = comparison.systems[ACTIVE], comparison.systems[CANDIDATE]
    if regression := _regression(active, candidate, evidence):
        return Verdict.WORSE, regression
    if evidence.detection_changed and evidence.true_findings < MIN_FINDINGS_TO_JUDGE:
        key = mark(
            "Too few reports to tell: detection has changed, but the test reports have only "
            "{} findings, and {} are needed."
        )
        return Verdict.UNDECIDED, _message(key, evidence.true_findings, MIN_FINDINGS_TO_JUDGE)
    return _verdict_from_gains(active, candidate, evidence.detection_changed)


def _verdict_from_gains(
    active: SystemScores, candidate: SystemScores, detection_changed: bool
) -> tuple[Verdict, Message]:
    edits, finds = candidate.gains["word_edits"], candidate.gains["finding_f1"]
    verdict, score = Verdict.BETTER, "word_edits"
    if edits.low > 0:
        verdict = Verdict.WORSE
        reason = mark("The new model needs more editing: {} edits per 100 words, against {}.")
    elif edits.high < 0 and detection_changed:
        reason = mark("The new model needs less editing: {} edits per 100 words, against {}.")
    elif edits.high < 0:
        reason = mark(
            "The new model needs less editing: {} edits per 100 words, against {}. "
            "It detects findings as before."
        )
    elif detection_changed and finds.low > 0:
        score = "finding_recall"
        reason = mark("The new model is right more often: {} of 100 findings stated, against {}.")
    else:
        verdict = Verdict.UNDECIDED
        reason = mark("Too few reports to tell the two apart: {} edits per 100 words, against {}.")
    return verdict, _message(reason, *_in_100(score, candidate, active))


def _regression(
    active: SystemScores, candidate: SystemScores, evidence: Evidence
) -> Message | None:
    """Return what rules the candidate out whatever its text scores. Doubt counts against it."""
    states_findings = any(counts.stated for counts in active.by_finding.values())
    should_differ = evidence.abnormal_reports >= _MIN_ABNORMAL_FOR_COLLAPSE or (
        states_findings and active.distinct_drafts > 1 and evidence.detection_changed
    )
    if candidate.distinct_drafts == 1 and should_differ:
        return Message(mark("The new model gives every study the same report."))
    if candidate.declined > active.declined:
        return Message(mark("The new model gives no draft for studies that the old one drafts."))
    if candidate.gains["finding_recall"].value < -_RECALL_TOLERANCE:
        key = mark("The new model misses more findings: {} of 100 findings stated, against {}.")
        return _message(key, *_in_100("finding_recall", candidate, active))
    for name, old in active.by_finding.items():
        hits = candidate.by_finding[name].hits
        if old.hits - hits > max(1, _HITS_TOLERANCE * old.hits):
            key = mark("The new model finds {} less often: {} of {}, against {}.")
            return Message(key, (finding_messages([name]), str(hits), str(old.true), str(old.hits)))
    clean = candidate.gains.get("normals_left_clean")
    if clean and clean.value < -_FALSE_ALARM_TOLERANCE:
        key = mark(
            "The new model raises more false alarms: {} of 100 normal studies left clean, "
            "against {}."
        )
        return _message(key, *_in_100("normals_left_clean", candidate, active))
    return None


def _message(key: str, *numbers: int) -> Message:
    return Message(key, tuple(map(str, numbers)))


def _in_100(score: str, *systems: SystemScores) -> list[int]:
    return [round(100 * system.scores[score].value) for system in systems]
