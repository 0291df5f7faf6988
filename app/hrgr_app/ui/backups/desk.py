"""The command that opens the backups' dialog, and the notice of a backup that failed."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.backups import Backups
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.actions import Command
from hrgr_app.ui.notices import Level, Notifier
from hrgr_core.translation import tr

_TOPIC = "backups"


class BackupDesk(QObject):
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
        return Command("backups", tr("&Backups…"), self._open, starts_group=True)

    def _open(self) -> None:
        from hrgr_app.ui.backups.dialog import BackupDialog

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
