"""The Study menu's commands for correcting a wrongly imported study, and for its audit trail."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget
from shiboken6 import isValid

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.corrections import (
    RemovalPlan,
    move_study,
    plan_removal,
    reinstate_study,
    remove_study,
)
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.roles import Permission
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.corrections.audit_trail import AuditTrailDialog
from hrgr_app.ui.corrections.dialogs import CorrectionDialog, MoveDialog, RemovedStudiesDialog
from hrgr_app.ui.reading.view import ReadingView
from hrgr_core.translation import tr
from hrgr_db.records import Status, Study


class CorrectionController(QObject):
    """Asks the reader to confirm a correction, stores it, and reloads the open study."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        events: WorkspaceEvents,
        notifier: Notifier,
        reader: Reader,
        reading: ReadingView,
        chosen: Callable[[], Study | None],
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._database = database
        self._lister = lister
        self._events = events
        self._notifier = notifier
        self._reader = reader
        self._viewer = reading.viewer
        self._session = reading.session
        self._chosen = chosen
        self._actions: dict[str, tuple[str, Callable[[Study], None]]] = {
            "audit_trail": (tr("Audit &trail…"), self.show_trail),
            "move_study": (tr("&Move to another patient…"), self.move),
            "remove_study": (tr("&Remove the study…"), self.remove),
        }

    def commands(self) -> list[Command]:
        """Return the menu's commands, which act on the study that `chosen` gives."""
        of_study = [
            Command(
                name,
                title,
                partial(self._run_on_chosen, action),
                enabled_when=partial(self._is_possible, name),
                starts_group=name == "audit_trail",
            )
            for name, (title, action) in self._actions.items()
        ]
        return [*of_study, Command("removed_studies", tr("Remove&d studies…"), self.show_removed)]

    def whole_trail_command(self) -> Command:
        """Return the command that opens the audit trail of the whole workspace."""
        return Command(
            "whole_audit_trail",
            tr("Whole a&udit trail…"),
            partial(self.show_trail, None),
            enabled_when=lambda: Permission.AUDIT.allows(self._reader.user),
            starts_group=True,
        )

    def extend_menu(self, menu: QMenu, study: Study) -> None:
        """Add the commands to a study's context menu."""
        menu.addSeparator()
        for title, action in self._actions.values():
            menu.addAction(title, partial(action, study))

    def show_trail(self, study: Study | None, parent: QWidget | None = None) -> None:
        """Open a study's audit trail, or with None the workspace's."""
        queue = self._database if study else self._lister  # A long search must hold up no save.
        AuditTrailDialog(self._workspace, queue, study, parent or self._window).open()

    def show_removed(self) -> None:
        """Open the list of removed studies."""
        dialog = RemovedStudiesDialog(self._workspace, self._database, self._events, self._window)
        dialog.reinstate_requested.connect(lambda study: self.reinstate(study, dialog))
        dialog.trail_requested.connect(lambda study: self.show_trail(study, dialog))
        dialog.open()

    def move(self, study: Study) -> None:
        """Open the dialog that moves a study to another patient."""

        def submit(dialog: MoveDialog) -> None:
            if dialog.plan:
                task = partial(move_study, self._workspace, dialog.plan, holder=self._token)
                self._submit(dialog, task, tr("The study was moved."))

        def ask() -> None:
            dialog = MoveDialog(self._workspace, self._database, self._lister, study, self._window)
            dialog.confirmed.connect(lambda: submit(dialog))
            dialog.open()

        self._when_ready(ask)

    def remove(self, study: Study) -> None:
        """Open the dialog that removes a study."""

        def ask(plan: RemovalPlan) -> None:
            dialog = CorrectionDialog(self._database, plan.study, self._window)
            dialog.set_titles(tr("Remove this study?"), tr("&Remove the study"))
            dialog.show_consequences(plan.consequences)
            task = partial(remove_study, self._workspace, plan, holder=self._token)
            done = tr("The study was removed.")
            dialog.confirmed.connect(lambda: self._submit(dialog, task, done))
            dialog.open()

        read = partial(plan_removal, self._workspace, study.id)
        self._when_ready(lambda: self._database.submit(read, ask))

    def reinstate(self, study: Study, parent: QWidget | None = None) -> None:
        """Open the dialog that brings a removed study back."""

        def ask() -> None:
            dialog = CorrectionDialog(self._database, study, parent or self._window)
            dialog.set_titles(tr("Bring this study back?"), tr("&Bring it back"))
            task = partial(reinstate_study, self._workspace, study.id)
            done = tr("The study is back in the worklist.")
            dialog.confirmed.connect(lambda: self._submit(dialog, task, done))
            dialog.open()

        self._when_ready(ask)

    def _is_possible(self, name: str) -> bool:
        study = self._chosen()
        return study is not None and (name == "audit_trail" or study.status is not Status.REMOVED)

    def _run_on_chosen(self, action: Callable[[Study], None]) -> None:
        if study := self._chosen():
            action(study)

    @property
    def _token(self) -> str:
        return self._session.lease.holder.token

    def _when_ready(self, then: Callable[[], object]) -> None:
        """Call `then` once the reader has a name and the open report is saved."""

        def on_flushed(is_saved: bool) -> None:
            if is_saved:
                then()
            else:
                self._notifier.show_status(tr("The open report must be saved first."))

        if self._reader.user is None:
            self._reader.ask()
        elif not self._session.is_busy:
            self._viewer.panel.finish_typing()
            self._session.autosave.flush(on_flushed)

    def _submit(self, dialog: CorrectionDialog, task: Callable[[str], None], done: str) -> None:
        """Store the correction with the dialog's reason, and close the dialog if it succeeds."""
        study_id = dialog.study.id

        def on_done(_: None) -> None:
            if isValid(dialog):
                dialog.accept()
            if (case := self._session.case) and case.study.id == study_id:
                self._session.reload()
            self._events.look_for_changes()
            self._notifier.show_status(done)

        def on_failed(error: Exception) -> None:
            if isValid(dialog):
                dialog.refuse(describe_failure(error))
            else:
                self._notifier.show_status(describe_failure(error))

        self._database.submit(partial(task, dialog.reason.text()), on_done, on_failed)
