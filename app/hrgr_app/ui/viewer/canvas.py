"""The widget that paints one image and handles the mouse on it."""

from dataclasses import dataclass
from datetime import date
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QFontMetricsF,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.actions import DragTool, ViewerMode
from hrgr_app.ui.viewer.annotating import AnnotationModel, AnnotationTool, Grip
from hrgr_app.ui.viewer.labelling import FindingList, LabelEditor, field_width
from hrgr_app.ui.viewer.overlays import (
    AnnotationPainter,
    CornerText,
    HeatMap,
    paint_badges,
    paint_corners,
    paint_heat_map,
    text_margin,
)
from hrgr_app.ui.viewer.renderer import ImageRenderer
from hrgr_app.ui.viewer.view_state import ZOOM_STEP, ViewState
from hrgr_core.annotations import POINTING_KINDS, Annotation, AnnotationKind
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.names import findings_matching

_WHEEL_NOTCH = 120
_CLICK_SLACK = 3  # A hand moves this far in a click, which must not change anything.
_LEFT, _RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


@dataclass(frozen=True)
class ShownView:
    """One image as the viewer is given it, or the reason why it cannot be shown."""

    image_id: int
    radiograph: Radiograph | None
    problem: str = ""  # Why there is no radiograph.
    view: View = View.UNKNOWN
    is_guess: bool = False
    prior_date: date | None = None  # Set only for an image of a prior.

    @property
    def kind(self) -> ImageKind:
        return self.radiograph.header.kind if self.radiograph else ImageKind.ORDINARY


