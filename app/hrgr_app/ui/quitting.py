"""Closing the window only once its text is saved, or once the reader has agreed to lose it."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from hrgr_app.ui.reading.view import ReadingView


class Quitting(QObject):
    def __init__(self, window: QWidget, reading: ReadingView) -> None:
        super().__init__(window)
        self._window = window
        self._reading = reading
        self._may_lose_text = False

    def may_close(self) -> bool:
        """If not, the text is saved first, and the window is then asked to close again."""
        self._reading.panel.form.commit_composition()
        autosave = self._reading.session.autosave
        if autosave.is_idle or self._may_lose_text:
            return True
        autosave.flush(lambda is_saved: self._window.close() if is_saved else self._ask())
        return False

    def _ask(self) -> None:
        question = self.tr(
            "The report is not saved. If you quit now, your latest changes are lost."
        )
        box = QMessageBox(
            QMessageBox.Icon.Warning, self.tr("Not saved"), question, parent=self._window
        )
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDefaultButton(box.addButton(self.tr("Stay"), QMessageBox.ButtonRole.RejectRole))
        leave = box.addButton(self.tr("Quit anyway"), QMessageBox.ButtonRole.DestructiveRole)
        leave.clicked.connect(self._quit_anyway, Qt.ConnectionType.QueuedConnection)
        box.open()

    def _quit_anyway(self) -> None:
        self._may_lose_text = True
        self._window.close()
