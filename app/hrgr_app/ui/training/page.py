"""The Training page: the run on the left, and the models or the findings on the right."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedWidget, QTabBar, QWidget

from hrgr_app.jobs.model_process import ActiveModel
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.models import ModelRegistry, model_name
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import NoticeList, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import (
    ButtonRow,
    LazyPage,
    SideBySide,
    Table,
    page_style,
)
from hrgr_app.ui.training.controllers import ExclusionController, ModelController, RunController
from hrgr_app.ui.training.findings_tab import FindingController, FindingsTab
from hrgr_app.ui.training.run_panel import RunPanel
from hrgr_app.ui.training.verdict_panel import VerdictPanel
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.translation import tr

MODELS_TAB, FINDINGS_TAB = range(2)
_MAX_ROWS = 5


class TrainingView(QFrame):
    """The page's widgets, with the table of models."""

    def __init__(
        self,
        run_controller: RunController,
        model_controller: ModelController,
        run: RunPanel,
        verdict: VerdictPanel,
        findings: FindingsTab,
        notices: NoticeList,
        commands: dict[str, Command],
    ) -> None:
        super().__init__()
        self.setAutoFillBackground(True)
        self.setStyleSheet(page_style())
        self._controller = model_controller
        self._registry: ModelRegistry | None = None
        self.notices, self.run, self.verdict = notices, run, verdict
        self.findings = findings
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.models = Table()
        columns = {
            tr("Model"): 32,
            tr("State"): 13,
            tr("Verdict"): 13,
            tr("Reports"): 7,
            tr("Added by"): 0,
        }
        self.models.set_columns(tr("Models"), columns, numbers=[3])
        self.buttons = ButtonRow()
        self.buttons.add(commands["activate_model"], tr("Activate"), "primary")
        self.buttons.add(commands["roll_back"], tr("Roll back"))
        self.buttons.add(commands["model_history"], tr("History…"), "flat")
        self.buttons.add(commands["export_model"], tr("Export…"), "flat")
        self.buttons.add(commands["import_model"], tr("Import…"), "flat")
        self.buttons.add(commands["excluded_studies"], tr("Excluded studies…"), "flat")
        self._lay_out()
        self.models.itemSelectionChanged.connect(self._on_selected)
        for source in (run_controller, model_controller):
            source.changed.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        models, right, stack = QWidget(), QWidget(), QStackedWidget()
        vbox(self.models, (self.verdict, 1), parent=models, margins=0)
        for title, tab in (
            (tr("Models"), _scrolling(models)),
            (tr("Findings to learn"), self.findings),
        ):
            self.tabs.addTab(title)
            stack.addWidget(tab)
        self.findings.buttons.hide()
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self.tabs.currentChanged.connect(self._show_tabs_buttons)
        top = hbox((self.tabs, 1), self.buttons, self.findings.buttons)
        vbox(top, (stack, 1), parent=right, margins=(16, 10, 16, 10))
        sides = SideBySide("SideBySide")
        sides.place(_scrolling(self.run), right)
        sides.setSizes([3500, 6500])
        self.notices.setContentsMargins(12, 6, 12, 0)
        vbox(self.notices, (sides, 1), parent=self, margins=0, spacing=0)

    def _show_tabs_buttons(self, tab: int) -> None:
        self.buttons.setVisible(tab == MODELS_TAB)
        self.findings.buttons.setVisible(tab == FINDINGS_TAB)

    def _show(self) -> None:
        registry, selected = self._controller.registry, self._controller.selected
        self.buttons.update_enabled()
        if registry is None:
            return
        with QSignalBlocker(self.models):
            if registry != self._registry:
                self._registry = registry
                self._list_models(registry)
            if selected and self.models.selected_rows() != [registry.models.index(selected)]:
                self.models.go_to(registry.models.index(selected))
        if selected:
            self._highlight_activate(registry.is_recommended(selected))
            self.verdict.show_model(selected, registry)

    def _highlight_activate(self, is_recommended: bool) -> None:
        button = self.buttons.buttons["activate_model"]
        button.setProperty("role", "primary" if is_recommended else "")
        button.style().polish(button)

    def _list_models(self, registry: ModelRegistry) -> None:
        verdicts = {
            None: "",
            Verdict.BETTER: tr("Better"),
            Verdict.WORSE: tr("Worse"),
            Verdict.UNDECIDED: tr("Too few to tell"),
        }
        self.models.clear()
        for model in registry.models:
            state, shade = "", "text"
            if model == registry.active:
                state, shade = tr("In use"), "info"
            elif registry.is_recommended(model):
                state, shade = tr("Recommended"), "success"
            elif registry.rollback_of(model):
                state, shade = tr("Rolled back"), "warning"
            cells = (model_name(model), state, verdicts[model.verdict], model.reports, model.author)
            row = self.models.add_row(*cells)
            row.setForeground(1, colour(shade))
            row.setToolTip(0, tr("Model version {}").format(model.version))
        self.models.shrink_to_rows()
        hidden = max(len(registry.models) - _MAX_ROWS, 0) * self.models.sizeHintForRow(0)
        self.models.setFixedHeight(self.models.maximumHeight() - hidden)
        previous = registry.previous
        tip = tr("Go back to “{}”").format(model_name(previous)) if previous else ""
        self.buttons.buttons["roll_back"].setToolTip(tip)

    def _on_selected(self) -> None:
        if self._registry and (rows := self.models.selected_rows()):
            self._controller.select(self._registry.models[rows[0]].version)


