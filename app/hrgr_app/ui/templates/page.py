"""The Templates page, which builds its tabs when it is first shown."""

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
from hrgr_app.ui.templates.view import TemplatesView


class TemplatesPage(LazyPage):
    """Holds the page's place in the window, and builds it when it is first shown."""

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
        self._make_view = lambda: TemplatesView(
            workspace, database, lister, settings, events, notifier, store, reader
        )

    @property
    def view(self) -> TemplatesView:
        self.build()
        return self._view

    def commands(self) -> list[Command]:
        return self.view.commands()

    def _make_content(self) -> QWidget:
        self._view = self._make_view()
        self._view.study_chosen.connect(self.study_chosen)
        self.setFocusProxy(self._view)
        return self._view
