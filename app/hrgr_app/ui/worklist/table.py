"""The rows of the worklist, with a cursor that stays on its study when they change places."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from hrgr_app.ui.worklist.delegate import StudyDelegate, row_height
from hrgr_app.ui.worklist.model import WorklistModel
from hrgr_core.translation import tr
from hrgr_db.worklist import WorklistEntry

_RETURNING_FOCUS = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)


class StudyTable(QTableView):
    """Not a list view, which lays out every row; a table with rows of one height does not."""

    study_chosen = Signal(int)

    def __init__(self, rows: WorklistModel) -> None:
        super().__init__(showGrid=False)
        self._rows = rows
        self._cursor_study: int | None = None
        self.takes_enter = False
        """Whether the reader came by key. After a click, Enter may be a dictated "new line"."""
        self.delegate = StudyDelegate(rows, self)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setAccessibleName(tr("Worklist"))
        self.setModel(rows)
        self.setItemDelegate(self.delegate)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(row_height(self.fontMetrics()))
        self.clicked.connect(self._choose)
        self.selectionModel().currentChanged.connect(self._note_cursor)
        rows.loaded.connect(self._return_to_cursor)

    def current_entry(self) -> WorklistEntry | None:
        return self._rows.entry(self.currentIndex().row())

    def show_open(self, study_id: int) -> None:
        for changed in filter(None, (self.delegate.open_study, study_id)):
            if (row := self._rows.row_of(changed)) is not None:
                self.update(self._rows.index(row))
        self.delegate.open_study = study_id
        if row is not None:
            self.setCurrentIndex(self._rows.index(row))
        self._cursor_study = study_id

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() not in _RETURNING_FOCUS:
            self.takes_enter = event.reason() != Qt.FocusReason.MouseFocusReason

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.takes_enter = False
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, row = event.key(), self.currentIndex().row()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentIndex())
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            last = self._rows.rowCount() - 1
            self.setCurrentIndex(self._rows.index(0 if key == Qt.Key.Key_Home else last))
        else:
            super().keyPressEvent(event)
        self.takes_enter |= row != self.currentIndex().row()

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row."""

    def _choose(self, index: QModelIndex) -> None:
        if entry := self._rows.entry(index.row()):
            self.study_chosen.emit(entry.study.id)

    def _note_cursor(self) -> None:
        entry = self.current_entry()
        self._cursor_study = entry.study.id if entry else None

    def _return_to_cursor(self) -> None:
        row = None if self._cursor_study is None else self._rows.row_of(self._cursor_study)
        if row is not None and row != self.currentIndex().row():
            self.setAutoScroll(self.hasFocus())
            self.setCurrentIndex(self._rows.index(row))
            self.setAutoScroll(True)
