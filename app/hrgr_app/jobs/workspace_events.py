"""Watching the workspace for changes, and its database for outages."""

from functools import partial
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.task_queue import AFTER_PAINT_MS, TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.worklist import change_token
from hrgr_app.services.workspace import WorklistPass, Workspace, check_writable
from hrgr_core.translation import tr
from hrgr_db.errors import DamagedDatabaseError, DatabaseUnreachableError, StorageError
from hrgr_db.worklist import WorklistQuery

_POLL_MS = 2000
_POLLS_UNTIL_STALLED = 3
_RETRY_WRITE_MS = 2000


class WorkspaceEvents(QObject):
    """Announces what happens to the open workspace, which it learns by polling the database."""

    changed = Signal()
    """Emitted after an import, save or signature, by this window or by another program."""
    indexed = Signal()
    """Emitted now and then while the indexes catch up with the signed reports, and at the end."""
    index_wanted = Signal()
    """Emitted by a page that finds an index far behind, as after a change of the findings."""
    query_changed = Signal()
    """Emitted when the worklist's filters or order change, so another study may come next."""
    recovered = Signal()
    """Emitted when the database answers and accepts writes again after an outage."""
    stalled = Signal()
    """Emitted when the database has not answered for several seconds."""
    about_to_close = Signal()
    """Emitted while the task queues still accept work, which they will finish."""
    closed = Signal()

    def __init__(self, workspace: Workspace, database: TaskQueue, parent: QObject) -> None:
        super().__init__(parent)
        self.closing = Event()
        """Set when the window closes, so that long tasks on other threads can stop."""
        self.outage = Outage(workspace, self)
        self.outage.ended.connect(self._on_recovered)
        self._workspace = workspace
        self._database = database
        self._mark: object = None
        self._unanswered_polls = 0
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self.look_for_changes)

    def look_for_changes(self) -> None:
        """Check now whether the workspace has changed, without waiting for the next poll."""
        read = partial(change_token, self._workspace)
        self._database.submit(read, self._on_mark, self._on_poll_failed)

    def look_soon(self) -> None:
        """Check for changes once a study that is being opened has had time to appear."""
        self._soon.start()

    def follow(self, query: WorklistQuery) -> None:
        """Make "next unread" follow the worklist's new filters and order."""
        self._workspace.worklist_pass = WorklistPass(query)
        self.query_changed.emit()

    def begin_closing(self) -> None:
        """Give listeners a last chance to queue work, then tell running tasks to stop."""
        self.about_to_close.emit()
        self.closing.set()
        self._timer.stop()

    def finish_closing(self) -> None:
        """Announce that all background work has ended."""
        self.outage.close()
        self.closed.emit()

    def _poll(self) -> None:
        self._unanswered_polls += 1
        if self._unanswered_polls == 1:
            self.look_for_changes()
        elif self._unanswered_polls == _POLLS_UNTIL_STALLED:
            self.stalled.emit()

    def _on_mark(self, mark: object) -> None:
        self._unanswered_polls = 0
        self.outage.note_answer()
        if mark != self._mark:
            self._mark = mark
            self.changed.emit()

    def _on_poll_failed(self, error: Exception) -> None:
        self._unanswered_polls = 0
        self.outage.begin(error)

    def _on_recovered(self) -> None:
        self._mark = None  # The next poll then makes listeners repeat any read that failed.
        self.recovered.emit()


class Outage(QObject):
    """Tracks whether the database is unreachable or unwritable, and notices when it recovers."""

    began = Signal(str)
    """Emitted with a message for the reader, at each failure while the outage lasts."""
    ended = Signal()
    damage_found = Signal(str)
    """Emitted when the database is corrupt. Other tasks may succeed, but it needs a restore."""
    task_failed = Signal(str)
    """Emitted when a task without an error handler fails, and no outage or damage explains it."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._is_on = False
        self._damage = ""
        # A database that is locked, full or read-only can still be read, so only a write proves it.
        self._awaits_write = False
        # The trial write may wait for a lock, so it has a thread of its own.
        self._queue = TaskQueue("outage", self)
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_WRITE_MS)
        self._retry.timeout.connect(self._try_writing)

    def watch(self, queue: TaskQueue) -> None:
        """Follow the failures of a queue whose tasks use the database."""
        queue.raised.connect(self.note_error)
        queue.failed.connect(self._on_task_failed)

    def note_error(self, error: Exception) -> None:
        """Begin an outage if a task's error shows one, since it may fall between two polls."""
        if isinstance(error, DatabaseUnreachableError | StorageError):
            self.begin(error)

    def begin(self, error: Exception) -> None:
        """Announce an outage, or damage, that this error caused."""
        message = describe_failure(error)
        if isinstance(error, DamagedDatabaseError):
            self._damage = message
            self.damage_found.emit(message)
            return
        self._is_on = True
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
        self.began.emit(message)

    def note_answer(self) -> None:
        """End the outage after a successful read, unless writes are what failed."""
        if self._is_on and not self._awaits_write:
            self._is_on = False
            self.ended.emit()

    def close(self) -> None:
        self._retry.stop()
        self._queue.close()

    def _on_task_failed(self, message: str) -> None:
        if not self._is_on and message != self._damage:
            self.task_failed.emit(message)

    def _try_writing(self) -> None:
        check = partial(check_writable, self._workspace)
        self._queue.submit(check, self._on_written, lambda _: self._retry.start())

    def _on_written(self, _: None) -> None:
        self._awaits_write = False
        self.note_answer()
