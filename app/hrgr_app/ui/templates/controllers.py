"""The Templates page's controllers, for edits, for files, and for mining in the background."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.approved_words import workspace_allowlist
from hrgr_app.services.audit import record_export
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.templates import THRESHOLD, MiningResult, mine_for_page
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import file_dialog
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, Notifier
from hrgr_app.ui.common.template_dialogs import ConfirmDialog
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_core.templates.files import load_library_file, write_library_file
from hrgr_core.templates.importing import ImportPlan, plan_import
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.patches import LibraryEdit, describe_patch
from hrgr_core.translation import tr
from hrgr_db.audit import AuditAction
from hrgr_db.templates import TemplateChange

Operation = Callable[[TemplateLibrary], LibraryEdit]
"""One of the operations of `hrgr_core.templates.editing`, with its arguments bound."""


@dataclass(frozen=True)
class _Request:
    start: Callable[[], object]
    on_end: Callable[[bool], object] = lambda is_made: None


class EditController(QObject):
    """Makes the page's changes one at a time, and has the user confirm any warnings.

    Keys can come faster than the database answers, so each change waits for the last.
    """

    def __init__(
        self, database: TaskQueue, notifier: Notifier, store: TemplateStore, page: QWidget
    ) -> None:
        super().__init__(page)
        self.store, self.page = store, page
        self._database, self._notifier = database, notifier
        self._requests: deque[_Request] = deque()

    @property
    def is_busy(self) -> bool:
        return bool(self._requests)

    def apply(
        self, operation: Operation, on_end: Callable[[bool], object] = _Request.on_end
    ) -> None:
        """Queue an operation. `on_end` is told whether the change was made."""
        self._add(_Request(partial(self._prepare, operation), on_end))

    def undo(self) -> None:
        self._add(_Request(lambda: self._reverse(self.store.curation.next_undo(self.store.author))))

    def redo(self) -> None:
        self._add(_Request(lambda: self._reverse(self.store.curation.next_redo(self.store.author))))

    def reverse(self, change: TemplateChange) -> None:
        self._add(_Request(partial(self._reverse, change)))

    def _add(self, request: _Request) -> None:
        self._requests.append(request)
        if len(self._requests) == 1:
            request.start()

    def _prepare(self, operation: Operation) -> None:
        library = self.store.curation.library
        self._database.submit(
            partial(operation, library),
            partial(self._confirm, library),
            lambda error: self._end(describe_failure(error)),
        )

    def _confirm(self, library: TemplateLibrary, edit: LibraryEdit) -> None:
        commit = partial(self.store.commit, library, edit, self._end)
        if not edit.warnings:
            commit()
            return
        title, button = tr("Read this first"), tr("Do it anyway")
        dialog = ConfirmDialog(self.page, title, button, edit.warnings)
        dialog.accepted.connect(commit)
        dialog.rejected.connect(self._cancel_all)
        dialog.open()

    def _reverse(self, change: TemplateChange | None) -> None:
        if change:
            self.store.reverse(change.id, self._end)
        else:
            self._end("")

    def _cancel_all(self) -> None:
        """Drop every queued change, since it was asked for without knowing of the warning."""
        while self._requests:
            self._requests.popleft().on_end(False)

    def _end(self, failure: str) -> None:
        if failure:
            self._notifier.alert(PAGE_TOPIC, Level.ERROR, failure)
        self._requests.popleft().on_end(not failure)
        if self._requests:
            self._requests[0].start()


class FileController(QObject):
    """Imports and exports the library."""

    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        notifier: Notifier,
        store: TemplateStore,
        page: QWidget,
    ) -> None:
        super().__init__(page)
        self._workspace, self._lister, self._notifier = workspace, lister, notifier
        self._store, self._page = store, page

    def choose_import(self) -> None:
        kinds = tr("Templates (*.csv *.tsv *.json *.xlsx *.rtf *.xml *.txt);;All files (*)")
        names, _ = QFileDialog.getOpenFileNames(self._page, tr("Import templates"), "", kinds)
        if names:
            self.preview(*map(Path, names))

    def choose_export(self) -> None:
        dialog = file_dialog(self._page, tr("Export templates"), self.export)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        suffixes = {tr("Spreadsheet (*.csv)"): "csv", tr("JSON (*.json)"): "json"}
        dialog.setNameFilters(list(suffixes))
        # The dialog adds the suffix itself, so that it asks before writing over that file.
        dialog.setDefaultSuffix("csv")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
        dialog.selectFile("templates")
        dialog.open()

    def preview(self, *paths: Path) -> None:
        """Show what importing the files would change, and import them if the user agrees."""
        library = self._store.curation.library

        def plan() -> tuple[ImportPlan, list[str]]:
            planned = plan_import(load_library_file(*paths), library)
            return planned, describe_patch(planned.edit.patch.reverse(library), planned.edit.patch)

        self._lister.submit(
            plan, lambda found: self._confirm_import(*found), self._on_import_failed
        )

    def export(self, path: Path) -> None:
        """Write the library to the file, and record that in the audit trail."""
        curation = self._store.curation
        text = tr("Exported {} templates to {}").format(len(curation.library), path)

        def write() -> None:
            library = curation.for_export(workspace_allowlist(self._workspace))
            groups = f"groups={len(library)}"
            record_export(self._workspace, AuditAction.EXPORTED_TEMPLATES, groups)
            write_library_file(library, path)

        self._lister.submit(
            write,
            lambda _: self._notifier.alert(PAGE_TOPIC, Level.INFO, text),
            lambda error: self._fail(describe_failure(error)),
        )

    def _confirm_import(self, plan: ImportPlan, lines: list[str]) -> None:
        title = tr("New templates: {}. Changed: {}. Unchanged: {}.").format(
            plan.added, plan.changed, plan.unchanged
        )
        button = tr("Import") if plan.edit.patch.changes_library else ""
        dialog = ConfirmDialog(self._page, title, button, plan.edit.warnings, lines)
        if plan.reversals:
            dialog.require(
                tr("I have read these changes of &meaning, and want them"), plan.reversals
            )
        dialog.setWindowTitle(tr("Import templates"))
        dialog.accepted.connect(partial(self._store.commit, plan.library, plan.edit, self._fail))
        dialog.open()

    def _on_import_failed(self, error: Exception) -> None:
        self._fail(tr("Nothing was imported. {}").format(describe_failure(error)))

    def _fail(self, failure: str) -> None:
        if failure:
            self._notifier.alert(PAGE_TOPIC, Level.ERROR, failure)


class MiningController(QObject):
    """Keeps the page's figures and suggestions up to date, away from the window's thread.

    It works only while the page is in sight, so it can borrow the worklist's thread.
    """

    mined = Signal(object)
    """Emitted with each new `MiningResult`."""
    progressed = Signal()
    """Emitted when `is_busy` may have changed."""
    failed = Signal(str)

    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        store: TemplateStore,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.is_busy = False
        self.result: MiningResult | None = None
        self._workspace, self._lister = workspace, lister
        self._settings, self._store = settings, store
        self._events = events
        self._is_active = self._is_outdated = False
        store.updated.connect(self.refresh)
        events.changed.connect(self.refresh)
        events.indexed.connect(self.refresh)
        settings.changed.connect(self.refresh)

    def set_active(self, is_active: bool) -> None:
        self._is_active = is_active
        self.refresh()

    def refresh(self) -> None:
        """Mine again, once the page is in sight and the current step has ended."""
        self._is_outdated = True
        if not self.is_busy:
            self._step()

    def _step(self) -> None:
        self.is_busy = self._is_active and self._is_outdated and self._store.is_loaded
        self.progressed.emit()
        if not self.is_busy:
            return
        self._is_outdated = False
        curation, threshold = self._store.curation, self._settings.get(THRESHOLD)
        mine = partial(mine_for_page, self._workspace, curation, threshold, self.result)
        self._lister.submit(mine, self._on_mined, self._on_error)

    def _on_mined(self, result: MiningResult) -> None:
        if result is not self.result and result.curation is self._store.curation:
            self.result = result
            self.mined.emit(result)
        if result.backlog:
            self._events.index_wanted.emit()
        self._step()

    def _on_error(self, error: Exception) -> None:
        self.is_busy = False
        self.progressed.emit()
        self.failed.emit(describe_failure(error))
