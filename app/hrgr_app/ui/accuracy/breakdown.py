"""The table of figures by finding, month, reader or model, and the studies behind each figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidgetItem,
    QWidget,
)

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.accuracy import Group, load_studies, rate_text
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.accuracy.tiles import COLOURS, measure_name
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.study_text import study_title
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import NUMBER_ALIGNMENT, ElidedLabel, Table, named
from hrgr_core.evaluation.accuracy import Comparisons, Figures, Measure, Result
from hrgr_core.names import finding_label, join_list
from hrgr_core.translation import tr
from hrgr_db.records import Study

_PAGE = 60
_Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Figure:
    """A column of the table."""

    title: str
    meaning: str
    results: tuple[Result, ...] = ()
    """What it counts. With none, it is about whole reports."""
    measure: Measure | None = None

    def count(self, figures: Figures) -> int | None:
        if self.results:
            return sum(figures.counts[each] for each in self.results)
        return None if self.measure else figures.reports

    def behind(self, comparisons: Comparisons) -> Comparisons:
        """Return the reports that it counts: the latest first, or else the most corrected."""
        if self.measure is Measure.EDITS:
            edited = comparisons[comparisons.edits > 0][::-1]
            return edited[np.argsort(-edited.edits, kind="stable")]
        return (comparisons.having(self.results) if self.results else comparisons)[::-1]


def table_figures() -> list[Figure]:
    """Return the table's columns, after the one that names the row."""

    def rated(measure: Measure, meaning: str, *results: Result) -> Figure:
        return Figure(measure_name(measure), meaning, results, measure)

    return [
        Figure(tr("Reports"), tr("For a finding: those whose draft or signed text has it.")),
        rated(Measure.HITS, tr("Stated by the draft, and signed."), Result.HIT),
        rated(Measure.MISSES, tr("Signed, but neither stated nor asked about."), Result.MISS),
        rated(Measure.FALSE_ALARMS, tr("Stated by the draft, but not signed."), Result.FALSE_ALARM),
        rated(Measure.EDITS, tr("Words added, deleted or replaced, in every 100 words signed.")),
        Figure(
            tr("Asked: yes"), tr("Left open by the draft, and signed."), (Result.ASKED_PRESENT,)
        ),
        Figure(
            tr("Asked: no"), tr("Left open by the draft, and not signed."), (Result.ASKED_ABSENT,)
        ),
        Figure(
            tr("Not assessed"),
            tr("Signed, but the model does not look for it."),
            (Result.NOT_ASSESSED,),
        ),
    ]


class BreakdownTable(Table):
    """One row of figures for each group. A bar under each rate shows it and its interval."""

    group_chosen = Signal(object)
    figure_chosen = Signal(int)
    """Emitted with the place in `figures` of a cell that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.figures = table_figures()
        self.groups: Sequence[Group] = ()
        self.set_columns(tr("Figures"), {"": 0} | {each.title: 1 for each in self.figures})
        for column, figure in enumerate(self.figures, 1):
            self.headerItem().setToolTip(column, figure.meaning)
            if not figure.measure:
                self.headerItem().setText(column, figure.title.replace(" ", "\n"))
                self.headerItem().setTextAlignment(column, NUMBER_ALIGNMENT)
        self.setItemDelegate(_RateDelegate(self))
        self.itemSelectionChanged.connect(self._announce_group)
        self.clicked.connect(self._on_clicked)

    def show_groups(self, groups: Sequence[Group]) -> None:
        """List the groups. The selection stays with its group, or else goes to the first row."""
        chosen = [self.groups[row].key for row in self.selected_rows()]
        scrolled = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.clear()
            self.groups = groups
            for group in groups:
                self._add(group)
            self._fit_columns()
            self.go_to(next((n for n, each in enumerate(groups) if each.key in chosen), 0))
            self.verticalScrollBar().setValue(scrolled if self.selected_rows() != [0] else 0)
        self._announce_group()

    def _add(self, group: Group) -> None:
        row = self.add_row(group.name)
        for column, figure in enumerate(self.figures, 1):
            count = figure.count(group.figures)
            parts = [] if count is None else [f"{count:,}"]
            if figure.measure and (rate := group.figures.rates.get(figure.measure)):
                parts.append(rate_text(figure.measure, rate))
            elif not count:
                parts = ["–"]
                row.setForeground(column, colour("faint"))
            row.setText(column, " · ".join(parts))
            row.setToolTip(column, figure.meaning)
            if not figure.measure:
                row.setTextAlignment(column, NUMBER_ALIGNMENT)

    def _fit_columns(self) -> None:
        """Fit the figures' columns, and scroll sideways rather than squeeze the names out."""
        header = self.header()
        for column in range(1, self.columnCount()):
            self.resizeColumnToContents(column)
        header.setSectionResizeMode(0, header.ResizeMode.Interactive)
        longest = self.fontMetrics().horizontalAdvance("0" * 30)
        self.doItemsLayout()
        header.resizeSection(0, min(self.sizeHintForColumn(0) + 8, longest))

    def _announce_group(self) -> None:
        for row in self.selected_rows():
            self.group_chosen.emit(self.groups[row])

    def _on_clicked(self, index: QModelIndex) -> None:
        if index.column():
            self.figure_chosen.emit(index.column() - 1)


