"""Sending prose to the report, wherever on the reading page the focus is.

Dictation software types into the widget that has the focus, and a click on an image, a chip or
the worklist moves the focus there.
"""

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from hrgr_app.ui.common.input_method import is_input
from hrgr_app.ui.editor.editor import ReportEditor, is_text
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_core.reports.fields import fields_in


class TypingRouter(QObject):
    """Watches the widget that has the focus, and hands the text that is sent to it to the report.

    That covers keys, pastes and input methods. A text box keeps its own text. Any other widget
    keeps plain letters only while its `takes_letters` is true, which must take a key of the
    reader's. It keeps Enter, which is also a dictated "new line", only while `takes_enter` is true.
    """

    def __init__(self, panel: ReportPanel, images: QWidget) -> None:
        """`images` may be in a window of its own."""
        super().__init__(panel)
        self._panel = panel
        self._images = images
        self._clicked: QObject | None = None
        """The widget last clicked. It outlasts a change of focus, which a list can give back."""
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.MouseButtonPress:
            self._clicked = watched
        elif isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self._clicked = None
        if kind == QEvent.Type.InputMethodQuery and (editor := self._editor_for(watched)):
            # The editor answers, so that an input method composes here as it would there.
            return QCoreApplication.sendEvent(editor, event)
        if not (self._is_prose(watched, event) and (editor := self._editor_for(watched))):
            return False
        if kind == QEvent.Type.ShortcutOverride:
            event.accept()  # It then comes as a key press, and is nobody's shortcut.
        # A change of focus would end a composition, so that waits for its result.
        elif not isinstance(event, QInputMethodEvent) or event.commitString():
            self._deliver(editor, event)
        return True

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        if old:
            old.removeEventFilter(self)
        if new:
            new.installEventFilter(self)
            QGuiApplication.inputMethod().update(Qt.InputMethodQuery.ImEnabled)

    def _editor_for(self, widget: QObject) -> ReportEditor | None:
        """Return the box that is to get the widget's text, unless the widget keeps it."""
        if not isinstance(widget, QWidget) or _takes_text(widget):
            return None
        is_on_page = widget.window() in (self._panel.window(), self._images.window())
        return self._panel.text_in_progress if is_on_page else None

    def _is_prose(self, widget: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return is_input(event)
        if event.type() == QEvent.Type.KeyRelease:
            return False
        if event.key() == Qt.Key.Key_Space and self._is_pressed_by_space(widget):
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
            return is_plain and not self._keeps_enter(widget)
        return event.matches(QKeySequence.StandardKey.Paste) or (
            is_text(event) and not _is_chord(event)
        )

    def _keeps_enter(self, widget: QObject) -> bool:
        is_asking = isinstance(widget, QWidget) and self._panel.confirmation.isAncestorOf(widget)
        return is_asking or getattr(widget, "takes_enter", isinstance(widget, QMenuBar))

    def _is_pressed_by_space(self, widget: QObject) -> bool:
        """Return whether Space works the widget. It never signs, since dictation sends one."""
        is_control = isinstance(widget, QAbstractButton | QComboBox)
        signs = widget in (self._panel.sign_button, self._panel.addenda.button)
        return is_control and not (widget is self._clicked or signs)

    def _deliver(self, editor: ReportEditor, event: QEvent) -> None:
        self._panel.withdraw_confirmation()
        # A click on an annotation selects its sentence, which the prose must not replace.
        start, end = editor.selection()
        if (start, end) not in [(f.start, f.end) for f in fields_in(editor.sourced_text().text)]:
            editor.select(end, end)
        editor.activateWindow()
        editor.setFocus()
        QCoreApplication.sendEvent(editor, event)


def _takes_text(widget: QWidget) -> bool:
    if isinstance(widget, QLineEdit | QTextEdit | QPlainTextEdit | QAbstractSpinBox):
        return not widget.isReadOnly()
    if isinstance(widget, QComboBox):
        return widget.isEditable()
    return isinstance(widget, QMenu) or bool(getattr(widget, "takes_letters", False))


def _is_chord(event: QKeyEvent) -> bool:
    """Return whether Alt or Meta is held. Windows reports AltGr, which types, as Ctrl and Alt."""
    held, keys = event.modifiers(), Qt.KeyboardModifier
    return bool(held & (keys.AltModifier | keys.MetaModifier)) and not held & keys.ControlModifier
