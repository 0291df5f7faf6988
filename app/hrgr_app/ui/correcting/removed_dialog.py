"""The studies that were removed, from which one can be brought back."""

from functools import partial

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.corrections import removed_studies
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.controls import Table
from hrgr_app.ui.study_words import StudyWords
from hrgr_app.ui.task_dialog import TaskDialog, button
from hrgr_core.translation import tr
from hrgr_db.corrections import Correction
from hrgr_db.records import Study


class RemovedDialog(TaskDialog):
    return_wanted = Signal(object)
    trail_wanted = Signal(object)
    """Each with a `Study`."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, events: WorkspaceEvents, parent: QWidget
    ) -> None:
        super().__init__(database, "", parent)
        self._workspace = workspace
        self.setWindowTitle(tr("Removed studies"))
        self.resize(1060, 460)
        self.studies: list[Study] | None = None
        self._words = StudyWords(self)
        self.table = Table()
        columns = {
            tr("Patient"): 18,
            tr("ID"): 11,
            tr("Study date"): 15,
            tr("Removed on"): 15,
            tr("By"): 13,
            tr("Reason"): 0,
        }
        self.table.set_columns(tr("Removed studies"), columns)
        self.return_button = button(tr("&Bring back…"), lambda: self._emit(self.return_wanted))
        self._trail_button = button(tr("Audit &trail…"), lambda: self._emit(self.trail_wanted))
        self.column.addWidget(self.table, 1)
        self.column.addWidget(self.outcome)
        verbs = [self.return_button, self._trail_button]
        self.add_buttons(verbs, [button(tr("Close"), self.reject)])
        self.table.itemSelectionChanged.connect(self._on_selected)
        events.changed.connect(self._load)
        self._on_selected()
        self._load()

    def _load(self) -> None:
        self.ask_database(partial(removed_studies, self._workspace), self._show)

    def _show(self, found: list[tuple[Study, Correction]]) -> None:
        if (studies := [study for study, _ in found]) == self.studies:
            return
        self.table.clear()
        self.studies = studies
        for study, removal in found:
            self.table.add_row(
                self._words.title(study),
                study.patient.identity.patient_id,
                self._words.performed(study),
                f"{removal.made_at.astimezone():%Y-%m-%d %H:%M}",
                removal.author,
                removal.reason,
            )
        self.tell("" if found else tr("No study is removed."))
        self._on_selected()

    def _on_selected(self) -> None:
        for each in (self.return_button, self._trail_button):
            each.setEnabled(bool(self.table.selectedItems()))

    def _emit(self, signal: SignalInstance) -> None:
        if self.studies and (rows := self.table.selected_rows()):
            signal.emit(self.studies[rows[0]])
