"""The lists beside the worklist: the open critical results, and a resident's co-signed reports."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.cosigning import CosignedReport, grade_name, show_cosigned
from hrgr_app.services.critical_results import OpenResult, list_open
from hrgr_app.services.history import call_in_words
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import TaskDialog, button
from hrgr_app.ui.common.study_text import status_text, study_title, waiting_time_text
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import Table, paragraph
from hrgr_app.ui.editor.review import DiscrepancyView
from hrgr_core.reports.critical import subjects_in_words
from hrgr_core.reports.discrepancies import changed_sections
from hrgr_core.translation import tr
from hrgr_db.records import Grade, Study, User


class _StudyListDialog(TaskDialog):
    """A table with a study in each row, which Enter opens."""

    study_chosen = Signal(int)

    def __init__(
        self, database: TaskQueue, title: str, columns: dict[str, int], parent: QWidget
    ) -> None:
        super().__init__(database, title, parent)
        self.resize(1100, 560)
        self._studies: Sequence[Study] = ()
        self.table = Table()
        self.table.set_columns(title, columns)
        self.details = paragraph()
        self.open_button = button(tr("Open the study"), self._open, is_default=True)
        self.open_button.setEnabled(False)
        self.table.itemDoubleClicked.connect(self._open)
        self.table.itemSelectionChanged.connect(self._on_selected)
        self.column.addWidget(self.table, 2)
        self.column.addWidget(self.details)

    def _add_footer(self) -> None:
        self.column.addWidget(self.outcome)
        self.add_buttons([], [button(tr("Close"), self.reject), self.open_button])

    def _describe(self, row: int | None) -> None:
        raise NotImplementedError

    def _on_selected(self) -> None:
        row = next(iter(self.table.selected_rows()), None)
        self.open_button.setEnabled(row is not None)
        self._describe(row)

    def _open(self) -> None:
        for row in self.table.selected_rows():
            study_id = self._studies[row].id
            self.accept()
            self.study_chosen.emit(study_id)


class CriticalResultsDialog(_StudyListDialog):
    """Lists the critical results that nobody has been told of, the longest wait first."""

    def __init__(
        self, workspace: Workspace, lister: TaskQueue, events: WorkspaceEvents, parent: QWidget
    ) -> None:
        columns = {
            tr("Waited"): 8,
            tr("Patient"): 18,
            tr("Patient ID"): 12,
            tr("Critical result"): 0,
            tr("Report"): 10,
            tr("Referred by"): 16,
            tr("Telephone"): 14,
            tr("Attempts"): 8,
        }
        super().__init__(lister, tr("Critical results"), columns, parent)
        self._workspace = workspace
        self._results: list[OpenResult] | None = None
        self._add_footer()
        events.changed.connect(self._load)
        self._load()

    def _load(self) -> None:
        self.ask_database(partial(list_open, self._workspace), self._show)

    def _show(self, results: list[OpenResult]) -> None:
        if results == self._results:
            return
        chosen = [self._studies[row].id for row in self.table.selected_rows()]
        is_first = self._results is None
        self.table.clear()
        self._results, self._studies = results, [each.study for each in results]
        for row, each in enumerate(results):
            self.table.add_row(
                waiting_time_text(datetime.now(UTC) - each.since),
                study_title(each.study),
                each.study.patient.identity.patient_id,
                subjects_in_words(each.subjects),
                status_text(each.study.status),
                each.referral.referrer,
                each.referral.telephone,
                str(len(each.attempts) or ""),
            ).setForeground(3, colour("error"))
            # When the chosen study goes, no other takes its place under the reader's Enter.
            if each.study.id in chosen or (is_first and row == 0):
                self.table.go_to(row)
        self.tell("" if results else tr("No critical result is outstanding."))

    def _describe(self, row: int | None) -> None:
        lines = []
        if row is not None and self._results:
            result = self._results[row]
            lines = [subjects_in_words(result.subjects), str(result.referral)]
            lines += [
                f"{call_in_words(each.call)} ({each.author})" for each in result.attempts[-5:]
            ]
        self.details.setText("\n".join(filter(None, lines)))


class CosignedReportsDialog(_StudyListDialog):
    """Shows a resident what the attendings made of their reports, the newest first."""

    listed = Signal()
    """Emitted once the reports are shown, after which none of them is new."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, resident: User, parent: QWidget
    ) -> None:
        columns = {
            tr("Co-signed"): 18,
            tr("Patient"): 0,
            tr("Patient ID"): 12,
            tr("Attending"): 18,
            tr("Text"): 18,
            tr("Grade"): 18,
        }
        super().__init__(database, tr("My co-signed reports"), columns, parent)
        self._reports: list[CosignedReport] = []
        self.changes = DiscrepancyView()
        self.column.addWidget(self.changes, 2)
        self._add_footer()
        self.ask_database(partial(show_cosigned, workspace, resident), self._show)

    def _show(self, reports: list[CosignedReport]) -> None:
        self._reports, self._studies = reports, [each.study for each in reports]
        for each in reports:
            signed, grade = each.cosignature, each.cosignature.feedback.grade
            is_changed = bool(changed_sections(signed.preliminary.report, signed.final))
            fate = tr("Changed") if is_changed else tr("Not changed")
            row = self.table.add_row(
                f"{signed.signed_at.astimezone():%Y-%m-%d %H:%M}",
                study_title(each.study),
                each.study.patient.identity.patient_id,
                signed.attending,
                tr("Addendum declined") if signed.is_declined else fate,
                grade_name(grade) if grade else "",
            )
            font = self.table.font()
            font.setBold(each.is_new)
            for column in range(row.columnCount()):
                row.setFont(column, font)
            if grade is Grade.MAJOR:
                row.setForeground(row.columnCount() - 1, colour("error"))
        self.table.go_to(0)
        self.tell("" if reports else tr("No attending has co-signed a report of yours yet."))
        self.listed.emit()

    def _describe(self, row: int | None) -> None:
        if row is not None:
            signed = self._reports[row].cosignature
            before, comment = signed.preliminary, signed.feedback.comment
            self.details.setText(comment and tr("{}: {}").format(signed.attending, comment))
            self.changes.compare(
                before.report, signed.final, is_addendum=before.is_addendum, whole=True
            )
