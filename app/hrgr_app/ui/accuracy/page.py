"""The Accuracy page: the filters, the headline figures, and their breakdown with its studies."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFrame, QTabBar, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.accuracy import CAUTION, Accuracy, Selection, drift_text, left_out_text
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.accuracy.breakdown import BreakdownTable, StudiesPanel
from hrgr_app.ui.accuracy.controller import AccuracyController, Summary
from hrgr_app.ui.accuracy.tiles import Tile
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.dialogs import file_dialog
from hrgr_app.ui.common.notices import Level, Notice, NoticeList, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.widgets import (
    ButtonRow,
    ElidedLabel,
    LazyPage,
    SideBySide,
    named,
    page_style,
    paragraph,
    text_label,
)
from hrgr_core.evaluation.accuracy import Grouping, Measure
from hrgr_core.evaluation.drift import can_tell_drift
from hrgr_core.translation import tr


class Filters(QWidget):
    """The controls that choose which reports are counted."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.period = named(QComboBox(), tr("Period"))
        periods = {
            tr("All time"): 0,
            tr("Last 30 days"): 30,
            tr("Last 3 months"): 91,
            tr("Last 12 months"): 365,
        }
        for title, days in periods.items():
            self.period.addItem(title, days)
        self._everything = {
            Grouping.FINDING: tr("Every finding"),
            Grouping.READER: tr("Every reader"),
            Grouping.MODEL: tr("Every model"),
        }
        names = (tr("Finding"), tr("Reader"), tr("Model"))
        self.boxes = {
            by: named(QComboBox(), name) for by, name in zip(self._everything, names, strict=True)
        }
        for by, box in self.boxes.items():
            box.addItem(self._everything[by], None)
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            box.setMinimumContentsLength(12)
        self.only_unused = QCheckBox(tr("Written without the draft"))
        self.only_unused.setToolTip(
            tr("Only the reports that do not use the draft's text. These were swayed least.")
        )
        for box in (self.period, *self.boxes.values()):
            box.activated.connect(self.changed)
        self.only_unused.clicked.connect(self.changed)
        hbox(self.period, *self.boxes.values(), self.only_unused, parent=self, margins=0, spacing=8)

    @property
    def selection(self) -> Selection:
        days = self.period.currentData()
        return Selection(
            first_day=_today() - timedelta(days - 1) if days else date.min,
            finding=self.boxes[Grouping.FINDING].currentData(),
            reader=self.boxes[Grouping.READER].currentData(),
            model=self.boxes[Grouping.MODEL].currentData(),
            only_unused=self.only_unused.isChecked(),
        )

    def choose_only(self, finding: str | None) -> None:
        """Clear every filter, but for this finding."""
        for box in (self.period, *self.boxes.values()):
            box.setCurrentIndex(0)
        findings = self.boxes[Grouping.FINDING]
        findings.setCurrentIndex(max(findings.findData(finding), 0))
        self.only_unused.setChecked(False)
        self.changed.emit()

    def offer(self, accuracy: Accuracy) -> None:
        """Offer the findings, readers and models that there are figures for."""
        known = accuracy.comparisons
        readers = sorted(filter(accuracy.may_show, known.reader_names), key=str.casefold)
        for by, keys in (
            (Grouping.FINDING, known.findings),
            (Grouping.READER, readers),
            (Grouping.MODEL, known.model_versions),
        ):
            titles = {key: accuracy.name_of(by, key) for key in keys}
            _refill(self.boxes[by], {None: self._everything[by]} | titles)


