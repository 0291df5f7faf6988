"""Text that an input method is still composing: no key may drop it, or act in its place.

An input method normally keeps its keys to itself, but remote desktops and some input methods pass
them on. Enter would then close a dialog without the last word, and Esc would clear a search.
"""

import os
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QLibraryInfo, QObject, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_ENDING = (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Escape)
_CHOOSING = (_Key.Key_Up, _Key.Key_Down, _Key.Key_PageUp, _Key.Key_PageDown, _Key.Key_Tab)
_HELD = (_Key.Key_Control, _Key.Key_Shift, _Key.Key_Meta, _Key.Key_Alt)


def enable_fcitx() -> None:
    """Before Qt starts. PySide has no plugin for Fcitx, but Fcitx 5 also answers as IBus."""
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    is_asked_for = os.environ.get("QT_IM_MODULE", "").startswith("fcitx")
    if is_asked_for and not any(plugins.glob("platforminputcontexts/*fcitx*")):
        os.environ.update(QT_IM_MODULE="ibus", IBUS_USE_PORTAL="1")


def is_input(event: QEvent) -> bool:
    """Input methods also send empty events, as after each word."""
    return isinstance(event, QInputMethodEvent) and bool(
        event.preeditString() or event.commitString()
    )


class CompositionGuard(QObject):
    """One for the application. It watches whichever widget has the focus."""

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self._composed = ""
        application.focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodEvent):
            self._composed = event.preeditString()
        elif self._composed and event.type() == QEvent.Type.FocusOut:
            self._commit(watched)
        elif self._composed and isinstance(event, QKeyEvent):
            return self._on_key(watched, event)
        return False

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        self._composed = ""
        if old:
            old.removeEventFilter(self)
        if new and new.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled):
            new.installEventFilter(self)

    def _on_key(self, field: QObject, event: QKeyEvent) -> bool:
        is_command = event.modifiers() & ~(_Modifier.ShiftModifier | _Modifier.KeypadModifier)
        if event.key() in _HELD or event.type() == QEvent.Type.KeyRelease:
            return False
        if is_command:  # It acts on the text as the screen shows it.
            self._commit(field)
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if event.key() == _Key.Key_Escape:
            self._end(field, "")
        elif event.key() in _ENDING:
            self._commit(field)
        return event.key() in _ENDING + _CHOOSING

    def _commit(self, field: QObject) -> None:
        if field is QGuiApplication.focusObject():
            QGuiApplication.inputMethod().commit()
        if self._composed:  # Some input methods take no notice of that request.
            self._end(field, self._composed)

    def _end(self, field: QObject, text: str) -> None:
        event = QInputMethodEvent()
        event.setCommitString(text)
        QCoreApplication.sendEvent(field, event)
        QGuiApplication.inputMethod().reset()
