"""The dialogs that confirm a correction, choose the right patient, and list removed studies."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal, SignalInstance
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QTabWidget,
    QWidget,
)
from shiboken6 import isValid

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.corrections import (
    MAX_NAME_LENGTH,
    MovePlan,
    demographics_table,
    find_patients,
    parse_birth_date,
    plan_move,
    removed_studies,
)
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reasons import MAX_REASON_LENGTH
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.dialogs import TaskDialog, button, choice
from hrgr_app.ui.common.study_text import performed_text, status_text, study_title
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ElidedLabel, Table, text_label
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.corrections import Correction
from hrgr_db.records import Identity, Patient, Study, StudyKind

_SEARCH_DELAY_MS = 150


class CorrectionDialog(TaskDialog):
    """Shows whose study it is and what a correction will do, and asks for the reason.

    Enter confirms nothing. The dialog stays open until the correction is stored.
    """

    confirmed = Signal()
    """Emitted when the reader confirms. The receiver then calls `accept` or `refuse`."""

    def __init__(self, database: TaskQueue, study: Study, parent: QWidget) -> None:
        super().__init__(database, "", parent)
        self.study = study
        self._is_possible, self._is_submitted = True, False
        self.demographics = DemographicsTable()
        self.demographics.show_studies(study)
        self.consequences = text_label(wraps=True)
        self.consequences.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.reason = QLineEdit(maxLength=MAX_REASON_LENGTH)
        self.reason.setPlaceholderText(tr("The reason, for the record"))
        self.reason.setAccessibleName(tr("Reason"))
        self.reason.textChanged.connect(self._show_state)
        self.confirm_button = button("", self._confirm)
        self.confirm_button.setProperty("role", "primary")
        summary = vbox(self.demographics, self.consequences, STRETCH, spacing=12)
        self.sides = hbox((summary, 6), spacing=24)
        self._heading = text_label(role="heading")
        self.column.addWidget(self._heading)
        self.column.addWidget(text_label(self._exam(study), "muted", wraps=True))
        self.column.addLayout(self.sides, 1)
        self.column.addWidget(self.reason)
        self.column.addWidget(self.outcome)
        self.add_buttons([], [button(tr("Cancel"), self.reject), self.confirm_button])
        self.setMinimumWidth(600)
        self.reason.setFocus()
        self._show_state()

    def show_consequences(self, sentences: Sequence[str]) -> None:
        self.consequences.setText("\n\n".join(sentences))

    def refuse(self, why: str) -> None:
        """Show why the correction was refused, and let the reader try again."""
        self._is_submitted = False
        self.warn(why)
        self._show_state()

    def set_titles(self, title: str, verb: str) -> None:
        """Set the heading, and the text of the button that confirms."""
        self.setWindowTitle(title)
        self._heading.setText(title)
        self.confirm_button.setText(verb)

    def set_possible(self, is_possible: bool) -> None:
        """Say whether there is anything to confirm."""
        self._is_possible = is_possible
        self._show_state()

    def _exam(self, study: Study) -> str:
        exam = study.exam
        label = "" if exam.kind is StudyKind.DICOM else exam.uid
        facts = (label, exam.description, performed_text(study), status_text(study.status))
        return " · ".join(filter(None, facts))

    def _confirm(self) -> None:
        self._is_submitted = True
        self._show_state()
        self.confirmed.emit()

    def _show_state(self) -> None:
        is_ready = self._is_possible and not self._is_submitted
        self.confirm_button.setEnabled(is_ready and bool(self.reason.text().strip()))


class MoveDialog(CorrectionDialog):
    """Moves a study to another patient, with both identities side by side."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        study: Study,
        parent: QWidget,
    ) -> None:
        super().__init__(database, study, parent)
        self._workspace = workspace
        self.set_titles(tr("Move this study to another patient"), tr("&Move the study"))
        self.plan: MovePlan | None = None
        """The plan on screen. No other can be confirmed."""
        self._latest_request: object = None
        self._refusal = ""
        self.picker = PatientPicker(workspace, lister, study)
        self.keeps_order = QCheckBox(tr("&Keep the accession number and the indication"))
        self.keeps_order.setToolTip(tr("Only if the order was for the right patient"))
        choosing = vbox((self.picker, 1), self.keeps_order)
        self.sides.insertLayout(0, choosing, 4)
        self.picker.changed.connect(self._ask)
        self.keeps_order.toggled.connect(self._ask)
        self.setTabOrder(self.keeps_order, self.reason)
        self.resize(1080, 640)
        self.picker.search.setFocus()
        self._ask()

    def refuse(self, why: str) -> None:
        """Show the refusal, and plan the move again, since the study may have changed."""
        super().refuse(why)
        self._plan(why)

    def _ask(self) -> None:
        self._plan("")

    def _plan(self, refusal: str) -> None:
        self._refusal = refusal
        request = self._latest_request = object()
        self.plan = None
        self.set_possible(False)
        try:
            target = self.picker.chosen()
        except HrgrError as error:
            self._show_plan(request, error)
            return
        if target is None:
            self._show_plan(request, None)
            return
        workspace, keeps = self._workspace, self.keeps_order.isChecked()
        plan = partial(plan_move, workspace, self.study.id, target, keeps_order=keeps)
        answer = partial(self._show_plan, request)
        self._database.submit(plan, answer, answer)

    def _show_plan(self, request: object, answer: MovePlan | Exception | None) -> None:
        """Show a plan or its error, unless the reader has changed the choice since."""
        if not isValid(self) or request is not self._latest_request:
            return
        if isinstance(answer, MovePlan):
            self.plan, self.study = answer, answer.study
            self.demographics.show_studies(answer.study, answer.outcome)
            self.warn(self._refusal)
        else:
            self.demographics.show_studies(self.study)
            if answer is None:
                self.tell(tr("Choose the patient whom these images show."))
            else:
                self.warn(describe_failure(answer))
        self.show_consequences(self.plan.consequences if self.plan else ())
        self.set_possible(self.plan is not None)


