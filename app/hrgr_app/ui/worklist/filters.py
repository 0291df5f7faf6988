"""The worklist's filters and order, and the controls that change them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum
from functools import partial
from typing import Any

from PySide6.QtCore import QDate, QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QPushButton, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.settings import READ_FIRST, Setting
from hrgr_app.services.worklist import all_readers
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.theme import icon
from hrgr_app.ui.common.widgets import date_edit
from hrgr_core.translation import tr
from hrgr_db.records import User
from hrgr_db.worklist import StatusFilter, WorklistOrder, WorklistQuery


class Period(StrEnum):
    """The range of study dates to show."""

    ANY = "any"
    TODAY = "today"
    SINCE_YESTERDAY = "since_yesterday"
    WEEK = "week"
    MONTH = "month"
    BETWEEN = "between"


_DAYS_BACK = {Period.TODAY: 0, Period.SINCE_YESTERDAY: 1, Period.WEEK: 6, Period.MONTH: 29}


@dataclass(frozen=True)
class Filters:
    """The reader's stored filters. The search text is not stored, since it names patients."""

    show: StatusFilter = StatusFilter.ALL
    order: WorklistOrder = WorklistOrder.ABNORMALITY
    period: Period = Period.ANY
    between: tuple[date, date] | None = None
    signer_id: int = 0
    """The signer's id, or 0 for all studies, signed or not."""
    searches_reports: bool = True

    def query(self, search: str, today: date, *, read_first: bool) -> WorklistQuery:
        """Return the query. Under "Read first" its order must not reveal the findings."""
        first, last = None, None
        if self.period in _DAYS_BACK:
            first = today - timedelta(days=_DAYS_BACK[self.period])
        elif self.period is Period.BETWEEN and self.between:
            first, last = sorted(self.between)
        order = WorklistOrder.WAITING_TIME if read_first else self.order
        signer = self.signer_id or None
        return WorklistQuery(search, self.searches_reports, self.show, first, last, signer, order)


FILTERS = Setting("worklist_filters", Filters())


