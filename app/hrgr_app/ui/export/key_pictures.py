"""A key image on a page, with its annotations drawn over it."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, QPolygonF, QTransform

from hrgr_app.ui.export.typesetting import POINT, Row, Style, height_of, paint_rows, text_rows
from hrgr_core.interop.key_images import Graphic, KeyImage

# Light on a dark edge, so that it shows on lung, on bone and on a grey printer.
_MARK, _EDGE = "#ffe14d", "#000000"
_CAPTION = Style(7.5, colour=_MARK, alignment=Qt.AlignmentFlag.AlignHCenter)
_GAP = 3 * POINT


def picture_row(image: KeyImage, room: QSizeF) -> Row:
    rows, columns = image.greys.shape
    size = QSizeF(columns, rows).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
    return Row(size.height(), partial(_paint, image, QRectF(QPointF(), size)))


def _paint(image: KeyImage, area: QRectF, painter: QPainter) -> None:
    rows, columns = image.greys.shape
    pixels = image.greys.tobytes()
    painter.drawImage(
        area, QImage(pixels, columns, rows, columns, QImage.Format.Format_Grayscale8).copy()
    )
    full_columns, full_rows = image.full_size
    to_page = QTransform.fromScale(area.width() / full_columns, area.height() / full_rows)
    for colour, points in ((_EDGE, 1.8), (_MARK, 0.8)):
        pen = QPen(QColor(colour), points * POINT)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        for line in (line for drawing in image.graphics for line in drawing.lines):
            painter.drawPolyline(to_page.map(QPolygonF([QPointF(*point) for point in line])))
    taken: list[QRectF] = []
    for drawing in image.graphics:
        if drawing.caption:
            anchor = to_page.map(QPointF(*drawing.anchor))
            taken.append(_paint_caption(painter, drawing, anchor, area, taken))


def _paint_caption(
    painter: QPainter, drawing: Graphic, anchor: QPointF, area: QRectF, taken: list[QRectF]
) -> QRectF:
    metrics = QFontMetricsF(_CAPTION.font())
    width = min(max(map(metrics.horizontalAdvance, drawing.caption)) + 2 * _GAP, area.width())
    rows = text_rows("\n".join(drawing.caption), _CAPTION, width)
    box = QRectF(anchor.x() - width / 2, anchor.y() + _GAP, width, height_of(rows))
    if drawing.is_caption_above:
        box.moveBottom(anchor.y() - _GAP)
    box.moveLeft(max(min(box.left(), area.right() - width), 0))
    box.moveTop(max(box.top(), 0))
    for other in sorted(taken, key=QRectF.top):
        if box.intersects(other):
            box.moveTop(other.bottom() + POINT)
    box.moveBottom(min(box.bottom(), area.bottom()))
    for other in sorted(taken, key=QRectF.top, reverse=True):
        if box.intersects(other):
            box.moveBottom(other.top() - POINT)
    painter.fillRect(box, QColor(_EDGE))
    paint_rows(painter, rows, box.left(), box.top())
    return box
