"""The Training page as the window holds it."""

from functools import cached_property

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.model_process import ActiveModel
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import NoticeList, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.widgets import LazyPage
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.training.exclusions import Exclusions
from hrgr_app.ui.training.keeper import Keeper
from hrgr_app.ui.training.run_panel import RunPanel
from hrgr_app.ui.training.trainer import Trainer
from hrgr_app.ui.training.verdict_panel import VerdictPanel
from hrgr_app.ui.training.view import TrainingView
from hrgr_core.translation import tr


class TrainingPage(LazyPage):
    study_chosen = Signal(int)
    headline_changed = Signal(str)
    """A word for the page's tab, while there is a run or news of one."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        active_model: ActiveModel,
        tuning: Tuning,
        notifier: Notifier,
        store: TemplateStore,
        reader: Reader,
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._database = database
        self._events = events
        self._active_model = active_model
        self._tuning = tuning
        self._reader = reader
        self._notices = NoticeList(self)
        self._notifier = notifier.for_area(self._notices)
        self._store = store
        self.exclusions = Exclusions(workspace, database, store, self)
        self.view: TrainingView | None = None
        tuning.state_changed.connect(self._show_headline)
        tuning.kept.connect(lambda: self._show_headline(tr("done")))
        tuning.failed.connect(lambda: self._show_headline(tr("failed")))

    @cached_property
    def trainer(self) -> "Trainer":
        trainer = Trainer(
            self._workspace,
            self._events,
            self._active_model,
            self._tuning,
            self._notifier,
            self._store,
            self,
        )
        self.exclusions.changed.connect(trainer.refresh)
        return trainer

    @cached_property
    def keeper(self) -> "Keeper":
        return Keeper(
            self._workspace,
            self._events,
            self._tuning,
            self._notifier,
            self._store,
            self.trainer,
            self,
        )

    def commands(self) -> list[Command]:
        excluded = Command(
            "excluded_studies",
            tr("Excluded &studies…"),
            self.exclusions.show,
            starts_group=True,
        )
        return [*self.trainer.commands(), *self.keeper.commands(), excluded]

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._tuning.find_device()
        self.trainer.set_wanted(True)
        self._show_headline()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.view:
            self.trainer.set_wanted(False)

    def _make_content(self) -> QWidget:
        commands = {command.id: command for command in self.commands()}
        run = RunPanel(self.trainer, self._tuning, commands)
        verdict = VerdictPanel(self._workspace, self._database, self._notifier, self._reader)
        verdict.examples.study_chosen.connect(self.study_chosen)
        self.view = TrainingView(self.trainer, self.keeper, run, verdict, self._notices, commands)
        return self.view

    def _show_headline(self, news: str = "") -> None:
        if self._tuning.state is not RunState.IDLE:
            self.headline_changed.emit(tr("running"))
        else:
            self.headline_changed.emit("" if self.isVisible() else news)
