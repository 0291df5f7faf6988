"""A plain-text editor in which whatever the radiologist enters is marked as theirs."""

from PySide6.QtCore import QCoreApplication, QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import (
    QGuiApplication,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit, QWidget

from hrgr_app.ui.report import document
from hrgr_core.provenance import TYPED, SourcedText

_STRAY_ENTER_MS = 1000
_MODIFIER_KEYS = (Qt.Key.Key_Control, Qt.Key.Key_Shift, Qt.Key.Key_Meta, Qt.Key.Key_Alt)
_NEW_LINE = (
    QKeySequence.StandardKey.InsertParagraphSeparator,
    QKeySequence.StandardKey.InsertLineSeparator,
)


class ReportEditor(QTextEdit):
    edited = Signal()
    """The text or its provenance changed, other than by `load`."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        # Not a QPlainTextEdit, which cannot space its lines enough for the marks to be read.
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(8)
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
        cursor.setBlockFormat(document.paragraph_format())
        document.insert(cursor, text)
        self.document().clearUndoRedoStacks()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self._is_loading = False
        self._just_loaded.start()

    def replace(self, start: int, end: int, text: SourcedText) -> None:
        """An edit that can be undone. The positions are code points."""
        cursor = QTextCursor(self.document())
        cursor.setPosition(document.qt_length(self._known.text[:start]))
        cursor.setPosition(
            document.qt_length(self._known.text[:end]), QTextCursor.MoveMode.KeepAnchor
        )
        document.insert(cursor, text)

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
            if self.document().revision() != revision and _is_text(event):
                self._claim(event.text())
        else:
            self.setCurrentCharFormat(document.origin_format(TYPED))
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        super().inputMethodEvent(event)
        if not self.isReadOnly():
            self._claim(event.commitString())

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


def _is_text(event: QKeyEvent) -> bool:
    """Not a command: on macOS, the keys for undo and cut carry their letter as text."""
    command = Qt.KeyboardModifier.ControlModifier
    alt_graph = command | Qt.KeyboardModifier.AltModifier  # As Windows reports it.
    is_command = event.modifiers() & alt_graph == command
    return not is_command and event.text() >= " " and event.text() != "\x7f"
