"""Everything that works for one window out of its sight."""

from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.backups import Backups
from hrgr_app.jobs.department import Department
from hrgr_app.jobs.model_process import ModelProcess, ModelState
from hrgr_app.jobs.outage import Outage
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.tuning import Tuning
from hrgr_app.services.model_commands import worker_command
from hrgr_app.services.models import folder_in_use
from hrgr_app.services.worklist import change_mark
from hrgr_app.services.workspace import Round, Workspace
from hrgr_db.worklist import WorklistQuery

_LOOK_EVERY_MS = 2000
_LOOKS_UNTIL_STALLED = 3
AFTER_PAINT_MS = 120
"""How long work that can wait gives way to a study that is being opened."""


class Background(QObject):
    workspace_changed = Signal()
    """Something was imported, saved or signed, by this window or by another program."""
    query_changed = Signal()
    """The worklist has other filters or another order, so another study may come next."""
    model_changed = Signal()
    recovered = Signal()
    """The database answers again, and takes writes."""
    failed = Signal(str)
    """A task on the database did, and nobody else is going to say so."""
    stalled = Signal()
    """The database has kept the window waiting for seconds."""
    about_to_close = Signal()
    """The queues still take work, and will finish it."""
    closed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace = workspace
        workspace.round = Round()
        self.database = TaskQueue("database", self)
        self.settings = Settings(workspace, self.database, self)
        # An import can take minutes, and saves must not wait behind it.
        self.importer = TaskQueue("importer", self)
        # Nor behind a search of every report.
        self.lister = TaskQueue("lister", self)
        self.prefetcher = TaskQueue("prefetcher", self)
        self.decoder = TaskQueue("decoder", self)
        self.exporter = TaskQueue("exporter", self)
        self.department = Department(workspace, self)
        self.tuning = Tuning(workspace, self)
        self.backups = Backups(workspace, self)
        self._model_folder = folder_in_use(workspace)
        command = worker_command(self._model_folder, workspace.cache)
        self.model = ModelProcess(command, self)
        self.spare_model = ModelProcess(command, self, yields=True)
        """Drafts the studies that wait, so that the open one never queues behind them."""
        self.model.templates_changed.connect(self.spare_model.use_templates)
        self.closing = Event()
        self._mark: object = None
        self._unanswered_looks = 0
        self.outage = Outage(workspace, self)
        self.outage.ended.connect(self._on_recovered)
        for queue in (self.database, self.lister, self.tuning.queue):
            queue.raised.connect(self.outage.note_error)
            queue.failed.connect(self.failed)
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look_unless_waiting)
        self._timer.start()
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self.look_for_changes)

    def look_soon(self) -> None:
        self._soon.start()

    def look_for_changes(self) -> None:
        self.database.submit(
            lambda: change_mark(self.workspace), self._compare, self._on_look_failed
        )

    def follow(self, query: WorklistQuery) -> None:
        self.workspace.round = Round(query)
        self.query_changed.emit()

    def use_model(self, folder: Path) -> bool:
        """Tells whether it is another model. The same one is started again if it had failed."""
        is_other, self._model_folder = folder != self._model_folder, folder
        if is_other:
            for process in (self.model, self.spare_model):
                process.switch_to(worker_command(folder, self.workspace.cache))
            self.model_changed.emit()
        if self.model.state is ModelState.FAILED:
            self.model.start()
        return is_other

    def close(self) -> None:
        self.about_to_close.emit()
        self.closing.set()
        self._timer.stop()
        self.backups.close()
        self.model.stop()
        self.spare_model.stop()
        self.tuning.close()
        self.department.close()
        self.exporter.close()
        for queue in (self.importer, self.prefetcher, self.decoder, self.lister, self.database):
            queue.close()
        self.outage.close()
        self.closed.emit()

    def _look_unless_waiting(self) -> None:
        self._unanswered_looks += 1
        if self._unanswered_looks == 1:
            self.look_for_changes()
        elif self._unanswered_looks == _LOOKS_UNTIL_STALLED:
            self.stalled.emit()

    def _on_look_failed(self, error: Exception) -> None:
        self._unanswered_looks = 0
        self.outage.begin(error)

    def _on_recovered(self) -> None:
        self._mark = None  # Whatever else failed is read again too.
        self.recovered.emit()

    def _compare(self, mark: object) -> None:
        self._unanswered_looks = 0
        self.outage.note_answer()
        if mark != self._mark:
            self._mark = mark
            self.workspace_changed.emit()