class FilterBar(QWidget):
    """Shows and changes the `FILTERS` setting."""

    def __init__(self, workspace: Workspace, lister: TaskQueue, settings: Settings) -> None:
        super().__init__()
        self._workspace = workspace
        self._lister = lister
        self._settings = settings
        self.more = QPushButton()
        """The button that reveals the further filters. The panel places it."""
        self.more.setCheckable(True)
        self.more.setToolTip(tr("Filter by date and signer"))
        self.more.setAccessibleName(self.more.toolTip())
        self.more.setObjectName("moreFilters")
        self.status = _combo(tr("Status"), self._statuses())
        orders = {
            WorklistOrder.ABNORMALITY: tr("Most serious first"),
            WorklistOrder.WAITING_TIME: tr("Longest wait"),
        }
        self.order = _combo(tr("Order"), orders)
        self.period = _combo(tr("Study date"), self._periods())
        self.signer = _combo(tr("Signed by"), {0: tr("Any signer")})
        self.days = (date_edit(tr("From")), date_edit(tr("To")))
        self.in_reports = QCheckBox(tr("Search the text of reports too"))

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        cells = (self.status, self.order, self.period, self.signer, *self.days)
        for number, widget in enumerate(cells):
            grid.addWidget(widget, *divmod(number, 2))
        grid.addWidget(self.in_reports, 3, 0, 1, 2)
        grid.setColumnStretch(0, 10)
        grid.setColumnStretch(1, 13)

        self.status.activated.connect(
            lambda: self._set(show=StatusFilter(self.status.currentData()))
        )
        self.order.activated.connect(
            lambda: self._set(order=WorklistOrder(self.order.currentData()))
        )
        self.signer.activated.connect(lambda: self._set(signer_id=self.signer.currentData()))
        self.in_reports.clicked.connect(lambda on: self._set(searches_reports=on))
        for dated in (self.period.activated, *(day.dateChanged for day in self.days)):
            dated.connect(self._on_dates_chosen)
        self.more.toggled.connect(self._show)
        self.more.toggled.connect(self.read_signers)
        self._settings.changed.connect(self._show)
        filters = self._settings.get(FILTERS)
        self.more.setChecked(filters.period is not Period.ANY or bool(filters.signer_id))
        self._show()

    def clear(self) -> None:
        """Remove every filter, and keep the order."""
        self._set(show=StatusFilter.ALL, period=Period.ANY, signer_id=0)

    def show_to_cosign(self) -> None:
        """Show all the residents' reports that wait for an attending, and nothing else."""
        self._set(show=StatusFilter.TO_COSIGN, period=Period.ANY, signer_id=0)

    def read_signers(self) -> None:
        """Load the users who can be chosen as the signer."""
        read = partial(all_readers, self._workspace)
        self._lister.submit(read, self._list_signers)

    def _list_signers(self, readers: list[User]) -> None:
        for reader in readers:
            if self.signer.findData(reader.id) < 0:
                self.signer.addItem(reader.name, reader.id)
        self._show()

    def _set(self, **changes: Any) -> None:
        self._settings.set(FILTERS, replace(self._settings.get(FILTERS), **changes))

    def _on_dates_chosen(self) -> None:
        between = tuple(date(d.year(), d.month(), d.day()) for d in (e.date() for e in self.days))
        self._set(period=Period(self.period.currentData()), between=between)

    def _show(self) -> None:
        filters, read_first = self._settings.get(FILTERS), self._settings.get(READ_FIRST)
        for combo, value in (
            (self.status, filters.show.value),
            (self.order, (WorklistOrder.WAITING_TIME if read_first else filters.order).value),
            (self.period, filters.period.value),
            (self.signer, filters.signer_id),
        ):
            combo.setCurrentIndex(combo.findData(value))
        for editor, day in zip(self.days, filters.between or (), strict=False):
            with QSignalBlocker(editor):
                editor.setDate(QDate(day.year, day.month, day.day))
        self.in_reports.setChecked(filters.searches_reports)
        self.order.setEnabled(not read_first)
        self.order.setToolTip(tr('"Read first" hides the findings') if read_first else "")
        # A filter that is in force stays in sight.
        is_in_force = filters.period is not Period.ANY or bool(filters.signer_id)
        is_open = self.more.isChecked() or is_in_force
        for widget in (self.period, self.signer, self.in_reports):
            widget.setVisible(is_open)
        for editor in self.days:
            editor.setVisible(filters.period is Period.BETWEEN)
        self.more.setIcon(icon("mdi6.filter-variant", "info" if is_in_force else "muted"))

    def _statuses(self) -> dict[StatusFilter, str]:
        return {
            StatusFilter.ALL: tr("All studies"),
            StatusFilter.WAITING: tr("Not signed"),
            StatusFilter.UNREAD: tr("Unread"),
            StatusFilter.IN_PROGRESS: tr("In progress"),
            StatusFilter.PARKED: tr("Parked"),
            StatusFilter.PRELIMINARY: tr("Preliminary"),
            StatusFilter.TO_COSIGN: tr("To co-sign"),
            StatusFilter.SIGNED: tr("Signed"),
        }

    def _periods(self) -> dict[Period, str]:
        return {
            Period.ANY: tr("Any date"),
            Period.TODAY: tr("Today"),
            Period.SINCE_YESTERDAY: tr("Last 2 days"),
            Period.WEEK: tr("Last 7 days"),
            Period.MONTH: tr("Last 30 days"),
            Period.BETWEEN: tr("Between…"),
        }


def _combo(name: str, choices: Mapping[Any, str]) -> QComboBox:
    combo = QComboBox(minimumContentsLength=6)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setAccessibleName(name)
    for value, text in choices.items():
        combo.addItem(text, getattr(value, "value", value))
    return combo
