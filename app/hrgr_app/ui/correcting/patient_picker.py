"""Naming the right patient: one who is in the workspace, or a new one."""

from datetime import date
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QTabWidget, QVBoxLayout, QWidget
from shiboken6 import isValid

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.corrections import MAX_NAME_LENGTH, find_patients, parse_birth_date
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.controls import Table
from hrgr_app.ui.task_dialog import choice
from hrgr_core.translation import tr
from hrgr_db.records import Identity, Patient, Study, StudyKind

_SEARCH_DELAY_MS = 150


class PatientPicker(QTabWidget):
    changed = Signal()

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
        self.addTab(self._known_page(), tr("In the &workspace"))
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
        """Raises HrgrError for a birth date that is none. Nobody is ever chosen by default."""
        if self.currentIndex() == 0:
            return next((self.found[row] for row in self.table.selected_rows()), None)
        if not (self.patient_id.text().strip() or self.name.text().strip()):
            return None
        texts = (self.patient_id.text(), self.issuer.text(), self.name.text())
        return Identity(*texts, parse_birth_date(self.born.text()), self.sex.currentData())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Down leads from the search box to what it found, as in the worklist."""
        if event.key() == Qt.Key.Key_Down and self.search.hasFocus() and self.found:
            self.table.setFocus()
            self.table.go_to(0)
        else:
            super().keyPressEvent(event)

    def _known_page(self) -> QWidget:
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 10, 0, 0)
        column.addWidget(self.search)
        column.addWidget(self.table)
        return page

    def _new_page(self) -> QWidget:
        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(0, 10, 0, 0)
        form.addRow(tr("Name"), self.name)
        form.addRow(tr("Patient ID"), self.patient_id)
        form.addRow(tr("Issuer of the ID"), self.issuer)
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
