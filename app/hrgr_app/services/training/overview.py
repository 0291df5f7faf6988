"""How much correcting the drafts took before they were signed."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto

from hrgr_app.services.models import ModelRegistry, read_registry
from hrgr_app.services.report_language import chosen_language, report_language
from hrgr_app.services.training.examples import TrainingExamples, read_examples
from hrgr_app.services.training.runs import RunBusyError, RunPlan, locked_run
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.promotion import MIN_REPORTS_TO_JUDGE
from hrgr_core.evaluation.text import word_edits
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language
from hrgr_core.training.tuning.snapshot import MIN_REPORTS, check_enough
from hrgr_db import training_examples
from hrgr_db.database import Transaction

# MERGED effort: How much correcting the drafts took before they were signed.
_LATEST_REPORTS = 2000
_MAX_PERIODS = 14


class Period(Enum):
    DAY = auto()
    WEEK = auto()
    MONTH = auto()

    def start(self, day: date) -> date:
        days_in = {Period.DAY: 0, Period.WEEK: day.weekday(), Period.MONTH: day.day - 1}
        return day - timedelta(days_in[self])


@dataclass(frozen=True)
class EditCount:
    day: date
    model: str
    edits: int
    words: int


@dataclass(frozen=True)
class EditRate:
    reports: int
    in_100_words: float
    """Words inserted, deleted or replaced, as the verdict counts them."""


def read_edit_counts(tx: Transaction) -> list[EditCount]:
    found = []
    for signed_at, draft, findings in training_examples.edited_drafts(tx, _LATEST_REPORTS):
        written_in = language(draft.language)
        offered = written_in.scored_tokens(written_in.join(s.text for s in draft.sentences))
        if offered and (signed := written_in.scored_tokens(findings)):
            day = signed_at.astimezone().date()
            found.append(EditCount(day, draft.model, word_edits(offered, signed), len(signed)))
    return found


def edit_rate(corrections: Sequence[EditCount]) -> EditRate:
    edits, words = sum(c.edits for c in corrections), sum(c.words for c in corrections)
    return EditRate(len(corrections), 100 * edits / max(words, 1))


def edit_rates_by_period(corrections: Sequence[EditCount]) -> tuple[Period, dict[date, EditRate]]:
    """By the first day of each period that has reports, in the shortest period that fits."""
    for period in Period:
        grouped = defaultdict(list)
        for correction in corrections:
            grouped[period.start(correction.day)].append(correction)
        if len(grouped) <= _MAX_PERIODS:
            break
    return period, {day: edit_rate(grouped[day]) for day in sorted(grouped)[-_MAX_PERIODS:]}


# MERGED overview: What there is to learn from, and whether a run is worth it.
_NEW_SHARE = 0.1
_LOW_EDIT_RATE = 5
"""Corrections in 100 words."""


class Advice(Enum):
    TOO_FEW = auto()
    TOO_FEW_PATIENTS = auto()
    CANDIDATE_WAITS = auto()
    TOO_FEW_TO_JUDGE = auto()
    LITTLE_NEW = auto()
    LITTLE_TO_GAIN = auto()
    WORTH_IT = auto()


@dataclass(frozen=True)
class Overview:
    shelf: ModelRegistry
    material: TrainingExamples
    new_reports: int
    """Signed since the active model's run began."""
    untried_reports: int
    """Signed since the last run from the active model, too."""
    effort: EditRate
    """With the active model's drafts."""
    period: Period
    effort_over_time: dict[date, EditRate]
    unfinished: RunPlan | None

    @property
    def advice(self) -> Advice:
        reports, held_out = len(self.material.usable), self.material.held_out
        try:
            check_enough(reports - held_out, held_out)
        except HrgrError:
            return Advice.TOO_FEW if reports < MIN_REPORTS else Advice.TOO_FEW_PATIENTS
        if held_out < MIN_REPORTS_TO_JUDGE:
            return Advice.TOO_FEW_TO_JUDGE
        if self.untried_reports < max(MIN_REPORTS, _NEW_SHARE * reports):
            used = {activation.model for activation in self.shelf.activations}
            untried = (model for model in self.shelf.models if model.version not in used)
            waits = any(map(self.shelf.is_recommended, untried))
            return Advice.CANDIDATE_WAITS if waits else Advice.LITTLE_NEW
        if self.effort.reports >= MIN_REPORTS and self.effort.in_100_words < _LOW_EDIT_RATE:
            return Advice.LITTLE_TO_GAIN
        return Advice.WORTH_IT


class OverviewCache:
    """Goes through the signed reports again only after a change to them. For one thread."""

    def __init__(self) -> None:
        self._languages: dict[int, Language] = {}
        self._mark: object = None
        self._stock: tuple[TrainingExamples, list[EditCount]] | None = None

    def take(self, tx: Transaction, signer: str | None) -> tuple[TrainingExamples, list[EditCount]]:
        mark = training_examples.change_token(tx), signer, chosen_language(tx), report_language(tx)
        if self._stock is None or mark != self._mark:
            self._stock = read_examples(tx, signer, self._languages), read_edit_counts(tx)
            self._mark = mark
        return self._stock


def read_overview(
    workspace: Workspace, signer: str | None = None, stocktaker: OverviewCache | None = None
) -> Overview:
    """Also keeps the candidate of a run that ended just before a crash."""
    unfinished = None
    with suppress(RunBusyError), locked_run(workspace, waits=False) as run:
        unfinished = run.unfinished()
    with workspace.db.read() as tx:
        shelf = read_registry(tx)
        material, corrections = (stocktaker or OverviewCache()).take(tx, signer)
    active = shelf.active
    tries = [m for m in shelf.models if (m.parent, m.signer) == (active.version, material.signer)]
    # A model of one signer's reports has seen nothing of anyone else's.
    learned = active.last_report if active.signer in (None, material.signer) else 0
    tried = max([learned, *(model.last_report for model in tries)])
    return Overview(
        shelf,
        material,
        sum(lesson.report > learned for lesson in material.usable),
        sum(lesson.report > tried for lesson in material.usable),
        edit_rate([each for each in corrections if each.model == active.version]),
        *edit_rates_by_period(corrections),
        unfinished,
    )
