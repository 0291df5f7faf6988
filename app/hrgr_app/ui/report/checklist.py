"""The findings as things to tick. It only shows and asks: the report's text is what is true."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QListView,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from hrgr_app.ui.theme import colour
from hrgr_app.ui.widgets import plain_tooltip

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

    @property
    def chance(self) -> str:
        """Never 0% or 100%, which no model knows."""
        if self.probability is None:
            return ""
        return "<1%" if self.probability < 0.01 else f"{min(self.probability, 0.99):.0%}"


Group = tuple[str, Sequence[Entry]]
"""Under its heading."""


class Checklist(QListWidget):
    toggled = Signal(object, bool)
    """An `Entry`, and whether it is to be ticked."""
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("checklist")
        self.setAccessibleName(self.tr("Findings checklist"))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_Chips(self))
        self.entries: list[Entry | None] = []
        """By row; None for a heading."""
        self._groups: Sequence[Group] = ()

    def show_groups(self, groups: Sequence[Group]) -> None:
        if groups == self._groups:
            return
        current, self._groups = self.current(), groups
        self.clear()
        self.entries = []
        for heading, entries in groups:
            if entries:
                self.entries += [None, *entries]
                QListWidgetItem(heading, self).setFlags(Qt.ItemFlag.NoItemFlags)
            for entry in entries:
                item = QListWidgetItem(f"{entry.title} {entry.chance}".strip(), self)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, heading)
                item.setCheckState(Qt.CheckState.Unchecked)
                if entry.is_template:
                    item.setToolTip(plain_tooltip(entry.title))
                if current and current.key == entry.key and self.hasFocus():
                    self.setCurrentItem(item)

    def show_ticks(self, ticked: Collection[Entry]) -> None:
        for row, entry in enumerate(self.entries):
            if entry:
                self.item(row).setCheckState(
                    Qt.CheckState.Checked if entry in ticked else Qt.CheckState.Unchecked
                )

    def current(self) -> Entry | None:
        return self.entries[self.currentRow()] if self.currentRow() >= 0 else None

    def is_ticked(self, row: int) -> bool:
        return self.item(row).checkState() == Qt.CheckState.Checked

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.keyboardSearch("")  # The next letters begin another name.
            if not event.isAutoRepeat():
                self._toggle(self.currentRow())
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._toggle(self.indexAt(event.position().toPoint()).row())

    def _toggle(self, row: int) -> None:
        if row >= 0 and (entry := self.entries[row]):
            self.toggled.emit(entry, not self.is_ticked(row))


class _Chips(QStyledItemDelegate):
    """Entries flow like words, so that two dozen fit under the report on a small screen."""

    def __init__(self, checklist: Checklist) -> None:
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
            words, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, entry.chance
        )
