"""Keeping the search index up with the signed reports, so that no search has many to index."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.worklist import index_backlog
from hrgr_app.services.workspace import Workspace

_PAUSE_MS = 5000


class Indexer(QObject):
    """A batch at a time, on the worklist's thread, whose pages can so come between two."""

    def __init__(self, workspace: Workspace, lister: TaskQueue, events: WorkspaceEvents) -> None:
        super().__init__(lister)
        self._workspace = workspace
        self._lister = lister
        self._is_due = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._index)
        events.changed.connect(self._on_changed)

    def _on_changed(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._pause.start()

    def _index(self) -> None:
        index = partial(index_backlog, self._workspace)
        # A failure is for the next search to report.
        self._lister.submit(index, self._go_on, lambda _: self._go_on(False))

    def _go_on(self, may_have_more: bool) -> None:
        self._is_due = may_have_more
        if may_have_more:
            self._index()
