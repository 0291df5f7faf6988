"""The box that shows a resident's report against the attending's, and takes the grade."""

from PySide6.QtCore import QSizeF, Qt, Signal
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QPushButton, QTextEdit, QWidget

from hrgr_app.services.cosigning import grade_name
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ElidedLabel, named, plain_tooltip
from hrgr_app.ui.editor.history import insert_diff, section_titles
from hrgr_core.reports.discrepancies import changed_sections
from hrgr_core.reports.report import Report
from hrgr_core.translation import tr
from hrgr_db.cosignatures import Feedback
from hrgr_db.records import Grade

GRADE_KEY = "Ctrl+Shift+S"
_GRADES = (None, *Grade)
_MAX_LINES = 3
_MARGIN = 4
_MAX_COMMENT_LENGTH = 500


class DiscrepancyView(QTextEdit):
    """Shows a resident's text with the attending's words struck out and put in."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setObjectName("changes")
        self.setAccessibleName(tr("Changes to the preliminary report"))
        self.document().setDocumentMargin(_MARGIN)

    def compare(
        self, before: Report, after: Report, *, is_addendum: bool, whole: bool = False
    ) -> None:
        """Show what differs or, with `whole`, all of the text."""
        heading, titles = QTextCharFormat(), section_titles()
        heading.setForeground(colour("muted"))
        scrolled = self.verticalScrollBar().value()
        self.clear()
        cursor = QTextCursor(self.document())
        for section, runs in changed_sections(before, after, whole=whole).items():
            gap = "" if cursor.atStart() else "\n\n" if whole else "\n"
            title = titles["addendum" if is_addendum else section]
            cursor.insertText(gap + title + ("\n" if whole else "  "), heading)
            insert_diff(cursor, runs)
        self.verticalScrollBar().setValue(scrolled)


class ReviewBox(QFrame):
    """Says whose preliminary report this is and what has changed. It is hidden for any other."""

    graded = Signal()
    """Emitted when the attending changes the grade or the comment."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("review")
        self.heading = ElidedLabel("strong")
        self.changes = DiscrepancyView()
        self.changes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.changes.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.note = ElidedLabel("caption")
        self.grade = named(QComboBox(), tr("Grade"))
        self.grade.addItems([grade_name(each) for each in _GRADES])
        self.grade.setToolTip(key_names(GRADE_KEY))
        self.comment = named(QLineEdit(maxLength=_MAX_COMMENT_LENGTH), tr("Note to the resident"))
        self.comment.setPlaceholderText(self.comment.accessibleName())
        self.comment.setToolTip(plain_tooltip(tr("The grade and the note are in no export.")))
        self.decline_button = QPushButton(tr("Decline"))
        self._grading = QWidget()
        hbox(self.grade, (self.comment, 1), self.decline_button, parent=self._grading, margins=0)
        parts = (self.heading, self.changes, self._grading, self.note)
        vbox(*parts, parent=self, margins=(0, 2, 0, 4), spacing=3)
        self.grade.activated.connect(self.graded)
        self.comment.textEdited.connect(self.graded)
        self.show_feedback(None)
        self.hide()

    @property
    def is_grading(self) -> bool:
        """Whether the reader's signature would co-sign."""
        return not self._grading.isHidden()

    @property
    def feedback(self) -> Feedback:
        return Feedback(_GRADES[self.grade.currentIndex()], self.comment.text().strip())

    @property
    def is_major(self) -> bool:
        return self.feedback.grade is Grade.MAJOR

    def show_feedback(self, feedback: Feedback | None) -> None:
        """Offer the grade and the note with these values, or with None take them away."""
        shown = feedback or Feedback()
        self._grading.setVisible(feedback is not None)
        if shown != self.feedback:
            self.grade.setCurrentIndex(_GRADES.index(shown.grade))
            self.comment.setText(shown.comment)

    def show_changes(self, before: Report, after: Report, *, is_addendum: bool) -> None:
        self.changes.compare(before, after, is_addendum=is_addendum)
        self.changes.setVisible(not self.changes.document().isEmpty())

    def next_grade(self) -> None:
        """Choose the grade after the present one."""
        self.grade.setCurrentIndex((self.grade.currentIndex() + 1) % len(_GRADES))
        self.graded.emit()

    def _fit(self, text_size: QSizeF) -> None:
        most = _MAX_LINES * self.changes.fontMetrics().lineSpacing() + 2 * _MARGIN
        self.changes.setFixedHeight(
            min(int(text_size.height()), most) + 2 * self.changes.frameWidth()
        )
