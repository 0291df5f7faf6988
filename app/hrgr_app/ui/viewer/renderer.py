"""Painting an image at a cost that depends on the screen's size and not on the image's.

A thread rotates the image once, at full depth, and reduces it to the screen's resolution if it is
zoomed out. Windowing or panning then only looks up the greys of what is visible. Until that copy
arrives, the image is sampled without smoothing.
"""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PySide6.QtCore import QObject, QRect, QRectF, QTimer, Signal
from PySide6.QtGui import QImage, QPainter

from hrgr_app.ui.viewer.view_state import ViewState
from hrgr_core.imaging.display import apply_table, grey_table
from hrgr_core.imaging.header import Orientation

_Levels = NDArray[np.uint16]
_POLL_MS = 10
_STRIP_ROWS = 64


@dataclass(frozen=True)
class _Layout:
    """The size and orientation in which the levels are needed for painting."""

    shape: tuple[int, int]  # Once turned.
    orientation: Orientation
    is_overlaid: bool


class ImageRenderer(QObject):
    """Paints the image of a `ViewState`."""

    sharpened = Signal()
    """Emitted when the smoothed copy has arrived, and the image should be painted again."""

    def __init__(self, state: ViewState, parent: QObject) -> None:
        super().__init__(parent)
        self.shows_overlay = True
        self._state = state
        self._prepared: tuple[_Layout, _Levels] | None = None
        self._preparing: Future[tuple[_Layout, _Levels]] | None = None
        # Polling keeps Qt objects out of the thread, which may outlive this one.
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._start_or_collect)

    @property
    def is_sharp(self) -> bool:
        return self._levels_in(self._wanted_layout()) is not None

    def covered(self) -> QRect:
        """Return a part of the widget that `paint` is sure to fill."""
        place, ratio = self._place(), self._state.pixel_ratio
        logical = QRectF(place.topLeft() / ratio, place.size() / ratio)
        return logical.toRect().adjusted(3, 3, -3, -3)

    def paint(self, painter: QPainter) -> None:
        state, layout, place = self._state, self._wanted_layout(), self._place()
        ratio = state.pixel_ratio
        # An axis that was reduced maps one to one, on whole pixels, or it would be blurred twice.
        down, across = (max(round(scale, 9), 1) for scale in self._scales())
        top, left = round(place.top()), round(place.left())
        rows = _visible(top, down, layout.shape[0], state.size[1] * ratio)
        columns = _visible(left, across, layout.shape[1], state.size[0] * ratio)
        if not (rows and columns):
            return
        table = grey_table(state.image, state.window, inverted=state.inverted)
        greys = apply_table(table, self._crop(layout, rows, columns))
        image = QImage(
            greys.data, len(columns), len(rows), len(columns), QImage.Format.Format_Grayscale8
        )
        painter.save()
        painter.scale(1 / ratio, 1 / ratio)
        painter.translate(left, top)
        if max(down, across) > 1:
            painter.scale(across, down)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            # Qt's fast scaling is for 32-bit images.
            image = image.convertToFormat(QImage.Format.Format_RGB32)
        painter.drawImage(columns.start, rows.start, image)
        painter.restore()

    def _place(self) -> QRectF:
        """Return where the whole image lies, in screen pixels."""
        state = self._state
        rows, columns = state.image.levels.shape
        (x0, y0), (x1, y1) = map(state.transform.to_widget, ((0, 0), (columns, rows)))
        sides = min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0)
        return QRectF(*(side * state.pixel_ratio for side in sides))

    def _scales(self) -> tuple[float, float]:
        """Return the screen pixels to one pixel of the rotated image, down and across."""
        t, ratio = self._state.transform, self._state.pixel_ratio
        return abs(t.yx + t.yy) * ratio, abs(t.xx + t.xy) * ratio

    def _wanted_layout(self) -> _Layout:
        state = self._state
        sides = state.orientation.apply(state.image.levels).shape
        rows, columns = (
            max(round(side * min(scale, 1)), 1)
            for side, scale in zip(sides, self._scales(), strict=True)
        )
        is_overlaid = self._source() is not state.image.levels
        return _Layout((rows, columns), state.orientation, is_overlaid)

    def _source(self) -> _Levels:
        image = self._state.image
        return image.overlaid if self.shows_overlay else image.levels

    def _levels_in(self, layout: _Layout) -> _Levels | None:
        levels = self._source()
        if layout.shape == levels.shape and layout.orientation == Orientation():
            return levels
        return self._prepared[1] if self._prepared and self._prepared[0] == layout else None

    def _crop(self, layout: _Layout, rows: range, columns: range) -> _Levels:
        levels = self._levels_in(layout)
        if levels is not None:
            return levels[rows.start : rows.stop, columns.start : columns.stop]
        if not self._poll.isActive():
            self._poll.start()  # The thread starts after this paint, which it would only slow.
        levels = layout.orientation.apply(self._source())
        down, across = (
            ((np.arange(wanted.start, wanted.stop) + 0.5) * has / wants).astype(np.intp)
            for wanted, has, wants in zip((rows, columns), levels.shape, layout.shape, strict=True)
        )
        if layout.orientation.quarter_turns % 2:  # Pick along the rows as they lie in memory.
            return np.asarray(levels.T[across].take(down, axis=1).T)
        return np.asarray(levels[down].take(across, axis=1))

    def _start_or_collect(self) -> None:
        if self._preparing is None:
            thread = ThreadPoolExecutor(1, "prepare-image")
            self._preparing = thread.submit(_prepare, self._source(), self._wanted_layout())
            thread.shutdown(wait=False)
        elif self._preparing.done():
            finished, self._preparing = self._preparing, None
            self._poll.stop()
            self._prepared = finished.result()
            # If the zoom has changed meanwhile, the repaint starts on another copy.
            self.sharpened.emit()


def _visible(start: int, scale: float, count: int, screen: float) -> range:
    """Return which of `count` pixels from `start` are on the screen, with one more at each end."""
    first, last = math.floor(-start / scale) - 1, math.ceil((screen - start) / scale) + 1
    return range(max(first, 0), min(last, count))


def _prepare(levels: _Levels, layout: _Layout) -> tuple[_Layout, _Levels]:
    rows, columns = layout.shape[::-1] if layout.orientation.quarter_turns % 2 else layout.shape
    if (rows, columns) != levels.shape:
        # Across in strips, and then down: a float copy of the whole would be slow and large.
        strips = (levels[top : top + _STRIP_ROWS] for top in range(0, len(levels), _STRIP_ROWS))
        narrow = np.vstack([_resized(s.astype(np.float32), len(s), columns) for s in strips])
        levels = _resized(narrow, rows, columns).round().astype(np.uint16)
    return layout, np.ascontiguousarray(layout.orientation.apply(levels))


def _resized(values: NDArray[np.float32], rows: int, columns: int) -> NDArray[np.float32]:
    """Resize with a Hamming filter, which has no ringing that could pass for a pleural line."""
    return np.asarray(Image.fromarray(values).resize((columns, rows), Image.Resampling.HAMMING))
