"""The labels, tables and buttons that pages and dialogs share.

Their text is always plain: Qt would otherwise take `<b>` in a patient's name for markup.
"""

import html
from collections.abc import Iterable, Sequence
from typing import TypeVar

from PySide6.QtCore import QDate, QItemSelectionModel, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDateEdit,
    QHeaderView,
    QLabel,
    QMenu,
    QPushButton,
    QSplitter,
    QTableView,
    QTreeView,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.commands import Command, key_names, without_mnemonic
from hrgr_app.ui.common.theme import coloured_sheet
from hrgr_resources import RESOURCES

_Widget = TypeVar("_Widget", bound=QWidget)
_Flag = QItemSelectionModel.SelectionFlag
NUMBER_ALIGNMENT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def text_label(text: str = "", role: str = "", *, wraps: bool = False) -> QLabel:
    """Return a plain-text label. `role` picks its look from the theme's style sheet."""
    label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    label.setText(text)
    label.setProperty("role", role)
    return label


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property by which the style sheet picks a widget's look, and apply that look."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def plain_tooltip(text: str) -> str:
    """Return a tooltip that shows the text as it is, never as markup."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


class ElidedLabel(QLabel):
    """A one-line label that shortens its text with an ellipsis, so it never widens the window."""

    def __init__(self, role: str = "", keeps: int = 0) -> None:
        """`keeps` is the number of characters that always stay visible."""
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self._keeps = keeps

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tooltip(text) if text else "")

    def sizeHint(self) -> QSize:
        return self._size_of(self.text())

    def minimumSizeHint(self) -> QSize:
        return self._size_of(self.text()[: self._keeps])

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)

    def _size_of(self, text: str) -> QSize:
        hint = super().sizeHint()
        margins = self.contentsMargins()
        width = self.fontMetrics().horizontalAdvance(text) + margins.left() + margins.right()
        return QSize(width + 2, hint.height())


def page_style() -> str:
    """Return the style sheet for a page or dialog that has tables and tabs."""
    return coloured_sheet(RESOURCES / "theme" / "pages.qss")


def named(widget: _Widget, name: str) -> _Widget:
    """Give a widget a name for screen readers, where no label stands beside it."""
    widget.setAccessibleName(name)
    return widget


def date_edit(name: str) -> QDateEdit:
    """Return a field for a day, written year first, which begins at today."""
    editor = named(QDateEdit(QDate.currentDate()), name)
    editor.setDisplayFormat("yyyy-MM-dd")
    editor.setButtonSymbols(QDateEdit.ButtonSymbols.NoButtons)
    editor.setKeyboardTracking(False)
    return editor


def paragraph(role: str = "", text: str = "") -> QLabel:
    """Return a plain-text label that wraps."""
    label = text_label(text, role, wraps=True)
    label.setMinimumWidth(1)  # Else a long word would widen the window.
    return label


def shape_table(table: QTreeView | QTableView, name: str, widths: Sequence[int]) -> None:
    """Set up a read-only table. `widths` are in characters; a column of 0 takes the rest."""
    table.setAccessibleName(name)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.setWordWrap(False)
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    header = table.header() if isinstance(table, QTreeView) else table.horizontalHeader()
    header.setStretchLastSection(False)
    header.setSectionsMovable(False)
    header.setSectionsClickable(False)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    for column, width in enumerate(widths):
        if width:
            header.resizeSection(column, table.fontMetrics().horizontalAdvance("0" * width) + 16)
        else:
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)


class Table(QTreeWidget):
    """A table of plain text and numbers. A cell that is cut off shows whole in its tooltip."""

    def set_columns(self, name: str, columns: dict[str, int], numbers: Sequence[int] = ()) -> None:
        """Set the columns' titles and widths. `numbers` are the indexes of those with counts."""
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setHeaderLabels(list(columns))
        shape_table(self, name, list(columns.values()))
        for column in numbers:
            self.headerItem().setTextAlignment(column, NUMBER_ALIGNMENT)

    def add_row(self, *cells: str | int) -> QTreeWidgetItem:
        row = QTreeWidgetItem([str(cell) for cell in cells])
        for column, cell in enumerate(cells):
            if isinstance(cell, int):
                row.setTextAlignment(column, NUMBER_ALIGNMENT)
            else:
                row.setToolTip(column, plain_tooltip(cell))
        self.addTopLevelItem(row)
        return row

    def shrink_to_rows(self) -> None:
        """Limit the height to that of the rows, which leaves the rest to other widgets."""
        self.ensurePolished()
        rows = self.topLevelItemCount() * max(self.sizeHintForRow(0), 0)
        self.setMaximumHeight(self.header().sizeHint().height() + rows + 2 * self.frameWidth() + 2)

    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def go_to(self, row: int) -> None:
        """Select a row, or the last one if there are fewer."""
        # With no flags given, a Ctrl key that is still held would leave the row unselected.
        index = self.model().index(min(row, self.topLevelItemCount() - 1), 0)
        self.selectionModel().setCurrentIndex(index, _Flag.ClearAndSelect | _Flag.Rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt's cursor is on the first row unseen, so Down would skip that row, or an only row.
        is_first_step = event.key() == Qt.Key.Key_Down and not self.selectedItems()
        if is_first_step and self.topLevelItemCount():
            self.go_to(max(self.currentIndex().row(), 0))
        else:
            super().keyPressEvent(event)


class ButtonRow(QWidget):
    """A row of buttons, each of which runs a command and is enabled with it."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._commands: list[Command] = []
        self._row = hbox(STRETCH, parent=self, margins=0)

    def add(self, command: Command, label: str, role: str = "") -> None:
        def run() -> None:
            if command.enabled_when():
                command.run()

        button = self.buttons[command.id] = QPushButton(label)
        button.setProperty("role", role)
        # The table keeps the focus, so that its keys go on working after a click.
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        keys = f" ({key_names(*command.keys)})" if command.keys else ""
        button.setToolTip(without_mnemonic(command.title).rstrip("…") + keys)
        button.clicked.connect(run)
        self._commands.append(command)
        self._row.insertWidget(self._row.count() - 1, button)

    def update_enabled(self) -> None:
        for command in self._commands:
            self.buttons[command.id].setEnabled(command.enabled_when())


def offer_on_right_click(table: QAbstractItemView, commands: Iterable[Command]) -> None:
    """Offer commands in a table's context menu."""
    offered = list(commands)

    def show(at: QPoint) -> None:
        menu = QMenu(table)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for command in offered:
            menu.addAction(command.title, command.run).setEnabled(command.enabled_when())
        menu.popup(table.viewport().mapToGlobal(at))

    table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    table.customContextMenuRequested.connect(show)


class Splitter(QSplitter):
    """A splitter whose position is kept in the reader's settings, under a name that is stored."""

    def __init__(
        self, name: str, orientation: Qt.Orientation = Qt.Orientation.Horizontal, handle: int = 1
    ) -> None:
        super().__init__(orientation, childrenCollapsible=False, handleWidth=handle)
        self.setting_name = f"layout.{name}.1"


class SideBySide(Splitter):
    """A splitter with a list on the left, and the selected item on the right."""

    def place(self, left: QWidget, right: QWidget) -> None:
        self.addWidget(left)
        self.addWidget(right)
        self.setSizes([6000, 4000])


class LazyPage(QWidget):
    """A page that builds its content when it is first shown."""

    built = Signal(QWidget)

    def __init__(self) -> None:
        super().__init__()
        self._column = vbox(parent=self, margins=0)

    def build(self) -> None:
        if not self._column.count():
            content = self._make_content()
            self._column.addWidget(content)
            self.built.emit(content)
            content.show()
            self._column.activate()

    def showEvent(self, event: QShowEvent) -> None:
        self.build()

    def _make_content(self) -> QWidget:
        raise NotImplementedError
