"""The banner that says whose images and report are on screen."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QWidget

from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.study_text import (
    STATUS_ICONS,
    is_urgent_and_waiting,
    performed_text,
    sex_and_age_text,
    status_text,
    study_title,
)
from hrgr_app.ui.common.theme import icon_pixmap
from hrgr_app.ui.common.widgets import ElidedLabel, text_label
from hrgr_core.translation import tr
from hrgr_db.records import Patient, Study


class PatientBanner(QFrame):
    """Shows the open study's patient and exam, and warns if the last patient had the same name."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("banner")
        self.name = ElidedLabel("title", keeps=20)
        self.namesake = text_label(tr("Another patient, same name"), "alert")
        self.namesake.hide()
        self._shown: Study | None = None
        self.patient_id = _CaptionedValue(tr("Patient ID"))
        self._born = _CaptionedValue(tr("Born"))
        self._sex_and_age = _CaptionedValue(tr("Sex, age"))
        self._performed = _CaptionedValue(tr("Study date"))
        self._description = _CaptionedValue(tr("Exam"), keeps=0)
        # It gets only the room that is left, so a long one never shortens the patient's name.
        self._description.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._description.setMinimumWidth(4 * self.fontMetrics().height())
        self._accession = _CaptionedValue(tr("Accession"), keeps=10)
        self.urgent = text_label(tr("URGENT"), "urgent")
        self.urgent.hide()
        self._status_icon = QLabel()
        self.status = text_label(role="value")

        row = hbox(parent=self, margins=(16, 8, 16, 8), spacing=18)
        names = vbox(self.name, self.namesake, spacing=0)
        row.addLayout(names)
        for fact in (self.patient_id, self._born, self._sex_and_age):
            row.addWidget(fact)
        row.addStretch(1)
        row.addWidget(self._description, 100)
        for fact in (self._performed, self._accession):
            row.addWidget(fact)
        status = hbox(spacing=4)
        status.addWidget(self.urgent, alignment=Qt.AlignmentFlag.AlignVCenter)
        status.addWidget(self._status_icon)
        status.addWidget(self.status)
        row.addLayout(status)

    def show_study(self, study: Study) -> None:
        who, last = study.patient.identity, self._shown
        if last and last.id != study.id:
            self.namesake.setVisible(_are_namesakes(last.patient, study.patient))
        self._shown = study
        self.name.setText(study_title(study))
        self.patient_id.show_value(who.patient_id or tr("None"))
        self._born.show_value(str(who.birth_date or ""))
        self._sex_and_age.show_value(sex_and_age_text(study))
        self._performed.show_value(performed_text(study))
        self._description.show_value(study.exam.description)
        self._description.setMaximumWidth(
            max(self._description.sizeHint().width(), self._description.minimumWidth())
        )
        self._accession.show_value(study.exam.accession)
        self.urgent.setVisible(is_urgent_and_waiting(study))
        symbol = icon_pixmap(*STATUS_ICONS[study.status], 18, self.devicePixelRatioF())
        self._status_icon.setPixmap(symbol)
        self.status.setText(status_text(study.status))


def _are_namesakes(one: Patient, other: Patient) -> bool:
    name = one.identity.name.casefold()
    return bool(name) and name == other.identity.name.casefold() and one.id != other.id


class _CaptionedValue(QWidget):
    """A value under its caption. One that identifies the patient is the last to be shortened."""

    def __init__(self, caption: str, keeps: int = 16) -> None:
        super().__init__()
        self.value = ElidedLabel("value", keeps)
        vbox(text_label(caption, "caption"), self.value, parent=self, margins=0, spacing=1)

    def show_value(self, value: str) -> None:
        self.value.setText(value)
        self.setVisible(bool(value))
