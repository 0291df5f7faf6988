"""Paint an image's annotations. Lines follow the image; words stay upright and one size."""

import cmath

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.annotation_words import AnnotationWords
from hrgr_app.ui.viewer.sketch import Sketch
from hrgr_app.ui.viewer.viewport import Viewport
from hrgr_core import annotations
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.imaging.views import View
from hrgr_core.measurements import measure

_GAP = 8
_BARB = 13
_TICK = 5


class Marks:
    def __init__(self, sketch: Sketch, viewport: Viewport, words: AnnotationWords) -> None:
        self._sketch = sketch
        self._viewport = viewport
        self._words = words

    def paint(self, painter: QPainter, view: View) -> None:
        sheet, header = self._sketch.sheet, self._viewport.image.header
        selected = sheet.selected.uid if sheet.selected else ""
        captions: list[QRectF] = []
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for proposal in self._sketch.proposals():
            each, colour = proposal.annotation, colours.MODEL_MARK
            self._paint_lines(painter, each, colour, dashed=True, thin=True)
            self._paint_handles(painter, each, colour)
            measurement = measure(each, header, view)
            lines = [(self._words.proposed(proposal, measurement), colour)]
            warnings = self._words.warnings(measurement, is_temporary=False)
            lines += [(line, colours.WARNING) for line in warnings]
            if self._is_in_sight(each):
                captions.append(self._paint_caption(painter, each, lines, captions))
        for each in self._sketch.shown():
            is_new = each.uid not in sheet.annotations
            is_active = is_new or each.uid == selected
            is_temporary = sheet.is_temporary(each)
            colour = colours.SELECTED_MARK if is_active else colours.MARK
            self._paint_lines(painter, each, colour, dashed=is_temporary)
            if is_active and not sheet.is_locked(each):
                self._paint_handles(painter, each, colour)
            measurement = measure(each, header, view)
            warnings = self._words.warnings(measurement, is_temporary=is_temporary and not is_new)
            lines = [(line, colour) for line in self._words.caption(each, measurement)]
            lines += [(line, colours.WARNING) for line in warnings]
            if lines and self._is_in_sight(each):
                captions.append(self._paint_caption(painter, each, lines, captions))
        painter.restore()

    def caption_box(self, annotation: Annotation, size: QSizeF) -> QRectF:
        """Beside it, clear of what it points at, and wholly on the widget."""
        box, outline = QRectF(QPointF(), size), self._outline(annotation)
        bounds = outline.boundingRect()
        box.moveCenter(bounds.center())
        if annotation.kind is AnnotationKind.ARROW:
            box.moveCenter(outline.first())
        if annotation.kind is AnnotationKind.ARROW and outline.first().y() < outline.last().y():
            box.moveBottom(bounds.top() - _GAP)
        else:
            box.moveTop(bounds.bottom() + _GAP)
        width, height = self._viewport.size
        box.moveLeft(max(min(box.left(), width - box.width()), 0))
        box.moveTop(max(min(box.top(), height - box.height()), 0))
        return box

    def _outline(self, annotation: Annotation) -> QPolygonF:
        to_widget = self._viewport.transform.to_widget
        return QPolygonF([QPointF(*to_widget(point)) for point in annotations.handles(annotation)])

    def _is_in_sight(self, annotation: Annotation) -> bool:
        bounds = self._outline(annotation).boundingRect().adjusted(-1, -1, 1, 1)
        return bounds.intersects(QRectF(0, 0, *self._viewport.size))

    def _paint_lines(
        self,
        painter: QPainter,
        annotation: Annotation,
        colour: QColor,
        *,
        dashed: bool,
        thin: bool = False,
    ) -> None:
        to_widget = self._viewport.transform.to_widget
        lines = [
            [complex(*to_widget(point)) for point in stroke]
            for stroke in annotations.strokes(annotation, self._viewport.image.header)
        ]
        if len(lines[0]) == 2:
            lines += _ends(annotation.kind, *lines[0])
        polygons = [QPolygonF([QPointF(z.real, z.imag) for z in line]) for line in lines]
        # Qt strokes a pen of one screen pixel many times faster than a wider one, so the dark
        # edge and the line's weight are made of several such strokes.
        weight = round(self._viewport.pixel_ratio + (0 if thin else 0.5)) or 1
        solid = Qt.PenStyle.SolidLine
        style = Qt.PenStyle.DashLine if dashed else solid
        edges = [(QPen(colours.HALO, 0, style if thin else solid), shift) for shift in (-1, weight)]
        for pen, shift in edges + [(QPen(colour, 0, style), shift) for shift in range(weight)]:
            offset = (shift - (weight - 1) / 2) / self._viewport.pixel_ratio
            painter.setPen(pen)
            for polygon in polygons:
                painter.drawPolyline(polygon.translated(offset, 0))
                painter.drawPolyline(polygon.translated(0, offset))

    def _paint_handles(self, painter: QPainter, annotation: Annotation, colour: QColor) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)  # Hollow, so that the edge being measured shows.
        for pen in (QPen(colours.HALO, 3), QPen(colour, 1)):
            painter.setPen(pen)
            for point in self._outline(annotation).toList():
                painter.drawEllipse(point, 4, 4)

    def _paint_caption(
        self,
        painter: QPainter,
        annotation: Annotation,
        lines: list[tuple[str, QColor]],
        taken: list[QRectF],
    ) -> QRectF:
        metrics = QFontMetricsF(painter.font())
        widest = min(max(metrics.horizontalAdvance(line) for line, _ in lines) + 1, 280)
        box = self.caption_box(annotation, QSizeF(widest + 8, metrics.height() * len(lines) + 4))
        for other in sorted(taken, key=QRectF.top):
            if box.intersects(other):
                box.moveTop(other.bottom() + 1)
        painter.fillRect(box, colours.HALO)
        for index, (line, colour) in enumerate(lines):
            painter.setPen(colour)
            start = box.topLeft() + QPointF(4, 2 + index * metrics.height() + metrics.ascent())
            words = metrics.elidedText(line, Qt.TextElideMode.ElideRight, widest)
            painter.drawText(start.toPoint(), words)
        return box


def _ends(kind: AnnotationKind, start: complex, end: complex) -> list[list[complex]]:
    """An arrow's head, or the ticks that close a measured line."""
    along = cmath.rect(1, cmath.phase(end - start))
    if kind is AnnotationKind.ARROW:
        one, other = (end - along * cmath.rect(_BARB, turn) for turn in (0.45, -0.45))
        return [[one, end, other]]
    if kind is AnnotationKind.ANGLE:
        return []
    return [[at - along * _TICK * 1j, at + along * _TICK * 1j] for at in (start, end)]
