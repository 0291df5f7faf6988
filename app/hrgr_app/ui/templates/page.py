"""The Templates page as the window holds it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.widgets import LazyPage
from hrgr_app.ui.templates.store import TemplateStore

if TYPE_CHECKING:
    from hrgr_app.ui.templates.view import TemplatesView


class TemplatesPage(LazyPage):
    study_chosen = Signal(int)

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        notifier: Notifier,
        store: TemplateStore,
        reader: Reader,
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._database = database
        self._lister = lister
        self._settings = settings
        self._events = events
        self._notifier, self._store, self._reader = notifier, store, reader

    @property
    def view(self) -> "TemplatesView":
        self.build()
        return self._view

    def commands(self) -> list[Command]:
        return self.view.commands()

    def _make_content(self) -> QWidget:
        from hrgr_app.ui.templates.view import TemplatesView

        self._view = TemplatesView(
            self._workspace,
            self._database,
            self._lister,
            self._settings,
            self._events,
            self._notifier,
            self._store,
            self._reader,
        )
        self._view.study_chosen.connect(self.study_chosen)
        self.setFocusProxy(self._view)
        return self._view
