"""The report column's own style sheet, in the theme's colours."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from PySide6.QtCore import QCoreApplication, QMimeData, QPoint, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QDragLeaveEvent,
    QDropEvent,
    QGuiApplication,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QApplication, QTextEdit

from hrgr_app.ui.common.theme import colour, coloured_sheet
from hrgr_core.drafts import Source
from hrgr_core.nlp.sections import MAX_SECTION_CHARACTERS
from hrgr_core.reports.editing import Edit
from hrgr_core.reports.provenance import TYPED, Origin, SourcedText
from hrgr_core.translation import tr


# MERGED style: The report column's own style sheet, in the theme's colours.
def report_style() -> str:
    base = QApplication.font().pointSizeF()
    sizes = {"base": f"{base:.1f}pt", "small": f"{base * 0.9:.1f}pt"}
    return coloured_sheet(Path(__file__).with_name("report.qss"), **sizes)


# MERGED document: Provenance inside a QTextDocument.
# MERGED
# MERGED Each character's origin is a property of its format, so Qt carries it through undo and redo.
_ORIGIN = QTextFormat.Property.UserProperty + 1
_LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff\ufffc\ufdd0\ufdd1]")


def plain(text: str) -> str:
    """With one kind of line break, and none of the control characters that a paste can bring."""
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))


def qt_length(text: str) -> int:
    """Qt counts UTF-16 units where Python counts code points."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def code_points(text: str, qt_position: int) -> int:
    units = text.encode("utf-16-le", "surrogatepass")[: 2 * qt_position]
    return len(units.decode("utf-16-le", "replace"))


