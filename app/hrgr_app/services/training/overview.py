"""The Training page's overview: the examples, how much drafts are edited, and whether to tune."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto

from hrgr_app.services import draft_comparisons, report_labels
from hrgr_app.services.indexing import catch_up_briefly
from hrgr_app.services.models import ModelRegistry, read_registry
from hrgr_app.services.settings import chosen_report_language, report_language
from hrgr_app.services.training.counts import ExampleCounts, count_examples, reports_seen
from hrgr_app.services.training.findings import FindingStatus, finding_statuses
from hrgr_app.services.training.runs import RunBusyError, RunPlan, locked_run
from hrgr_app.services.workspace import Workspace
from hrgr_core.training.tuning.snapshot import MIN_REPORTS
from hrgr_db import example_counts, indexing, training_examples
from hrgr_db.database import Transaction
from hrgr_db.draft_comparisons import EditCount, edit_counts

_INDEXES = (report_labels.INDEX, draft_comparisons.INDEX)
_MAX_PERIODS = 14
_NEW_SHARE = 0.1
_LOW_EDIT_RATE = 5
"""In edits per 100 words."""


class Period(Enum):
    """The span of time that one bar of the chart covers."""

    DAY = auto()
    WEEK = auto()
    MONTH = auto()

    def start(self, day: date) -> date:
        """Return the first day of the period that contains `day`."""
        if self is Period.MONTH:
            return day.replace(day=1)
        return day - timedelta(day.weekday()) if self is Period.WEEK else day


@dataclass(frozen=True)
class EditRate:
    """How much some reports' drafts were edited before signing."""

    reports: int
    in_100_words: float
    """Words inserted, deleted or replaced, as the verdict counts them."""


class Advice(Enum):
    """Whether fine-tuning is worthwhile now, and if not, why."""

    TOO_FEW = auto()
    TOO_FEW_PATIENTS = auto()
    CANDIDATE_WAITS = auto()
    LITTLE_NEW = auto()
    LITTLE_TO_GAIN = auto()
    NEW_TO_TEACH = auto()
    """Few reports are new, but a finding has gained the cases or the boxes that it lacked."""
    WORTH_IT = auto()


@dataclass(frozen=True)
class Overview:
    """Everything that the Training page shows before a run."""

    registry: ModelRegistry
    examples: ExampleCounts
    findings: tuple[FindingStatus, ...]
    unlabelled: int
    """About how many signed reports the counts still lack."""
    edit_rate: EditRate
    """The rate for the active model's drafts."""
    period: Period
    edit_rates: dict[date, EditRate]
    unfinished: RunPlan | None

    @property
    def ready_to_learn(self) -> list[str]:
        """The findings of which a run could now learn more than the last one did."""
        return [status.key for status in self.findings if status.is_ready_to_learn]

    @property
    def advice(self) -> Advice:
        examples, edit_rate = self.examples, self.edit_rate
        if examples.usable < MIN_REPORTS:
            return Advice.TOO_FEW
        if not examples.has_enough_patients:
            return Advice.TOO_FEW_PATIENTS
        has_little_new = examples.untried < max(MIN_REPORTS, _NEW_SHARE * examples.usable)
        if not has_little_new and (
            edit_rate.reports < MIN_REPORTS or edit_rate.in_100_words >= _LOW_EDIT_RATE
        ):
            return Advice.WORTH_IT
        if self.ready_to_learn:
            return Advice.NEW_TO_TEACH
        if not has_little_new:
            return Advice.LITTLE_TO_GAIN
        used = {activation.model for activation in self.registry.activations}
        untried = (model for model in self.registry.models if model.version not in used)
        waits = any(map(self.registry.is_recommended, untried))
        return Advice.CANDIDATE_WAITS if waits else Advice.LITTLE_NEW


class OverviewCache:
    """Caches the counts over all signed reports until they change. Use it from one thread only."""

    def __init__(self) -> None:
        self._key: object = None
        self._cached: tuple[ExampleCounts, list[EditCount]] | None = None

    def read(
        self, tx: Transaction, registry: ModelRegistry, signer: str | None
    ) -> tuple[ExampleCounts, list[EditCount]]:
        """Return the counts of the examples, and those of the edits."""
        key = (
            training_examples.change_token(tx),
            example_counts.annotations_change_token(tx),
            *(indexing.position(tx, index) for index in _INDEXES),
            reports_seen(registry, signer),
            signer,
            chosen_report_language(tx),
            report_language(tx),
        )
        if self._cached is None or key != self._key:
            self._cached = count_examples(tx, registry, signer), edit_counts(tx)
            self._key = key
        return self._cached


def read_overview(
    workspace: Workspace, signer: str | None = None, cache: OverviewCache | None = None
) -> Overview:
    """Read the overview, first saving the model of any run that ended just before a crash."""
    unfinished = None
    with suppress(RunBusyError), locked_run(workspace, waits=False) as run:
        unfinished = run.unfinished()
    unlabelled = catch_up_briefly(workspace, *_INDEXES)
    with workspace.db.read() as tx:
        registry = read_registry(tx)
        examples, counts = (cache or OverviewCache()).read(tx, registry, signer)
        findings = finding_statuses(tx, registry, examples)
    return Overview(
        registry,
        examples,
        findings,
        unlabelled,
        edit_rate([each for each in counts if each.model == registry.active.version]),
        *edit_rates_by_period(counts),
        unfinished,
    )


def edit_rate(counts: Sequence[EditCount]) -> EditRate:
    """Pool the counts into one rate."""
    edits, words = sum(c.edits for c in counts), sum(c.words for c in counts)
    return EditRate(sum(c.reports for c in counts), 100 * edits / max(words, 1))


def edit_rates_by_period(counts: Sequence[EditCount]) -> tuple[Period, dict[date, EditRate]]:
    """Return the shortest period that fits the chart, and the rates by each one's first day."""
    for period in Period:
        grouped = defaultdict(list)
        for count in counts:
            grouped[period.start(count.day)].append(count)
        if len(grouped) <= _MAX_PERIODS:
            break
    return period, {day: edit_rate(grouped[day]) for day in sorted(grouped)[-_MAX_PERIODS:]}
