"""The table of templates, and that of one template's wordings, which can be dragged onto it."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QMimeData,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFont,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QTreeWidgetItem,
)

from hrgr_app.services.templates import Curation
from hrgr_app.ui.common.theme import colour, icon, icon_pixmap
from hrgr_app.ui.common.widgets import NUMBER_ALIGNMENT, Table, plain_tooltip, shape_table
from hrgr_app.ui.templates.labels import TemplateState, template_state
from hrgr_core.reports.provenance import Fate
from hrgr_core.reports.template_usage import TemplateStats
from hrgr_core.templates.wordings import abridged
from hrgr_core.translation import tr

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_FIRST_COUNT_COLUMN = 2
_FIRST_WARNING_COLUMN = 5
_FATES = tuple(Fate)
_HEADING_FLAGS = Qt.ItemFlag.NoItemFlags
_TEMPLATE_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
Section = tuple[str, Sequence[TemplateStats]]
"""A heading, and the templates under it."""
_TEXT_ALIGNMENT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_SELECTED = QStyle.StateFlag.State_Selected
_PADDING, _ICON = 9, 16
_Flag = QItemSelectionModel.SelectionFlag
_MIME_TYPE = "application/x-hrgr-wordings"
_Dragged = tuple[str, list[str]]


class TemplateTableModel(QAbstractTableModel):
    """The templates and their figures, as rows under headings."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[TemplateStats | str] = []
        """Each row is a template, or the text of a heading."""
        self._curation: Curation | None = None
        self._columns = [
            (tr("Template"), tr("The wording that drafts use")),
            (tr("Shortcut"), tr("Typed in a report, it expands to the wording")),
            (tr("Reports"), tr("Signed reports that say it, or whose draft did")),
            (tr("Drafted"), tr("Signed reports whose draft held it")),
            (tr("Kept"), tr("Signed as it was offered")),
            (tr("Edited"), tr("Changed or replaced before signing")),
            (tr("Deleted"), tr("Taken out before signing")),
        ]

    def show(self, sections: Sequence[Section], curation: Curation) -> None:
        self.beginResetModel()
        self._curation, self.rows = curation, []
        for title, listed in sections:
            if listed:
                self.rows += [f"{title} ({len(listed)})", *listed]
        self.endResetModel()

    def stats(self, row: int) -> TemplateStats | None:
        """Return the template in the row, or None for a heading."""
        found = self.rows[row] if 0 <= row < len(self.rows) else None
        return found if isinstance(found, TemplateStats) else None

    def text(self, row: int, column: int) -> str:
        stats = self.rows[row]
        if isinstance(stats, str):
            return "" if column else stats
        if column < _FIRST_COUNT_COLUMN:
            return stats.template.shortcut if column else stats.template.listed_as()
        usage = stats.usage
        counts = (len(stats.studies), usage.retrieved, *(usage.fates[fate] for fate in _FATES))
        return str(counts[column - _FIRST_COUNT_COLUMN] or "")

    def state(self, stats: TemplateStats) -> TemplateState | None:
        return template_state(stats.template, self._curation) if self._curation else None

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _Role.TextAlignmentRole and section >= _FIRST_COUNT_COLUMN:
            return NUMBER_ALIGNMENT
        title, explanation = self._columns[section]
        texts: dict[int, str] = {_Role.DisplayRole: title, _Role.ToolTipRole: explanation}
        return texts.get(role)

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return _HEADING_FLAGS if self.stats(index.row()) is None else _TEMPLATE_FLAGS

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == _Role.ToolTipRole and index.column() == 0 and (stats := self.stats(index.row())):
            state = self.state(stats)
            return plain_tooltip(stats.template.wording + (f"\n{state.text}" if state else ""))
        return None


