"""Noticing that nobody is using the app, and keeping its windows off the screen."""

import time

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QWidget
from shiboken6 import isValid

_Type = QEvent.Type
_INPUT = frozenset(
    (_Type.KeyPress, _Type.MouseButtonPress, _Type.MouseMove, _Type.Wheel, _Type.TouchBegin)
)
_OFF_SCREEN = Qt.WidgetAttribute.WA_DontShowOnScreen
_PASSING = (Qt.WindowType.Popup, Qt.WindowType.ToolTip)


class IdleWatch(QObject):
    """Tells when the app's windows have had no key or mouse for a while.

    It filters the windows' events. A filter on the application would enter Python for every widget.
    """

    expired = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._limit = 0.0
        self._last = time.time()  # Unlike the monotonic clock, this runs while a laptop sleeps.

    def start(self, seconds: float) -> None:
        """Set the limit, of which 0 is none, and watch any windows that have opened since."""
        if not self._limit:
            self._last = time.time()
        self._limit = seconds
        for window in QGuiApplication.topLevelWindows() if seconds else ():
            window.installEventFilter(self)

    def stop(self) -> None:
        self._limit = 0

    def check(self) -> bool:
        """Emit `expired` if the time is up, and return whether it is."""
        if is_up := 0 < self._limit <= abs(time.time() - self._last):
            self.stop()
            self.expired.emit()
        return is_up

    def note_activity(self) -> None:
        """Start the time again, unless it is up already."""
        if not self.check():
            self._last = time.time()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._limit and event.type() in _INPUT:
            self.note_activity()
            return not self._limit  # The key that wakes a computer is not for the report.
        return False


class WindowHider(QObject):
    """Hides a main window with all its dialogs and other windows, and any that open later.

    They are hidden and not closed, so they come back with whatever was typed in them.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._hidden: list[QWidget] = []
        self._is_hiding = False
        self._copied = ""

    def hide(self) -> None:
        """Take the windows off the screen, and keep them off."""
        self._is_hiding = True
        self._take_clipboard()
        shown = [w for w in QApplication.topLevelWidgets() if w.isVisible() and self._is_ours(w)]
        for each in sorted(shown, key=_depth, reverse=True):
            self._put_away(each)
        if application := QApplication.instance():
            application.installEventFilter(self)

    def show(self, *, is_same_user: bool) -> None:
        """Bring the windows back. One user's dialogs are cancelled, not left for the next."""
        self.stop()
        copied, self._copied = self._copied, ""
        if copied and is_same_user:
            QGuiApplication.clipboard().setText(copied)
        hidden, self._hidden = self._hidden, []
        front = self._window
        for each in sorted(filter(isValid, hidden), key=_depth):
            if isinstance(each, QDialog) and not is_same_user:
                each.reject()
            elif isinstance(each, QDialog) or each is self._window:
                _show_as_it_was(each)  # The images' own window follows the main one by itself.
                front = each
        front.activateWindow()

    def stop(self) -> None:
        """Let windows open again."""
        self._is_hiding = False
        if application := QApplication.instance():
            application.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_opening = event.type() == _Type.Show
        if is_opening and isinstance(watched, QWidget) and self._is_ours(watched):
            # Qt sends this just before it maps a window, which cannot be hidden again until later.
            was_off_screen = watched.testAttribute(_OFF_SCREEN)
            watched.setAttribute(_OFF_SCREEN)
            QTimer.singleShot(0, watched, lambda: self._catch(watched, was_off_screen))
        return False

    def _take_clipboard(self) -> None:
        """Keep copied text aside, since a report could be pasted into the box for a name."""
        clipboard = QGuiApplication.clipboard()
        if clipboard.ownsSelection():
            clipboard.clear(clipboard.Mode.Selection)
        # macOS does not say whose the text is. A program that is in front keeps its own.
        if clipboard.ownsClipboard() or QApplication.activeWindow():
            self._copied = clipboard.text()
        if self._copied:
            clipboard.clear()

    def _catch(self, window: QWidget, was_off_screen: bool) -> None:
        if window.isVisible():
            self._put_away(window)
        window.setAttribute(_OFF_SCREEN, was_off_screen)
        if not self._is_hiding:
            self.show(is_same_user=True)

    def _put_away(self, window: QWidget) -> None:
        if window.windowType() in _PASSING:
            window.close()
            return
        for field in window.findChildren(QLineEdit):
            if field.echoMode() is QLineEdit.EchoMode.Password:
                field.setText("")
        window.hide()
        if window not in self._hidden:
            self._hidden.append(window)
            if isinstance(window, QDialog):
                window.finished.connect(lambda: self._forget(window))

    def _forget(self, window: QWidget) -> None:
        self._hidden = [each for each in self._hidden if each is not window]

    def _is_ours(self, widget: QWidget) -> bool:
        """Return whether this is the main window, one that it owns, or a tooltip."""
        return widget.isWindow() and (
            widget.windowType() is Qt.WindowType.ToolTip or is_within(widget, self._window)
        )


def _show_as_it_was(window: QWidget) -> None:
    """Show a window again. A dialog would select its line of text, for the next key to replace."""
    field = window.focusWidget()
    if isinstance(field, QLineEdit):
        position = field.cursorPosition()
        window.show()
        field.setCursorPosition(position)
    else:
        window.show()


def is_within(widget: QWidget, window: QWidget) -> bool:
    """Return whether a widget is in a main window, or in any window that it owns."""
    return _lineage(widget)[-1] is window


def _lineage(widget: QWidget) -> list[QWidget]:
    """Return a widget and its ancestors. Qt's `isAncestorOf` stops at each window."""
    parent = widget.parentWidget()
    return [widget, *_lineage(parent)] if parent else [widget]


def _depth(widget: QWidget) -> int:
    return len(_lineage(widget))
