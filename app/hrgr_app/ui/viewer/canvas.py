"""What the viewer is given to show, and the order in which it hangs it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QLineEdit, QWidget

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.actions import DragTool, ViewerMode
from hrgr_app.ui.viewer.annotating import AnnotationModel, AnnotationTool, Grip
from hrgr_app.ui.viewer.overlays import (
    AnnotationPainter,
    AnnotationWords,
    CornerText,
    HeatMap,
    paint_badges,
    paint_corners,
    paint_heat_map,
)
from hrgr_app.ui.viewer.renderer import ImageRenderer
from hrgr_app.ui.viewer.view_state import ZOOM_STEP, ViewState
from hrgr_core.annotations import MAX_LABEL_LENGTH, Annotation, AnnotationKind
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Radiograph


# MERGED shown_view: What the viewer is given to show, and the order in which it hangs it.
_HANGING_ORDER = (View.FRONTAL, View.LATERAL, View.UNKNOWN)


@dataclass(frozen=True)
class ShownView:
    image_id: int
    radiograph: Radiograph | None
    problem: str = ""  # Why there is no radiograph.
    view: View = View.UNKNOWN
    is_guess: bool = False
    earlier: date | None = None  # Its study's date, if that is not the study being reported.

    @property
    def kind(self) -> ImageKind:
        return self.radiograph.header.kind if self.radiograph else ImageKind.ORDINARY


def hanging_order(views: Iterable[ShownView]) -> list[ShownView]:
    """Order the views frontal first, with the derived images after them and the raw ones last."""
    return sorted(
        views,
        key=lambda shown: (
            shown.kind is ImageKind.FOR_PROCESSING,
            shown.kind is not ImageKind.ORDINARY,
            _HANGING_ORDER.index(shown.view),
        ),
    )


def swapped_views(views: list[ShownView], chosen: ShownView) -> dict[int, View]:
    """The new view by image id: a lone pair changes places, and otherwise the chosen one turns."""
    if len(views) == 2 and {shown.view for shown in views} == {View.FRONTAL, View.LATERAL}:
        return {views[0].image_id: views[1].view, views[1].image_id: views[0].view}
    return {chosen.image_id: View.LATERAL if chosen.view is View.FRONTAL else View.FRONTAL}


# MERGED label_editor: The field in which an annotation's label is typed, on the image.
class LabelEditor(QLineEdit):
    def __init__(self, sheet: AnnotationModel, annotation: Annotation, parent: QWidget) -> None:
        super().__init__(annotation.label, parent)
        self._sheet = sheet
        self._uid = annotation.uid
        self.setMaxLength(MAX_LABEL_LENGTH)
        self.setPlaceholderText(tr("Label, then Enter"))
        self.setAccessibleName(tr("Label"))
        self.resize(self.fontMetrics().horizontalAdvance("x" * 22), self.sizeHint().height())
        self.selectAll()

    def finish(self, *, keeps: bool = True) -> None:
        QGuiApplication.inputMethod().commit()
        uid, self._uid = self._uid, ""
        if not uid:
            return
        if keeps and (annotation := self._sheet.annotations.get(uid)):
            self._sheet.revise(replace(annotation, label=" ".join(self.text().split())))
        if self.hasFocus():
            self._return_focus()
        self.hide()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.finish(keeps=event.key() != Qt.Key.Key_Escape)
        else:
            super().keyPressEvent(event)
        event.accept()  # A key that means nothing here must not reach the viewer's own.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() is not Qt.FocusReason.PopupFocusReason:
            self.finish()

    def _return_focus(self) -> None:
        holder = self.parentWidget()
        while holder and holder.focusPolicy() is Qt.FocusPolicy.NoFocus:
            holder = holder.parentWidget()
        if holder:
            holder.setFocus()


# MERGED canvas: The widget that shows one image and takes the mouse.
_WHEEL_NOTCH = 120
_CLICK_SLACK = 3  # A hand moves this far in a click, which must not change anything.
_LABELLED_AT_ONCE = (AnnotationKind.ARROW, AnnotationKind.ELLIPSE, AnnotationKind.BOX)
_LEFT, _RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


class Canvas(QWidget):
    """Whoever changes `viewport`, `shown` or `heat` calls `update`."""

    used = Signal()
    pressed = Signal()
    """A button went down on the image itself, and not to draw or move an annotation."""
    reframed = Signal()
    """The mouse zoomed or panned."""
    menu_wanted = Signal(QPoint, bool)
    """Where on the screen, and whether on an annotation."""

    def __init__(
        self, shown: ShownView, image: Radiograph, sheet: AnnotationModel, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.shown = shown
        self.viewport = ViewState(image)
        self.picture = ImageRenderer(self.viewport, self)
        self.text = CornerText(self.viewport, self)
        self.sketch = AnnotationTool(sheet, shown.image_id, self.viewport)
        self.heat: HeatMap | None = None
        self._marks = AnnotationPainter(self.sketch, self.viewport, AnnotationWords(self))
        self._mode = ViewerMode()
        self._dragged_from: QPointF | None = None
        self._dragging = False
        self._sketching = False
        self.picture.sharpened.connect(self.update)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        # The right button pans, so its menu waits for a release without a drag.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    def configure(self, mode: ViewerMode, *, is_active: bool) -> None:
        if mode.drawing is not self.sketch.kind or not is_active:
            self.sketch.cancel()
        if mode != self._mode:
            self._mode, self.sketch.kind = mode, mode.drawing
            self.picture.shows_overlay = mode.shows_text
            self._show_resting_cursor()
        self.update()

    def edit_label(self, annotation: Annotation) -> None:
        editor = LabelEditor(self.sketch.sheet, annotation, self)
        editor.move(self._marks.caption_box(annotation, QSizeF(editor.size())).topLeft().toPoint())
        editor.show()
        editor.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._measure()  # The pixel ratio changes with the monitor.
        with QPainter(self) as painter:
            painter.setClipRegion(QRegion(self.rect()).subtracted(self.picture.covered()))
            painter.fillRect(self.rect(), colours.BACKGROUND)
            painter.setClipping(False)
            self.picture.paint(painter)
            if self.heat is not None:
                paint_heat_map(painter, self.viewport, self.heat.image)
            if self._mode.shows_text:
                paint_corners(painter, self.viewport, self.text)
            if self._mode.shows_annotations:
                self._marks.paint(painter, self.shown.view)
            paint_badges(painter, self.viewport, self.badges())

    def badges(self) -> list[str]:
        hides = not self._mode.shows_annotations and bool(
            self.sketch.shown() or self.sketch.proposals()
        )
        states = self.text.states(
            self.shown.earlier, self.heat.findings if self.heat else "", hides=hides
        )
        return [*states, *self.text.warnings()]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from, self._dragging = event.position(), False
        self.used.emit()
        if event.button() == _LEFT:
            may_sketch = self._mode.shows_annotations and not _is_shifted(event)
            self._sketching = may_sketch and self.sketch.press(_point(event))
        if not self._sketching:
            self.pressed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_from is None or not event.buttons():
            self._hover(event)
            return
        moved = event.position() - self._dragged_from
        if not self._dragging and moved.manhattanLength() <= _CLICK_SLACK:
            return
        self._dragged_from, self._dragging = event.position(), True
        is_left = event.buttons() == _LEFT
        if is_left and self._sketching:
            self.sketch.move(_point(event))
        elif is_left and self._mode.tool is DragTool.WINDOW and not _is_shifted(event):
            self.viewport.drag_window(moved.x(), moved.y())
        else:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport.pan_by(moved.x(), moved.y())
            self.reframed.emit()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == _LEFT and self._sketching:
            self._sketching = False
            drawn = self.sketch.release()
            # Unasked, the label's field would take a sentence that is dictated next.
            if drawn and drawn.kind in _LABELLED_AT_ONCE and self._mode.takes_letters:
                self.edit_label(drawn)
            self.sketch.sheet.changed.emit()
        elif event.button() == _LEFT and not self._dragging and not self._grip_under(event):
            self.sketch.sheet.select(None)
        elif event.button() == _RIGHT and not (self._dragging or self._sketching):
            grip = self._grip_under(event)
            self.sketch.sheet.select(grip.annotation if grip else None)
            self.menu_wanted.emit(event.globalPosition().toPoint(), grip is not None)
        self._dragged_from = None
        self._show_resting_cursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        sheet = self.sketch.sheet
        if event.button() != _LEFT or self._mode.drawing:
            self.mousePressEvent(event)
        elif not (sheet.selected and self._grip_under(event)):
            event.ignore()  # The tile takes it.
        elif not sheet.is_locked(sheet.selected):
            self.edit_label(sheet.selected)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self._zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def _hover(self, event: QMouseEvent) -> None:
        if self.sketch.placed:
            self.sketch.move(_point(event))
            self.update()
        elif not self._mode.drawing and (self._grip_under(event) or self._is_on_proposal(event)):
            self.setCursor(Qt.CursorShape.SizeAllCursor)
        else:
            self._show_resting_cursor()

    def _grip_under(self, event: QMouseEvent) -> Grip | None:
        return self.sketch.grip_at(_point(event)) if self._mode.shows_annotations else None

    def _is_on_proposal(self, event: QMouseEvent) -> bool:
        return self._mode.shows_annotations and bool(self.sketch.proposal_at(_point(event)))

    def _zoom(self, factor: float, at: QPointF) -> None:
        self.viewport.zoom_by(factor, (at.x(), at.y()))
        self.used.emit()
        self.reframed.emit()
        self.update()

    def _measure(self) -> None:
        self.viewport.size = max(self.width(), 1), max(self.height(), 1)
        self.viewport.pixel_ratio = self.devicePixelRatioF()

    def _show_resting_cursor(self) -> None:
        shape = Qt.CursorShape
        resting = shape.OpenHandCursor if self._mode.tool is DragTool.PAN else shape.ArrowCursor
        self.setCursor(shape.CrossCursor if self._mode.drawing else resting)


def _point(event: QMouseEvent) -> tuple[float, float]:
    return event.position().x(), event.position().y()


def _is_shifted(event: QMouseEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
