"""Everything that works for one window out of its sight."""

from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.department import Department
from hrgr_app.jobs.model_process import ModelProcess, ModelState
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.tuning import Tuning
from hrgr_app.workflows.failures import describe_failure
from hrgr_app.workflows.model_commands import worker_command
from hrgr_app.workflows.models import folder_in_use
from hrgr_app.workflows.worklist import change_mark
from hrgr_app.workflows.workspace import Round, Workspace
from hrgr_db.errors import DatabaseAwayError
from hrgr_db.worklist_query import WorklistQuery

_LOOK_EVERY_MS = 2000
AFTER_PAINT_MS = 120
"""How long work that can wait gives way to a study that is being opened."""


class Background(QObject):
    workspace_changed = Signal()
    """Something was imported, saved or signed, by this window or by another program."""
    query_changed = Signal()
    """The worklist has other filters or another order, so another study may come next."""
    model_changed = Signal()
    recovered = Signal()
    """The database answers again."""
    about_to_close = Signal()
    """The queues still take work, and will finish it."""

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
        self._model_folder = folder_in_use(workspace)
        command = worker_command(self._model_folder, workspace.cache)
        self.model = ModelProcess(command, self)
        self.spare_model = ModelProcess(command, self, yields=True)
        """Drafts the studies that wait, so that the open one never queues behind them."""
        self.model.templates_changed.connect(self.spare_model.use_templates)
        self.closing = Event()
        self._mark: object = None
        self._has_failed = False
        for queue in (self.database, self.lister, self.tuning.queue):
            queue.raised.connect(self._note_outage)
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(self.look_for_changes)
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
        self.model.stop()
        self.spare_model.stop()
        self.tuning.close()
        self.department.close()
        self.exporter.close()
        for queue in (self.importer, self.prefetcher, self.decoder, self.lister, self.database):
            queue.close()

    def _note_outage(self, error: Exception) -> None:
        """One can fall between two looks, and must end in `recovered` all the same."""
        if isinstance(error, DatabaseAwayError):
            self._mark, self._has_failed = None, True

    def _on_look_failed(self, error: Exception) -> None:
        self._mark, self._has_failed = None, True  # Whatever else failed is read again too.
        message = describe_failure(error)
        if isinstance(error, DatabaseAwayError):
            message = self.tr("{} Leave this window open: it keeps your text, and tries again.")
            message = message.format(error)
        self.database.failed.emit(message)

    def _compare(self, mark: object) -> None:
        if self._has_failed:
            self._has_failed = False
            self.recovered.emit()
        if mark != self._mark:
            self._mark = mark
            self.workspace_changed.emit()
