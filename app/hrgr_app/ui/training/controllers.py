"""The Training page's controllers, which run its commands in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QWidget

from hrgr_app.jobs.model_process import ActiveModel, ModelProcess, ModelState
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.models import (
    JUDGED_BETTER,
    ModelRegistry,
    activate,
    folder_in_use,
    model_damage,
    model_name,
    recover,
    roll_back,
    rollback_text,
)
from hrgr_app.services.training.examples import excluded_ids, excluded_studies, set_excluded
from hrgr_app.services.training.model_transfer import ImportedModel, export_model, import_model
from hrgr_app.services.training.overview import Advice, Overview, OverviewCache, read_overview
from hrgr_app.services.training.runs import discard_run
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.dialogs import Dialog, file_dialog
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, Notice, Notifier
from hrgr_app.ui.common.study_text import performed_text, study_title
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.common.widgets import Table, page_style, paragraph
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.training.model_changes import ChangeModelDialog, ModelHistoryDialog
from hrgr_app.ui.training.text import reason_text
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.translation import tr
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin, Study

_Result = TypeVar("_Result")
_DAMAGE_TOPIC = "damaged model"


class RunController(QObject):
    """Holds the page's overview, and starts, resumes, cancels and discards runs."""

    changed = Signal()
    """Emitted when the overview or the run's state has changed."""
    progress_reset = Signal()
    """Emitted when a run is started afresh or discarded, so that its charts are cleared."""

    def __init__(
        self,
        workspace: Workspace,
        events: WorkspaceEvents,
        active_model: ActiveModel,
        tuning: Tuning,
        notifier: Notifier,
        store: TemplateStore,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._notifier = notifier
        self.overview: Overview | None = None
        self.signer: str | None = None
        self._workspace = workspace
        self._tuning = tuning
        self._store = store
        self._cache = OverviewCache()
        self._is_visible = self._is_loading = self._needs_reload = False
        self._is_outdated = False
        """Whether the overview was loaded before the last run ended."""
        self._events = events
        for cause in (events.changed, events.indexed, store.changed):
            cause.connect(self.refresh)
        active_model.changed.connect(self.refresh)
        self._tuning.state_changed.connect(self._on_state_changed)
        self._tuning.failed.connect(self._on_failed)

    @property
    def is_idle(self) -> bool:
        return self._tuning.state is RunState.IDLE and not self._is_outdated

    @property
    def can_resume(self) -> bool:
        return self.is_idle and bool(self.overview and self.overview.unfinished)

    def commands(self) -> list[Command]:
        def is_running() -> bool:
            return self._tuning.state in (RunState.PREPARING, RunState.TRAINING)

        return [
            Command(
                "fine_tune",
                tr("&Fine-tune, or resume"),
                self._start_or_resume,
                ("F5",),
                self._can_start,
            ),
            Command("cancel_run", tr("&Cancel the run"), self._tuning.cancel, (), is_running),
            Command(
                "discard_run",
                tr("&Discard the unfinished run"),
                self._discard,
                enabled_when=lambda: self.can_resume,
            ),
        ]

    def set_visible(self, is_visible: bool) -> None:
        """Note whether the page is shown. Nothing is loaded while it is hidden."""
        self._is_visible = is_visible
        self.refresh()

    def choose_signer(self, signer: str | None) -> None:
        """Use only this signer's reports, or everyone's for None."""
        self.signer = signer
        self.refresh()

    def refresh(self) -> None:
        """Load the overview again, after any load that is in progress."""
        self._needs_reload = self._is_loading
        if self._is_visible and not self._is_loading:
            self._is_loading = True
            read = partial(read_overview, self._workspace, self.signer, self._cache)
            self._tuning.queue.submit(read, self._on_loaded, self._on_load_failed)

    def show_error(self, error: Exception) -> None:
        self._notifier.alert(PAGE_TOPIC, Level.ERROR, describe_failure(error))

    def _on_loaded(self, overview: Overview) -> None:
        self.overview, self._is_loading = overview, False
        self._is_outdated &= self._needs_reload
        if overview.unlabelled:
            self._events.index_wanted.emit()
        self.changed.emit()
        if self._needs_reload:
            self.refresh()

    def _on_load_failed(self, error: Exception) -> None:
        self._is_loading = self._is_outdated = False
        self.show_error(error)
        self.changed.emit()

    def _can_start(self) -> bool:
        too_few = (Advice.TOO_FEW, Advice.TOO_FEW_PATIENTS)
        has_enough = self.overview is not None and self.overview.advice not in too_few
        return self.can_resume or (self.is_idle and has_enough)

    def _start_or_resume(self) -> None:
        self._notifier.clear(PAGE_TOPIC)
        if self.can_resume:
            self._tuning.resume()
        else:
            self.progress_reset.emit()
            self._tuning.start(self._store.author, self.signer)

    def _discard(self) -> None:
        self._notifier.clear(PAGE_TOPIC)
        self.progress_reset.emit()
        discard = partial(discard_run, self._workspace)
        self._tuning.queue.submit(discard, lambda _: self.refresh(), self.show_error)

    def _on_state_changed(self) -> None:
        if self._tuning.state is RunState.IDLE:
            self._is_outdated = True
            self.refresh()
        self.changed.emit()

    def _on_failed(self, message: str) -> None:
        text = tr("{} The model in use is unchanged.").format(message.rstrip(".") + ".")
        self._notifier.alert(PAGE_TOPIC, Level.ERROR, text)


class ModelController(QObject):
    """Selects, activates, rolls back, exports and imports models."""

    changed = Signal()
    """Emitted when another model is selected, or when work on one begins or ends."""

    def __init__(
        self,
        workspace: Workspace,
        events: WorkspaceEvents,
        tuning: Tuning,
        notifier: Notifier,
        store: TemplateStore,
        run_controller: RunController,
        page: QWidget,
    ) -> None:
        super().__init__(page)
        self._notifier = notifier
        self._workspace = workspace
        self._events = events
        self._tuning = tuning
        self._store, self._run_controller, self._page = store, run_controller, page
        self._version = ""
        self._is_busy = False
        tuning.kept.connect(lambda model: self.select(model.version))

    @property
    def registry(self) -> ModelRegistry | None:
        return self._run_controller.overview.registry if self._run_controller.overview else None

    @property
    def selected(self) -> ModelRecord | None:
        """The selected model, which is the newest until another is chosen."""
        models = self.registry.models if self.registry else ()
        return next((model for model in models if self._version in ("", model.version)), None)

    def select(self, version: str) -> None:
        self._version = version
        self.changed.emit()

    def commands(self) -> list[Command]:
        def command(
            id_: str, title: str, run: Callable[[], None], needs: Callable[[], object]
        ) -> Command:
            return Command(id_, title, run, (), lambda: not self._is_busy and bool(needs()))

        def is_other() -> object:
            return self.registry and self.selected not in (None, self.registry.active)

        def previous() -> object:
            return self.registry and self.registry.previous

        return [
            command("activate_model", tr("&Activate the model…"), self._activate, is_other),
            command("roll_back", tr("&Roll back…"), self._roll_back, previous),
            command(
                "model_history", tr("Chan&ges of model…"), self._show_history, lambda: self.registry
            ),
            command(
                "export_model",
                tr("&Export the model…"),
                self._export_selected,
                lambda: self.selected,
            ),
            command("import_model", tr("&Import a model…"), self._choose_import, lambda: True),
        ]

    def export(self, version: str, path: Path) -> None:
        done = tr("The model was exported to {}").format(path)
        export = partial(export_model, self._workspace, version, path)
        self._submit(export, lambda _: self._notifier.alert(PAGE_TOPIC, Level.INFO, done))

    def import_(self, path: Path) -> None:
        is_stopped, author = self._events.closing.is_set, self._store.author
        self._submit(
            partial(import_model, self._workspace, path, author, is_stopped), self._on_imported
        )
        self._notifier.alert(PAGE_TOPIC, Level.INFO, tr("Checking {}…").format(path.name))

    def _activate(self) -> None:
        if not ((registry := self.registry) and (model := self.selected)):
            return
        warnings = []
        if rolled_back := rollback_text(model, registry):
            warnings.append(tr("This model is not recommended. {}").format(rolled_back))
        elif model.verdict not in (None, Verdict.BETTER):
            warnings.append(tr("This model is not recommended. {}").format(reason_text(model)))
        elif not (registry.is_recommended(model) or model.origin is ModelOrigin.STARTER):
            warnings.append(tr("This model has not been compared with the one in use."))
        title = tr("Draft with “{}” from now on?").format(model_name(model))
        change = partial(activate, self._workspace, model.version)
        dialog = self._ask_reason(title, tr("Activate"), warnings, change, registry)
        if registry.is_recommended(model):
            dialog.reason.setText(tr(JUDGED_BETTER))
            dialog.reason.selectAll()

    def _roll_back(self) -> None:
        if (registry := self.registry) and registry.previous:
            title = tr("Go back to “{}”?").format(model_name(registry.previous))
            self._ask_reason(
                title, tr("Roll back"), [], partial(roll_back, self._workspace), registry
            )

    def _ask_reason(
        self,
        title: str,
        button: str,
        warnings: list[str],
        change: Callable[..., ModelRecord],
        seen: ModelRegistry,
    ) -> ChangeModelDialog:
        """Open the dialog for a reason. `change` is then called with the author and the reason."""

        def submit(reason: str) -> None:
            # The app's own reason is stored in English, and shown in each reader's language.
            stored = JUDGED_BETTER if reason == tr(JUDGED_BETTER) else reason
            task = partial(change, self._store.author, stored, instead_of=seen.active.version)
            self._submit(task, self._on_switched)

        dialog = ChangeModelDialog(self._page, title, button, warnings, submit)
        dialog.open()
        return dialog

    def _show_history(self) -> None:
        if self.registry:
            ModelHistoryDialog(self.registry, self._page).open()

    def _on_switched(self, model: ModelRecord) -> None:
        self._store.reload()
        text = tr("“{}” drafts from now on. Text that someone has written stays as it is.")
        self._notifier.alert(PAGE_TOPIC, Level.INFO, text.format(model_name(model)))

    def _export_selected(self) -> None:
        if self.selected is None:
            return
        version = self.selected.version
        dialog = file_dialog(self._page, tr("Export the model"), partial(self.export, version))
        dialog.setNameFilter(tr("Model (*.zip)"))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("zip")
        dialog.selectFile(f"hrgr-model-{version}.zip")
        dialog.open()

    def _choose_import(self) -> None:
        dialog = file_dialog(self._page, tr("Import a model"), self.import_)
        dialog.setNameFilter(tr("Model (*.zip model.json);;All files (*)"))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.open()

    def _on_imported(self, imported: ImportedModel) -> None:
        level, text = Level.INFO, tr("The model is imported, and can be activated.")
        if imported.was_known:
            text = tr("This model was here already.")
            self._store.reload()  # The import may have repaired the active model.
        elif imported.declines_sample:
            level = Level.WARNING
            text = tr("The model is imported, but gives no draft for the sample chest film.")
        self.select(imported.model.version)
        self._notifier.alert(PAGE_TOPIC, level, text)

    def _submit(self, task: Callable[[], _Result], on_result: Callable[[_Result], object]) -> None:
        """Run a task in the background, with the commands disabled until it ends."""

        def end(handle: Callable[..., object], result: object) -> None:
            self._is_busy = False
            handle(result)
            self._run_controller.refresh()
            self.changed.emit()

        self._is_busy = True
        self._notifier.clear(PAGE_TOPIC)
        self.changed.emit()
        on_error = partial(end, self._run_controller.show_error)
        self._tuning.queue.submit(task, partial(end, on_result), on_error)


class ExclusionController(QObject):
    """Holds the ids of the excluded studies, and changes them."""

    changed = Signal()

    def __init__(
        self, workspace: Workspace, database: TaskQueue, store: TemplateStore, page: QWidget
    ) -> None:
        super().__init__(page)
        self.ids: frozenset[int] = frozenset()
        self._workspace = workspace
        self._database = database
        self._store, self._page = store, page

    def command_for(self, session: ReadingSession) -> Command:
        """Return the Study menu's command, which toggles the exclusion of the open study."""

        def toggle() -> None:
            if session.case:
                self.set(session.case.study.id, session.case.study.id not in self.ids)

        session.opened.connect(self.read)
        return Command(
            "exclude_study",
            tr("E&xclude from fine-tuning"),
            toggle,
            enabled_when=lambda: session.case is not None,
            checked_when=lambda: session.case is not None and session.case.study.id in self.ids,
        )

    def read(self) -> None:
        """Load the excluded ids in the background."""
        read = partial(excluded_ids, self._workspace)
        self._database.submit(read, self._on_loaded)

    def set(self, study_id: int, excluded: bool) -> None:
        workspace, author = self._workspace, self._store.author
        change = partial(set_excluded, workspace, study_id, excluded, author)
        self._database.submit(change, lambda _: self.read())

    def show(self) -> None:
        """Open the dialog of excluded studies."""
        read = partial(excluded_studies, self._workspace)
        self._database.submit(
            read, lambda studies: ExcludedDialog(studies, self, self._page).open()
        )

    def _on_loaded(self, ids: frozenset[int]) -> None:
        if ids != self.ids:
            self.ids = ids
            self.changed.emit()


class ExcludedDialog(Dialog):
    """Lists the excluded studies, each of which can be included again."""

    def __init__(
        self, studies: list[Study], exclusions: ExclusionController, parent: QWidget
    ) -> None:
        super().__init__(tr("Excluded studies"), parent)
        self.setStyleSheet(page_style())
        self.resize(680, 420)
        self._studies, self._exclusions = studies, exclusions
        advice = paragraph(
            "muted",
            tr(
                "No later run learns from these studies or is tested on them. To add one, open it "
                "and choose Exclude from fine-tuning in the Study menu."
            ),
        )
        self.table = Table()
        columns = {tr("Patient"): 0, tr("ID"): 18, tr("Performed"): 16}
        self.table.set_columns(self.windowTitle(), columns)
        for study in studies:
            patient_id = study.patient.identity.patient_id
            self.table.add_row(study_title(study), patient_id, performed_text(study))
        self.table.go_to(0)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        role = QDialogButtonBox.ButtonRole.ActionRole
        self.include = buttons.addButton(tr("Include again"), role)
        self.include.setAutoDefault(False)
        self.include.setEnabled(bool(studies))
        self.include.clicked.connect(self._include)
        vbox(advice, self.table, buttons, parent=self)

    def _include(self) -> None:
        for row in self.table.selected_rows():
            self._exclusions.set(self._studies.pop(row).id, False)
            self.table.takeTopLevelItem(row)
        self.include.setEnabled(bool(self._studies))


class DamagedModelNotice(QObject):
    """Tells the reader when the active model is damaged, and offers a way back."""

    recovered = Signal()
    """Emitted when a model runs again after the damage."""

    def __init__(
        self,
        workspace: Workspace,
        model: ModelProcess,
        tuning: Tuning,
        store: TemplateStore,
        notifier: Notifier,
    ) -> None:
        super().__init__(notifier)
        self._workspace = workspace
        self._model = model
        self._tuning = tuning
        self._store, self._notifier = store, notifier
        self._has_failed = False
        model.state_changed.connect(self._on_state_changed)

    def _on_state_changed(self) -> None:
        if self._model.state is ModelState.FAILED:
            workspace = self._workspace
            self._tuning.queue.submit(lambda: model_damage(folder_in_use(workspace)), self._offer)
        elif self._model.state is ModelState.READY and self._has_failed:
            self._has_failed = False
            self._notifier.clear(_DAMAGE_TOPIC)
            self.recovered.emit()

    def _offer(self, damage: str) -> None:
        if damage:
            self._has_failed = True
            text = tr("The model in use is damaged, so there are no drafts ({}). Reports are safe.")
            button = tr("Go back to a working model")
            self._notifier.put(
                _DAMAGE_TOPIC, Notice(Level.ERROR, text.format(damage), button, self._go_back)
            )

    def _go_back(self) -> None:
        self._notifier.clear(_DAMAGE_TOPIC)
        self._tuning.queue.submit(
            partial(recover, self._workspace, self._store.author),
            lambda _: self._store.reload(),
            lambda error: self._offer(describe_failure(error)),
        )
