"""The promotion decision: whether a fine-tuned candidate is better than the active model."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from hrgr_core.evaluation.comparison import Comparison, SystemScores
from hrgr_core.evaluation.detection import DetectionComparison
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
_DENIED_TOLERANCE = 0.05
_LEAST_NORMALS_CLEAN = 0.8
_MORE_FALSE_ALARMS = mark(
    "The new model raises more false alarms: {} of 100 normal studies left clean, against {}."
)


@dataclass(frozen=True)
class DraftPair:
    """A held-out study's signed findings, with the two models' drafts."""

    study: str
    signed: str
    active: str
    candidate: str


@dataclass(frozen=True)
class RatioResult:
    """The mean error of the cardiothoracic ratio against readers' calipers, cross-validated."""

    studies: int
    before: float
    after: float


@dataclass(frozen=True)
class Evidence:
    """What was measured on patients whom the candidate had not seen. It decides the verdict."""

    comparison: Comparison | None
    """The scores of `ACTIVE` and `CANDIDATE`, or None if no report was held out."""
    patients: int = 0
    abnormal_reports: int = 0
    true_findings: int = 0
    """The number of findings in the held-out reports that the active model assesses."""
    detection_changed: bool = False
    indescribable: tuple[str, ...] = ()
    """Findings that the active model describes when asked to, and the candidate does not."""
    detection: DetectionComparison | None = None
    """None where the drafts alone can tell what is detected, as an unconditioned agent's do."""
    is_mismatch: bool = False
    """Whether the reports seem to belong to other images."""
    ratios: RatioResult | None = None
    """Set if the candidate measures better than the active model."""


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
    """The findings whose maps were trained, or that were promoted or demoted."""
    device: str = "cpu"
    findings: tuple[FindingResult, ...] = ()
    """One for each finding, the site's own included. Older releases stored none."""
    probabilities: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """By study that its image model learned from, the cross-validated probabilities."""


def decide_verdict(evidence: Evidence) -> tuple[Verdict, Message]:
    """Return the verdict and its reason. Findings count before wording.

    Findings are the only arguments of a reason that are tuples, so that the window can name them
    in its own language.
    """
    if evidence.indescribable:
        key = mark("The new model can no longer describe: {}.")
        return Verdict.WORSE, Message(key, (finding_messages(evidence.indescribable),))
    if evidence.is_mismatch:
        key = mark(
            "The reports do not seem to fit their images: the model finds what they state no more "
            "often than chance would. Check how they were imported."
        )
        return Verdict.WORSE, Message(key)
    comparison, detection = evidence.comparison, evidence.detection
    if comparison is None or evidence.patients < MIN_REPORTS_TO_JUDGE:
        key = mark(
            "Too few reports to tell: the test needs those of {} patients, and there were {}."
        )
        return Verdict.UNDECIDED, _message(key, MIN_REPORTS_TO_JUDGE, evidence.patients)
    active, candidate = comparison.systems[ACTIVE], comparison.systems[CANDIDATE]
    regression = _collapse(active, candidate, evidence)
    if detection and evidence.detection_changed:
        if regression := regression or _detection_regression(detection):
            return Verdict.WORSE, regression
        if gain := _detection_gain(detection):
            return Verdict.BETTER, gain
    elif regression := regression or _regression(active, candidate):
        return Verdict.WORSE, regression
    elif evidence.detection_changed and evidence.true_findings < MIN_FINDINGS_TO_JUDGE:
        key = mark(
            "Too few reports to tell: detection has changed, but the test reports have only "
            "{} findings, and {} are needed."
        )
        return Verdict.UNDECIDED, _message(key, evidence.true_findings, MIN_FINDINGS_TO_JUDGE)
    return _verdict_from_gains(active, candidate, evidence)


