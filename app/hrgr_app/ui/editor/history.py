"""How a report came to be: its history, and its changes against the draft."""

from collections.abc import Iterable, Sequence

from PySide6.QtGui import QShowEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QListWidget,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from hrgr_app.services.history import HistoryEvent, HistoryEventKind
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.dialogs import Dialog
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import text_label
from hrgr_app.ui.editor.editor import report_style
from hrgr_core.reports.arranging import draft_as_offered
from hrgr_core.reports.changes import Change
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.provenance import DiffKind, word_diff
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr


class HistoryDialog(Dialog):
    """Lists what the model offered and what people made of it, with the text at each step."""

    def __init__(self, patient: str, events: Sequence[HistoryEvent], parent: QWidget) -> None:
        super().__init__(tr("History of the report"), parent)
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
        sides = hbox((self.steps, 2), (self.text, 3))
        vbox(text_label(patient, "heading"), sides, buttons, parent=self)

    def _title(self, event: HistoryEvent) -> str:
        return {
            HistoryEventKind.DRAFTED: tr("Drafted by the model"),
            HistoryEventKind.REDRAFTED: tr("Redrafted by the model"),
            HistoryEventKind.PARKED: tr("Parked by {}"),
            HistoryEventKind.PRELIMINARY: tr("Marked preliminary by {}"),
            HistoryEventKind.DISPLACED: tr("Text of {}, before another reader took over"),
            HistoryEventKind.MOVED: tr("Text as it was when {} moved the study"),
            HistoryEventKind.IMPORTED: tr("Imported as signed by {}")
            if event.who
            else tr("Imported as signed"),
            HistoryEventKind.SIGNED: tr("Signed by {}"),
            HistoryEventKind.COSIGNED: tr("Co-signed by {}"),
            HistoryEventKind.DECLINED: tr("Addendum declined by {}"),
            HistoryEventKind.CALLED: tr("Call recorded by {}"),
            HistoryEventKind.REOPENED: tr("Reopened by {}"),
            HistoryEventKind.ADDENDUM: tr("Addendum by {}"),
            HistoryEventKind.ACKNOWLEDGED: tr("Problem acknowledged by {}"),
        }[event.kind].format(event.who)

    def _show(self, row: int) -> None:
        titles = {
            "asked": tr("Findings ticked"),
            "ticked": tr("Ticked"),
            "cleared": tr("Cleared"),
            "model": tr("Model version"),
            "declined": tr("No draft"),
            **section_titles(),
            "call": tr("Call"),
            "about": tr("Critical result"),
            "resident": tr("Resident"),
            "told": tr("Told"),
            "confirmed": tr("Not assessed by the model, and confirmed"),
            "problem": tr("Problem"),
        }
        parts = self._events[row].parts.items() if row >= 0 else ()
        self.text.setPlainText(
            "\n\n".join(tr("{}:\n{}").format(titles[name], text) for name, text in parts if text)
        )


class ChangesView(QTextEdit):
    """Shows the findings against the draft as it was first offered, word by word."""

    def __init__(self, report: ReportDocument) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setObjectName("changes")
        self.setAccessibleName(tr("Changes against the draft"))
        self.setPlaceholderText(tr("There is no draft to compare with."))
        self.document().setDocumentMargin(7)
        self._report = report

    def follow(self, change: Change) -> None:
        if change.touches(Section.FINDINGS):
            self._compare()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._compare()

    def _compare(self) -> None:
        if self.isHidden():
            return
        draft, findings = self._report.draft, self._report.findings
        known, written = [self._report.layout], findings.text
        offered = draft_as_offered(draft.draft, findings, known).text if draft else ""
        scrolled = self.verticalScrollBar().value()
        self.clear()
        insert_diff(QTextCursor(self.document()), word_diff(offered, written) if offered else ())
        self.verticalScrollBar().setValue(scrolled)


def section_titles() -> dict[str, str]:
    """Return the title of each section of a report."""
    return {
        Section.INDICATION: tr("Indication"),
        Section.TECHNIQUE: tr("Technique"),
        Section.COMPARISON: tr("Comparison"),
        Section.FINDINGS: tr("Findings"),
        Section.IMPRESSION: tr("Impression"),
        Section.ADDENDUM: tr("Addendum"),
    }


def insert_diff(cursor: QTextCursor, runs: Iterable[tuple[DiffKind, str]]) -> None:
    """Insert runs of words, with the removed ones struck out and the added ones underlined."""
    formats = {kind: QTextCharFormat() for kind in DiffKind}
    formats[DiffKind.REMOVED].setForeground(colour("error"))
    formats[DiffKind.REMOVED].setFontStrikeOut(True)
    formats[DiffKind.ADDED].setForeground(colour("success"))
    formats[DiffKind.ADDED].setFontUnderline(True)
    before = DiffKind.SAME
    for kind, text in runs:
        words = text.lstrip()
        gap = " " if (before, kind) == (DiffKind.REMOVED, DiffKind.ADDED) else ""
        cursor.insertText(text[: len(text) - len(words)] or gap, formats[DiffKind.SAME])
        cursor.insertText(words, formats[kind])
        before = kind
