"""The text box for one section of a report."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from PySide6.QtCore import QCoreApplication, QMimeData, QPoint, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QDragLeaveEvent,
    QDropEvent,
    QGuiApplication,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QApplication, QTextEdit

from hrgr_app.ui.common.theme import colour, coloured_sheet
from hrgr_core.drafts import Source
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.sections import MAX_SECTION_CHARACTERS
from hrgr_core.reports.changes import Change
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit
from hrgr_core.reports.provenance import TYPED, Origin, SourcedText
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr

_ORIGIN = QTextFormat.Property.UserProperty + 1
_LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff\ufffc\ufdd0\ufdd1]")
# Keys of commands. While one is disabled, X11's Emacs bindings would delete text instead.
_SWALLOWED_WITH_CONTROL = (Qt.Key.Key_D, Qt.Key.Key_K, Qt.Key.Key_U)
_NEW_LINE = (
    QKeySequence.StandardKey.InsertParagraphSeparator,
    QKeySequence.StandardKey.InsertLineSeparator,
)


@dataclass(frozen=True)
class UndoHistory:
    """An editor's undo and redo steps, which Qt keeps in its document, with their last text."""

    text: SourcedText
    text_document: QTextDocument


class ReportEditor(QTextEdit):
    """Shows one section of a report document, and passes what is typed in it to the document.

    Qt keeps the cursor, the input method's composition and the undo history. Each character's
    origin is a property of its format, so that Qt carries it through undo and redo. Positions are
    code points, as in the document.
    """

    key_handled = Signal()
    """Emitted after a plain key has had its effect on the text."""
    composed = Signal(str)
    """Emitted with the text that an input method has entered, once it is composing no more."""
    refused = Signal(str)
    """Emitted with a message for the radiologist when text is too long to be entered."""
    document_replaced = Signal(QTextDocument)
    """Emitted with Qt's new document, when an undo history was taken out or put back."""

    def __init__(
        self, report: ReportDocument, section: Section, name: str, *, is_minor: bool = False
    ) -> None:
        """A minor section is in smaller type, and only as high as its text."""
        # Not a QPlainTextEdit, which cannot space its lines enough for the marks to be read.
        super().__init__(acceptRichText=False, tabChangesFocus=True)
        self.report = report
        self.section = section
        self.setAccessibleName(name)
        self._is_minor = is_minor
        if is_minor:
            self.setProperty("role", "minor")
        self._highlights: list[QTextEdit.ExtraSelection] = []
        self._underlines: list[QTextEdit.ExtraSelection] = []
        self._shown = SourcedText()
        """What Qt's document holds, which tells an edit from a repaint of the marks."""
        self._is_following = False
        self._max_length = MAX_SECTION_CHARACTERS
        self._use(QTextDocument())
        self.textChanged.connect(self._on_text_changed)
        self._reload()
        self.setReadOnly(not report.can_edit(section))
        report.add_input(self, section)

    def sourced_text(self) -> SourcedText:
        return self.report.text(self.section)

    def follow(self, change: Change) -> None:
        """Show a change of the document, unless it came from this editor."""
        if self.section in change.filled:
            self._reload()
        elif self.section in change.edits and self._shown != self.sourced_text():
            self._replay(change.edits[self.section], joins_last=change.joins_last)
        if self.isReadOnly() == self.report.can_edit(self.section):
            self.setReadOnly(not self.isReadOnly())

    def replace(self, start: int, end: int, text: SourcedText) -> None:
        """Replace a range of this section, as one step to undo."""
        self.apply([Edit(start, end, text)])

    def apply(self, edits: Sequence[Edit], *, joins_last: bool = False) -> None:
        """Edit this section of the document, as one step to undo or as part of the last."""
        self.report.edit(self.section, edits, joins_last=joins_last)

    def take_history(self) -> UndoHistory | None:
        """Hand over the undo history, if there is any, just before another report is loaded."""
        old = self.document()
        if not (old.isUndoAvailable() or old.isRedoAvailable()):
            return None
        history = UndoHistory(self._shown, old)
        self._use(QTextDocument())
        return history

    def restore_history(self, history: UndoHistory) -> None:
        """Put back a history of this very report, unless the text has changed since."""
        if history.text == self._shown:
            self._use(history.text_document)

    def selection(self) -> tuple[int, int]:
        cursor, text = self.textCursor(), self._shown.text
        return _code_points(text, cursor.selectionStart()), _code_points(
            text, cursor.selectionEnd()
        )

    def select(self, start: int, end: int) -> None:
        self.setTextCursor(self._cursor_over(self._shown.text, start, end))
        self.ensureCursorVisible()

    def point_at(self, ranges: Sequence[tuple[int, int]]) -> None:
        """Highlight ranges and scroll to them, without taking the focus."""
        self.highlight_ranges(ranges)
        for start, _ in reversed(ranges):
            self.select(start, start)

    def highlight_ranges(self, ranges: Sequence[tuple[int, int]]) -> None:
        """Highlight these ranges, and no others."""
        lit = QTextCharFormat()
        lit.setBackground(colour("warning").darker(125))
        lit.setForeground(colour("backdrop"))
        self._highlights = [self._painted(start, end, lit) for start, end in ranges]
        self.setExtraSelections([*self._underlines, *self._highlights])

    def underline_ranges(self, ranges: Sequence[tuple[int, int]]) -> None:
        """Underline these ranges as misspelt, and no others."""
        wavy = QTextCharFormat()
        wavy.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        wavy.setUnderlineColor(colour("error"))
        self._underlines = [self._painted(start, end, wavy) for start, end in ranges]
        self.setExtraSelections([*self._underlines, *self._highlights])

    def position_at(self, point: QPoint) -> int | None:
        """Return the code point that is drawn at a point of the viewport, if any is."""
        scrolled = QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        hit = (
            self.document().documentLayout().hitTest(point + scrolled, Qt.HitTestAccuracy.ExactHit)
        )
        return _code_points(self._shown.text, hit) if hit >= 0 else None

    def line_bottom(self, position: int) -> int:
        """Return the viewport's y coordinate just below the line that holds a position."""
        line = self.cursorRect(self._cursor_over(self._shown.text, position, position))
        return min(line.bottom() + 2, self.viewport().height())

    def shows(self, position: int) -> bool:
        """Return whether a position is scrolled into view."""
        line = self.cursorRect(self._cursor_over(self._shown.text, position, position))
        return self.viewport().rect().contains(line.center())

    def composition(self) -> str:
        """Return what an input method has put on screen, and not yet into the text."""
        return self.textCursor().block().layout().preeditAreaText()

    def commit_composition(self) -> None:
        """Make the input method enter its composition as it stands."""
        if self.composition() and self.hasFocus():
            QGuiApplication.inputMethod().commit()
        # Some input methods take no notice of that request.
        if composed := self.composition():
            event = QInputMethodEvent()
            event.setCommitString(composed)
            QCoreApplication.sendEvent(self, event)
            QGuiApplication.inputMethod().reset()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the rest of a placeholder too, which Qt cuts off below the empty text's line."""
        super().paintEvent(event)
        if self.placeholderText() and self.document().isEmpty() and not self.composition():
            margin = int(self.document().documentMargin())
            area = self.viewport().rect().adjusted(margin, margin, -margin, 0)
            drawn = int(self.document().size().height()) - 2 * margin
            with QPainter(self.viewport()) as painter:
                painter.setClipRect(area.adjusted(0, drawn, 0, 0))
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(area, Qt.TextFlag.TextWordWrap, self.placeholderText())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.key() in _SWALLOWED_WITH_CONTROL
            and event.modifiers() == Qt.KeyboardModifier.ControlModifier
        ):
            return
        is_new_line = any(event.matches(key) for key in _NEW_LINE)
        if (is_new_line or event.text() == " ") and self._is_as_opened():
            return  # It was meant for the last study, and must not count as the start of a report.
        self._select_whole_question(event, is_typing=is_new_line or is_text(event))
        if is_new_line:
            self._enter("\n")  # On an empty line Qt would reset the spacing instead.
        elif self.textCursor().hasSelection():
            revision = self.document().revision()
            super().keyPressEvent(event)
            if self.document().revision() != revision and is_text(event):
                self._mark_as_typed(event.text())
        else:
            if is_text(event):
                self._make_room_before_draft()
            self.setCurrentCharFormat(_origin_format(TYPED))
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
            self._mark_as_typed(event.commitString())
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
            self._end_undo_step()
            self._enter(plain(text))
            self._end_undo_step()
        else:
            self._refuse()

    def dropEvent(self, event: QDropEvent) -> None:
        """Refuse a drop that is too long, before the section that it came from deletes it."""
        is_own = event.source() in (self, self.viewport())
        data = event.mimeData()
        if is_own or not self.canInsertFromMimeData(data) or self._has_room(data.text(), freed=0):
            super().dropEvent(event)
        else:
            self.dragLeaveEvent(QDragLeaveEvent())
            event.ignore()
            self._refuse()

    def _painted(self, start: int, end: int, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
        painted = QTextEdit.ExtraSelection()
        painted.cursor, painted.format = self._cursor_over(self._shown.text, start, end), style
        return painted

    def _use(self, text_document: QTextDocument) -> None:
        """Show one of Qt's documents. It has no parent, so it lasts while it is referred to."""
        self._highlights, self._underlines = [], []
        self.setExtraSelections([])
        text_document.setDefaultFont(self.font())
        if not (text_document.isUndoAvailable() or text_document.isRedoAvailable()):
            text_document.setDocumentMargin(3 if self._is_minor else 7)
            self._space_lines(text_document)
            if self._is_minor:
                text_document.documentLayout().documentSizeChanged.connect(self._fit)
        self._shown = _read(text_document)
        with self._following():
            self.setDocument(text_document)
            self.document_replaced.emit(text_document)
        self._text_document = text_document
        if self._is_minor:
            self._fit(text_document.size())

    def _has_room(self, text: str, *, freed: int) -> bool:
        room = max(self._max_length - len(self._shown.text), 0) + freed
        return len(text) <= 2 * room and len(plain(text)) <= room

    def _refuse(self) -> None:
        message = tr(
            "That text was not entered: {0} would be longer than the limit of {1} characters. "
            "What was there is unchanged."
        )
        self.refused.emit(message.format(self.accessibleName(), f"{MAX_SECTION_CHARACTERS:,}"))

    def _select_whole_question(self, event: QKeyEvent, *, is_typing: bool) -> None:
        """Select the open question that a key would cut into, so that it goes whole."""
        start, end = self.selection()
        before = start - (is_typing or event.key() == Qt.Key.Key_Backspace)
        after = end + (is_typing or event.key() == Qt.Key.Key_Delete)
        if start == end and before < after and not self.isReadOnly():
            for span in self._shown.spans:
                if span.origin.question and span.start <= before and after <= span.end:
                    self.select(span.start, span.end)

    def _is_as_opened(self) -> bool:
        """Return whether nothing was typed since loading, and the cursor is still at the start."""
        return self.selection() == (0, 0) and self.report.is_untouched(self.section)

    def _make_room_before_draft(self) -> None:
        """Put a space before the draft, or a line before a heading, for the text typed there."""
        source = self._shown.spans[0].origin.source if self._shown.spans else Source.USER
        if self.selection() != (0, 0) or source is Source.USER or self.isReadOnly():
            return
        first = self._shown.text.lstrip("[")[:1]
        is_heading = any(part.start == 0 for part in headed_parts(self._shown.text))
        gap = "\n" if is_heading else "" if first.isspace() or is_unspaced(first) else " "
        if gap and not self.composition():
            self.replace(0, 0, SourcedText.from_pieces([(gap, Origin(source))]))
            self.moveCursor(QTextCursor.MoveOperation.Start)

    def _enter(self, text: str) -> None:
        if not self.isReadOnly():
            _insert(self.textCursor(), SourcedText.typed(text))
            self.ensureCursorVisible()

    def _mark_as_typed(self, entered: str) -> None:
        """Mark the text just entered as typed, because Qt gave it its neighbour's origin."""
        if not entered:
            return
        cursor = QTextCursor(self.document())
        end = self.textCursor().position()
        cursor.setPosition(max(end - qt_length(entered), 0))
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.joinPreviousEditBlock()
        # After a mere change of format, redo would put the cursor too far on.
        cursor.insertText(cursor.selectedText(), _origin_format(TYPED))
        cursor.endEditBlock()

    def _cursor_over(self, text: str, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(qt_length(text[:start]))
        cursor.setPosition(qt_length(text[:end]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _fit(self, text_size: QSizeF) -> None:
        line = self.fontMetrics().lineSpacing()
        self.setFixedHeight(max(min(int(text_size.height()), 4 * line), line + 6) + 2)

    def _on_text_changed(self) -> None:
        before, self._shown = self._shown, _read(self.document())
        if self._shown == before or self._is_following:
            return
        if not self.report.record_typing(self.section, self._shown):
            # The report is locked. Qt is still inside the edit, so it is taken back afterwards.
            QTimer.singleShot(0, self, self._reload)

    def _reload(self) -> None:
        """Show the section anew. Undo must not reach the old text, perhaps another patient's."""
        text = self.sourced_text()
        # A longer text from before there was a limit can still be cut and pasted back.
        self._max_length = max(MAX_SECTION_CHARACTERS, len(text.text))
        old = self.document()
        is_used = self.composition() or old.isUndoAvailable() or old.isRedoAvailable()
        with self._following():
            if is_used or not old.isEmpty():
                self.commit_composition()
                self.clear()
                self._space_lines(self.document())
            if text.text:
                _insert(QTextCursor(self.document()), text)
                self.document().clearUndoRedoStacks()
                self.moveCursor(QTextCursor.MoveOperation.Start)

    def _space_lines(self, empty: QTextDocument) -> None:
        paragraph = QTextBlockFormat()
        proportional = QTextBlockFormat.LineHeightTypes.ProportionalHeight
        paragraph.setLineHeight(100 if self._is_minor else 130, proportional.value)
        QTextCursor(empty).setBlockFormat(paragraph)
        empty.clearUndoRedoStacks()

    def _replay(self, edits: Sequence[Edit], *, joins_last: bool) -> None:
        """Make the document's edits here too, so that the cursor stays and they can be undone."""
        text, block = self._shown, QTextCursor(self.document())
        block.setPosition(self.textCursor().position())  # Where undo will leave the cursor.
        if not joins_last:
            self._end_undo_step()
        with self._following():
            (block.joinPreviousEditBlock if joins_last else block.beginEditBlock)()
            for edit in edits:
                _insert(self._cursor_over(text.text, edit.start, edit.end), edit.text)
                text = edit.applied_to(text)
            block.endEditBlock()
        self._end_undo_step()

    @contextmanager
    def _following(self) -> Iterator[None]:
        """Keep what the document itself has changed from being passed back to it as typing."""
        before, self._is_following = self._is_following, True
        try:
            yield
        finally:
            self._is_following = before

    def _end_undo_step(self) -> None:
        """Keep the next insertion from being undone together with the last."""
        # Qt merges adjacent insertions, even across edit blocks, unless a save lies between them.
        self.document().setModified(False)


def report_style(text_scale: float = 1.0) -> str:
    """Return the style sheet of the report's widgets, with the report's own text at a scale."""
    base = QApplication.font().pointSizeF()
    scales = {"small": 0.9, "minor": text_scale, "report": 1.25 * text_scale}
    sizes = {name: f"{base * scale:.1f}pt" for name, scale in scales.items()}
    return coloured_sheet(Path(__file__).with_name("report.qss"), **sizes)


def plain(text: str) -> str:
    """Return the text with one kind of line break, and without control characters."""
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))


def is_text(event: QKeyEvent) -> bool:
    """Return whether a key types text. On macOS, undo and cut carry their letter as text too."""
    command = Qt.KeyboardModifier.ControlModifier
    alt_graph = command | Qt.KeyboardModifier.AltModifier  # As Windows reports it.
    is_command = event.modifiers() & alt_graph == command
    return not is_command and event.text() >= " " and event.text() != "\x7f"


def is_unspaced(character: str) -> bool:
    """Return whether a character is of a script that is written without spaces, as Chinese is."""
    return character.isalpha() and unicodedata.east_asian_width(character) == "W"


def qt_length(text: str) -> int:
    """Return the length of a text in UTF-16 units, as Qt counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _code_points(text: str, qt_position: int) -> int:
    units = text.encode("utf-16-le", "surrogatepass")[: 2 * qt_position]
    return len(units.decode("utf-16-le", "replace"))


def _origin_format(origin: Origin) -> QTextCharFormat:
    text_format = QTextCharFormat()
    if origin != TYPED:
        text_format.setProperty(_ORIGIN, msgspec.json.encode(origin).decode())
    return text_format


def _insert(cursor: QTextCursor, text: SourcedText) -> None:
    """Insert text in place of the cursor's selection, as one step to undo."""
    cursor.beginEditBlock()
    cursor.removeSelectedText()
    for piece, origin in text.pieces():
        cursor.insertText(piece, _origin_format(origin))
    cursor.endEditBlock()


def _read(document: QTextDocument) -> SourcedText:
    pieces: list[tuple[str, Origin]] = []
    block = document.begin()
    while block.isValid():
        units = block.text().encode("utf-16-le", "surrogatepass")
        for run in block.textFormats():
            text = units[2 * run.start : 2 * (run.start + run.length)].decode(
                "utf-16-le", "replace"
            )
            pieces.append((text, _origin(run.format)))
        block = block.next()
        if block.isValid():
            pieces.append(("\n", TYPED))
    return SourcedText.from_pieces(pieces).with_plain_line_breaks()


def _origin(text_format: QTextCharFormat) -> Origin:
    stored = text_format.stringProperty(_ORIGIN)
    return msgspec.json.decode(stored, type=Origin) if stored else TYPED