def _verdict_from_gains(
    active: SystemScores, candidate: SystemScores, evidence: Evidence
) -> tuple[Verdict, Message]:
    edits, finds = candidate.gains["word_edits"], candidate.gains["finding_f1"]
    verdict, score = Verdict.BETTER, "word_edits"
    if edits.low > 0:
        verdict = Verdict.WORSE
        reason = mark("The new model needs more editing: {} edits per 100 words, against {}.")
    elif edits.high < 0 and evidence.detection_changed:
        reason = mark("The new model needs less editing: {} edits per 100 words, against {}.")
    elif edits.high < 0:
        reason = mark(
            "The new model needs less editing: {} edits per 100 words, against {}. "
            "It detects findings as before."
        )
    elif evidence.detection_changed and not evidence.detection and finds.low > 0:
        score = "finding_recall"
        reason = mark("The new model is right more often: {} of 100 findings stated, against {}.")
    elif ratios := evidence.ratios:
        reason = mark("The new model's cardiothoracic ratios are off by {}, against {}.")
        return verdict, Message(reason, (f"{ratios.after:.3f}", f"{ratios.before:.3f}"))
    else:
        verdict = Verdict.UNDECIDED
        reason = mark("Too few reports to tell the two apart: {} edits per 100 words, against {}.")
    return verdict, _message(reason, *_in_100(score, candidate, active))


def _detection_gain(detection: DetectionComparison) -> Message | None:
    f1, auc = detection.gains.get("finding_f1"), detection.gains.get("mean_auc")
    if not (f1 and (f1.low > 0 or (auc and auc.low > 0 and f1.value >= 0))):
        return None
    key = mark(
        "The new model sees better: it states {} of 100 findings, against {}, and {} of 100 "
        "statements are right, against {}."
    )
    return _message(
        key, *_both(detection, "finding_recall"), *_both(detection, "finding_precision")
    )


def _detection_regression(detection: DetectionComparison) -> Message | None:
    """Return how the candidate makes a wrong "normal" easier, or raises more false alarms."""
    cases, lost, won = detection.grave_denied
    if lost - won > max(1, _RECALL_TOLERANCE * cases):
        key = mark("The new model would deny {} more of the {} serious findings.")
        return _message(key, lost - won, cases)
    for name, (cases, lost, won) in detection.denied.items():
        # Of two dozen findings, one loses a few cases by chance.
        if lost - won > max(_HITS_TOLERANCE * cases, 2 * math.sqrt(lost + won)):
            key = mark("The new model would miss {} in {} more of its {} cases.")
            return Message(key, (finding_messages([name]), str(lost - won), str(cases)))
    denied, f1 = detection.gains.get("denied"), detection.gains.get("finding_f1")
    if denied and denied.value > max(_DENIED_TOLERANCE, 2 / detection.cases):
        key = mark("The new model would pass over {} of 100 findings as normal, against {}.")
        return _message(key, *_both(detection, "denied"))
    if f1 and f1.high < 0:
        key = mark(
            "The new model sees worse: it states {} of 100 findings, against {}, and {} of 100 "
            "statements are right, against {}."
        )
        recall, precision = (_both(detection, f"finding_{n}") for n in ("recall", "precision"))
        return _message(key, *recall, *precision)
    clean = detection.gains.get("normals_left_clean")
    if clean and clean.value < -_FALSE_ALARM_TOLERANCE:
        # A model that stated next to nothing had no false alarms either.
        is_few = detection.candidate["normals_left_clean"].value >= _LEAST_NORMALS_CLEAN
        if not (is_few and f1 and f1.low > 0):
            return _message(_MORE_FALSE_ALARMS, *_both(detection, "normals_left_clean"))
    return None


def _collapse(active: SystemScores, candidate: SystemScores, evidence: Evidence) -> Message | None:
    """Return how the candidate's drafts have broken down, whatever their scores."""
    states_findings = any(counts.stated for counts in active.by_finding.values())
    should_differ = evidence.abnormal_reports >= _MIN_ABNORMAL_FOR_COLLAPSE or (
        states_findings and active.distinct_drafts > 1 and evidence.detection_changed
    )
    if candidate.distinct_drafts == 1 and should_differ:
        return Message(mark("The new model gives every study the same report."))
    if candidate.declined > active.declined:
        return Message(mark("The new model gives no draft for studies that the old one drafts."))
    return None


def _regression(active: SystemScores, candidate: SystemScores) -> Message | None:
    """Return what the candidate's drafts have lost. Doubt counts against it."""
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
        return _message(_MORE_FALSE_ALARMS, *_in_100("normals_left_clean", candidate, active))
    return None


def _message(key: str, *numbers: int) -> Message:
    return Message(key, tuple(map(str, numbers)))


def _both(detection: DetectionComparison, score: str) -> list[int]:
    return [round(100 * each[score].value) for each in (detection.candidate, detection.active)]


def _in_100(score: str, *systems: SystemScores) -> list[int]:
    return [round(100 * system.scores[score].value) for system in systems]
