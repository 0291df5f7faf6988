"""The boxes that a report is written in, laid out."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from hrgr_app.ui.editor.editor import ReportEditor
from hrgr_app.ui.editor.legend import Legend
from hrgr_app.ui.editor.told import ToldRow
from hrgr_app.ui.widgets import text_label
from hrgr_core.translation import tr

_FINDINGS_SHARE, _IMPRESSION_SHARE = 7, 2
_CHARACTERS_A_SHARE = 50


class ReportBoxes(QWidget):
    edited = Signal()
    settling = Signal()
    """The text is about to be saved, signed or left. Whatever is on its way must land now."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.indication = ReportEditor(tr("Indication"), is_minor=True)
        self.technique = ReportEditor(tr("Technique"), is_minor=True)
        self.comparison = ReportEditor(tr("Comparison"), is_minor=True)
        self.findings = ReportEditor(tr("Findings"))
        self.impression = ReportEditor(tr("Impression"))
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
        self._column = QVBoxLayout(self)
        self._lay_out()
        self.impression.textChanged.connect(self._share_room)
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

    def _share_room(self) -> None:
        """A long impression gets room from the findings, so that none of it is signed unseen."""
        # By characters: lines would depend on the scroll bar, which depends on the room.
        findings, impression = (
            box.document().characterCount() for box in (self.findings, self.impression)
        )
        wanted = min(impression / _CHARACTERS_A_SHARE, _FINDINGS_SHARE * impression / findings)
        share = min(max(round(wanted), _IMPRESSION_SHARE), _FINDINGS_SHARE)
        self._column.setStretchFactor(self.impression, share)

    def _lay_out(self) -> None:
        minor = QGridLayout()
        minor.setVerticalSpacing(0)
        for row, editor in enumerate((self.indication, self.technique, self.comparison)):
            label = text_label(editor.accessibleName(), "muted")
            label.setContentsMargins(0, 4, 0, 0)
            minor.addWidget(label, row, 0, Qt.AlignmentFlag.AlignTop)
            minor.addWidget(editor, row, 1)
        column = self._column
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addLayout(minor)
        column.addLayout(_heading(self.findings, self.normal_button))
        column.addWidget(self.findings, _FINDINGS_SHARE)
        column.addWidget(self.legend)
        column.addLayout(_heading(self.impression, self.impression_button))
        column.addWidget(self.impression, _IMPRESSION_SHARE)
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
