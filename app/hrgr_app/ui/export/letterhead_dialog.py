"""The site's heading, which stands at the top of its reports."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.export.release import LETTERHEAD
from hrgr_app.ui.common.widgets import text_label
from hrgr_core.interop.outgoing_report import Letterhead
from hrgr_core.interop.plain_text import clean_text, one_line
from hrgr_core.translation import tr

_LONGEST_NAME = 120
_MOST_LINES, _LONGEST_DETAILS = 6, 500

_Button = QDialogButtonBox.StandardButton


class LetterheadDialog(QDialog):
    def __init__(self, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Heading of printed reports"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(520, 280)
        self._settings = settings
        stored = settings.get(LETTERHEAD)
        self.name = QLineEdit(stored.name, maxLength=_LONGEST_NAME)
        self.details = QPlainTextEdit(stored.details, tabChangesFocus=True)
        self.details.setPlaceholderText(tr("Department, address, telephone"))
        self.details.textChanged.connect(self._check_length)
        self._too_long = text_label(tr("The details are too long for a heading."), wraps=True)
        buttons = QDialogButtonBox(_Button.Save | _Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.save_button = buttons.button(_Button.Save)
        about = tr(
            "For everyone in this workspace. DICOM, HL7 and FHIR reports carry the name too."
        )
        form = QFormLayout(self)
        form.setContentsMargins(22, 20, 22, 18)
        form.addRow(tr("&Institution"), self.name)
        form.addRow(tr("&Details"), self.details)
        for widget in (self._too_long, text_label(about, "muted", wraps=True), buttons):
            form.addRow(widget)
        self._check_length()

    def accept(self) -> None:
        QGuiApplication.inputMethod().commit()
        heading = Letterhead(one_line(self.name.text()), clean_text(self.details.toPlainText()))
        self._settings.set(LETTERHEAD, heading)
        super().accept()

    def _check_length(self) -> None:
        details = clean_text(self.details.toPlainText())
        fits = len(details) <= _LONGEST_DETAILS and details.count("\n") < _MOST_LINES
        self.save_button.setEnabled(fits)
        self._too_long.setVisible(not fits)
