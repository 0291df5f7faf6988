"""Drawing on the viewer's images with the mouse, at places given in image coordinates."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

_LEFT, _NONE, _Type = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, QMouseEvent.Type


def _send(canvas, kind, point, button, held):
    at = QPointF(*canvas.state.transform.to_widget(point))
    QApplication.sendEvent(canvas, QMouseEvent(kind, at, at, button, held, Qt.NoModifier))


def hold(canvas, start, end, button=_LEFT):
    _send(canvas, _Type.MouseButtonPress, start, button, button)
    _send(canvas, _Type.MouseMove, end, _NONE, button)


def let_go(canvas, point, button=_LEFT):
    _send(canvas, _Type.MouseButtonRelease, point, button, _NONE)


def drag(canvas, start, end, button=_LEFT):
    hold(canvas, start, end, button)
    let_go(canvas, end, button)


def click(canvas, point):
    _send(canvas, _Type.MouseMove, point, _NONE, _NONE)
    drag(canvas, point, point)


def press(viewer_panel, *shortcuts):
    """Press keys after Ctrl+2, through the window, so that its own shortcuts see them too."""
    viewer_panel.take_letters()
    for shortcut in shortcuts:
        keys = QKeySequence(shortcut)[0]
        QTest.keyClick(viewer_panel.window().windowHandle(), keys.key(), keys.keyboardModifiers())
