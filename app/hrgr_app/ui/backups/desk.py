"""The command that opens the backups' dialog, and the notice of a backup that failed."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.background import Background
from hrgr_app.ui.actions import Command
from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_core.translation import tr

_TOPIC = "backups"


class BackupDesk(QObject):
    told = Signal(str)

    def __init__(self, background: Background, notices: NoticeList, window: QWidget) -> None:
        super().__init__(window)
        self._background = background
        self._notices = notices
        self._window = window
        self._is_awaited = False
        background.backups.started.connect(self._on_started)
        background.backups.failed.connect(self._on_failed)
        background.backups.finished.connect(self._on_finished)

    def command(self) -> Command:
        return Command("backups", tr("&Backups…"), self._open, starts_group=True)

    def _open(self) -> None:
        from hrgr_app.ui.backups.dialog import BackupDialog

        BackupDialog(self._background, self._window).open()

    def _on_started(self) -> None:
        self._is_awaited = True

    def _on_failed(self, failure: str) -> None:
        self._is_awaited = self._background.backups.is_asked
        text = tr("The backup failed. {}").format(failure)
        dismiss = (tr("Dismiss"), lambda: self._notices.put(_TOPIC))
        notice = Notice(Level.WARNING, text, tr("Backups…"), self._open, dismiss)
        self._notices.put(_TOPIC, notice)

    def _on_finished(self, made: object) -> None:
        if made:
            self._notices.put(_TOPIC)
        if self._is_awaited and not self._background.backups.is_asked:
            self._is_awaited = False
            self.told.emit(tr("The backup has finished."))
