"""The worklist with its search box."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.jobs.background import Background
from hrgr_app.ui.theme import icon
from hrgr_app.ui.widgets import ElidedLabel, text_label
from hrgr_app.ui.worklist.delegate import PADDING, StudyDelegate
from hrgr_app.ui.worklist.model import WorklistModel

_SEARCH_DELAY_MS = 120


class WorklistPanel(QFrame):
    study_chosen = Signal(int)

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.setObjectName("worklist")
        self.model = WorklistModel(background)
        self.model.loaded.connect(self._on_loaded)
        background.workspace_changed.connect(self.model.refresh)
        self._delegate = StudyDelegate(self.model, self)
        self.counts = ElidedLabel("muted")
        self.counts.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._search_delay = QTimer(self, singleShot=True, interval=_SEARCH_DELAY_MS)
        self._search_delay.timeout.connect(self._search)
        self.search = self._search_box()
        self.table = self._table()

        heading = QHBoxLayout()
        heading.addWidget(text_label(self.tr("Worklist"), "heading"))
        heading.addWidget(self.counts, 1)
        top = QVBoxLayout()
        top.setContentsMargins(12, 12, 12, 10)
        top.setSpacing(10)
        top.addLayout(heading)
        top.addWidget(self.search)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self.table, 1)

    def show_open(self, study_id: int) -> None:
        self._delegate.open_study = study_id
        if (row := self.model.row_of(study_id)) is not None:
            self.table.setCurrentIndex(self.model.index(row))
        self.table.viewport().update()

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _search_box(self) -> QLineEdit:
        box = QLineEdit(placeholderText=self.tr("Name, ID or accession"), maxLength=200)
        box.setAccessibleName(self.tr("Search the worklist"))
        box.setClearButtonEnabled(True)
        box.addAction(icon("mdi6.magnify", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        box.textChanged.connect(lambda: self._search_delay.start())
        box.returnPressed.connect(self._focus_results)
        _on_key(box, "Down", self._focus_results)
        _on_key(box, "Esc", box.clear)
        return box

    def _table(self) -> QTableView:
        # A list view lays out every row; a table with rows of one height does not.
        table = QTableView(showGrid=False)
        table.setTabKeyNavigation(False)
        table.setMouseTracking(True)
        table.setAccessibleName(self.tr("Worklist"))
        table.setModel(self.model)
        table.setItemDelegate(self._delegate)
        table.setSelectionMode(QTableView.SelectionMode.NoSelection)
        table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        table.horizontalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(
            2 * (self.fontMetrics().height() + PADDING + 2)
        )
        table.clicked.connect(self._choose)
        for key in ("Return", "Enter"):
            _on_key(table, key, lambda: self._choose(self.table.currentIndex()))
        return table

    def _search(self) -> None:
        self.model.set_search(self.search.text())
        self.table.scrollToTop()

    def _focus_results(self) -> None:
        self.table.setCurrentIndex(self.model.index(0))
        self.table.setFocus()

    def _choose(self, index: QModelIndex) -> None:
        if entry := self.model.entry(index.row()):
            self.study_chosen.emit(entry.study.id)

    def _on_loaded(self) -> None:
        if self.model.search.strip():
            text = self.tr("{} found").format(f"{self.model.rowCount():,}")
        else:
            text = self.tr("{} to read").format(f"{self.model.waiting:,}")
        self.counts.setText(text)


def _on_key(widget: QWidget, key: str, run: Callable[[], object]) -> None:
    """Only while the widget has the focus."""
    shortcut = QShortcut(QKeySequence(key), widget)
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(run)
