"""The checklist of findings under the report."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRectF,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QListView,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_app.ui.editor.editor import is_unspaced
from hrgr_core.translation import tr

_Index = QModelIndex | QPersistentModelIndex
_PAD = 6
_TYPING_PAUSE_MS = 1500


@dataclass(frozen=True)
class ChecklistItem:
    """A finding, or one of the site's own templates, that can be ticked."""

    key: str
    """A finding's name, or a template's id."""
    title: str
    probability: float | None = None
    is_likely: bool = False
    is_template: bool = False


Group = tuple[str, Sequence[ChecklistItem]]


class Checklist(QListWidget):
    """A list of findings to tick. It only asks for a tick, and shows what the report states."""

    toggled = Signal(object, bool)
    """Emitted with a `ChecklistItem`, and whether it is to be ticked."""
    left = Signal()
    clicked_on = Signal()

    takes_letters = True
    """Letters search it, since it gets the focus only by its key, not by a click or Tab."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("checklist")
        self.setAccessibleName(tr("Findings checklist"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_ChipDelegate(self))
        self.chips: list[ChecklistItem | None] = []
        """The item in each row, or None for a heading."""
        self._groups: Sequence[Group] = ()
        self._ticked_rows: set[int] = set()
        self._search = ""
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.currentRowChanged.connect(self._allow_input_method, Qt.ConnectionType.QueuedConnection)

    def show_groups(self, groups: Sequence[Group]) -> None:
        if groups == self._groups:
            return
        current, self._groups = self.current(), groups
        self.clear()
        self.chips, self._ticked_rows = [], set()
        for heading, chips in groups:
            if chips:
                self.chips += [None, *chips]
                QListWidgetItem(heading, self).setFlags(Qt.ItemFlag.NoItemFlags)
            for chip in chips:
                item = QListWidgetItem(f"{chip.title} {percent(chip.probability)}".strip(), self)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, heading)
                item.setCheckState(Qt.CheckState.Unchecked)
                if chip.is_template:
                    item.setToolTip(plain_tooltip(chip.title))
                if current and current.key == chip.key and self.hasFocus():
                    self.setCurrentItem(item)
        # Qt would lay out and repaint later, and leave the last patient's ticks up till then.
        self.executeDelayedItemsLayout()

    def show_ticks(self, ticked: Collection[ChecklistItem]) -> None:
        rows = {row for row, chip in enumerate(self.chips) if chip in ticked}
        changed, self._ticked_rows = rows ^ self._ticked_rows, rows
        for row in changed:
            state = Qt.CheckState.Checked if row in rows else Qt.CheckState.Unchecked
            self.item(row).setCheckState(state)

    def current(self) -> ChecklistItem | None:
        return self.chips[self.currentRow()] if self.currentRow() >= 0 else None

    def chip_at(self, point: QPoint) -> ChecklistItem | None:
        row = self.indexAt(point).row()
        return self.chips[row] if row >= 0 else None

    def is_ticked(self, row: int) -> bool:
        return self.item(row).checkState() == Qt.CheckState.Checked

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_space = event.key() == Qt.Key.Key_Space
        if is_space and self._typing.isActive() and self._name_continues_after_space():
            self.keyboardSearch(" ")
        elif is_space or event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._typing.stop()
            if not event.isAutoRepeat():
                self._toggle(self.currentRow())
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Find an item by any word of its name. Without a match, nothing can be ticked."""
        self._search = (self._search if self._typing.isActive() else "") + search.casefold()
        self._typing.start()
        self.setCurrentRow(next(iter(self._rows_with(self._search)), -1))

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        """Search for each composed word by itself, since composing outlasts the typing pause."""
        if entered := event.commitString().strip():
            self._typing.stop()
            self.keyboardSearch(entered)
            self._typing.stop()
        event.accept()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._allow_input_method()

    def _allow_input_method(self) -> None:
        """Turn the input method on again, since Qt turns it off at each move in the list."""
        is_needed = any(is_unspaced(chip.title[0]) for chip in self.chips if chip)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, is_needed)

    def _name_continues_after_space(self) -> bool:
        """Return whether a space is part of the name, as after "pleural", which begins two."""
        return len(self._rows_with(f"{self._search} ")) > 1

    def _rows_with(self, words: str) -> list[int]:
        """Return the rows whose titles have these words, those that begin with them first."""
        titles = ((row, f" {e.title.casefold()}") for row, e in enumerate(self.chips) if e)
        sought = words if any(map(is_unspaced, words)) else f" {words}"
        found = [(title.find(sought), row) for row, title in titles]
        return [row for _, row in sorted((at > 1, row) for at, row in found if at >= 0)]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self.clicked_on.emit()
        if event.button() == Qt.MouseButton.LeftButton:
            self._toggle(self.indexAt(event.position().toPoint()).row())

    def _toggle(self, row: int) -> None:
        if row >= 0 and (chip := self.chips[row]):
            self.toggled.emit(chip, not self.is_ticked(row))


