"""Where a radiologist words their own normal report."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from hrgr_app.services.settings import Setting
from hrgr_app.ui.editor.document import plain
from hrgr_app.ui.editor.style import report_style
from hrgr_app.ui.widgets import text_label
from hrgr_core.translation import tr


@dataclass(frozen=True)
class NormalReport:
    findings: str = ""
    impression: str = ""


NORMAL_REPORT = Setting("normal_report", NormalReport())


class NormalDialog(QDialog):
    def __init__(self, report: NormalReport, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("My normal report"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setStyleSheet(report_style())
        self.resize(560, 380)
        self.findings = QPlainTextEdit(report.findings, tabChangesFocus=True)
        self.impression = QPlainTextEdit(report.impression, tabChangesFocus=True)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        advice = tr("One key puts this in place of the draft, as your own text.")
        column.addWidget(text_label(advice, wraps=True))
        for title, editor, share in (
            (tr("Findings"), self.findings, 3),
            (tr("Impression"), self.impression, 1),
        ):
            editor.setAccessibleName(title)
            column.addWidget(text_label(title, "section"))
            column.addWidget(editor, share)
        column.addWidget(buttons)

    def report(self) -> NormalReport:
        return NormalReport(
            *(plain(e.toPlainText()).strip() for e in (self.findings, self.impression))
        )
