"""A report's history: what the model offered, and what people made of it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QListWidget,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.services.history import Event, EventKind
from hrgr_app.ui.editor.style import report_style
from hrgr_app.ui.widgets import text_label
from hrgr_core.translation import tr


class HistoryDialog(QDialog):
    def __init__(self, patient: str, events: Sequence[Event], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("History of the report"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setStyleSheet(report_style())
        self.resize(860, 460)
        self._events = events
        self.steps = QListWidget()
        self.steps.setAccessibleName(tr("Steps"))
        self.steps.ensurePolished()  # Or the rows are laid out without the theme's padding.
        self.steps.addItems(
            [f"{self._title(e)}\n{e.at.astimezone():%Y-%m-%d %H:%M:%S}" for e in events]
        )
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(tr("Text"))
        self.text.setPlaceholderText(tr("Nothing is on record yet."))
        self.steps.currentRowChanged.connect(self._show)
        self.steps.setCurrentRow(len(events) - 1)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        sides = QHBoxLayout()
        sides.addWidget(self.steps, 2)
        sides.addWidget(self.text, 3)
        column = QVBoxLayout(self)
        column.addWidget(text_label(patient, "heading"))
        column.addLayout(sides)
        column.addWidget(buttons)

    def _title(self, event: Event) -> str:
        return {
            EventKind.DRAFTED: tr("Drafted by model {}"),
            EventKind.REDRAFTED: tr("Redrafted by model {}"),
            EventKind.PARKED: tr("Parked by {}"),
            EventKind.PRELIMINARY: tr("Marked preliminary by {}"),
            EventKind.DISPLACED: tr("Text of {}, when someone else went on"),
            EventKind.MOVED: tr("Text as it was when {} moved the study"),
            EventKind.IMPORTED: tr("Imported as signed"),
            EventKind.SIGNED: tr("Signed by {}"),
            EventKind.ADDENDUM: tr("Addendum by {}"),
            EventKind.ACKNOWLEDGED: tr("Problem acknowledged by {}"),
        }[event.kind].format(event.who)

    def _show(self, row: int) -> None:
        titles = {
            "asked": tr("Asked to describe"),
            "ticked": tr("Ticked"),
            "cleared": tr("Cleared"),
            "declined": tr("No draft"),
            "indication": tr("Indication"),
            "technique": tr("Technique"),
            "comparison": tr("Comparison"),
            "findings": tr("Findings"),
            "impression": tr("Impression"),
            "told": tr("Told"),
            "confirmed": tr("Not assessed by the model, and confirmed"),
            "problem": tr("Problem"),
            "addendum": tr("Addendum"),
        }
        parts = self._events[row].parts.items() if row >= 0 else ()
        self.text.setPlainText(
            "\n\n".join(tr("{}:\n{}").format(titles[name], text) for name, text in parts if text)
        )
