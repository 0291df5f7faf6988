"""Backing the workspace up while the window is open, on a thread of its own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.backup import CopyResult, back_up, back_up_if_due, copy_workspace
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.progress import Progress
from hrgr_core.translation import tr
from hrgr_db.backups import BackupCancelledError

_FIRST_CHECK_MS = 20_000
_CHECK_EVERY_MS = 5 * 60_000
_AFTER_FAILURE_MS = 30 * 60_000
_FILES_PER_PROGRESS = 50


class Backups(QObject):
    """Makes the automatic backups when they are due, and those that the reader asks for."""

    started = Signal()
    """Emitted when a backup that the reader asked for is queued."""
    progressed = Signal(object)
    finished = Signal(object)
    """Emitted with a `Backup`, a `CopyResult`, or None if no backup was due."""
    failed = Signal(str)

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._queue = TaskQueue("backups", self)
        self._closing = Event()
        self.is_asked = False
        """Whether a backup that the reader asked for is still under way."""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.back_up_if_due)
        self._timer.start(_FIRST_CHECK_MS)

    def back_up_if_due(self) -> None:
        self._submit(partial(back_up_if_due, self._workspace, self._closing.is_set), is_asked=False)

    def back_up(self) -> None:
        self._submit(partial(back_up, self._workspace, self._closing.is_set), is_asked=True)

    def copy_to(self, destination: Path) -> None:
        """Copy the whole workspace, with its images and models, to another folder."""

        def run() -> CopyResult:
            copied = copy_workspace(
                self._workspace, destination, self._on_progress, self._closing.is_set
            )
            if copied.missing:
                cause = tr("the copy lacks missing or damaged files ({}); run `hrgr check`")
                raise FileError(copied.folder, cause.format(len(copied.missing)))
            return copied

        self._submit(run, is_asked=True)

    def close(self) -> None:
        """Cancel any backup under way. It is made after the next start."""
        self._timer.stop()
        self._closing.set()
        self._queue.close()

    def _submit(self, task: Callable[[], object], *, is_asked: bool) -> None:
        def run() -> object:
            try:
                return task()
            except BackupCancelledError:  # The window is closing, which is no fault for the log.
                return None

        self._timer.stop()
        self._queue.submit(run, partial(self._finish, is_asked), partial(self._fail, is_asked))
        if is_asked:
            self.is_asked = True
            self.started.emit()

    def _on_progress(self, progress: Progress) -> None:
        if progress.done % _FILES_PER_PROGRESS == 0:
            self.progressed.emit(progress)

    def _finish(self, was_asked: bool, result: object) -> None:
        self.is_asked &= not was_asked
        self._timer.start(_CHECK_EVERY_MS)
        self.finished.emit(result)

    def _fail(self, was_asked: bool, error: Exception) -> None:
        self.is_asked &= not was_asked
        self._timer.start(_AFTER_FAILURE_MS)
        self.failed.emit(describe_failure(error))
