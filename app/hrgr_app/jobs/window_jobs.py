"""The threads and child processes that work for one window."""

from collections.abc import Collection

from PySide6.QtCore import QObject

from hrgr_app.jobs.backups import Backups
from hrgr_app.jobs.indexer import Indexer
from hrgr_app.jobs.model_process import ActiveModel
from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.tuning import Tuning
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.workspace import WorklistPass, Workspace


class WindowJobs(QObject):
    """Creates the window's background workers, and closes them in a safe order.

    Only the main window holds this. Every other class is given just the workers that it uses.
    """

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace = workspace
        workspace.worklist_pass = WorklistPass()
        # Saves and short reads have this queue to themselves, so they never wait for long work.
        self.database = TaskQueue("database", self)
        self.lister = TaskQueue("lister", self)
        """For long reads, such as a page of the worklist or a search of every report."""
        self.importer = TaskQueue("importer", self)
        self.prefetcher = TaskQueue("prefetcher", self)
        self.decoder = TaskQueue("decoder", self)
        self.exporter = TaskQueue("exporter", self)
        self.settings = Settings(workspace, self.database, self)
        self.events = WorkspaceEvents(workspace, self.database, self)
        self.indexer = Indexer(workspace, self.events, self)
        self.network = NetworkJobs(workspace, self)
        self.tuning = Tuning(workspace, self)
        self.backups = Backups(workspace, self)
        self.active_model = ActiveModel(workspace, self)
        self.model = self.active_model.process
        for queue in (self.database, self.lister, self.tuning.queue):
            self.events.outage.watch(queue)

    def close(self, just_signed: Collection[int] = ()) -> None:
        """Stop the child processes, and wait for queued tasks. The database's queue ends last.

        `just_signed` has the ids of the studies whose reports could still have been reopened.
        """
        self.events.begin_closing()
        self.backups.close()
        self.indexer.close()
        self.active_model.stop()
        self.tuning.close()
        self.network.close(just_signed)
        self.exporter.close()
        for queue in (self.importer, self.prefetcher, self.decoder, self.lister, self.database):
            queue.close()
        self.events.finish_closing()
