"""A run's scores, as the rows of a table."""

from dataclasses import dataclass

from hrgr_core.evaluation.bootstrap import Interval
from hrgr_core.evaluation.comparison import SystemScores
from hrgr_core.evaluation.promotion import ACTIVE, CANDIDATE, Outcome
from hrgr_core.translation import tr


@dataclass(frozen=True)
class ScoreRow:
    key: str
    name: str
    parent: Interval
    candidate: Interval
    gain: Interval | None
    """The candidate's, study by study. None for a count, which has no interval."""
    digits: int = 0
    less_is_better: bool = False

    @property
    def direction(self) -> int:
        """1 where the candidate is better beyond doubt, -1 where it is worse, else 0."""
        sign = (self.gain.low > 0) - (self.gain.high < 0) if self.gain else 0
        return -sign if self.less_is_better else sign

    def shown(self, score: Interval, sign: str = "") -> str:
        numbers = (score.value, score.low, score.high)
        value, low, high = (f"{number:{sign}z.{self.digits}f}" for number in numbers)
        # Resampling studies that all agree gives no width, which would read as certainty.
        has_interval = self.gain and score.low < score.high
        return tr("{} ({} to {})").format(value, low, high) if has_interval else value


def score_rows(outcome: Outcome) -> list[ScoreRow]:
    """Without those that the held-out reports do not define."""
    if outcome.evidence.comparison is None:
        return []
    old, new = (outcome.evidence.comparison.systems[name] for name in (ACTIVE, CANDIDATE))

    def row(key: str, name: str, factor: int = 100, digits: int = 0) -> ScoreRow:
        before, after, gain = (_mapped(s[key], factor) for s in (old.scores, new.scores, new.gains))
        return ScoreRow(key, name, before, after, gain, digits, less_is_better=key == "word_edits")

    rows = [row("word_edits", tr("Words to correct, in 100"))]
    if any(counts.true for counts in new.by_finding.values()):
        rows.append(row("finding_recall", tr("Findings found (recall), %")))
    if _states_findings(old) or _states_findings(new):
        rows.append(row("finding_precision", tr("Stated findings right (precision), %")))
    if (clean := "normals_left_clean") in new.gains:
        alarms = (_mapped(system.scores[clean], -100, 100) for system in (old, new))
        name, gain = tr("False alarms on normal studies, %"), _mapped(new.gains[clean], -100)
        rows.append(ScoreRow("false_alarms", name, next(alarms), next(alarms), gain, 0, True))
    counts = (Interval(*[system.distinct_drafts] * 3) for system in (old, new))
    rows.append(
        ScoreRow("distinct_drafts", tr("Distinct drafts"), next(counts), next(counts), None)
    )
    return [*rows, row("cider", "CIDEr", 1, 2)]


def _states_findings(system: SystemScores) -> bool:
    return any(counts.stated for counts in system.by_finding.values())


def _mapped(score: Interval, factor: float, offset: float = 0) -> Interval:
    low, high = sorted((score.low * factor + offset, score.high * factor + offset))
    return Interval(score.value * factor + offset, low, high)