class DemographicsTable(QWidget):
    """A study's demographics and, beside them, those after a move, with changes marked."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, ...]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(18)
        self._grid.setVerticalSpacing(3)

    def show_studies(self, *studies: Study) -> None:
        """Show one study, or a study before and after a move."""
        while (item := self._grid.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        self.rows = demographics_table(*studies)
        for column, title in enumerate((tr("Now"), tr("After the move")), 1):
            if len(studies) > 1:
                self._grid.addWidget(text_label(title, "section"), 0, column)
            self._grid.setColumnStretch(column, int(column <= len(studies)))
        for row, (label, *values) in enumerate(self.rows, 1):
            self._grid.addWidget(text_label(label, "muted"), row, 0)
            for column, value in enumerate(values, 1):
                cell = ElidedLabel("value", keeps=16)
                cell.setText(value or "—")
                if value != values[0]:
                    cell.setStyleSheet(f"color: {colour('warning').name()};")
                self._grid.addWidget(cell, row, column)


class PatientPicker(QTabWidget):
    """Lets the reader choose an existing patient, or enter a new one."""

    changed = Signal()
    """Emitted when the choice may have changed."""

    def __init__(self, workspace: Workspace, lister: TaskQueue, study: Study) -> None:
        super().__init__(documentMode=True)
        self._workspace = workspace
        self._lister = lister
        self._own = study.patient
        self.found: list[Patient] = []
        self.search = QLineEdit(placeholderText=tr("Name or ID"), maxLength=200)
        self.search.setAccessibleName(tr("Name or ID"))
        self.table = Table()
        columns = {tr("Name"): 18, tr("ID"): 11, tr("Born"): 0}
        self.table.set_columns(tr("Patients"), columns)
        self.patient_id, self.issuer, self.name = (
            QLineEdit(maxLength=MAX_NAME_LENGTH) for _ in range(3)
        )
        if study.exam.kind is not StudyKind.COLLECTION:
            self.issuer.setText(study.patient.identity.issuer)
        self.name.setPlaceholderText(tr("Family, Given"))
        self.born = QLineEdit(placeholderText=str(date(1950, 12, 31)), maxLength=10)
        sexes = {"F": tr("Female"), "M": tr("Male"), "O": tr("Other")}
        self.sex = choice({"": tr("Not known"), **sexes}, "")
        self.addTab(self._known_page(), tr("An e&xisting patient"))
        self.addTab(self._new_page(), tr("A &new patient"))

        delay = QTimer(self, singleShot=True, interval=_SEARCH_DELAY_MS)
        delay.timeout.connect(self._find)
        self.search.textChanged.connect(lambda: delay.start())
        for field in (self.patient_id, self.issuer, self.name, self.born):
            field.textChanged.connect(lambda: self.changed.emit())
        for cause in (self.currentChanged, self.sex.currentIndexChanged):
            cause.connect(lambda: self.changed.emit())
        self.table.itemSelectionChanged.connect(self.changed)

    def chosen(self) -> Patient | Identity | None:
        """Return the patient chosen or entered. Nobody is ever chosen by default.

        An invalid birth date raises `HrgrError`.
        """
        if self.currentIndex() == 0:
            return next((self.found[row] for row in self.table.selected_rows()), None)
        if not (self.patient_id.text().strip() or self.name.text().strip()):
            return None
        texts = (self.patient_id.text(), self.issuer.text(), self.name.text())
        return Identity(*texts, parse_birth_date(self.born.text()), self.sex.currentData())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Let Down lead from the search box to its results, as in the worklist."""
        if event.key() == Qt.Key.Key_Down and self.search.hasFocus() and self.found:
            self.table.setFocus()
            self.table.go_to(0)
        else:
            super().keyPressEvent(event)

    def _known_page(self) -> QWidget:
        page = QWidget()
        vbox(self.search, self.table, parent=page, margins=(0, 10, 0, 0))
        return page

    def _new_page(self) -> QWidget:
        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(0, 10, 0, 0)
        form.addRow(tr("Name"), self.name)
        form.addRow(tr("Patient ID"), self.patient_id)
        form.addRow(tr("ID issued by"), self.issuer)
        form.addRow(tr("Born"), self.born)
        form.addRow(tr("Sex"), self.sex)
        return page

    def _find(self) -> None:
        words = self.search.text()
        find = partial(find_patients, self._workspace, words)
        self._lister.submit(find, partial(self._show, words))

    def _show(self, words: str, found: list[Patient]) -> None:
        if not isValid(self) or words != self.search.text():
            return
        self.table.clear()
        self.found = [each for each in found if each.id != self._own.id]
        for who in (each.identity for each in self.found):
            self.table.add_row(who.name, who.patient_id, str(who.birth_date or ""))
        self.changed.emit()