def paragraph_format(line_percent: int) -> QTextBlockFormat:
    paragraph = QTextBlockFormat()
    paragraph.setLineHeight(line_percent, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    return paragraph


def origin_format(origin: Origin) -> QTextCharFormat:
    text_format = QTextCharFormat()
    if origin != TYPED:
        text_format.setProperty(_ORIGIN, msgspec.json.encode(origin).decode())
    return text_format


def insert(cursor: QTextCursor, text: SourcedText) -> None:
    """In place of the cursor's selection, as one step to undo."""
    cursor.beginEditBlock()
    cursor.removeSelectedText()
    for piece, origin in text.pieces():
        cursor.insertText(piece, origin_format(origin))
    cursor.endEditBlock()


def read(document: QTextDocument) -> SourcedText:
    pieces: list[tuple[str, Origin]] = []
    block = document.begin()
    while block.isValid():
        units = block.text().encode("utf-16-le", "surrogatepass")
        for run in block.textFormats():
            text = units[2 * run.start : 2 * (run.start + run.length)].decode(
                "utf-16-le", "replace"
            )
            pieces.append((text.replace("\u2028", "\n"), _origin(run.format)))
        block = block.next()
        if block.isValid():
            pieces.append(("\n", TYPED))
    return SourcedText.from_pieces(pieces)


def _origin(text_format: QTextCharFormat) -> Origin:
    stored = text_format.stringProperty(_ORIGIN)
    return msgspec.json.decode(stored, type=Origin) if stored else TYPED


# MERGED sourced_edit: A text box that holds a SourcedText, and is addressed in code points.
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
        cursor.setBlockFormat(paragraph_format(self._line_percent))
        insert(cursor, text)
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
            insert(self._cursor_over(text.text, edit.start, edit.end), edit.text)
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
        return code_points(text, cursor.selectionStart()), code_points(text, cursor.selectionEnd())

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
        return code_points(self._known.text, hit) if hit >= 0 else None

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
        cursor.setPosition(qt_length(text[:start]))
        cursor.setPosition(qt_length(text[:end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _fit(self, text_size: QSizeF) -> None:
        line = self.fontMetrics().lineSpacing()
        self.setFixedHeight(max(min(int(text_size.height()), 4 * line), line + 6) + 2)

    def _on_text_changed(self) -> None:
        known, self._known = self._known, read(self.document())
        if self._known != known and not self._is_loading:
            self.edited.emit()


# MERGED editor: A plain-text editor in which whatever the radiologist enters is marked as theirs.
# Keys of commands. While one is disabled, X11's Emacs bindings would delete text instead.
_SWALLOWED_WITH_CONTROL = (Qt.Key.Key_D, Qt.Key.Key_K, Qt.Key.Key_U)
_NEW_LINE = (
    QKeySequence.StandardKey.InsertParagraphSeparator,
    QKeySequence.StandardKey.InsertLineSeparator,
)


class ReportEditor(SourcedEdit):
    key_handled = Signal()
    """A plain key has had its effect on the text."""
    composed = Signal(str)
    """An input method has entered this text, and is composing no more."""
    refused = Signal(str)
    """Text was too long to be entered. This says so, in words for the radiologist."""

    def __init__(self, name: str, *, is_minor: bool = False) -> None:
        super().__init__(name, is_minor=is_minor)
        self._longest = MAX_SECTION_CHARACTERS
        self.load(SourcedText())

    def load(self, text: SourcedText) -> None:
        super().load(text)
        # A longer text from before there was a limit can still be cut and pasted back.
        self._longest = max(MAX_SECTION_CHARACTERS, len(text.text))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.key() in _SWALLOWED_WITH_CONTROL
            and event.modifiers() == Qt.KeyboardModifier.ControlModifier
        ):
            return
        is_new_line = any(event.matches(key) for key in _NEW_LINE)
        if (is_new_line or event.text() == " ") and self._is_as_opened():
            return  # It was meant for the last study, and must not count as the start of a report.
        self._select_question_at_stake(event, is_typing=is_new_line or is_text(event))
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
            self.setCurrentCharFormat(origin_format(TYPED))
            super().keyPressEvent(event)
        self.key_handled.emit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        # Only what no one has typed: a composition that is on screen must get into the text.
        if len(event.commitString()) > MAX_SECTION_CHARACTERS:
            self._refuse()
            return
        if event.commitString() or event.preeditString():
            self._make_room_before_draft()
        super().inputMethodEvent(event)
        if not self.isReadOnly():
            self._claim(event.commitString())
            if event.commitString() and not event.preeditString():
                self.composed.emit(event.commitString())

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(plain(self.textCursor().selectedText()))
        return data

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        # Dropped files are for the window to import.
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def insertFromMimeData(self, source: QMimeData) -> None:
        if self.isReadOnly() or not self.canInsertFromMimeData(source):
            return
        text, (start, end) = source.text(), self.selection()
        if self._has_room(text, freed=end - start):
            self._make_room_before_draft()
            self.end_undo_step()
            self._enter(plain(text))
            self.end_undo_step()
        else:
            self._refuse()

    def dropEvent(self, event: QDropEvent) -> None:
        """Once a drop is accepted, the section that the text was dragged from deletes it."""
        is_own = event.source() in (self, self.viewport())
        data = event.mimeData()
        if is_own or not self.canInsertFromMimeData(data) or self._has_room(data.text(), freed=0):
            super().dropEvent(event)
        else:
            self.dragLeaveEvent(QDragLeaveEvent())
            event.ignore()
            self._refuse()

    def _has_room(self, text: str, *, freed: int) -> bool:
        room = max(self._longest - len(self._known.text), 0) + freed
        return len(text) <= 2 * room and len(plain(text)) <= room

    def _refuse(self) -> None:
        message = tr(
            "That text was not entered: {0} would be longer than the limit of {1} characters. "
            "What was there is unchanged."
        )
        self.refused.emit(message.format(self.accessibleName(), f"{MAX_SECTION_CHARACTERS:,}"))

    def _select_question_at_stake(self, event: QKeyEvent, *, is_typing: bool) -> None:
        """Select the open question that a key would cut into, so that it goes whole."""
        start, end = self.selection()
        before = start - (is_typing or event.key() == Qt.Key.Key_Backspace)
        after = end + (is_typing or event.key() == Qt.Key.Key_Delete)
        if start == end and before < after and not self.isReadOnly():
            for span in self._known.spans:
                if span.origin.question and span.start <= before and after <= span.end:
                    self.select(span.start, span.end)

    def _is_as_opened(self) -> bool:
        """Return whether nothing was typed since loading, and the cursor is still at the start."""
        return self.selection() == (0, 0) and self.is_untouched()

    def _make_room_before_draft(self) -> None:
        """The cursor starts in front of the draft, and what is typed there must not run into it."""
        source = self._known.spans[0].origin.source if self._known.spans else Source.USER
        if self.selection() != (0, 0) or source is Source.USER or self.isReadOnly():
            return
        first = self._known.text.lstrip("[")[:1]
        if not (first.isspace() or is_unspaced(first) or self.composition()):
            self.replace(0, 0, SourcedText.from_pieces([(" ", Origin(source))]))
            self.moveCursor(QTextCursor.MoveOperation.Start)

    def _enter(self, text: str) -> None:
        if not self.isReadOnly():
            insert(self.textCursor(), SourcedText.typed(text))
            self.ensureCursorVisible()

    def _claim(self, entered: str) -> None:
        """Qt gave the text just entered its neighbour's format, and so its neighbour's origin."""
        if not entered:
            return
        cursor = QTextCursor(self.document())
        end = self.textCursor().position()
        cursor.setPosition(max(end - qt_length(entered), 0))
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.joinPreviousEditBlock()
        # After a mere change of format, redo would put the cursor too far on.
        cursor.insertText(cursor.selectedText(), origin_format(TYPED))
        cursor.endEditBlock()


def is_unspaced(character: str) -> bool:
    """Of a script that is written without spaces, as Chinese is."""
    return character.isalpha() and unicodedata.east_asian_width(character) == "W"


def is_text(event: QKeyEvent) -> bool:
    """Not a command: on macOS, the keys for undo and cut carry their letter as text."""
    command = Qt.KeyboardModifier.ControlModifier
    alt_graph = command | Qt.KeyboardModifier.AltModifier  # As Windows reports it.
    is_command = event.modifiers() & alt_graph == command
    return not is_command and event.text() >= " " and event.text() != "\x7f"
