"""Paints the table of groups. Through the style sheet, that takes most of a search's time."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from hrgr_app.ui.controls import NUMBER_ALIGNMENT
from hrgr_app.ui.templates.group_model import FIRST_CORRECTION, FIRST_NUMBER, GroupModel
from hrgr_app.ui.theme import colour, symbol

_TEXT_ALIGNMENT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_SELECTED = QStyle.StateFlag.State_Selected
_PADDING, _ICON = 9, 16


class GroupDelegate(QStyledItemDelegate):
    def __init__(self, groups: GroupModel) -> None:
        super().__init__(groups)
        self._groups = groups

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        row, column, cell = index.row(), index.column(), option.rect
        entry, text = self._groups.entry(row), self._groups.text(row, column)
        if entry is None or option.state & _SELECTED:
            painter.fillRect(cell, colour("selected" if entry else "panel"))
        if not text:
            return
        area, font = cell.adjusted(_PADDING, 0, -_PADDING, 0), QFont(option.font)
        if entry is None:
            ink = "info"
            font.setBold(True)
        elif entry.template.is_in_use:
            ink = "warning" if column >= FIRST_CORRECTION else "text"
        else:
            ink = "muted"
        if entry and column == 0:
            if state := self._groups.state(entry):
                icon = symbol(state.icon, state.colour, _ICON, painter.device().devicePixelRatio())
                painter.drawPixmap(area.left(), area.center().y() - _ICON // 2 + 1, icon)
            area.setLeft(area.left() + _ICON + 6)
        painter.setFont(font)
        painter.setPen(colour(ink))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(
            area, NUMBER_ALIGNMENT if column >= FIRST_NUMBER else _TEXT_ALIGNMENT, text
        )
