"""The widget that shows one image and takes the mouse."""

from enum import Enum, auto

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.corner_text import CornerText
from hrgr_app.ui.viewer.overlay import paint_corners, paint_warnings
from hrgr_app.ui.viewer.picture import Picture
from hrgr_app.ui.viewer.viewport import Viewport
from hrgr_core.imaging.radiograph import Radiograph

ZOOM_STEP = 1.2
_WHEEL_NOTCH = 120
_CLICK_SLACK = 3  # A hand moves this far in a click, which must not change the window.


class Tool(Enum):
    """What dragging with the left button does."""

    WINDOW = auto()
    PAN = auto()


class Canvas(QWidget):
    """Whoever changes `viewport` calls `update`."""

    used = Signal()

    def __init__(self, image: Radiograph, parent: QWidget) -> None:
        super().__init__(parent)
        self.viewport = Viewport(image)
        self.picture = Picture(self.viewport, self)
        self.text = CornerText(self.viewport, self)
        self._tool = Tool.WINDOW
        self._shows_text = True
        self._dragged_from: QPointF | None = None
        self._dragging = False
        self.picture.sharpened.connect(self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        # The right button pans, so it must not open a parent's menu.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    def configure(self, tool: Tool, *, shows_text: bool) -> None:
        self._tool, self._shows_text = tool, shows_text
        self._show_resting_cursor()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._measure()  # The pixel ratio changes with the monitor.
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.BACKGROUND)
            self.picture.paint(painter)
            if self._shows_text:
                paint_corners(painter, self.viewport, self.text)
            paint_warnings(painter, self.viewport, self.text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from, self._dragging = event.position(), False
        self.used.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_from is None or not event.buttons():
            return
        moved = event.position() - self._dragged_from
        if not self._dragging and moved.manhattanLength() <= _CLICK_SLACK:
            return
        self._dragged_from, self._dragging = event.position(), True
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if (
            event.buttons() == Qt.MouseButton.LeftButton
            and self._tool is Tool.WINDOW
            and not shifted
        ):
            self.viewport.drag_window(moved.x(), moved.y())
        else:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport.pan_by(moved.x(), moved.y())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = None
        self._show_resting_cursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.ignore()  # The tile takes it.
        else:
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self._zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def _zoom(self, factor: float, at: QPointF) -> None:
        self.viewport.zoom_by(factor, (at.x(), at.y()))
        self.used.emit()
        self.update()

    def _measure(self) -> None:
        self.viewport.size = max(self.width(), 1), max(self.height(), 1)
        self.viewport.pixel_ratio = self.devicePixelRatioF()

    def _show_resting_cursor(self) -> None:
        panning = self._tool is Tool.PAN
        self.setCursor(Qt.CursorShape.OpenHandCursor if panning else Qt.CursorShape.ArrowCursor)
