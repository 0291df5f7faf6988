"""Text that is not yet saved: telling the radiologist so, and keeping a copy of it in a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.crash_recovery import unsaved_file, unsaved_text, write_unsaved_text
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import file_dialog
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.autosave import SaveState
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr
from hrgr_db.errors import StaleReportError, StorageError

_OVERDUE_MS = 1700  # Later than an ordinary save, and within the 2 s that a crash may cost.
_Callback = Callable[[str], object]
"""A callback that takes the reason for a failure, or "" after success."""


class SaveStatus(QObject):
    """Shows whether the report is saved, and offers a way out when it cannot be."""

    def __init__(self, notifier: Notifier, session: ReadingSession, panel: ReportPanel) -> None:
        super().__init__(panel)
        self._notifier = notifier
        self._document = session.document
        self._session = session
        self._panel = panel
        session.autosave.state_changed.connect(self._show)

    def copy_report(self) -> None:
        """Put the text that is being written on the clipboard."""
        texts = _sections_being_written(self._document).values()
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
        self._notifier.put("saving", *([self._notice(autosave.error)] if autosave.error else []))

    def _notice(self, error: Exception) -> Notice:
        text = tr("Your text is not saved. {}").format(describe_failure(error))
        if isinstance(error, StorageError):  # The notice at the top names the file.
            text = tr("Your text is not saved: {}.").format(error.cause)
        if isinstance(error, StaleReportError):
            if self._session.autosave.is_in_history:
                text = tr("{} Your text is kept in the report's history.").format(error)
            return Notice(Level.ERROR, text, tr("Copy mine, show theirs"), self._show_stored_report)
        return Notice(Level.ERROR, text, tr("Copy my text"), self.copy_report)

    def _show_stored_report(self) -> None:
        self.copy_report()
        self._session.autosave.keep_displaced()
        self._session.discard_and_reload()
        self._notifier.show_status(tr("Your text is on the clipboard."))


class RecoveryCopy(QObject):
    """Keeps the text on screen in a file for as long as the database does not take it."""

    def __init__(
        self,
        workspace: Workspace,
        events: WorkspaceEvents,
        session: ReadingSession,
        panel: ReportPanel,
    ) -> None:
        super().__init__(panel)
        self.file = unsaved_file(workspace, session.lease.holder.token)
        self._autosave = session.autosave
        self._document = session.document
        self._panel = panel
        self._sent = ""
        """What `file` holds or is about to, unless that fails."""
        self._may_exist = False
        # Its own queue, as the database's may be waiting for a lock.
        self._queue = TaskQueue("spare copy", self)
        self._overdue = QTimer(self, interval=_OVERDUE_MS)
        self._overdue.timeout.connect(self._keep_if_changed)
        self._autosave.saved.connect(self._overdue.stop)
        for change in (self._autosave.state_changed, self._autosave.saved):
            change.connect(self._follow)
        events.about_to_close.connect(self._queue.close)

    def keep(self, then: _Callback) -> None:
        """Write the copy in the workspace, where the next start finds it."""
        self._sent, self._may_exist = self._text(), True

        def on_outcome(failure: str) -> None:
            if failure:
                self._sent = ""
            then(failure)

        self._write(self.file, self._sent, on_outcome)

    def save_as(self, then: _Callback) -> None:
        """Write a copy where the reader chooses. `then` is not called if they cancel."""
        dialog = file_dialog(
            self._panel.window(),
            tr("Save a copy of your text"),
            lambda path: self._write(path, self._text(), then),
        )
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("txt")
        dialog.setDirectory(str(Path.home()))
        dialog.selectFile(f"unsaved-{self.file.name}")
        dialog.open()

    def _text(self) -> str:
        study = self._autosave.study
        return unsaved_text(study, _sections_being_written(self._document)) if study else ""

    def _write(self, file: Path, text: str, then: _Callback) -> None:
        self._queue.submit(
            partial(write_unsaved_text, file, text),
            lambda _: then(""),
            lambda error: then(describe_failure(error)),
        )

    def _keep_if_changed(self) -> None:
        if self._text() != self._sent:
            self.keep(lambda _: None)  # The reader has been told that the text is not saved.

    def _follow(self) -> None:
        autosave = self._autosave
        if autosave.state in (SaveState.UNSAVED, SaveState.FAILED) and not autosave.is_in_history:
            if not self._overdue.isActive():
                self._overdue.start()
            return
        self._overdue.stop()
        if self._may_exist:
            self._sent, self._may_exist = "", False
            self._queue.submit(partial(self.file.unlink, missing_ok=True), lambda _: None)


def _sections_being_written(document: ReportDocument) -> dict[str, str]:
    addendum = document.text(Section.ADDENDUM).text
    return {Section.ADDENDUM.value: addendum} if addendum else document.report().sections
