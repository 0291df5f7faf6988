"""Closing the window only once its work is saved, or once the reader has agreed to lose it."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from hrgr_app.ui.common.dialogs import message_box
from hrgr_core.translation import tr

_SAVE_TIMEOUT_MS = 3000


class Saver(Protocol):
    """Something that saves work in the background."""

    @property
    def is_idle(self) -> bool: ...

    def flush(self, then: Callable[[bool], object], /) -> None:
        """Save now, and call `then` with whether that succeeded."""


class Copier(Protocol):
    """Something that can write unsaved text to a file.

    Each `then` is called with the reason for a failure, or with an empty text after success.
    """

    def keep(self, then: Callable[[str], object], /) -> None: ...

    def save_as(self, then: Callable[[str], object], /) -> None: ...


class CloseGuard(QObject):
    """Holds the window open until a `Saver` has saved, and asks the reader if it cannot."""

    def __init__(
        self, widget: QWidget, saver: Saver, question: str, copier: Copier | None = None
    ) -> None:
        """`widget` is any widget of the window, and `question` says what would be lost."""
        super().__init__(widget)
        self._widget = widget
        self._saver = saver
        self._question = question
        self._copier = copier
        self._may_lose = False
        self._is_quitting = False
        """Whether the reader has asked to quit, and has not chosen to stay."""
        self._box: QMessageBox | None = None
        # A save can wait long for a lock, so the reader is asked after a few seconds.
        self._timeout = QTimer(self, singleShot=True, interval=_SAVE_TIMEOUT_MS)
        self._timeout.timeout.connect(self._on_not_saved)

    def may_close(self) -> bool:
        """Return whether the window may close now. If not, save, and then close it again."""
        if self._saver.is_idle or self._may_lose:
            return True
        if not self._is_quitting:
            self._is_quitting = True
            self._timeout.start()
            self._saver.flush(self._on_flushed)
        return False

    def _on_flushed(self, is_saved: bool) -> None:
        was_in_time = self._timeout.isActive()
        self._timeout.stop()
        if is_saved and self._is_quitting:
            self._is_quitting = False
            if self._box:
                self._box.done(0)
            self._widget.window().close()
        elif was_in_time:
            self._on_not_saved()

    def _on_not_saved(self) -> None:
        if self._copier:
            self._copier.keep(self._on_kept)
        else:
            self._ask(self._question)

    def _on_kept(self, failure: str) -> None:
        kept = tr(
            "The report is not saved. A copy of your text is kept in the workspace, "
            "and will be offered when you start HRGR again."
        )
        self._ask(self._question if failure else kept)

    def _ask(self, question: str, failure: str = "") -> None:
        if self._box or not self._is_quitting:
            return
        box = self._box = message_box(self._widget.window(), tr("Not saved"), question)
        box.setIcon(QMessageBox.Icon.Warning)
        box.setInformativeText(failure)
        roles = QMessageBox.ButtonRole
        box.setDefaultButton(box.addButton(tr("Stay"), roles.RejectRole))
        leave = box.addButton(tr("Quit anyway"), roles.DestructiveRole)
        leave.clicked.connect(self._quit_anyway, Qt.ConnectionType.QueuedConnection)
        if self._copier:
            copy = box.addButton(tr("Save a copy and quit…"), roles.AcceptRole)
            copy.clicked.connect(self._save_copy, Qt.ConnectionType.QueuedConnection)
        box.finished.connect(self._on_answered)
        box.open()

    def _on_answered(self) -> None:
        box, self._box, self._is_quitting = self._box, None, False
        if box and box.clickedButton() is box.defaultButton():
            # A reader who stays is asked again about anything that they had agreed to lose.
            for each in self._widget.window().findChildren(CloseGuard):
                each._may_lose = False

    def _save_copy(self) -> None:
        if self._copier:
            self._copier.save_as(self._on_copied)

    def _on_copied(self, failure: str) -> None:
        if failure:
            self._is_quitting = True
            self._ask(self._question, tr("The copy could not be written. {}").format(failure))
        else:
            self._quit_anyway()

    def _quit_anyway(self) -> None:
        self._may_lose = True
        self._widget.window().close()
