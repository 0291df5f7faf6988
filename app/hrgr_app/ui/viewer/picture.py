"""Paint a viewport's image, at a cost set by the screen's size and not by the image's.

Zoomed out, the image is reduced to the screen's resolution once, in a thread and at full depth,
so that windowing or panning only looks up the greys of what is visible. Until the reduction
arrives, plain sampling stands in for it.
"""

import math
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage, QPainter, QTransform

from hrgr_app.ui.viewer.transform import ImageTransform
from hrgr_app.ui.viewer.viewport import Viewport
from hrgr_core.imaging.display import grey_table, look_up

_Levels = NDArray[np.uint16]
_Shape = tuple[int, int]
_POLL_MS = 15


class Picture(QObject):
    sharpened = Signal()

    def __init__(self, viewport: Viewport, parent: QObject) -> None:
        super().__init__(parent)
        self._viewport = viewport
        self._reduced: _Levels | None = None
        self._reducing: Future[_Levels] | None = None
        # Polling keeps Qt objects out of the thread, which may outlive this one.
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._collect)

    @property
    def is_sharp(self) -> bool:
        return self._levels_of_shape(self._wanted_shape()) is not None

    def paint(self, painter: QPainter) -> None:
        viewport, shape = self._viewport, self._wanted_shape()
        placement, enlarged = self._placement()
        rows, columns = self._visible(placement, shape)
        if not (rows and columns):
            return
        table = grey_table(viewport.image, viewport.window, inverted=viewport.inverted)
        greys = look_up(table, self._crop(shape, rows, columns))
        image = QImage(
            greys.data, len(columns), len(rows), len(columns), QImage.Format.Format_Grayscale8
        )
        p, logical = placement, 1 / viewport.pixel_ratio
        to_screen = QTransform(p.xx, p.yx, p.xy, p.yy, p.dx, p.dy)
        painter.save()
        painter.setTransform(to_screen * QTransform.fromScale(logical, logical), combine=True)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, enlarged)
        # Qt's fast scaling and turning are for 32-bit images.
        painter.drawImage(
            columns.start, rows.start, image.convertToFormat(QImage.Format.Format_RGB32)
        )
        painter.restore()

    def _screen_scales(self) -> tuple[float, float]:
        across, down = self._viewport.transform.scales
        return across * self._viewport.pixel_ratio, down * self._viewport.pixel_ratio

    def _wanted_shape(self) -> _Shape:
        rows, columns = self._viewport.image.levels.shape
        across, down = self._screen_scales()
        return max(round(rows * min(down, 1)), 1), max(round(columns * min(across, 1)), 1)

    def _placement(self) -> tuple[ImageTransform, bool]:
        """From levels of the wanted shape to screen pixels, and whether that enlarges them."""
        t, ratio = self._viewport.transform, self._viewport.pixel_ratio
        # An axis that was reduced maps one to one, on whole pixels, or it would be blurred twice.
        across, down = (ratio / min(scale, 1) for scale in self._screen_scales())
        linear = (t.xx * across, t.xy * down, t.yx * across, t.yy * down)
        xx, xy, yx, yy = (round(factor, 9) for factor in linear)
        placement = ImageTransform(xx, xy, yx, yy, round(t.dx * ratio), round(t.dy * ratio))
        return placement, max(placement.scales) > 1

    def _visible(self, placement: ImageTransform, shape: _Shape) -> tuple[range, range]:
        width, height = (side * self._viewport.pixel_ratio for side in self._viewport.size)
        xs, ys = zip(placement.to_image((0, 0)), placement.to_image((width, height)), strict=True)
        rows, columns = (
            range(max(math.floor(min(ends)) - 1, 0), min(math.ceil(max(ends)) + 1, count))
            for ends, count in zip((ys, xs), shape, strict=True)
        )
        return rows, columns

    def _levels_of_shape(self, shape: _Shape) -> _Levels | None:
        for levels in (self._viewport.image.levels, self._reduced):
            if levels is not None and levels.shape == shape:
                return levels
        return None

    def _crop(self, shape: _Shape, rows: range, columns: range) -> _Levels:
        levels = self._levels_of_shape(shape)
        if levels is not None:
            return levels[rows.start : rows.stop, columns.start : columns.stop]
        levels = self._viewport.image.levels
        self._start_reducing(levels, shape)
        for axis, wanted in enumerate((rows, columns)):
            centres = np.arange(wanted.start, wanted.stop) + 0.5
            levels = levels.take((centres * levels.shape[axis] / shape[axis]).astype(np.intp), axis)
        return levels

    def _start_reducing(self, levels: _Levels, shape: _Shape) -> None:
        if self._reducing is None:
            thread = ThreadPoolExecutor(1, "reduce-image")
            self._reducing = thread.submit(_reduce, levels, shape)
            thread.shutdown(wait=False)
            self._poll.start()

    def _collect(self) -> None:
        if self._reducing is not None and self._reducing.done():
            finished, self._reducing = self._reducing, None
            self._poll.stop()
            self._reduced = finished.result()
            # If the zoom has changed meanwhile, the repaint starts another reduction.
            self.sharpened.emit()


def _reduce(levels: _Levels, shape: _Shape) -> _Levels:
    # Hamming is sharp without the ringing that could pass for a pleural line.
    whole = Image.fromarray(levels.astype(np.float32))
    return np.asarray(whole.resize(shape[::-1], Image.Resampling.HAMMING)).round().astype(np.uint16)
