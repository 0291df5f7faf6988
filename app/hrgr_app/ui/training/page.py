"""The Training page's widgets: the run on the left, the models and their verdicts on the right."""

from functools import cached_property

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from hrgr_app.jobs.model_process import ActiveModel
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.models import ModelRegistry
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import NoticeList, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import (
    ButtonRow,
    LazyPage,
    SideBySide,
    Table,
    page_style,
    text_label,
)
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.training.controllers import ModelController, RunController
from hrgr_app.ui.training.exclusions import ExclusionController
from hrgr_app.ui.training.run_panel import RunPanel
from hrgr_app.ui.training.text import TrainingWords
from hrgr_app.ui.training.verdict_panel import VerdictPanel
from hrgr_core.translation import tr

# MERGED view: The Training page's widgets: the run on the left, the models and their verdicts on the right.
_MOST_ROWS = 5


class TrainingView(QFrame):
    def __init__(
        self,
        trainer: RunController,
        keeper: ModelController,
        run: RunPanel,
        verdict: VerdictPanel,
        notices: NoticeList,
        commands: dict[str, Command],
    ) -> None:
        super().__init__()
        self.setAutoFillBackground(True)
        self.setStyleSheet(page_style())
        self._keeper, self._words = keeper, TrainingWords(self)
        self._shelf: ModelRegistry | None = None
        self.notices, self.run, self.verdict = notices, run, verdict
        self.models = Table()
        columns = {
            tr("Model"): 13,
            tr("State"): 13,
            tr("Verdict"): 13,
            tr("Reports"): 7,
            tr("When"): 15,
            tr("Origin"): 0,
        }
        self.models.set_columns(tr("Models"), columns, numbers=[3])
        self.buttons = ButtonRow()
        self.buttons.add(commands["activate_model"], tr("Activate"), "primary")
        self.buttons.add(commands["roll_back"], tr("Roll back"))
        self.buttons.add(commands["export_model"], tr("Export…"), "flat")
        self.buttons.add(commands["import_model"], tr("Import…"), "flat")
        self.buttons.add(commands["excluded_studies"], tr("Excluded studies…"), "flat")
        self._lay_out()
        self.models.itemSelectionChanged.connect(self._on_selected)
        for source in (trainer, keeper):
            source.changed.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        top.addWidget(text_label(tr("Models"), "heading"), 1)
        top.addWidget(self.buttons)
        right = QWidget()
        column = QVBoxLayout(right)
        column.setContentsMargins(16, 10, 16, 10)
        column.addLayout(top)
        column.addWidget(self.models)
        column.addWidget(self.verdict, 1)
        sides = SideBySide()
        sides.place(_scrolling(self.run), _scrolling(right))
        sides.setSizes([3500, 6500])
        self.notices.setContentsMargins(12, 6, 12, 0)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(0)
        whole.addWidget(self.notices)
        whole.addWidget(sides, 1)

    def _show(self) -> None:
        shelf, selected = self._keeper.shelf, self._keeper.selected
        self.buttons.update_enabled()
        if shelf is None:
            return
        with QSignalBlocker(self.models):
            if shelf != self._shelf:
                self._shelf = shelf
                self._list(shelf)
            if selected and self.models.selected_rows() != [shelf.models.index(selected)]:
                self.models.go_to(shelf.models.index(selected))
        if selected:
            self._stress_activate(shelf.is_recommended(selected))
            self.verdict.show_model(selected, shelf)

    def _stress_activate(self, is_recommended: bool) -> None:
        button = self.buttons.buttons["activate_model"]
        button.setProperty("role", "primary" if is_recommended else "")
        button.style().polish(button)

    def _list(self, shelf: ModelRegistry) -> None:
        words = self._words
        self.models.clear()
        for model in shelf.models:
            state, shade = "", "text"
            if model == shelf.active:
                state, shade = tr("In use"), "info"
            elif shelf.is_recommended(model):
                state, shade = tr("Recommended"), "success"
            when = f"{model.kept_at.astimezone():%Y-%m-%d %H:%M}" if model.kept_at else ""
            cells = (state, words.verdict(model.verdict), model.reports, when, words.origin(model))
            self.models.add_row(model.version, *cells).setForeground(1, colour(shade))
        self.models.shrink_to_rows()
        hidden = max(len(shelf.models) - _MOST_ROWS, 0) * self.models.sizeHintForRow(0)
        self.models.setFixedHeight(self.models.maximumHeight() - hidden)
        previous = shelf.previous
        tip = tr("Go back to model {}").format(previous.version) if previous else ""
        self.buttons.buttons["roll_back"].setToolTip(tip)

    def _on_selected(self) -> None:
        if self._shelf and (rows := self.models.selected_rows()):
            self._keeper.select(self._shelf.models[rows[0]].version)


def _scrolling(content: QWidget) -> QScrollArea:
    """So that the page never makes the window larger than a small screen."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


# MERGED page: The Training page as the window holds it.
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
        self.exclusions = ExclusionController(workspace, database, store, self)
        self.view: TrainingView | None = None
        tuning.state_changed.connect(self._show_headline)
        tuning.kept.connect(lambda: self._show_headline(tr("done")))
        tuning.failed.connect(lambda: self._show_headline(tr("failed")))

    @cached_property
    def trainer(self) -> "RunController":
        trainer = RunController(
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
    def keeper(self) -> "ModelController":
        return ModelController(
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
