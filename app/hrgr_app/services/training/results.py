"""A run's results: its table of scores, and the votes of readers who compared drafts blind."""

import hashlib
from dataclasses import dataclass

from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.accuracy import wilson_interval
from hrgr_core.evaluation.bootstrap import Interval
from hrgr_core.evaluation.comparison import SystemScores
from hrgr_core.evaluation.promotion import ACTIVE, CANDIDATE, DraftPair, Outcome
from hrgr_core.translation import tr
from hrgr_db import models, training_examples
from hrgr_db.records import Preference, User

_PAGE = 500


@dataclass(frozen=True)
class ScoreRow:
    """One score of the old and the new model."""

    key: str
    name: str
    parent: Interval
    candidate: Interval
    gain: Interval | None
    """The paired difference, new minus old. It is None for a count, which has no interval."""
    digits: int = 0
    less_is_better: bool = False

    @property
    def direction(self) -> int:
        """1 where the candidate is better beyond doubt, -1 where it is worse, else 0."""
        sign = (self.gain.low > 0) - (self.gain.high < 0) if self.gain else 0
        return -sign if self.less_is_better else sign

    def shown(self, score: Interval, sign: str = "") -> str:
        """Format a score with its interval. Pass "+" as `sign` for a difference."""
        numbers = (score.value, score.low, score.high)
        value, low, high = (f"{number:{sign}z.{self.digits}f}" for number in numbers)
        # Resampling studies that all agree gives no width, which would read as certainty.
        has_interval = self.gain and score.low < score.high
        return tr("{} ({} to {})").format(value, low, high) if has_interval else value


@dataclass(frozen=True)
class VoteTally:
    """The votes for the new model's draft, for the old model's, and for neither."""

    candidate: int
    parent: int
    neither: int

    @property
    def rate(self) -> Interval | None:
        """The candidate's share of the votes that chose a draft, with Wilson's 95% interval."""
        chosen = self.candidate + self.parent
        if not chosen:
            return None
        share = self.candidate / chosen
        return Interval(share, *wilson_interval(share, chosen))


@dataclass(frozen=True)
class BlindPair:
    """A held-out study's signed findings with two drafts whose models are not named."""

    study: int
    signed: str
    drafts: tuple[str, str]
    """The drafts in the order in which they are shown."""
    authors: tuple[Preference, Preference]


def outcome_of(workspace: Workspace, version: str) -> Outcome:
    """Return the stored outcome of the run that made a model, or raise HrgrError."""
    with workspace.db.read() as tx:
        outcome = models.outcome(tx, version)
    if outcome is None:
        raise HrgrError(
            tr("Model {} was not fine-tuned here, so it has no verdict.").format(version)
        )
    return outcome


def score_rows(outcome: Outcome) -> list[ScoreRow]:
    """Return the table of scores, without those that the held-out reports do not define."""
    if outcome.evidence.comparison is None:
        return []
    old, new = (outcome.evidence.comparison.systems[name] for name in (ACTIVE, CANDIDATE))

    def row(
        key: str, name: str, *columns: dict[str, Interval], factor: int = 100, digits: int = 0
    ) -> ScoreRow:
        before, after, gain = (_scaled(scores[key], factor) for scores in columns)
        return ScoreRow(key, name, before, after, gain, digits, key in ("word_edits", "denied"))

    rows = [row("word_edits", tr("Edits per 100 words"), old.scores, new.scores, new.gains)]
    # Detection was tested on all patients, and the drafts on a quarter of them.
    if detection := outcome.evidence.detection:
        found = (detection.active, detection.candidate, detection.gains)
        has_cases = states = bool(detection.cases)
    else:
        found = (old.scores, new.scores, new.gains)
        has_cases = any(counts.true for counts in new.by_finding.values())
        states = _states_findings(old) or _states_findings(new)
    if has_cases:
        rows.append(row("finding_recall", tr("Findings found (recall), %"), *found))
    if states:
        rows.append(row("finding_precision", tr("Stated findings right (precision), %"), *found))
    if "denied" in found[2]:
        rows.append(row("denied", tr("Findings passed over as normal, %"), *found))
    if (clean := "normals_left_clean") in found[2]:
        before, after = (_scaled(scores[clean], -100, 100) for scores in found[:2])
        name, gain = tr("False alarms on normal studies, %"), _scaled(found[2][clean], -100)
        rows.append(ScoreRow("false_alarms", name, before, after, gain, 0, True))
    if "mean_auc" in found[2]:
        rows.append(row("mean_auc", tr("Telling cases apart (mean AUC), %"), *found))
    counts = (Interval(*[system.distinct_drafts] * 3) for system in (old, new))
    rows.append(
        ScoreRow(
            "distinct_drafts", tr("Number of different drafts"), next(counts), next(counts), None
        )
    )
    name = tr("Similarity of wording (CIDEr)")
    return [*rows, row("cider", name, old.scores, new.scores, new.gains, factor=1, digits=2)]


