"""A signed report's addenda, and the place to write another."""

from collections.abc import Sequence

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QTextEdit, QVBoxLayout, QWidget

from hrgr_app.ui.editor.editor import ReportEditor
from hrgr_app.ui.theme import colour
from hrgr_core.translation import tr
from hrgr_db.reports import Addendum


class AddendaBox(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.signed = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.signed.setAccessibleName(tr("Addenda"))
        self.signed.document().setDocumentMargin(7)
        self.signed.setObjectName("addenda")
        self.signed.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.editor = ReportEditor(tr("New addendum"))
        self.editor.setPlaceholderText(tr("New addendum"))
        self.editor.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        self.button = QPushButton()
        buttons = QHBoxLayout()
        buttons.addStretch()
        buttons.addWidget(self.button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.signed)
        column.addWidget(self.editor)
        column.addLayout(buttons)
        self._shown: Sequence[Addendum] = ()
        self.signed.hide()
        self.set_writing(False)

    def show_addenda(self, addenda: Sequence[Addendum]) -> None:
        """The newest first, since it is the last word."""
        if addenda == self._shown:
            return  # Lest it scroll back under someone who is reading it.
        self._shown = addenda
        heading = QTextCharFormat()
        heading.setForeground(colour("warning"))
        self.signed.clear()
        cursor = QTextCursor(self.signed.document())
        for addendum in reversed(addenda):
            when = f"{addendum.written_at.astimezone():%Y-%m-%d %H:%M}"
            title = tr("Addendum by {}, {}").format(addendum.author, when)
            cursor.insertText(("" if cursor.atStart() else "\n") + title + "\n", heading)
            cursor.insertText(addendum.text, QTextCharFormat())
        self.signed.moveCursor(QTextCursor.MoveOperation.Start)
        self.signed.setVisible(bool(addenda))

    def _fit(self, text_size: QSizeF) -> None:
        most = 8 * self.fontMetrics().lineSpacing()
        self.signed.setFixedHeight(min(int(text_size.height()) + 2, most))

    def set_writing(self, is_writing: bool) -> None:
        self.editor.setVisible(is_writing)
        self.button.setText(tr("Sign the addendum") if is_writing else tr("Add an addendum"))
        self.button.setProperty("role", "primary" if is_writing else "")
        self.button.style().polish(self.button)
