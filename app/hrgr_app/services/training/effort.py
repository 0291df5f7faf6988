"""How much correcting the drafts took before they were signed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto

from hrgr_core.evaluation.text import word_edits
from hrgr_core.nlp.languages import language
from hrgr_db import training_examples
from hrgr_db.database import Transaction

_LATEST_REPORTS = 2000
_MOST_PERIODS = 14


class Period(Enum):
    DAY = auto()
    WEEK = auto()
    MONTH = auto()

    def start(self, day: date) -> date:
        days_in = {Period.DAY: 0, Period.WEEK: day.weekday(), Period.MONTH: day.day - 1}
        return day - timedelta(days_in[self])


@dataclass(frozen=True)
class Correction:
    day: date
    model: str
    edits: int
    words: int


@dataclass(frozen=True)
class Effort:
    reports: int
    in_100_words: float
    """Words inserted, deleted or replaced, as the verdict counts them."""


def read_corrections(tx: Transaction) -> list[Correction]:
    found = []
    for signed_at, draft, findings in training_examples.edited_drafts(tx, _LATEST_REPORTS):
        written_in = language(draft.language)
        offered = written_in.scored_tokens(written_in.join(s.text for s in draft.sentences))
        if offered and (signed := written_in.scored_tokens(findings)):
            day = signed_at.astimezone().date()
            found.append(Correction(day, draft.model, word_edits(offered, signed), len(signed)))
    return found


def effort_of(corrections: Sequence[Correction]) -> Effort:
    edits, words = sum(c.edits for c in corrections), sum(c.words for c in corrections)
    return Effort(len(corrections), 100 * edits / max(words, 1))


def over_time(corrections: Sequence[Correction]) -> tuple[Period, dict[date, Effort]]:
    """By the first day of each period that has reports, in the shortest period that fits."""
    for period in Period:
        grouped = defaultdict(list)
        for correction in corrections:
            grouped[period.start(correction.day)].append(correction)
        if len(grouped) <= _MOST_PERIODS:
            break
    return period, {day: effort_of(grouped[day]) for day in sorted(grouped)[-_MOST_PERIODS:]}
