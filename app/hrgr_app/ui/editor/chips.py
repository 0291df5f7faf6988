"""An entry of the checklist, and how it is drawn."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from hrgr_app.ui.theme import colour

if TYPE_CHECKING:
    from hrgr_app.ui.editor.checklist import Checklist

_Index = QModelIndex | QPersistentModelIndex
_PAD = 6


@dataclass(frozen=True)
class Entry:
    key: str
    """A finding's name, or a template's id."""
    title: str
    probability: float | None = None
    is_likely: bool = False
    is_template: bool = False


def percent(probability: float | None) -> str:
    """Never 0% or 100%, which no model knows."""
    if probability is None:
        return ""
    return "<1%" if probability < 0.01 else f"{min(probability, 0.99):.0%}"


class Chips(QStyledItemDelegate):
    """Entries flow like words, so that two dozen fit under the report on a small screen."""

    def __init__(self, checklist: "Checklist") -> None:
        super().__init__(checklist)
        self._list = checklist

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        metrics = self._list.fontMetrics()
        full = self._list.width() - self._list.verticalScrollBar().sizeHint().width() - 8
        if self._list.entries[index.row()] is None:
            return QSize(full, metrics.height() + 4)
        width = metrics.horizontalAdvance(index.data()) + metrics.height() + 2 * _PAD
        return QSize(min(width, full), metrics.height() + 7)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        entry, area = (
            self._list.entries[index.row()],
            QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5),
        )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._list.font())
        if entry is None:
            painter.setPen(colour("muted"))
            painter.drawText(area, Qt.AlignmentFlag.AlignBottom, index.data())
        else:
            has_focus = bool(option.state & QStyle.StateFlag.State_HasFocus)
            self._paint_chip(painter, area, entry, self._list.is_ticked(index.row()), has_focus)
        painter.restore()

    def _paint_chip(
        self, painter: QPainter, area: QRectF, entry: Entry, is_ticked: bool, has_focus: bool
    ) -> None:
        painter.setBrush(colour("accent" if is_ticked else "raised"))
        painter.setPen(colour("bright") if has_focus else painter.brush().color())
        painter.drawRoundedRect(area, 4, 4)
        side = area.height() * 0.48
        box = QRectF(area.left() + 4, area.center().y() - side / 2, side, side)
        painter.setPen(colour("bright" if is_ticked else "faint"))
        if is_ticked:
            corner = box.bottomLeft() * 0.62 + box.bottomRight() * 0.38
            painter.drawPolyline([(box.topLeft() + box.bottomLeft()) / 2, corner, box.topRight()])
        else:
            painter.drawRoundedRect(box, 1.5, 1.5)
        words = area.adjusted(side + 8, 0, -4, 0)
        painter.setPen(colour("bright" if is_ticked else "warning" if entry.is_likely else "text"))
        title = painter.fontMetrics().elidedText(
            entry.title, Qt.TextElideMode.ElideRight, int(words.width()) + 3
        )
        painter.drawText(words.adjusted(0, 0, 4, 0), Qt.AlignmentFlag.AlignVCenter, title)
        if not (is_ticked or entry.is_likely):
            painter.setPen(colour("muted"))
        painter.drawText(
            words,
            Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight,
            percent(entry.probability),
        )
