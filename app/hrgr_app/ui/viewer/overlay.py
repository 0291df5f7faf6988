"""Paint the corner text, side letters, scale bar and warnings over an image."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.corner_text import CornerText
from hrgr_app.ui.viewer.scale import scale_bar
from hrgr_app.ui.viewer.viewport import Viewport

_MARGIN = 8
_LONGEST_BAR = 160
_SHADE = QColor(0, 0, 0, 150)
_SMALLEST_FOR_TEXT = 160


def paint_corners(painter: QPainter, viewport: Viewport, text: CornerText) -> None:
    if min(viewport.size) < _SMALLEST_FOR_TEXT:
        return
    area = QRectF(0, 0, *viewport.size).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
    line = QFontMetricsF(painter.font()).height()
    _paint_lines(painter, area, area.top(), text.patient(), right=False)
    _paint_lines(painter, area, area.top(), text.study(), right=True)
    display = text.display()
    _paint_lines(painter, area, area.bottom() - line * len(display), display, right=False)

    for letters, is_right in zip(viewport.side_letters(), (False, True), strict=True):
        if letters:
            _paint_lines(painter, area, area.center().y() - line / 2, [letters], right=is_right)

    longest = min(area.width() / 2.5, _LONGEST_BAR)
    bar = scale_bar(viewport.transform, viewport.image.header.pixel_spacing, longest)
    _paint_lines(painter, area, area.bottom() - line - _MARGIN, [text.scale(bar)], right=True)
    left, right, y = area.right() - bar.length, area.right(), area.bottom()
    strokes = [
        QLineF(left, y, right, y),
        QLineF(left, y, left, y - 5),
        QLineF(right, y, right, y - 5),
    ]
    for pen in (QPen(colours.HALO, 3), QPen(colours.TEXT, 1)):
        painter.setPen(pen)
        painter.drawLines(strokes)


def paint_warnings(painter: QPainter, viewport: Viewport, warnings: list[str]) -> None:
    """Badges above the bottom corners, clear of the lung apices."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    font = QFont(painter.font())
    font.setBold(True)
    painter.setFont(font)
    metrics = QFontMetricsF(font)
    width, height = viewport.size
    bottom = max(height - 2 * _MARGIN - 3 * metrics.height(), height / 2)
    for warning in warnings:
        words = metrics.elidedText(warning, Qt.TextElideMode.ElideRight, width - 4 * _MARGIN)
        badge = QRectF(0, 0, metrics.horizontalAdvance(words) + 2 * _MARGIN, metrics.height() + 6)
        badge.moveBottomLeft(QPointF(_MARGIN, bottom))
        painter.setPen(colours.WARNING)
        painter.setBrush(colours.HALO)
        painter.drawRoundedRect(badge, 4, 4)
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, words)
        bottom = badge.top() - 4
    painter.restore()


def _paint_lines(
    painter: QPainter, area: QRectF, top: float, lines: list[str], *, right: bool
) -> None:
    metrics = QFontMetricsF(painter.font())
    for index, line in enumerate(lines):
        words = metrics.elidedText(line, Qt.TextElideMode.ElideRight, area.width() / 2 - 2)
        x = area.right() - metrics.horizontalAdvance(words) if right else area.left()
        start = QPointF(round(x), round(top + index * metrics.height() + metrics.ascent()))
        # A shade behind the words keeps them legible over bone.
        row = QRectF(x - 3, start.y() - metrics.ascent(), 0, metrics.height())
        painter.fillRect(row.adjusted(0, 0, metrics.horizontalAdvance(words) + 6, 0), _SHADE)
        painter.setPen(colours.TEXT)
        painter.drawText(start, words)
