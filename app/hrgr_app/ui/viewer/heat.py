"""Paint where the model looked, as a wash over the image."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QTransform

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.viewport import Viewport
from hrgr_core.drafts import EvidenceMap

_MOST_OPAQUE = 0.45


@dataclass(frozen=True)
class Heat:
    image: QImage
    findings: str
    """In words."""


def heat_image(evidence: EvidenceMap) -> QImage:
    strength = np.nan_to_num(np.array(evidence, np.float32)).clip(0, 1)
    rows, columns = strength.shape
    alpha = (strength * 255 * _MOST_OPAQUE).astype(np.uint32)
    pixels = alpha << 24 | colours.HEAT.rgb() & 0xFFFFFF
    image = QImage(pixels.data, columns, rows, 4 * columns, QImage.Format.Format_ARGB32)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def paint_heat(painter: QPainter, viewport: Viewport, heat: QImage) -> None:
    t, (rows, columns) = viewport.transform, viewport.image.levels.shape
    placed = QTransform(t.xx, t.yx, t.xy, t.yy, t.dx, t.dy).mapRect(QRectF(0, 0, columns, rows))
    # Turning the few cells first leaves Qt a plain stretch, which is far quicker.
    xx, yx, xy, yy = (float(np.sign(factor)) for factor in (t.xx, t.yx, t.xy, t.yy))
    turn = QTransform(xx, yx, xy, yy, 0, 0)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(placed, heat.transformed(turn))
    painter.restore()
