"""A plain-text editor in which whatever the radiologist enters is marked as theirs."""

import unicodedata
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QCoreApplication, QMimeData, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QGuiApplication,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit

from hrgr_app.ui.report import document
from hrgr_app.ui.theme import colour
from hrgr_core.drafts import Source
from hrgr_core.editing.sentences import Edit
from hrgr_core.provenance import TYPED, Origin, SourcedText

_STRAY_ENTER_MS = 1000
_MODIFIER_KEYS = (Qt.Key.Key_Control, Qt.Key.Key_Shift, Qt.Key.Key_Meta, Qt.Key.Key_Alt)
# Keys of commands. While one is disabled, X11's Emacs bindings would delete text instead.
_SWALLOWED_WITH_CONTROL = (Qt.Key.Key_D, Qt.Key.Key_K, Qt.Key.Key_U)
_NEW_LINE = (
    QKeySequence.StandardKey.InsertParagraphSeparator,
    QKeySequence.StandardKey.InsertLineSeparator,
)


class ReportEditor(QTextEdit):
    edited = Signal()
    """The text or its provenance changed, other than by `load`."""
    key_handled = Signal()
    """A plain key has had its effect on the text."""
    composed = Signal(str)
    """An input method has entered this text, and is composing no more."""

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
        self._just_loaded = QTimer(self, singleShot=True, interval=_STRAY_ENTER_MS)
        self.textChanged.connect(self._on_text_changed)
        self.load(self._known)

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
        self._just_loaded.start()

    def replace(self, start: int, end: int, text: SourcedText) -> None:
        """An edit that can be undone. The positions are code points."""
        self.apply([Edit(start, end, text)])

    def apply(self, edits: Iterable[Edit], *, joins_last: bool = False) -> None:
        """All as one step to undo, or as part of the last."""
        self.commit_composition()
        text, block = self._known, QTextCursor(self.document())
        block.setPosition(self.textCursor().position())  # Where undo will leave the cursor.
        (block.joinPreviousEditBlock if joins_last else block.beginEditBlock)()
        for edit in edits:
            document.insert(self._cursor_over(text.text, edit.start, edit.end), edit.text)
            text = edit.applied_to(text)
        block.endEditBlock()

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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.key() in _SWALLOWED_WITH_CONTROL
            and event.modifiers() == Qt.KeyboardModifier.ControlModifier
        ):
            return
        is_new_line = any(event.matches(key) for key in _NEW_LINE)
        if is_new_line and self._just_loaded.isActive():
            # The Enter that signed the last study, held or repeated. It goes by time, because
            # remote desktops and X servers do not always mark a repeat as one.
            self._just_loaded.start()
            return
        if event.key() not in _MODIFIER_KEYS:
            self._just_loaded.stop()
        if is_new_line:
            self._enter("\n")  # On an empty line Qt would reset the spacing instead.
        elif self.textCursor().hasSelection():
            revision = self.document().revision()
            super().keyPressEvent(event)
            if self.document().revision() != revision and is_text(event):
                self._claim(event.text())
        else:
            if is_text(event):
                self._make_room_before_draft()
            self.setCurrentCharFormat(document.origin_format(TYPED))
            super().keyPressEvent(event)
        self.key_handled.emit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        super().inputMethodEvent(event)
        if not self.isReadOnly():
            self._claim(event.commitString())
            if event.commitString() and not event.preeditString():
                self.composed.emit(event.commitString())

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(document.plain(self.textCursor().selectedText()))
        return data

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        # Dropped files are for the window to import.
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def insertFromMimeData(self, source: QMimeData) -> None:
        if self.canInsertFromMimeData(source):
            self._enter(document.plain(source.text()))

    def _cursor_over(self, text: str, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(document.qt_length(text[:start]))
        cursor.setPosition(document.qt_length(text[:end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _fit(self, text_size: QSizeF) -> None:
        line = self.fontMetrics().lineSpacing()
        self.setFixedHeight(max(min(int(text_size.height()), 4 * line), line + 6) + 2)

    def _make_room_before_draft(self) -> None:
        """The cursor starts in front of the draft, and what is typed there must not run into it."""
        source = self._known.spans[0].origin.source if self._known.spans else Source.USER
        is_first_key = self.textCursor().atStart() and self.is_untouched() and not self.isReadOnly()
        if is_first_key and source is not Source.USER and not is_unspaced(self._known.text[0]):
            self.replace(0, 0, SourcedText.from_pieces([(" ", Origin(source))]))
            self.moveCursor(QTextCursor.MoveOperation.Start)

    def _enter(self, text: str) -> None:
        if not self.isReadOnly():
            document.insert(self.textCursor(), SourcedText.typed(text))
            self.ensureCursorVisible()

    def _claim(self, entered: str) -> None:
        """Qt gave the text just entered its neighbour's format, and so its neighbour's origin."""
        if not entered:
            return
        cursor = QTextCursor(self.document())
        end = self.textCursor().position()
        cursor.setPosition(max(end - document.qt_length(entered), 0))
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.joinPreviousEditBlock()
        cursor.setCharFormat(document.origin_format(TYPED))
        cursor.endEditBlock()

    def _on_text_changed(self) -> None:
        known, self._known = self._known, document.read(self.document())
        if self._known != known and not self._is_loading:
            self.edited.emit()


def is_unspaced(character: str) -> bool:
    """Of a script that is written without spaces, as Chinese is."""
    return character.isalpha() and unicodedata.east_asian_width(character) == "W"


def is_text(event: QKeyEvent) -> bool:
    """Not a command: on macOS, the keys for undo and cut carry their letter as text."""
    command = Qt.KeyboardModifier.ControlModifier
    alt_graph = command | Qt.KeyboardModifier.AltModifier  # As Windows reports it.
    is_command = event.modifiers() & alt_graph == command
    return not is_command and event.text() >= " " and event.text() != "\x7f"
