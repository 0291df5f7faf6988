"""Paint the model's map of a finding, as a wash over the image."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.viewport import Viewport
from hrgr_core.drafts import EvidenceMap

_MOST_OPAQUE = 0.45


@dataclass(frozen=True)
class Heat:
    image: QImage
    findings: str
    """In words, for its badge."""


def heat_image(evidence: EvidenceMap) -> QImage:
    image = QImage(len(evidence[0]), len(evidence), QImage.Format.Format_ARGB32)
    colour = QColor(colours.HEAT)
    for y, row in enumerate(evidence):
        for x, strength in enumerate(row):
            colour.setAlpha(int(min(strength, 1) * 255 * _MOST_OPAQUE) if strength > 0 else 0)
            image.setPixelColor(x, y, colour)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def paint_heat(painter: QPainter, viewport: Viewport, heat: QImage) -> None:
    t, (rows, columns) = viewport.transform, viewport.image.levels.shape
    placed = QTransform(t.xx, t.yx, t.xy, t.yy, t.dx, t.dy).mapRect(QRectF(0, 0, columns, rows))
    # Turning the few cells first leaves Qt a plain stretch, which is far quicker.
    xx, yx, xy, yy = ((factor > 0) - (factor < 0) for factor in (t.xx, t.yx, t.xy, t.yy))
    turn = QTransform(xx, yx, xy, yy, 0, 0)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(placed, heat.transformed(turn))
    painter.restore()