class TrainingPage(LazyPage):
    """The page as the window holds it. Its widgets are built when it is first shown."""

    study_chosen = Signal(int)
    """Emitted with a study's id when the reader asks to open an example."""
    headline_changed = Signal(str)
    """Emitted with a word for the page's tab, while a run is going or has just ended."""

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
        self._tuning = tuning
        self._reader = reader
        self._notices = NoticeList(self)
        self._notifier = notifier.for_area(self._notices)
        self.run_controller = RunController(
            workspace, events, active_model, tuning, self._notifier, store, self
        )
        # The search loads torch, which would slow the reading of the page's figures.
        self.run_controller.changed.connect(self._find_device)
        self.model_controller = ModelController(
            workspace, events, tuning, self._notifier, store, self.run_controller, self
        )
        self.findings = FindingController(
            workspace, database, tuning.queue, store, self.run_controller, self
        )
        self.findings.added.connect(partial(self._show_tab, FINDINGS_TAB))
        self.exclusions = ExclusionController(workspace, database, store, self)
        self.exclusions.changed.connect(self.run_controller.refresh)
        self.view: TrainingView | None = None
        tuning.state_changed.connect(self._show_headline)
        tuning.kept.connect(lambda: self._show_headline(tr("done")))
        tuning.kept.connect(lambda: self._show_tab(MODELS_TAB))
        tuning.failed.connect(lambda: self._show_headline(tr("failed")))

    def commands(self) -> list[Command]:
        """Return the commands of the Training menu."""
        excluded = Command(
            "excluded_studies",
            tr("Excluded &studies…"),
            self.exclusions.show,
            starts_group=True,
        )
        other_tab = Command("next_training_tab", tr("Next ta&b"), self._next_tab, ("Ctrl+PgDown",))
        controllers = (self.run_controller, self.model_controller, self.findings)
        return [
            *(command for each in controllers for command in each.commands()),
            excluded,
            other_tab,
        ]

    def showEvent(self, event: QShowEvent) -> None:
        self.run_controller.set_visible(True)  # First, so that it reads while the page is built.
        super().showEvent(event)
        self._show_headline()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.view:
            self.run_controller.set_visible(False)

    def _find_device(self) -> None:
        if self.run_controller.overview:
            self._tuning.find_device()

    def _make_content(self) -> QWidget:
        commands = {command.id: command for command in self.commands()}
        run = RunPanel(self.run_controller, self._tuning, commands)
        verdict = VerdictPanel(self._workspace, self._database, self._notifier, self._reader)
        verdict.examples.study_chosen.connect(self.study_chosen)
        findings = FindingsTab(self.findings, self.run_controller, commands)
        self.view = TrainingView(
            self.run_controller,
            self.model_controller,
            run,
            verdict,
            findings,
            self._notices,
            commands,
        )
        self.view.tabs.currentChanged.connect(
            lambda tab: self.findings.set_shown(tab == FINDINGS_TAB)
        )
        return self.view

    def _show_tab(self, tab: int) -> None:
        if self.view:
            self.view.tabs.setCurrentIndex(tab)

    def _next_tab(self) -> None:
        if self.view:
            self._show_tab((self.view.tabs.currentIndex() + 1) % self.view.tabs.count())

    def _show_headline(self, news: str = "") -> None:
        if self._tuning.state is not RunState.IDLE:
            self.headline_changed.emit(tr("running"))
        else:
            self.headline_changed.emit("" if self.isVisible() else news)


def _scrolling(content: QWidget) -> QScrollArea:
    """Wrap a panel in a scroll area, so that the page fits a small screen."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area
