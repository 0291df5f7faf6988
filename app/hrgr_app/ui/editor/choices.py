"""A short list under the text cursor.

It is a child of the window and never takes the focus, so that input methods, dead keys and
dictation go on reaching the editor while it is open.
"""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextEdit

from hrgr_app.ui.editor.style import report_style

_WIDEST = 560


class ChoiceList(QListWidget):
    def __init__(self, editor: QTextEdit) -> None:
        super().__init__(editor)
        self.setObjectName("choices")
        self.setStyleSheet(report_style())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.was_moved_in = False
        self._editor = editor
        self._actions: list[Callable[[], object]] = []
        self.itemClicked.connect(lambda item: self.choose(self.row(item)))
        self.hide()

    def offer(
        self, choices: Sequence[tuple[str, Callable[[], object]]], hint: str, current: int | None
    ) -> None:
        self.clear()
        self._actions, self.was_moved_in = [action for _, action in choices], False
        self.addItems([text for text, _ in choices])
        footer = QListWidgetItem(hint, self)
        footer.setFlags(Qt.ItemFlag.NoItemFlags)
        self.setCurrentRow(-1 if current is None else current)
        self._place()
        self._announce()

    def texts(self) -> list[str]:
        return (
            [] if self.isHidden() else [self.item(row).text() for row in range(len(self._actions))]
        )

    def step(self, rows: int) -> None:
        self.was_moved_in = True
        self.setCurrentRow((max(self.currentRow(), min(-rows, 0)) + rows) % len(self._actions))
        self._announce()

    def choose(self, row: int) -> None:
        if 0 <= row < len(self._actions):
            self.hide()
            self._actions[row]()

    def _place(self) -> None:
        window = self._editor.window()
        if self.parent() is not window:
            self.setParent(window)
        self.ensurePolished()
        width = min(self.sizeHintForColumn(0) + 12, _WIDEST, window.width())
        height = sum(map(self.sizeHintForRow, range(self.count()))) + 2 * self.frameWidth()
        cursor = self._editor.textCursor()
        cursor.setPosition(cursor.selectionStart())
        line = self._editor.cursorRect(cursor)
        line.moveTopLeft(self._editor.viewport().mapTo(window, line.topLeft()))
        has_room_below = line.bottom() + 3 + height <= window.height()
        top = line.bottom() + 3 if has_room_below else line.top() - height - 3
        self.move(QPoint(max(min(line.left(), window.width() - width - 6), 0), top))
        self.resize(width, height)
        self.show()
        self.raise_()

    def _announce(self) -> None:
        """A screen reader follows the focus, which stays in the editor."""
        if QAccessible.isActive() and self.currentRow() >= 0:
            event = QAccessibleAnnouncementEvent(self._editor, self.currentItem().text())
            QAccessible.updateAccessibility(event)