class _RateDelegate(QStyledItemDelegate):
    def __init__(self, table: BreakdownTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        super().paint(painter, option, index)
        measure = self._table.figures[index.column() - 1].measure if index.column() else None
        rates = self._table.groups[index.row()].figures.rates
        if measure is None or measure not in rates:
            return
        cell, rate = QRectF(self._table.visualRect(index)), rates[measure]
        track = QRectF(cell.left() + 8, cell.bottom() - 4, min(cell.width() - 16, 120), 2)

        def part(low: float, high: float) -> QRectF:
            left, right = (track.left() + track.width() * min(end, 1) for end in (low, high))
            return QRectF(left, track.top(), right - left, track.height())

        shade = colour(COLOURS[measure])
        low, high = rate.interval or (rate.value, rate.value)
        painter.fillRect(track, colour("line"))
        painter.fillRect(part(0, rate.value), shade)
        shade.setAlpha(80)
        painter.fillRect(part(low, high).adjusted(0, -1, 0, 1), shade)


class StudiesPanel(QWidget):
    """The studies behind one figure. Activating one opens it."""

    study_chosen = Signal(int)
    failed = Signal(object)

    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__()
        self._workspace, self._lister = workspace, lister
        self._figures = table_figures()
        self._group: Group | None = None
        self._listed: Comparisons | None = None
        self._shown: list[tuple[int, str, str]] = []
        self._is_loading = False
        self.figure = named(QComboBox(), tr("The studies behind"))
        self.figure.addItems([each.title for each in self._figures])
        self.choose_measure(Measure.MISSES)
        self.heading = ElidedLabel("strong")
        self.table = Table()
        self.table.set_columns(tr("Studies"), {tr("Study"): 13, tr("Signed"): 10, tr("Details"): 0})
        self.table.setToolTip(tr("Press Enter, or double-click, to open a study."))
        top = hbox(self.figure, (self.heading, 1), spacing=8)
        vbox(top, (self.table, 1), parent=self, margins=(8, 2, 0, 0), spacing=4)
        self.figure.currentIndexChanged.connect(self._list)
        self.table.itemActivated.connect(self._choose)
        self.table.verticalScrollBar().valueChanged.connect(self._load_if_at_end)

    def choose_measure(self, measure: Measure) -> None:
        self.figure.setCurrentIndex([each.measure for each in self._figures].index(measure))

    def show_group(self, group: Group) -> None:
        self._group = group
        self._list()

    def _list(self) -> None:
        if self._group is None:
            return
        listed = self._figures[self.figure.currentIndex()].behind(self._group.comparisons)
        self.heading.setText(tr("{}. Studies: {:,}").format(self._group.name, len(listed)))
        # Rows that still hold are kept, so a reader who returns from a study finds their place.
        self._listed, rows = listed, range(min(len(self._shown), len(listed)))
        if self._shown != [self._cells(listed, row) for row in rows]:
            self._shown = []
            self.table.clear()
        if len(self._shown) < _PAGE:
            self._load()

    def _cells(self, listed: Comparisons, row: int) -> tuple[int, str, str]:
        """Return a study's id, its day of signing, and what this figure counts of it."""
        figure = self._figures[self.figure.currentIndex()]
        own = zip(listed.findings, listed.results[row].tolist(), strict=True)
        what = join_list(finding_label(key) for key, result in own if result in figure.results)
        if figure.measure is Measure.EDITS:
            what = tr("{} in {} words").format(listed.edits[row], listed.words[row])
        return int(listed.studies[row]), str(date.fromordinal(listed.days[row])), what

    def _load_if_at_end(self, value: int) -> None:
        if value and value == self.table.verticalScrollBar().maximum():
            self._load()

    def _load(self) -> None:
        """Load one page at a time, so that arrowing through the rows builds up no queue."""
        listed, start = self._listed, len(self._shown)
        if listed and start < len(listed) and not self._is_loading:
            self._is_loading = True
            page = listed.studies[start : start + _PAGE].tolist()
            load = partial(load_studies, self._workspace, page)
            self._lister.submit(load, partial(self._add, listed), self._on_error)

    def _add(self, asked: Comparisons, studies: list[Study]) -> None:
        self._is_loading = False
        if asked is not self._listed:
            self._load()
            return
        for study in studies:
            self._shown.append(self._cells(asked, len(self._shown)))
            row = self.table.add_row(study_title(study), *self._shown[-1][1:])
            row.setForeground(0, colour("info"))

    def _on_error(self, error: Exception) -> None:
        self._is_loading = False
        self.failed.emit(error)

    def _choose(self, row: QTreeWidgetItem) -> None:
        self.study_chosen.emit(self._shown[self.table.indexOfTopLevelItem(row)][0])
