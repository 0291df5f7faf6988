"""The Backups command and its dialog, and the notice of a backup that failed."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFileDialog,
    QProgressBar,
    QWidget,
)

from hrgr_app.jobs.backups import Backups
from hrgr_app.services.backup import CopyResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.dialogs import Dialog, file_dialog
from hrgr_app.ui.common.notices import Level, Notifier
from hrgr_app.ui.common.widgets import text_label
from hrgr_core.progress import Progress
from hrgr_core.translation import tr
from hrgr_db.backup_catalogue import BACKUP_FOLDER, Backup, newest_backup

_TOPIC = "backups"


class BackupController(QObject):
    """Opens the Backups dialog, and tells the reader when a backup fails or finishes."""

    def __init__(
        self, workspace: Workspace, backups: Backups, notifier: Notifier, window: QWidget
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._backups = backups
        self._notifier = notifier
        self._window = window
        self._is_awaited = False
        backups.started.connect(self._on_started)
        backups.failed.connect(self._on_failed)
        backups.finished.connect(self._on_finished)

    def command(self) -> Command:
        """Return the menu command that opens the dialog."""
        return Command("backups", tr("&Backups…"), self._open, starts_group=True)

    def _open(self) -> None:
        BackupDialog(self._workspace, self._backups, self._window).open()

    def _on_started(self) -> None:
        self._is_awaited = True

    def _on_failed(self, failure: str) -> None:
        self._is_awaited = self._backups.is_asked
        text = tr("The backup failed. {}").format(failure)
        self._notifier.alert(_TOPIC, Level.WARNING, text, (tr("Backups…"), self._open))

    def _on_finished(self, made: object) -> None:
        if made:
            self._notifier.clear(_TOPIC)
        if self._is_awaited and not self._backups.is_asked:
            self._is_awaited = False
            self._notifier.show_status(tr("The backup has finished."))


class BackupDialog(Dialog):
    """Shows when the last backup was made, and makes a backup or a complete copy now."""

    def __init__(self, workspace: Workspace, backups: Backups, parent: QWidget) -> None:
        super().__init__(tr("Backups"), parent)
        self.setFixedWidth(600)
        self._backups = backups
        self._folder = workspace.folder / BACKUP_FOLDER
        self.last = text_label(role="strong")
        self.outcome = text_label(wraps=True)
        self._progress = QProgressBar(textVisible=False)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        action = QDialogButtonBox.ButtonRole.ActionRole
        self.now_button = buttons.addButton(tr("Back up &now"), action)
        self.copy_button = buttons.addButton(tr("Make a complete &copy…"), action)
        self._lay_out(buttons)
        buttons.rejected.connect(self.reject)
        self.now_button.clicked.connect(self._backups.back_up)
        self.copy_button.clicked.connect(self._choose_folder)
        self._backups.started.connect(self._show_state)
        self._backups.progressed.connect(self._show_progress)
        self._backups.finished.connect(self._on_finished)
        self._backups.failed.connect(self._on_failed)
        self._show_state()

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        explanation = tr(
            "While you work, reports and templates are backed up to {}. That does not help if "
            "this disk fails, so keep a complete copy, with the images and models, on another "
            "disk. The copy holds patient data, and is not encrypted."
        ).format(self._folder)
        restoring = tr("To go back to a backup, close HRGR and run `hrgr restore`.")
        vbox(
            self.last,
            text_label(explanation, wraps=True),
            text_label(restoring, "muted", wraps=True),
            self._progress,
            self.outcome,
            buttons,
            parent=self,
            margins=(22, 20, 22, 18),
            spacing=10,
        )

    def _choose_folder(self) -> None:
        dialog = file_dialog(
            self, tr("Choose a folder for the complete copy"), self._backups.copy_to
        )
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.open()

    def _show_state(self) -> None:
        last, is_busy = newest_backup(self._folder), self._backups.is_asked
        self.last.setText(
            tr("Last backup: {}").format(last.local_time) if last else tr("There is no backup yet.")
        )
        self._progress.setRange(0, 0)
        self._progress.setVisible(is_busy)
        for button in (self.now_button, self.copy_button):
            button.setEnabled(not is_busy)
        going_on = tr("Backing up. You can close this dialog and go on reading.")
        self._show_outcome(going_on if is_busy else "")

    def _show_outcome(self, text: str) -> None:
        self.outcome.setText(text)
        self.outcome.setVisible(bool(text))
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _show_progress(self, progress: Progress) -> None:
        self._progress.setRange(0, progress.total)
        self._progress.setValue(progress.done)

    def _on_finished(self, made: Backup | CopyResult | None) -> None:
        if made is None:
            return
        self._show_state()
        if isinstance(made, CopyResult):
            self._show_outcome(tr("The complete copy is in {}.").format(made.folder))
        elif not self._backups.is_asked:
            self._show_outcome(tr("The backup has been made and verified."))

    def _on_failed(self, failure: str) -> None:
        self._show_state()
        self._show_outcome(tr("The backup failed. {}").format(failure))
