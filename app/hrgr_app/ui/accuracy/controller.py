"""The Accuracy page's controller, which works out the figures away from the window's thread."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.accuracy import Accuracy, Group, Selection, accuracy_for_page, export_csv
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, Notifier
from hrgr_core.evaluation.accuracy import Comparisons, Figures, Grouping
from hrgr_core.translation import tr

_MOST_DAYS_BY_DAY, _MOST_DAYS_BY_WEEK = 14, 120
_LEAST_OF_A_PERIOD = 0.2


@dataclass(frozen=True, eq=False)
class Summary:
    """All that the page shows for one selection and grouping."""

    accuracy: Accuracy
    selection: Selection
    by: Grouping
    total: Group
    groups: list[Group]
    trend: dict[date, Figures]
    """By the first day of each period that has reports."""
    is_monthly: bool


class AccuracyController(QObject):
    """Keeps the page's summary up to date while the page is in sight, and exports it."""

    summarised = Signal(object)
    """Emitted with each new `Summary`."""

    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        events: WorkspaceEvents,
        notifier: Notifier,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.summary: Summary | None = None
        self._workspace, self._lister = workspace, lister
        self._events, self._notifier = events, notifier
        self._asked = Selection(), Grouping.FINDING
        self._is_active = self._is_busy = self._is_outdated = False
        events.changed.connect(self.refresh)
        events.indexed.connect(self.refresh)

    def set_active(self, is_active: bool) -> None:
        self._is_active = is_active
        self.refresh()

    def choose(self, selection: Selection, by: Grouping) -> None:
        self._asked = selection, by
        self.refresh()

    def refresh(self) -> None:
        """Work the figures out again, once the page is in sight and the current work has ended."""
        self._is_outdated = True
        if self._is_active and not self._is_busy:
            self._is_busy, self._is_outdated = True, False
            work = partial(_summarise, self._workspace, *self._asked, self.summary)
            self._lister.submit(work, self._on_summarised, self._on_error)

    def export(self, path: Path) -> None:
        """Write the figures on screen to a CSV file, by every grouping."""
        if shown := self.summary:
            done = tr("The figures were exported to {}").format(path)
            self._lister.submit(
                lambda: export_csv(
                    self._workspace, shown.accuracy, shown.selection, list(Grouping), path
                ),
                lambda _: self._notifier.alert(PAGE_TOPIC, Level.INFO, done),
                self.show_error,
            )

    def show_error(self, error: Exception) -> None:
        self._notifier.alert(PAGE_TOPIC, Level.ERROR, describe_failure(error))

    def _on_summarised(self, summary: Summary) -> None:
        self._is_busy = False
        if summary is not self.summary:
            self.summary = summary
            self.summarised.emit(summary)
        if summary.accuracy.backlog:
            self._events.index_wanted.emit()
        if self._is_outdated:
            self.refresh()

    def _on_error(self, error: Exception) -> None:
        self._is_busy = False
        self.show_error(error)


def _summarise(
    workspace: Workspace, selection: Selection, by: Grouping, shown: Summary | None
) -> Summary:
    accuracy = accuracy_for_page(workspace, shown.accuracy if shown else None)
    selection = accuracy.within_reach(selection)
    if shown and (shown.accuracy, shown.selection, shown.by) == (accuracy, selection, by):
        return shown
    chosen = accuracy.select(selection)
    unit = _chart_unit(chosen)
    return Summary(
        accuracy,
        selection,
        by,
        Group("", tr("All"), chosen, chosen.figures),
        accuracy.breakdown(chosen, by),
        _trend(chosen, unit),
        unit == "M",
    )


def _trend(chosen: Comparisons, unit: str) -> dict[date, Figures]:
    """Return each period's figures. One that has hardly begun would look like a sudden change."""
    periods = list(chosen.periods(unit))
    if len(periods) > 1 and len(periods[-1][1]) < _LEAST_OF_A_PERIOD * len(periods[-2][1]):
        periods.pop()
    return {day: own.figures for day, own in periods}


def _chart_unit(chosen: Comparisons) -> str:
    """Return days or weeks for a site that has only begun, whose months would be too few."""
    days = chosen.days[-1] - chosen.days[0] if len(chosen) else 0
    return "D" if days <= _MOST_DAYS_BY_DAY else "W" if days <= _MOST_DAYS_BY_WEEK else "M"
