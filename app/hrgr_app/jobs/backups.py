"""Backing the workspace up while the window is open, on a thread that nothing waits for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.progress import Progress
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.services.backup import CopyResult
    from hrgr_db.backup_catalogue import Backup

_FIRST_LOOK_MS = 20_000
_LOOK_EVERY_MS = 5 * 60_000
_AFTER_FAILURE_MS = 30 * 60_000
_TELL_EVERY_FILES = 50


class Backups(QObject):
    started = Signal()
    """Only of one that was asked for."""
    progressed = Signal(object)
    finished = Signal(object)
    """With a `Backup`, a `CopyResult`, or None where none was due."""
    failed = Signal(str)

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._queue = TaskQueue("backups", self)
        self._closing = Event()
        self.is_asked = False
        """A backup that someone asked for has not ended yet."""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.back_up_if_due)
        self._timer.start(_FIRST_LOOK_MS)

    def back_up_if_due(self) -> None:
        def run() -> "Backup | None":
            from hrgr_app.services.backup import back_up_if_due

            return back_up_if_due(self._workspace, self._closing.is_set)

        self._submit(run, is_asked=False)

    def back_up(self) -> None:
        def run() -> "Backup":
            from hrgr_app.services.backup import back_up

            return back_up(self._workspace, self._closing.is_set)

        self._submit(run, is_asked=True)

    def copy_to(self, destination: Path) -> None:
        def run() -> "CopyResult":
            from hrgr_app.services.backup import copy_workspace

            copied = copy_workspace(self._workspace, destination, self._tell, self._closing.is_set)
            if copied.missing:
                cause = tr("the copy lacks missing or damaged files ({}); run `hrgr check`")
                raise FileError(copied.folder, cause.format(len(copied.missing)))
            return copied

        self._submit(run, is_asked=True)

    def close(self) -> None:
        """One that is under way is given up, and made after the next start."""
        self._timer.stop()
        self._closing.set()
        self._queue.close()

    def _submit(self, task: Callable[[], object], *, is_asked: bool) -> None:
        def run() -> object:
            from hrgr_db.backups import BackupCancelledError

            try:
                return task()
            except BackupCancelledError:  # The window is closing, which is no fault for the log.
                return None

        self._timer.stop()
        self._queue.submit(run, partial(self._finish, is_asked), partial(self._fail, is_asked))
        if is_asked:
            self.is_asked = True
            self.started.emit()

    def _tell(self, progress: Progress) -> None:
        if progress.done % _TELL_EVERY_FILES == 0:
            self.progressed.emit(progress)

    def _finish(self, was_asked: bool, result: object) -> None:
        self.is_asked &= not was_asked
        self._timer.start(_LOOK_EVERY_MS)
        self.finished.emit(result)

    def _fail(self, was_asked: bool, error: Exception) -> None:
        self.is_asked &= not was_asked
        self._timer.start(_AFTER_FAILURE_MS)
        self.failed.emit(describe_failure(error))
