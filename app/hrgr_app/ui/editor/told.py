"""The record of who was told of a critical finding, and when."""

from datetime import UTC, datetime

from PySide6.QtCore import QDateTime, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractSpinBox, QDateTimeEdit, QHBoxLayout, QLineEdit, QWidget

from hrgr_app.ui.widgets import text_label
from hrgr_core.reports.report import Communication
from hrgr_core.translation import tr


class ToldRow(QWidget):
    """Out of sight until it is asked for, or holds a record."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("told")
        self.person = QLineEdit(placeholderText=tr("Name, and how"))
        self.person.setAccessibleName(tr("Who was told"))
        self.time = QDateTimeEdit(displayFormat="yyyy-MM-dd HH:mm")
        self.time.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.time.setAccessibleName(tr("When they were told"))
        self.person.textChanged.connect(self.edited)
        self.time.dateTimeChanged.connect(self.edited)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 2, 0, 0)
        row.addWidget(text_label(tr("Told"), "section"))
        row.addWidget(self.person, 1)
        row.addWidget(self.time)
        self.hide()

    def record(self) -> Communication | None:
        at = datetime.fromtimestamp(self.time.dateTime().toSecsSinceEpoch(), UTC)
        person = self.person.text().strip()
        return Communication(person, at) if person else None

    def load(self, record: Communication | None) -> None:
        self.blockSignals(True)
        self.person.setText(record.person if record else "")
        at = record.at if record else datetime.now(UTC)
        self.time.setDateTime(QDateTime.fromSecsSinceEpoch(int(at.timestamp())))
        self.blockSignals(False)
        self.setVisible(record is not None)

    def ask(self) -> None:
        if self.record() is None:
            self.load(None)  # For the time, which is now.
        self.show()
        self.person.setFocus()

    def commit_composition(self) -> None:
        if self.person.hasFocus():
            QGuiApplication.inputMethod().commit()

    def set_editable(self, editable: bool) -> None:
        self.person.setReadOnly(not editable)
        self.time.setReadOnly(not editable)
