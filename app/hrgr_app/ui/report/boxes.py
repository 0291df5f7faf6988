"""The boxes that a report is written in, laid out."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from hrgr_app.ui.report.editor import ReportEditor
from hrgr_app.ui.report.legend import Legend
from hrgr_app.ui.report.told import ToldRow
from hrgr_app.ui.widgets import text_label


class ReportBoxes(QWidget):
    edited = Signal()
    settling = Signal()
    """The text is about to be saved, signed or left. Whatever is on its way must land now."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.indication = ReportEditor(self.tr("Indication"), is_minor=True)
        self.technique = ReportEditor(self.tr("Technique"), is_minor=True)
        self.comparison = ReportEditor(self.tr("Comparison"), is_minor=True)
        self.findings = ReportEditor(self.tr("Findings"))
        self.impression = ReportEditor(self.tr("Impression"))
        self.sections = {
            "indication": self.indication,
            "technique": self.technique,
            "comparison": self.comparison,
            "findings": self.findings,
            "impression": self.impression,
        }
        self.editors = tuple(self.sections.values())
        self.told = ToldRow()
        self.normal_button = QPushButton()
        self.impression_button = QPushButton()
        self.legend = Legend()
        self._lay_out()
        for editor in self.editors:
            editor.edited.connect(self.edited)
        self.told.edited.connect(self.edited)

    def commit_composition(self) -> None:
        for editor in self.editors:
            editor.commit_composition()
        self.told.commit_composition()
        self.settling.emit()

    def set_editable(self, editable: bool) -> None:
        self.commit_composition()
        self.told.set_editable(editable)
        for editor in self.editors:
            editor.setReadOnly(not editable)

    def _lay_out(self) -> None:
        minor = QGridLayout()
        minor.setVerticalSpacing(0)
        for row, editor in enumerate((self.indication, self.technique, self.comparison)):
            label = text_label(editor.accessibleName(), "muted")
            label.setContentsMargins(0, 4, 0, 0)
            minor.addWidget(label, row, 0, Qt.AlignmentFlag.AlignTop)
            minor.addWidget(editor, row, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addLayout(minor)
        column.addLayout(_heading(self.findings, self.normal_button))
        column.addWidget(self.findings, 7)
        column.addWidget(self.legend)
        column.addLayout(_heading(self.impression, self.impression_button))
        column.addWidget(self.impression, 2)
        column.addWidget(self.told)
        for box, lines in ((self.findings, 3), (self.impression, 4.3)):
            box.setMinimumHeight(round(lines * self.fontMetrics().lineSpacing()))


def _heading(editor: ReportEditor, button: QPushButton) -> QHBoxLayout:
    button.setProperty("role", "link")
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    row = QHBoxLayout()
    row.addWidget(text_label(editor.accessibleName(), "section"), 1)
    row.addWidget(button)
    return row
