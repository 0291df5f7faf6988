"""Activating, rolling back, exporting and importing models from the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from hrgr_app.jobs.tuning import Tuning
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.models import ModelRegistry, activate, roll_back
from hrgr_app.services.training.model_transfer import ImportedModel, export_model, import_model
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, Notifier
from hrgr_app.ui.templates.dialogs import ConfirmDialog
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.training.trainer import Trainer
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.translation import Message, tr
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin

_Result = TypeVar("_Result")


class Keeper(QObject):
    changed = Signal()
    """Another model is selected, or work on one has begun or ended."""

    def __init__(
        self,
        workspace: Workspace,
        events: WorkspaceEvents,
        tuning: Tuning,
        notifier: Notifier,
        store: TemplateStore,
        trainer: Trainer,
        page: QWidget,
    ) -> None:
        super().__init__(page)
        self._notifier = notifier
        self._workspace = workspace
        self._events = events
        self._tuning = tuning
        self._store, self._trainer, self._page = store, trainer, page
        self._version = ""
        self._is_busy = False
        tuning.kept.connect(lambda model: self.select(model.version))

    @property
    def shelf(self) -> ModelRegistry | None:
        return self._trainer.overview.registry if self._trainer.overview else None

    @property
    def selected(self) -> ModelRecord | None:
        """The newest, until another is chosen."""
        models = self.shelf.models if self.shelf else ()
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
            return self.shelf and self.selected not in (None, self.shelf.active)

        def previous() -> object:
            return self.shelf and self.shelf.previous

        return [
            command("activate_model", tr("&Activate the model"), self._activate, is_other),
            command("roll_back", tr("&Roll back"), self._roll_back, previous),
            command(
                "export_model",
                tr("&Export the model…"),
                self._export_selected,
                lambda: self.selected,
            ),
            command("import_model", tr("&Import a model…"), self._choose_import, lambda: True),
        ]

    def export(self, version: str, path: Path) -> None:
        done = tr("Model {} is in {}").format(version, path)
        export = partial(export_model, self._workspace, version, path)
        self._do(export, lambda _: self._notifier.alert(PAGE_TOPIC, Level.INFO, done))

    def import_(self, path: Path) -> None:
        is_stopped, author = self._events.closing.is_set, self._store.author
        self._do(
            partial(import_model, self._workspace, path, author, is_stopped), self._on_imported
        )
        self._notifier.alert(PAGE_TOPIC, Level.INFO, tr("Checking {}…").format(path.name))

    def _activate(self) -> None:
        if not ((shelf := self.shelf) and (model := self.selected)):
            return
        arguments = (self._workspace, model.version, self._store.author)
        task = partial(activate, *arguments, instead_of=shelf.active.version)
        if shelf.is_recommended(model) or model.origin is ModelOrigin.STARTER:
            self._do(task, self._on_switched)
            return
        doubt = tr("This model has not been compared with the one in use.")
        if model.verdict not in (None, Verdict.BETTER):
            doubt = tr("This model is not recommended. {}").format(
                str(Message.decode(model.reason))
            )
        title = tr("Draft with model {} from now on?").format(model.version)
        dialog = ConfirmDialog(self._page, title, tr("Activate"), [doubt])
        dialog.accepted.connect(lambda: self._do(task, self._on_switched))
        dialog.open()

    def _roll_back(self) -> None:
        if self.shelf:
            active = self.shelf.active.version
            task = partial(roll_back, self._workspace, self._store.author, instead_of=active)
            self._do(task, self._on_switched)

    def _on_switched(self, model: ModelRecord) -> None:
        self._store.reload()
        text = tr("Model {} drafts from now on. Text that someone has written stays as it is.")
        self._notifier.alert(PAGE_TOPIC, Level.INFO, text.format(model.version))

    def _export_selected(self) -> None:
        if self.selected is not None:
            self._choose_export(self.selected.version)

    def _choose_export(self, version: str) -> None:
        dialog = self._file_dialog(tr("Export the model"), tr("Model (*.zip)"))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("zip")
        dialog.selectFile(f"hrgr-model-{version}.zip")
        dialog.fileSelected.connect(lambda name: self.export(version, Path(name)))
        dialog.open()

    def _choose_import(self) -> None:
        kinds = tr("Model (*.zip model.json);;All files (*)")
        dialog = self._file_dialog(tr("Import a model"), kinds)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda name: self.import_(Path(name)))
        dialog.open()

    def _file_dialog(self, title: str, kinds: str) -> QFileDialog:
        dialog = QFileDialog(self._page, title, filter=kinds)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return dialog

    def _on_imported(self, imported: ImportedModel) -> None:
        level, text = Level.INFO, tr("Model {} is imported, and can be activated.")
        if imported.was_known:
            text = tr("Model {} was here already.")
            self._store.reload()  # It may have mended the active one.
        elif imported.declines_sample:
            level = Level.WARNING
            text = tr("Model {} is imported, but gives no draft for the sample chest film.")
        self.select(imported.model.version)
        self._notifier.alert(PAGE_TOPIC, level, text.format(imported.model.version))

    def _do(self, task: Callable[[], _Result], on_result: Callable[[_Result], object]) -> None:
        def end(handle: Callable[..., object], result: object) -> None:
            self._is_busy = False
            handle(result)
            self._trainer.refresh()
            self.changed.emit()

        self._is_busy = True
        self._notifier.clear(PAGE_TOPIC)
        self.changed.emit()
        on_error = partial(end, self._trainer.fail)
        self._tuning.queue.submit(task, partial(end, on_result), on_error)
