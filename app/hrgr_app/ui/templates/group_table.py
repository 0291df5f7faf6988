"""The table of groups, onto which wordings can be dropped."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QTableView

from hrgr_app.services.templates import Curation
from hrgr_app.ui.controls import shape_table
from hrgr_app.ui.templates.group_delegate import GroupDelegate
from hrgr_app.ui.templates.group_model import GroupModel, Section
from hrgr_app.ui.templates.wording_table import dragged_wordings
from hrgr_app.ui.theme import colour
from hrgr_core.templates.usage import TemplateStats
from hrgr_core.translation import tr

_Flag = QItemSelectionModel.SelectionFlag


class GroupTable(QTableView):
    selection_changed = Signal()
    dropped = Signal(str, list, str)
    """The source's id, its wordings, and the target's id."""

    def __init__(self) -> None:
        super().__init__()
        self.groups = GroupModel(self)
        self.setModel(self.groups)
        self.setItemDelegate(GroupDelegate(self.groups))
        shape_table(self, tr("Groups"), (0, 8, 7, 9, 5, 6, 7))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setAcceptDrops(True)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.selectionModel().selectionChanged.connect(self.selection_changed)
        self._target_row = -1

    @property
    def selected(self) -> list[TemplateStats]:
        ranges = self.selectionModel().selection().toList()
        rows = sorted({row for each in ranges for row in range(each.top(), each.bottom() + 1)})
        return [entry for row in rows if (entry := self.groups.entry(row))]

    def fill(self, sections: Sequence[Section], curation: Curation, *, from_top: bool) -> None:
        """The selection stays; where its groups have gone, it passes to the one in their place."""
        ids = {entry.template.id for entry in self.selected}
        row = 0 if from_top else max(self.currentIndex().row(), 0)
        scrolled = 0 if from_top else self.verticalScrollBar().value()
        self.groups.show(sections, curation)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        if not self.select(ids):
            near = (*range(row, len(self.groups.rows)), *range(row, 0, -1))
            entry = next(filter(None, map(self.groups.entry, near)), None)
            self.select([entry.template.id] if entry else [])
        if not self.selected:
            self.selection_changed.emit()

    def select(self, ids: Collection[str]) -> bool:
        """Whether any of them is listed."""
        groups, selection = self.groups, QItemSelection()
        for row, entry in enumerate(groups.rows):
            if isinstance(entry, TemplateStats) and entry.template.id in ids:
                selection.select(groups.index(row, 0), groups.index(row, groups.columnCount() - 1))
        if selection.isEmpty():
            return False
        self.selectionModel().setCurrentIndex(selection.first().topLeft(), _Flag.NoUpdate)
        self.selectionModel().select(selection, _Flag.ClearAndSelect)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dragged_wordings(event.mimeData()) is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # It scrolls near the edges.
        is_target = self._target(event) is not None
        self._mark(self.rowAt(round(event.position().y())) if is_target else -1)
        event.setAccepted(is_target)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self._mark(-1)

    def dropEvent(self, event: QDropEvent) -> None:
        self.stopAutoScroll()
        self._mark(-1)
        dragged, target = dragged_wordings(event.mimeData()), self._target(event)
        if dragged and target:
            # After a move, Qt would take the rows out before the library has changed.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.dropped.emit(*dragged, target)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area = self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            if not self.groups.rows:
                painter.setPen(colour("muted"))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, tr("No groups to show"))
            elif self._target_row >= 0:
                top = self.rowViewportPosition(self._target_row)
                painter.setPen(colour("info"))
                painter.drawRect(0, top, area.width() - 1, self.rowHeight(self._target_row) - 1)

    def _target(self, event: QDropEvent) -> str | None:
        dragged = dragged_wordings(event.mimeData())
        entry = self.groups.entry(self.rowAt(round(event.position().y())))
        if dragged is None or entry is None or not entry.template.is_in_use:
            return None
        return None if entry.template.id == dragged[0] else entry.template.id

    def _mark(self, row: int) -> None:
        self._target_row = row
        self.viewport().update()
