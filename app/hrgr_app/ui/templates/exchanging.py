"""Importing and exporting from the window."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.approved_words import workspace_allowlist
from hrgr_app.services.audit import record_export
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.notices import PAGE_TOPIC, Level, Notifier
from hrgr_app.ui.templates.confirm_dialog import ConfirmDialog
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.templates.files import load_library_file, write_library_file
from hrgr_core.templates.importing import ImportPlan, plan_import
from hrgr_core.templates.patches import describe_patch
from hrgr_core.translation import tr
from hrgr_db.audit import AuditAction


class Exchanging(QObject):
    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        notifier: Notifier,
        store: TemplateStore,
        page: QWidget,
    ) -> None:
        super().__init__(page)
        self._notifier = notifier
        self._workspace = workspace
        self._lister = lister
        self._store, self._page = store, page

    def choose_import(self) -> None:
        kinds = tr("Templates (*.csv *.tsv *.json *.xlsx *.txt);;All files (*)")
        name, _ = QFileDialog.getOpenFileName(self._page, tr("Import templates"), "", kinds)
        if name:
            self.preview(Path(name))

    def choose_export(self) -> None:
        dialog = QFileDialog(self._page, tr("Export templates"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        suffixes = {tr("Spreadsheet (*.csv)"): "csv", tr("JSON (*.json)"): "json"}
        dialog.setNameFilters(list(suffixes))
        # The dialog adds the suffix itself, so that it asks before writing over that file.
        dialog.setDefaultSuffix("csv")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
        dialog.selectFile("templates")
        dialog.fileSelected.connect(lambda name: self.export(Path(name)))
        dialog.open()

    def preview(self, path: Path) -> None:
        library = self._store.curation.library

        def plan() -> tuple[ImportPlan, list[str]]:
            planned = plan_import(load_library_file(path), library)
            return planned, describe_patch(planned.edit.patch.reverse(library), planned.edit.patch)

        self._lister.submit(plan, lambda found: self._ask(*found), self._on_unread)

    def export(self, path: Path) -> None:
        curation = self._store.curation
        text = tr("Exported {} groups to {}").format(len(curation.library), path)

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

    def _ask(self, plan: ImportPlan, lines: list[str]) -> None:
        title = tr("New groups: {}. Changed: {}. Unchanged: {}.").format(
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

    def _on_unread(self, error: Exception) -> None:
        self._fail(tr("Nothing was imported. {}").format(describe_failure(error)))

    def _fail(self, failure: str) -> None:
        if failure:
            self._notifier.alert(PAGE_TOPIC, Level.ERROR, failure)
