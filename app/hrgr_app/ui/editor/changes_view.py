"""The findings against the draft as it was first offered."""

from PySide6.QtGui import QShowEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.editor.marks import Mark, mark_format
from hrgr_app.ui.theme import colour
from hrgr_core.editing.changes import Change, changes
from hrgr_core.editing.questions import draft_with_questions
from hrgr_core.translation import tr


class ChangesView(QTextEdit):
    def __init__(self, form: ReportForm) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setObjectName("changes")
        self.setAccessibleName(tr("Changes against the draft"))
        self.setPlaceholderText(tr("There is no draft to compare with."))
        self.document().setDocumentMargin(7)
        self._form = form
        form.shown.connect(self._compare)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._compare()

    def _compare(self) -> None:
        if self.isHidden():
            return
        draft, written = self._form.draft, self._form.findings.sourced_text().text
        offered = draft_with_questions(draft.draft).text if draft else ""
        removed = QTextCharFormat()
        removed.setForeground(colour("error"))
        removed.setFontStrikeOut(True)
        formats = {
            Change.SAME: QTextCharFormat(),
            Change.REMOVED: removed,
            Change.ADDED: mark_format(Mark.CHANGED),
        }
        scrolled = self.verticalScrollBar().value()
        self.clear()
        cursor = QTextCursor(self.document())
        for change, text in changes(offered, written) if offered else ():
            words = text.lstrip()
            cursor.insertText(text[: len(text) - len(words)], formats[Change.SAME])
            cursor.insertText(words, formats[change])
        self.verticalScrollBar().setValue(scrolled)