def blind_pairs(workspace: Workspace, version: str, voter: User) -> list[BlindPair]:
    """Return the held-out studies whose drafts differ and on which the voter has yet to vote."""
    pairs = outcome_of(workspace, version).drafts
    ids = [int(pair.study) for pair in pairs]
    with workspace.db.read() as tx:
        pages = (
            training_examples.list_examples(tx, ids[at : at + _PAGE])
            for at in range(0, len(ids), _PAGE)
        )
        usable = {example.study for page in pages for example in page if not example.exclusion}
        waiting = usable - models.voted_study_ids(tx, version, voter)

    def shuffle_key(pair: DraftPair) -> bytes:
        return hashlib.sha256(f"{version} {pair.study} {voter.id}".encode()).digest()

    return [
        _blinded(pair, candidate_first=shuffle_key(pair)[-1] % 2 == 0)
        for pair in sorted(pairs, key=shuffle_key)
        if int(pair.study) in waiting and pair.active != pair.candidate
    ]


def vote(workspace: Workspace, version: str, voter: User, study: int, choice: Preference) -> None:
    """Record which draft of a study the voter preferred."""
    with workspace.db.write() as tx:
        models.cast_vote(tx, version, study, voter, choice)


def tally_of(workspace: Workspace, version: str) -> VoteTally:
    """Count all readers' votes on a model."""
    with workspace.db.read() as tx:
        count = models.count_votes(tx, version)
    return VoteTally(
        count[Preference.CANDIDATE], count[Preference.PARENT], count[Preference.NEITHER]
    )


def tested_on_text(outcome: Outcome) -> str:
    """Say how many reports a run learned from, and how it was tested."""
    learned, drafted = set(outcome.learned_from), {pair.study for pair in outcome.drafts}
    if learned & drafted:
        text = tr("Learned from {} reports, and tested on {} of them by cross-validation.")
    else:
        text = tr("Learned from {} reports, and tested on {} reports of other patients.")
    parts = [text.format(len(learned), len(drafted))]
    if detection := outcome.evidence.detection:
        parts.append(tr("Detection was cross-validated on {} studies.").format(detection.studies))
    return " ".join(parts)


def _states_findings(system: SystemScores) -> bool:
    return any(counts.stated for counts in system.by_finding.values())


def _scaled(score: Interval, factor: float, offset: float = 0) -> Interval:
    low, high = sorted((score.low * factor + offset, score.high * factor + offset))
    return Interval(score.value * factor + offset, low, high)


def _blinded(pair: DraftPair, *, candidate_first: bool) -> BlindPair:
    sides = [(pair.candidate, Preference.CANDIDATE), (pair.active, Preference.PARENT)]
    (left, by_left), (right, by_right) = sides if candidate_first else reversed(sides)
    return BlindPair(int(pair.study), pair.signed, (left, right), (by_left, by_right))
