"""Closing the window only once its work is saved, or once the reader has agreed to lose it."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget


class Saver(Protocol):
    @property
    def is_idle(self) -> bool: ...

    def flush(self, then: Callable[[bool], object], /) -> None: ...


class Quitting(QObject):
    def __init__(self, widget: QWidget, saver: Saver, question: str) -> None:
        """`widget` is anything in the window; `question` says what would be lost."""
        super().__init__(widget)
        self._widget = widget
        self._saver = saver
        self._question = question
        self._may_lose = False

    def may_close(self) -> bool:
        """If not, the work is saved first, and the window is then asked to close again."""
        if self._saver.is_idle or self._may_lose:
            return True
        window = self._widget.window()
        self._saver.flush(lambda is_saved: window.close() if is_saved else self._ask(window))
        return False

    def _ask(self, window: QWidget) -> None:
        box = QMessageBox(
            QMessageBox.Icon.Warning, self.tr("Not saved"), self._question, parent=window
        )
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDefaultButton(box.addButton(self.tr("Stay"), QMessageBox.ButtonRole.RejectRole))
        leave = box.addButton(self.tr("Quit anyway"), QMessageBox.ButtonRole.DestructiveRole)
        leave.clicked.connect(self._quit_anyway, Qt.ConnectionType.QueuedConnection)
        box.open()

    def _quit_anyway(self) -> None:
        self._may_lose = True
        self._widget.window().close()
