"""Knowing when the database has stopped serving the window, and when it serves again."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.services.writability import check_writable
from hrgr_core.translation import tr
from hrgr_db.errors import DamagedDatabaseError, DatabaseUnreachableError, StorageError

_TRY_AGAIN_MS = 2000


class Outage(QObject):
    noticed = Signal(str)
    ended = Signal()
    damage_found = Signal(str)
    """That has no end: other tasks may succeed, but only a restore mends it."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.is_on = False
        self._awaits_write = False
        """A database that is locked, full or read-only can still be read."""
        # Of its own, so that nothing waits behind it for a lock.
        self._queue = TaskQueue("outage", self)
        self._retry = QTimer(self, singleShot=True, interval=_TRY_AGAIN_MS)
        self._retry.timeout.connect(self._try_writing)

    def note_error(self, error: Exception) -> None:
        """Any task's. An outage can fall between two looks, and must end all the same."""
        if isinstance(error, DatabaseUnreachableError | StorageError):
            self.begin(error)

    def begin(self, error: Exception) -> None:
        message = describe_failure(error)
        if isinstance(error, DamagedDatabaseError):
            self.damage_found.emit(message)
            return
        self.is_on = True
        if isinstance(error, DatabaseUnreachableError):
            message = tr("{} Leave this window open: it keeps your text, and tries again.")
            message = message.format(error)
        elif isinstance(error, StorageError):
            message = tr(
                "Nothing can be saved. {}. Leave this window open: it keeps your text, "
                "and tries again."
            ).format(error)
            if not self._awaits_write:
                self._awaits_write = True
                self._retry.start()
        self.noticed.emit(message)

    def note_answer(self) -> None:
        """A read has succeeded."""
        if self.is_on and not self._awaits_write:
            self.is_on = False
            self.ended.emit()

    def close(self) -> None:
        self._retry.stop()
        self._queue.close()

    def _try_writing(self) -> None:
        check = partial(check_writable, self._workspace)
        self._queue.submit(check, self._on_written, lambda _: self._retry.start())

    def _on_written(self, _: None) -> None:
        self._awaits_write = False
        self.note_answer()
