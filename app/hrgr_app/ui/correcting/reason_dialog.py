"""Confirming a correction: whose study it is, what will follow, and why."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.corrections import MAX_REASON_LENGTH, demographics_table
from hrgr_app.ui.study_words import StudyWords
from hrgr_app.ui.task_dialog import TaskDialog, button
from hrgr_app.ui.theme import colour
from hrgr_app.ui.widgets import ElidedLabel, text_label
from hrgr_core.translation import tr
from hrgr_db.records import Study, StudyKind


class Particulars(QWidget):
    """A study as it is filed, and beside it as it will be. What differs stands out."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[str, ...]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(18)
        self._grid.setVerticalSpacing(3)

    def show_studies(self, *studies: Study) -> None:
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


class ReasonDialog(TaskDialog):
    """Enter confirms nothing. It stays open until the correction is stored or refused."""

    confirmed = Signal()

    def __init__(self, database: TaskQueue, study: Study, parent: QWidget) -> None:
        super().__init__(database, "", parent)
        self.study = study
        self._is_possible, self._is_asked = True, False
        self.particulars = Particulars()
        self.particulars.show_studies(study)
        self.consequences = text_label(wraps=True)
        self.consequences.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.reason = QLineEdit(maxLength=MAX_REASON_LENGTH)
        self.reason.setPlaceholderText(tr("The reason, for the record"))
        self.reason.setAccessibleName(tr("Reason"))
        self.reason.textChanged.connect(self._show_state)
        self.confirm_button = button("", self._confirm)
        self.confirm_button.setProperty("role", "primary")
        summary = QVBoxLayout()
        summary.setSpacing(12)
        summary.addWidget(self.particulars)
        summary.addWidget(self.consequences)
        summary.addStretch()
        self.sides = QHBoxLayout()
        self.sides.setSpacing(24)
        self.sides.addLayout(summary, 6)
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
        self._is_asked = False
        self.warn(why)
        self._show_state()

    def set_titles(self, title: str, verb: str) -> None:
        self.setWindowTitle(title)
        self._heading.setText(title)
        self.confirm_button.setText(verb)

    def set_possible(self, is_possible: bool) -> None:
        self._is_possible = is_possible
        self._show_state()

    def _exam(self, study: Study) -> str:
        words, exam = StudyWords(self), study.exam
        label = "" if exam.kind is StudyKind.DICOM else exam.uid
        facts = (label, exam.description, words.performed(study), words.status(study.status))
        return " · ".join(filter(None, facts))

    def _confirm(self) -> None:
        self._is_asked = True
        self._show_state()
        self.confirmed.emit()

    def _show_state(self) -> None:
        is_ready = self._is_possible and not self._is_asked
        self.confirm_button.setEnabled(is_ready and bool(self.reason.text().strip()))
