"""The ways in which text gets into an editor, other than by keys."""

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from hrgr_core.reports.report import Report


def enter_with_input_method(editor, text):
    event = QInputMethodEvent()
    event.setCommitString(text)
    QApplication.sendEvent(editor, event)


def paste(editor, text, html=""):
    data = QMimeData()
    data.setText(text)
    if html:
        data.setHtml(html)
    editor.insertFromMimeData(data)


def load_findings(editor, text):
    """Load another report, with these findings, into the editor's document."""
    editor.report.load(Report(findings=text), editor.report.draft)
