"""Telling the radiologist whether their text is safe."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from hrgr_app.services.failures import describe_failure
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.notices import Level, Notice
from hrgr_app.ui.reading.autosave import SaveState
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.reading.spare_copy import sections_on_screen
from hrgr_core.translation import tr
from hrgr_db.errors import StaleReportError, StorageError


class SaveStatus(QObject):
    def __init__(self, session: ReadingSession, panel: ReportPanel) -> None:
        super().__init__(panel)
        self._session = session
        self._panel = panel
        session.autosave.state_changed.connect(self._show)

    def copy_report(self) -> None:
        texts = sections_on_screen(self._panel).values()
        QGuiApplication.clipboard().setText("\n\n".join(filter(None, texts)))

    def _show(self) -> None:
        autosave = self._session.autosave
        words = {
            SaveState.UNTOUCHED: "",
            SaveState.UNSAVED: tr("Saving…"),
            SaveState.SAVED: tr("Saved"),
            SaveState.FAILED: tr("Not saved"),
        }
        self._panel.save_status.setText(words[autosave.state])
        self._panel.notices.put(
            "saving", *([self._notice(autosave.error)] if autosave.error else [])
        )

    def _notice(self, error: Exception) -> Notice:
        text = tr("Your text is not saved. {}").format(describe_failure(error))
        if isinstance(error, StorageError):  # The notice at the top names the file.
            text = tr("Your text is not saved: {}.").format(error.cause)
        if isinstance(error, StaleReportError):
            if self._session.autosave.is_in_history:
                text = tr("{} Your text is kept in the report's history.").format(error)
            return Notice(Level.ERROR, text, tr("Copy mine, show theirs"), self._give_way)
        return Notice(Level.ERROR, text, tr("Copy my text"), self.copy_report)

    def _give_way(self) -> None:
        self.copy_report()
        self._session.autosave.keep_displaced()
        self._session.discard_and_reload()
        self._session.told.emit(tr("Your text is on the clipboard."))