class _TemplateDelegate(QStyledItemDelegate):
    """Paints the table of templates. The style sheet would take most of a search's time."""

    def __init__(self, templates: TemplateTableModel) -> None:
        super().__init__(templates)
        self._templates = templates

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        row, column, cell = index.row(), index.column(), option.rect
        stats, text = self._templates.stats(row), self._templates.text(row, column)
        if stats is None or option.state & _SELECTED:
            painter.fillRect(cell, colour("selected" if stats else "panel"))
        if not text:
            return
        area, font = cell.adjusted(_PADDING, 0, -_PADDING, 0), QFont(option.font)
        if stats is None:
            ink = "info"
            font.setBold(True)
        elif stats.template.is_in_use:
            ink = "warning" if column >= _FIRST_WARNING_COLUMN else "text"
        else:
            ink = "muted"
        if stats and column == 0:
            if state := self._templates.state(stats):
                icon = icon_pixmap(
                    state.icon, state.colour, _ICON, painter.device().devicePixelRatio()
                )
                painter.drawPixmap(area.left(), area.center().y() - _ICON // 2 + 1, icon)
            area.setLeft(area.left() + _ICON + 6)
        painter.setFont(font)
        painter.setPen(colour(ink))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(
            area, NUMBER_ALIGNMENT if column >= _FIRST_COUNT_COLUMN else _TEXT_ALIGNMENT, text
        )


class TemplateTable(QTableView):
    """The table of templates, onto which wordings can be dropped."""

    selection_changed = Signal()
    dropped = Signal(str, list, str)
    """Emitted with the source's id, its dragged wordings, and the target's id."""

    def __init__(self) -> None:
        super().__init__()
        self.templates = TemplateTableModel(self)
        self.setModel(self.templates)
        self.setItemDelegate(_TemplateDelegate(self.templates))
        shape_table(self, tr("Templates"), (0, 8, 7, 9, 5, 6, 7))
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
        return [stats for row in rows if (stats := self.templates.stats(row))]

    def fill(self, sections: Sequence[Section], curation: Curation, *, from_top: bool) -> None:
        """Show the sections. The selection stays, or passes to the template now in its place."""
        ids = {stats.template.id for stats in self.selected}
        row = 0 if from_top else max(self.currentIndex().row(), 0)
        scrolled = 0 if from_top else self.verticalScrollBar().value()
        self.templates.show(sections, curation)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        if not self.select(ids):
            near = (*range(row, len(self.templates.rows)), *range(row, 0, -1))
            stats = next(filter(None, map(self.templates.stats, near)), None)
            self.select([stats.template.id] if stats else [])
        if not self.selected:
            self.selection_changed.emit()

    def select(self, ids: Collection[str]) -> bool:
        """Select the templates, and return whether any of them is listed."""
        templates, selection = self.templates, QItemSelection()
        for row, stats in enumerate(templates.rows):
            if isinstance(stats, TemplateStats) and stats.template.id in ids:
                selection.select(
                    templates.index(row, 0), templates.index(row, templates.columnCount() - 1)
                )
        if selection.isEmpty():
            return False
        self.selectionModel().setCurrentIndex(selection.first().topLeft(), _Flag.NoUpdate)
        self.selectionModel().select(selection, _Flag.ClearAndSelect)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dragged_wordings(event.mimeData()) is not None)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # It scrolls near the edges.
        is_target = self._target(event) is not None
        self._highlight(self.rowAt(round(event.position().y())) if is_target else -1)
        event.setAccepted(is_target)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self._highlight(-1)

    def dropEvent(self, event: QDropEvent) -> None:
        self.stopAutoScroll()
        self._highlight(-1)
        dragged, target = _dragged_wordings(event.mimeData()), self._target(event)
        if dragged and target:
            # After a move, Qt would take the rows out before the library has changed.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.dropped.emit(*dragged, target)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area = self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            if not self.templates.rows:
                painter.setPen(colour("muted"))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, tr("No templates to show"))
            elif self._target_row >= 0:
                top = self.rowViewportPosition(self._target_row)
                painter.setPen(colour("info"))
                painter.drawRect(0, top, area.width() - 1, self.rowHeight(self._target_row) - 1)

    def _target(self, event: QDropEvent) -> str | None:
        dragged = _dragged_wordings(event.mimeData())
        stats = self.templates.stats(self.rowAt(round(event.position().y())))
        if dragged is None or stats is None or not stats.template.is_in_use:
            return None
        return None if stats.template.id == dragged[0] else stats.template.id

    def _highlight(self, row: int) -> None:
        self._target_row = row
        self.viewport().update()


class WordingTable(Table):
    """A template's wordings, which can be dragged to another template."""

    def __init__(self) -> None:
        super().__init__()
        self.set_columns(tr("Wordings"), {tr("Wordings"): 0, tr("Reports"): 7}, [1])
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragOnly)
        self._template_id = ""
        self._wordings: list[str] = []

    @property
    def selected(self) -> list[str]:
        return [self._wordings[row] for row in self.selected_rows()]

    def show_template(self, stats: TemplateStats) -> None:
        """List the leading wording first, and then the commonest."""
        template = stats.template
        kept = self.selected if template.id == self._template_id else []
        leading, *others = zip(template.wordings, stats.frequencies, strict=True)
        counted = [leading, *sorted(others, key=lambda pair: -pair[1])]
        self.clear()
        self._template_id, self._wordings = template.id, [wording for wording, _ in counted]
        for wording, frequency in counted:
            row = self.add_row(abridged(wording), frequency)
            leads = wording == template.wording
            row.setIcon(0, icon("mdi6.star", "info") if leads else icon("mdi6.drag", "faint"))
            row.setSelected(wording in kept)

    def mimeTypes(self) -> list[str]:
        return [_MIME_TYPE]

    def mimeData(self, items: Sequence[QTreeWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(_MIME_TYPE, msgspec.json.encode((self._template_id, self.selected)))
        return data


def _dragged_wordings(data: QMimeData) -> _Dragged | None:
    """Return the id of the template that wordings are dragged from, and those wordings."""
    if not data.hasFormat(_MIME_TYPE):
        return None
    return msgspec.json.decode(data.data(_MIME_TYPE).data(), type=_Dragged)