class Canvas(QWidget):
    """Paints one image with its overlays, and turns the mouse into windowing, panning and drawing.

    Whoever changes `state`, `shown` or `heat_map` must call `update`.
    """

    used = Signal()
    """Emitted on any press or zoom, which makes this the active image."""
    pressed = Signal()
    """Emitted when a button goes down on the image, but not to draw or move an annotation."""
    reframed = Signal()
    """Emitted when the mouse has zoomed or panned."""
    menu_wanted = Signal(QPoint, bool)
    """Emitted on a right click, with its place on the screen and whether it hit an annotation."""

    def __init__(
        self, shown: ShownView, image: Radiograph, annotations: AnnotationModel, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.shown = shown
        self.state = ViewState(image)
        self.renderer = ImageRenderer(self.state, self)
        self.text = CornerText(self.state)
        self.tool = AnnotationTool(annotations, shown.image_id, self.state)
        self.heat_map: HeatMap | None = None
        self._annotation_painter = AnnotationPainter(self.tool, self.state)
        self._mode = ViewerMode()
        self._dragged_from: QPointF | None = None
        self._dragging = False
        self._annotating = False
        self._offer: tuple[Annotation, FindingList] | None = None
        self.renderer.sharpened.connect(self.update)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        # The right button pans, so its menu waits for a release without a drag.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    def configure(self, mode: ViewerMode, *, is_active: bool) -> None:
        """Apply the viewer's mode, and cancel any drawing that it has overtaken."""
        if mode.drawing is not self.tool.kind or not is_active:
            self.tool.cancel()
        if mode != self._mode:
            self._mode, self.tool.kind = mode, mode.drawing
            self.renderer.shows_overlay = mode.shows_text
            self._measure()
            self._show_resting_cursor()
        if self._offer and self._offer[0] != self.tool.annotations.selected:
            self.withdraw_offer()
        self.update()

    def edit_label(self, annotation: Annotation) -> None:
        self.withdraw_offer()
        editor = LabelEditor(self.tool.annotations, annotation, self)
        place = self._annotation_painter.caption_box(annotation, QSizeF(editor.size()))
        editor.open_at(place.topLeft().toPoint())

    def offer_findings(self, annotation: Annotation) -> None:
        """List the findings beside an annotation for the mouse, and leave the keys as they are."""
        annotations, findings = self.tool.annotations, FindingList(self)
        self._offer = annotation, findings
        caption = QSizeF(field_width(self), self.fontMetrics().height())
        place = self._annotation_painter.caption_box(annotation, caption).toRect()
        findings.offer(findings_matching("", annotations.likely_findings), place)
        findings.chosen.connect(partial(annotations.mark_finding, annotation.uid))

    def withdraw_offer(self) -> None:
        if self._offer:
            (_, findings), self._offer = self._offer, None
            findings.hide()
            findings.deleteLater()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._measure()  # The pixel ratio changes with the monitor.
        with QPainter(self) as painter:
            painter.setClipRegion(QRegion(self.rect()).subtracted(self.renderer.covered()))
            painter.fillRect(self.rect(), colours.BACKGROUND)
            painter.setClipping(False)
            self.renderer.paint(painter)
            if self.heat_map is not None:
                paint_heat_map(painter, self.state, self.heat_map.image)
            if self._mode.shows_text:
                paint_corners(painter, self.state, self.text)
            if self._mode.shows_annotations:
                self._annotation_painter.paint(painter, self.shown.view)
            paint_badges(painter, self.state, self.badges())

    def badges(self) -> list[str]:
        """Return the text of the badges on the image."""
        hides = not self._mode.shows_annotations and bool(
            self.tool.shown() or self.tool.proposals()
        )
        states = self.text.states(
            self.shown.prior_date, self.heat_map.findings if self.heat_map else "", hides=hides
        )
        return [*states, *self.text.warnings()]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from, self._dragging = event.position(), False
        self.withdraw_offer()
        self.used.emit()
        if event.button() == _LEFT:
            may_annotate = self._mode.shows_annotations and not _is_shifted(event)
            self._annotating = may_annotate and self.tool.press(_point(event))
        if not self._annotating:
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
        if is_left and self._annotating:
            self.tool.move(_point(event))
        elif is_left and self._mode.drag_tool is DragTool.WINDOW and not _is_shifted(event):
            self.state.drag_window(moved.x(), moved.y())
        else:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.state.pan_by(moved.x(), moved.y())
            self.reframed.emit()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == _LEFT and self._annotating:
            self._annotating = False
            drawn = self.tool.release()
            # Unasked, the label's field would take a sentence that is dictated next.
            if drawn and drawn.kind in POINTING_KINDS and not drawn.finding:
                if self._mode.takes_letters:
                    self.edit_label(drawn)
                elif drawn.kind is AnnotationKind.BOX:
                    self.offer_findings(drawn)
            self.tool.annotations.changed.emit()
        elif event.button() == _LEFT and not self._dragging and not self._grip_under(event):
            self.tool.annotations.select(None)
        elif event.button() == _RIGHT and not (self._dragging or self._annotating):
            grip = self._grip_under(event)
            self.tool.annotations.select(grip.annotation if grip else None)
            self.menu_wanted.emit(event.globalPosition().toPoint(), grip is not None)
        self._dragged_from = None
        self._show_resting_cursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        annotations = self.tool.annotations
        if event.button() != _LEFT or self._mode.drawing:
            self.mousePressEvent(event)
        elif not (annotations.selected and self._grip_under(event)):
            event.ignore()  # The parent enlarges the view.
        elif not annotations.is_locked(annotations.selected):
            self.edit_label(annotations.selected)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self._zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def _hover(self, event: QMouseEvent) -> None:
        if self.tool.placed:
            self.tool.move(_point(event))
            self.update()
        elif not self._mode.drawing and (self._grip_under(event) or self._is_on_proposal(event)):
            self.setCursor(Qt.CursorShape.SizeAllCursor)
        else:
            self._show_resting_cursor()

    def _grip_under(self, event: QMouseEvent) -> Grip | None:
        return self.tool.grip_at(_point(event)) if self._mode.shows_annotations else None

    def _is_on_proposal(self, event: QMouseEvent) -> bool:
        return self._mode.shows_annotations and bool(self.tool.proposal_at(_point(event)))

    def _zoom(self, factor: float, at: QPointF) -> None:
        self.withdraw_offer()
        self.state.zoom_by(factor, (at.x(), at.y()))
        self.used.emit()
        self.reframed.emit()
        self.update()

    def _measure(self) -> None:
        self.state.size = max(self.width(), 1), max(self.height(), 1)
        self.state.pixel_ratio = self.devicePixelRatioF()
        margin = text_margin(QFontMetricsF(self.font()), self.state, self.text)
        self.state.margin = margin if self._mode.shows_text else 0

    def _show_resting_cursor(self) -> None:
        shape = Qt.CursorShape
        resting = (
            shape.OpenHandCursor if self._mode.drag_tool is DragTool.PAN else shape.ArrowCursor
        )
        self.setCursor(shape.CrossCursor if self._mode.drawing else resting)


def _point(event: QMouseEvent) -> tuple[float, float]:
    return event.position().x(), event.position().y()


def _is_shifted(event: QMouseEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
