"""Keeping the indexes up with the signed reports, while the window is open."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from hrgr_app.jobs.child_process import ChildProcess
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.indexing import BRIEF_BACKLOG, backlog, index_more, indexing_command
from hrgr_app.services.workspace import Workspace
from hrgr_db.indexing import OtherRulesError

_INDEX_AFTER_MS = 3000
_ANNOUNCE_AFTER_MS = 5000
_TOLERATED_BACKLOG = 25
"""So few reports are left to the next page or search that needs them, which spares a write."""


class Indexer(QObject):
    """Indexes in the background, and emits `WorkspaceEvents.indexed` as it goes.

    A long backlog, as after an update or an archive's import, goes to a child process. On a thread,
    minutes of parsing would compete with the window for Python's interpreter lock. The child keeps
    its usual priority, since a signature may have to wait for one of its writes.
    """

    def __init__(self, workspace: Workspace, events: WorkspaceEvents, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._events = events
        self._queue = TaskQueue("indexer", self)
        self._is_busy = self._has_child_failed = False
        self._child = ChildProcess(int, self)
        self._pause = QTimer(self, singleShot=True, interval=_INDEX_AFTER_MS)
        self._pause.timeout.connect(self._look)
        self._announcement = QTimer(self, singleShot=True, interval=_ANNOUNCE_AFTER_MS)
        self._announcement.timeout.connect(events.indexed)
        self._child.received.connect(self._announce_soon)
        self._child.exited.connect(self._on_exited)
        self._child.failed_to_start.connect(partial(self._on_exited, 1))
        events.changed.connect(self.look_soon)
        events.index_wanted.connect(self.look_soon)

    def look_soon(self) -> None:
        """Look at the backlog once the reader's next study has had time to appear."""
        if not (self._is_busy or self._pause.isActive()):
            self._pause.start()

    def close(self) -> None:
        """Stop. What has been indexed is kept, and the next window goes on from there."""
        self._pause.stop()
        self._announcement.stop()
        self._queue.close()
        self._child.blockSignals(True)
        self._child.stop()

    def _look(self) -> None:
        self._is_busy = True
        self._queue.submit(partial(backlog, self._workspace), self._work_on, self._on_error)

    def _work_on(self, lacking: int) -> None:
        if lacking <= _TOLERATED_BACKLOG:
            self._is_busy = False
        elif lacking > BRIEF_BACKLOG and not self._has_child_failed:
            self._child.start(indexing_command(self._workspace))
        else:
            self._queue.submit(partial(index_more, self._workspace), self._on_step, self._on_error)

    def _on_step(self, lacking: int) -> None:
        self._announce_soon()
        self._work_on(lacking)

    def _on_exited(self, status: int) -> None:
        # A child cannot ask for a server's password. The thread then does its work.
        self._has_child_failed = status != 0
        self._announcement.stop()
        self._is_busy = False
        if self._has_child_failed:
            self._look()
        self._events.indexed.emit()

    def _on_error(self, error: Exception) -> None:
        """Wait for the next change. The failure is for the next page or search to report."""
        # Staying busy leaves the indexes to the other version's station for as long as this runs.
        self._is_busy = isinstance(error, OtherRulesError)

    def _announce_soon(self) -> None:
        if not self._announcement.isActive():
            self._announcement.start()
