"""Protecting text that an input method, such as one for Chinese, is still composing.

An input method normally keeps its keys to itself, but remote desktops and some input methods pass
them on. Enter would then close a dialog without the last word, and Esc would clear a search.
"""

import os
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QLibraryInfo, QObject, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_ENDING_KEYS = (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Escape)
_CANDIDATE_KEYS = (_Key.Key_Up, _Key.Key_Down, _Key.Key_PageUp, _Key.Key_PageDown, _Key.Key_Tab)
_MODIFIER_KEYS = (_Key.Key_Control, _Key.Key_Shift, _Key.Key_Meta, _Key.Key_Alt)


def enable_fcitx() -> None:
    """Reach Fcitx 5 through IBus, since PySide has no plugin for it. Call before Qt starts."""
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    is_asked_for = os.environ.get("QT_IM_MODULE", "").startswith("fcitx")
    if is_asked_for and not any(plugins.glob("platforminputcontexts/*fcitx*")):
        os.environ.update(QT_IM_MODULE="ibus", IBUS_USE_PORTAL="1")


def is_input(event: QEvent) -> bool:
    """Return whether an event is an input method's and carries text. Many carry none."""
    return isinstance(event, QInputMethodEvent) and bool(
        event.preeditString() or event.commitString()
    )


class CompositionGuard(QObject):
    """Stops keys from dropping or bypassing the text being composed in the focused widget."""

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
        if event.key() in _MODIFIER_KEYS or event.type() == QEvent.Type.KeyRelease:
            return False
        if is_command:  # It acts on the text as the screen shows it.
            self._commit(field)
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if event.key() == _Key.Key_Escape:
            self._end(field, "")
        elif event.key() in _ENDING_KEYS:
            self._commit(field)
        return event.key() in _ENDING_KEYS + _CANDIDATE_KEYS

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
