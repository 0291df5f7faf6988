"""Everything that works for one window out of its sight."""

from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.model_process import ModelProcess, worker_command
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.workflows.models import active_model
from hrgr_app.workflows.worklist import change_mark
from hrgr_app.workflows.workspace import Workspace

_LOOK_EVERY_MS = 2000


class Background(QObject):
    workspace_changed = Signal()
    """Something was imported, saved or signed, by this window or by another program."""

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.database = TaskQueue("database", self)
        self.settings = Settings(workspace, self.database, self)
        self.decoder = TaskQueue("decoder", self)
        # An import can take minutes, and saves must not wait behind it.
        self.importer = TaskQueue("importer", self)
        command = worker_command(active_model(workspace.folder), workspace.cache)
        self.model = ModelProcess(command, self)
        self.closing = Event()
        self._mark: object = None
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(self.look_for_changes)
        self._timer.start()

    def look_for_changes(self) -> None:
        self.database.submit(lambda: change_mark(self.workspace), self._compare)

    def close(self) -> None:
        self.closing.set()
        self._timer.stop()
        self.model.stop()
        for queue in (self.importer, self.decoder, self.database):
            queue.close()

    def _compare(self, mark: object) -> None:
        if mark != self._mark:
            self._mark = mark
            self.workspace_changed.emit()