def percent(probability: float | None) -> str:
    """Format a probability, never as 0% or 100%, which no model can know."""
    if probability is None:
        return ""
    return "<1%" if probability < 0.01 else f"{min(probability, 0.99):.0%}"


class _ChipDelegate(QStyledItemDelegate):
    """Draws items as chips that flow like words, so that two dozen fit on a small screen."""

    def __init__(self, checklist: Checklist) -> None:
        super().__init__(checklist)
        self._list = checklist

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        metrics = self._list.fontMetrics()
        full = self._list.width() - self._list.verticalScrollBar().sizeHint().width() - 8
        if self._list.chips[index.row()] is None:
            return QSize(full, metrics.height() + 4)
        width = metrics.horizontalAdvance(index.data()) + metrics.height() + 2 * _PAD
        return QSize(min(width, full), metrics.height() + 7)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        chip, area = (
            self._list.chips[index.row()],
            QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5),
        )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._list.font())
        if chip is None:
            painter.setPen(colour("muted"))
            painter.drawText(area, Qt.AlignmentFlag.AlignBottom, index.data())
        else:
            has_focus = bool(option.state & QStyle.StateFlag.State_HasFocus)
            self._paint_chip(painter, area, chip, self._list.is_ticked(index.row()), has_focus)
        painter.restore()

    def _paint_chip(
        self,
        painter: QPainter,
        area: QRectF,
        chip: ChecklistItem,
        is_ticked: bool,
        has_focus: bool,
    ) -> None:
        painter.setBrush(colour("accent" if is_ticked else "raised"))
        if has_focus:
            painter.setPen(colour("bright"))
            painter.drawRoundedRect(area, 4, 4)
        else:  # Filling is far quicker than drawing an outline in the same colour.
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawRoundedRect(area.adjusted(-0.5, -0.5, 0.5, 0.5), 4.5, 4.5)
        side = area.height() * 0.48
        box = QRectF(area.left() + 4, area.center().y() - side / 2, side, side)
        painter.setPen(colour("bright" if is_ticked else "faint"))
        if is_ticked:
            corner = box.bottomLeft() * 0.62 + box.bottomRight() * 0.38
            painter.drawPolyline([(box.topLeft() + box.bottomLeft()) / 2, corner, box.topRight()])
        else:
            painter.drawRoundedRect(box, 1.5, 1.5)
        words = area.adjusted(side + 8, 0, -4, 0)
        painter.setPen(colour("bright" if is_ticked else "warning" if chip.is_likely else "text"))
        title = painter.fontMetrics().elidedText(
            chip.title, Qt.TextElideMode.ElideRight, int(words.width()) + 3
        )
        painter.drawText(words.adjusted(0, 0, 4, 0), Qt.AlignmentFlag.AlignVCenter, title)
        if not (is_ticked or chip.is_likely):
            painter.setPen(colour("muted"))
        painter.drawText(
            words,
            Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight,
            percent(chip.probability),
        )
