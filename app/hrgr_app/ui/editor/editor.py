"""A plain-text editor in which whatever the radiologist enters is marked as theirs."""

import unicodedata

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import (
    QDragLeaveEvent,
    QDropEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QTextCursor,
)

from hrgr_app.ui.editor import document
from hrgr_app.ui.editor.sourced_edit import SourcedEdit
from hrgr_core.drafts import Source
from hrgr_core.nlp.sections import MAX_SECTION_CHARACTERS
from hrgr_core.provenance import TYPED, Origin, SourcedText
from hrgr_core.translation import tr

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
            self.setCurrentCharFormat(document.origin_format(TYPED))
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
        data.setText(document.plain(self.textCursor().selectedText()))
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
            self._enter(document.plain(text))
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
        return len(text) <= 2 * room and len(document.plain(text)) <= room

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
        # After a mere change of format, redo would put the cursor too far on.
        cursor.insertText(cursor.selectedText(), document.origin_format(TYPED))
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
