"""A text box that holds a SourcedText, and is addressed in code points."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QCoreApplication, QPoint, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QGuiApplication,
    QInputMethodEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit

from hrgr_app.ui.editor import document
from hrgr_app.ui.theme import colour
from hrgr_core.editing.sentences import Edit
from hrgr_core.provenance import SourcedText


class SourcedEdit(QTextEdit):
    edited = Signal()
    """The text or its provenance changed, other than by `load`."""

    def __init__(self, name: str, *, is_minor: bool = False) -> None:
        """A minor section is in smaller type, and only as high as its text."""
        super().__init__()
        self.setAccessibleName(name)
        # Not a QPlainTextEdit, which cannot space its lines enough for the marks to be read.
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(3 if is_minor else 7)
        self._line_percent = 100 if is_minor else 130
        if is_minor:
            self.setProperty("role", "minor")
            self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._known = SourcedText()
        self._is_loading = False
        self.textChanged.connect(self._on_text_changed)

    def sourced_text(self) -> SourcedText:
        return self._known

    def load(self, text: SourcedText) -> None:
        """Start afresh: undo cannot reach what was here before, which may be another patient's."""
        self._is_loading = True
        self.commit_composition()
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.setBlockFormat(document.paragraph_format(self._line_percent))
        document.insert(cursor, text)
        self.document().clearUndoRedoStacks()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self._is_loading = False

    def replace(self, start: int, end: int, text: SourcedText) -> None:
        """An edit that can be undone. The positions are code points."""
        self.apply([Edit(start, end, text)])

    def apply(self, edits: Iterable[Edit], *, joins_last: bool = False) -> None:
        """All as one step to undo, or as part of the last."""
        self.commit_composition()
        text, block = self._known, QTextCursor(self.document())
        block.setPosition(self.textCursor().position())  # Where undo will leave the cursor.
        if not joins_last:
            self.end_undo_step()
        (block.joinPreviousEditBlock if joins_last else block.beginEditBlock)()
        for edit in edits:
            document.insert(self._cursor_over(text.text, edit.start, edit.end), edit.text)
            text = edit.applied_to(text)
        block.endEditBlock()
        self.end_undo_step()

    def end_undo_step(self) -> None:
        """Keep the next insertion from being undone together with the last."""
        # Qt merges adjacent insertions, even across edit blocks, unless a save lies between them.
        self.document().setModified(False)

    def selection(self) -> tuple[int, int]:
        """In code points."""
        cursor, text = self.textCursor(), self._known.text
        return document.code_points(text, cursor.selectionStart()), document.code_points(
            text, cursor.selectionEnd()
        )

    def select(self, start: int, end: int) -> None:
        self.setTextCursor(self._cursor_over(self._known.text, start, end))
        self.ensureCursorVisible()

    def point_at(self, stretches: Sequence[tuple[int, int]]) -> None:
        """Lights them up and scrolls to them, without taking the focus."""
        self.light_up(stretches)
        for start, _ in reversed(stretches):
            self.select(start, start)

    def light_up(self, stretches: Sequence[tuple[int, int]]) -> None:
        lit = []
        for start, end in stretches:
            stretch = QTextEdit.ExtraSelection()
            stretch.cursor = self._cursor_over(self._known.text, start, end)
            stretch.format.setBackground(colour("warning").darker(125))
            stretch.format.setForeground(colour("backdrop"))
            lit.append(stretch)
        self.setExtraSelections(lit)

    def position_at(self, point: QPoint) -> int | None:
        """Return the code point that is drawn at a point of the viewport, if any is."""
        scrolled = QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        hit = (
            self.document().documentLayout().hitTest(point + scrolled, Qt.HitTestAccuracy.ExactHit)
        )
        return document.code_points(self._known.text, hit) if hit >= 0 else None

    def line_bottom(self, position: int) -> int:
        line = self.cursorRect(self._cursor_over(self._known.text, position, position))
        return min(line.bottom() + 2, self.viewport().height())

    def is_untouched(self) -> bool:
        """Since it was last loaded."""
        history = self.document()
        return not (history.isUndoAvailable() or history.isRedoAvailable() or self.composition())

    def composition(self) -> str:
        """What an input method has put on screen, and not yet into the text."""
        return self.textCursor().block().layout().preeditAreaText()

    def commit_composition(self) -> None:
        if self.composition() and self.hasFocus():
            QGuiApplication.inputMethod().commit()
        # Some input methods take no notice of that request.
        if composed := self.composition():
            event = QInputMethodEvent()
            event.setCommitString(composed)
            QCoreApplication.sendEvent(self, event)
            QGuiApplication.inputMethod().reset()

    def _cursor_over(self, text: str, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(document.qt_length(text[:start]))
        cursor.setPosition(document.qt_length(text[:end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _fit(self, text_size: QSizeF) -> None:
        line = self.fontMetrics().lineSpacing()
        self.setFixedHeight(max(min(int(text_size.height()), 4 * line), line + 6) + 2)

    def _on_text_changed(self) -> None:
        known, self._known = self._known, document.read(self.document())
        if self._known != known and not self._is_loading:
            self.edited.emit()