class RemovedStudiesDialog(TaskDialog):
    """Lists the removed studies, so that one can be brought back."""

    reinstate_requested = Signal(object)
    """Emitted with the `Study` that the reader wants to bring back."""
    trail_requested = Signal(object)
    """Emitted with the `Study` whose audit trail the reader wants to see."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, events: WorkspaceEvents, parent: QWidget
    ) -> None:
        super().__init__(database, tr("Removed studies"), parent)
        self._workspace = workspace
        self.resize(1060, 460)
        self.studies: list[Study] | None = None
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
        self.reinstate_button = button(
            tr("&Bring back…"), lambda: self._emit(self.reinstate_requested)
        )
        self._trail_button = button(tr("Audit &trail…"), lambda: self._emit(self.trail_requested))
        self.column.addWidget(self.table, 1)
        self.column.addWidget(self.outcome)
        verbs = [self.reinstate_button, self._trail_button]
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
                study_title(study),
                study.patient.identity.patient_id,
                performed_text(study),
                f"{removal.made_at.astimezone():%Y-%m-%d %H:%M}",
                removal.author,
                removal.reason,
            )
        self.tell("" if found else tr("No study is removed."))
        self._on_selected()

    def _on_selected(self) -> None:
        for each in (self.reinstate_button, self._trail_button):
            each.setEnabled(bool(self.table.selectedItems()))

    def _emit(self, signal: SignalInstance) -> None:
        if self.studies and (rows := self.table.selected_rows()):
            signal.emit(self.studies[rows[0]])