class AccuracyView(QFrame):
    """The page's widgets."""

    def __init__(
        self,
        controller: AccuracyController,
        studies: StudiesPanel,
        notices: NoticeList,
        export: Command,
    ) -> None:
        super().__init__()
        self.setAutoFillBackground(True)
        self.setStyleSheet(page_style())
        self._controller = controller
        self.notices, self.studies = notices, studies
        self.filters, self.buttons = Filters(), ButtonRow()
        self.buttons.add(export, tr("Export CSV…"))
        self.status = ElidedLabel()
        self.tiles = {measure: Tile(measure) for measure in Measure}
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        for title in (tr("By finding"), tr("By month"), tr("By reader"), tr("By model")):
            self.tabs.addTab(title)
        self.table = BreakdownTable()
        self._lay_out()
        self.filters.changed.connect(self._ask)
        self.tabs.currentChanged.connect(self._ask)
        self.table.group_chosen.connect(studies.show_group)
        self.table.figure_chosen.connect(studies.figure.setCurrentIndex)
        self.table.activated.connect(lambda: studies.table.setFocus())
        controller.summarised.connect(self._show)
        self.buttons.update_enabled()

    def next_tab(self) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % self.tabs.count())

    def _lay_out(self) -> None:
        title = text_label(tr("How is it doing here?"), "heading")
        left = QWidget()
        vbox(self.tabs, (self.table, 1), parent=left, margins=(0, 0, 8, 0), spacing=2)
        sides = SideBySide("Accuracy")
        sides.place(left, self.studies)
        sides.setSizes([7500, 2500])
        vbox(
            hbox((title, 1), self.filters, self.buttons, spacing=12),
            self.status,
            self.notices,
            hbox(*((tile, 1) for tile in self.tiles.values()), spacing=10),
            paragraph("muted", tr(CAUTION)),
            (sides, 1),
            parent=self,
            margins=(16, 10, 16, 10),
            spacing=6,
        )
        self.setFocusProxy(self.table)

    def _ask(self) -> None:
        self._controller.choose(self.filters.selection, list(Grouping)[self.tabs.currentIndex()])

    def _show_drift(self) -> None:
        """Narrow the page to what has worsened, and list the studies behind it."""
        if (summary := self._controller.summary) and summary.accuracy.drift:
            drift = summary.accuracy.drift[0]
            self.studies.choose_measure(
                Measure.MISSES if drift.measure is Measure.HITS else drift.measure
            )
            self.table.go_to(0)
            self.filters.choose_only(drift.finding)

    def _show(self, summary: Summary) -> None:
        accuracy = summary.accuracy
        self.filters.offer(accuracy)
        self.status.setText(_status(summary))
        for tile in self.tiles.values():
            tile.show_figures(summary.total.figures, summary.trend, summary.is_monthly)
        groups = summary.groups[::-1] if summary.by is Grouping.MONTH else summary.groups
        self.table.show_groups([summary.total, *groups])
        notices = []
        if accuracy.drift:
            text, button = drift_text(accuracy), tr("Show the studies")
            notices.append(Notice(Level.WARNING, text, button, self._show_drift))
        if accuracy.backlog:
            text = tr("Going through signed reports. These figures still lack about {:,}.")
            notices.append(Notice(Level.INFO, text.format(accuracy.backlog)))
        self.notices.put("figures", *notices)
        self.buttons.update_enabled()


class AccuracyPage(LazyPage):
    """The page as the window holds it. Its widgets are built when it is first shown."""

    study_chosen = Signal(int)

    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        events: WorkspaceEvents,
        notifier: Notifier,
        reader: Reader,
    ) -> None:
        super().__init__()
        self._workspace, self._lister = workspace, lister
        self._notices = NoticeList(self)
        notifier = notifier.for_area(self._notices)
        self.controller = AccuracyController(workspace, lister, events, notifier, self)
        self.view: AccuracyView | None = None
        reader.changed.connect(self._start_afresh)

    def commands(self) -> list[Command]:
        """Return the commands of the Accuracy menu."""

        def is_complete() -> bool:
            summary = self.controller.summary
            return summary is not None and not summary.accuracy.backlog

        return [
            Command("export_accuracy", tr("&Export CSV…"), self._choose_export, (), is_complete),
            Command(
                "next_accuracy_tab",
                tr("Next ta&b"),
                lambda: self.view.next_tab() if self.view else None,
                ("Ctrl+PgDown",),
            ),
        ]

    def showEvent(self, event: QShowEvent) -> None:
        self.controller.set_active(True)  # First, so that it reads while the widgets are built.
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.controller.set_active(False)

    def _make_content(self) -> QWidget:
        studies = StudiesPanel(self._workspace, self._lister)
        studies.study_chosen.connect(self.study_chosen)
        studies.failed.connect(self.controller.show_error)
        self.view = AccuracyView(self.controller, studies, self._notices, self.commands()[0])
        self.setFocusProxy(self.view)
        return self.view

    def _start_afresh(self) -> None:
        """Take the last user's figures away at once, since the next may not be allowed them."""
        self.controller.summary = None
        if self.view:
            self.view.table.show_groups([])
            self.view.filters.choose_only(None)

    def _choose_export(self) -> None:
        dialog = file_dialog(self, tr("Export the figures"), self.controller.export)
        dialog.setNameFilter(tr("Table (*.csv)"))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("csv")
        dialog.selectFile(f"hrgr-accuracy-{_today()}.csv")
        dialog.open()


def _today() -> date:
    return datetime.now().astimezone().date()


def _status(summary: Summary) -> str:
    """Say how many reports were compared, and whether the latest show any drift."""
    accuracy, reports = summary.accuracy, summary.total.figures.reports
    parts = [tr("Signed reports compared with their first drafts: {:,}.").format(reports)]
    if not (len(accuracy.comparisons) or accuracy.backlog):
        parts = [tr("The figures appear once a study that the model drafted has been signed.")]
    elif not (accuracy.backlog or accuracy.drift):
        parts.append(
            tr("There is no sign that the drafts have become worse.")
            if can_tell_drift(accuracy.comparisons)
            else tr("There are too few yet to tell whether the drafts are changing.")
        )
    return " ".join(filter(None, (*parts, left_out_text(accuracy))))


def _refill(box: QComboBox, titles: Mapping[str | None, str]) -> None:
    """Give a box these choices, and keep the one that is chosen. An open list is not disturbed."""
    if list(titles.items()) != [(box.itemData(n), box.itemText(n)) for n in range(box.count())]:
        chosen = box.currentData()
        box.clear()
        for key, title in titles.items():
            box.addItem(title, key)
        box.setCurrentIndex(list(titles).index(chosen) if chosen in titles else 0)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)
