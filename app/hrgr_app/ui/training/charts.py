"""Small charts, painted here: a plotting library would take longer to load than the window."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from hrgr_app.ui.common.theme import colour
from hrgr_core.translation import tr

_Align = Qt.AlignmentFlag
_MAX_POINTS = 300
_MAX_BAR_WIDTH = 36


class Chart(QWidget):
    """A chart with a title, an axis that includes zero, and the latest value."""

    def __init__(self, title: str, colour_name: str, placeholder: str) -> None:
        super().__init__()
        self.values: Sequence[float] = ()
        self._title, self._placeholder, self._colour = title, placeholder, colour(colour_name)
        self._ends, self._latest = ("", ""), ""
        self.setAccessibleName(title)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(6 * self.fontMetrics().height())
        self.setMaximumHeight(15 * self.fontMetrics().height())

    def set_title(self, title: str) -> None:
        self._title = title
        self.setAccessibleName(title)

    def show_values(self, values: Sequence[float], ends: tuple[str, str], latest: str) -> None:
        """Plot the values. `ends` label the two ends of the horizontal axis."""
        self.values, self._ends, self._latest = values, ends, latest
        self.setAccessibleDescription(latest)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("line"))
            painter.setBrush(colour("field"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            inside = QRectF(self.rect()).adjusted(9, 5, -9, -4)
            painter.setPen(colour("text"))
            painter.drawText(inside, _Align.AlignTop | _Align.AlignRight, self._latest)
            painter.setPen(colour("muted"))
            painter.drawText(inside, _Align.AlignTop, self._title)
            if self.values:
                self._plot(painter, inside.adjusted(0, 1.7 * line, 0, -line - 2), line)
            else:
                flags = _Align.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(inside.adjusted(0, line, 0, 0), flags, self._placeholder)

    def draw(self, painter: QPainter, area: QRectF, heights: list[float]) -> None:
        """Paint the values, which `heights` gives as y coordinates."""
        raise NotImplementedError

    def _plot(self, painter: QPainter, whole: QRectF, line: int) -> None:
        low, high = -_round_up(-min(self.values)), _round_up(max(self.values))
        high = high if high > low else 1
        labels = {value: f"{value:zg}" for value in (low, high)}
        margin = max(map(self.fontMetrics().horizontalAdvance, labels.values())) + 6
        area = whole.adjusted(margin, 0, 0, 0)

        def height_of(value: float) -> float:
            return area.bottom() - area.height() * (value - low) / (high - low)

        for value, label in labels.items():
            y = height_of(value)
            painter.setPen(colour("line"))
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
            painter.setPen(colour("muted"))
            place = QRectF(whole.left(), y - line / 2, margin - 6, line)
            painter.drawText(place, _Align.AlignRight, label)
        foot = QRectF(area.left(), area.bottom() + 2, area.width(), line)
        painter.drawText(foot, _Align.AlignLeft, self._ends[0])
        painter.drawText(foot, _Align.AlignRight, self._ends[1])
        self.draw(painter, area, [height_of(value) for value in self.values])


class LineChart(Chart):
    """A curve of one value for each training step."""

    def follow(self, values: Sequence[float]) -> None:
        """Plot the steps so far, averaging neighbours where they are too many to draw."""
        size = max(math.ceil(len(values) / _MAX_POINTS), 1)
        runs = (values[start : start + size] for start in range(0, len(values), size))
        latest = f"{values[-1]:.2f}" if values else ""
        ends = ("", tr("{} steps").format(len(values)) if len(values) > 1 else "")
        self.show_values([sum(run) / len(run) for run in runs], ends, latest)

    def draw(self, painter: QPainter, area: QRectF, heights: list[float]) -> None:
        step = area.width() / max(len(heights) - 1, 1)
        points = [QPointF(area.left() + n * step, y) for n, y in enumerate(heights)]
        painter.setPen(QPen(self._colour, 1.5))
        painter.drawPolyline(QPolygonF(points))
        painter.setBrush(self._colour)
        painter.drawEllipse(points[-1], 2, 2)


class BarChart(Chart):
    """One bar for each value."""

    def draw(self, painter: QPainter, area: QRectF, heights: list[float]) -> None:
        width = min(0.7 * area.width() / len(heights), _MAX_BAR_WIDTH)
        step = (area.width() - width) / max(len(heights) - 1, 1)
        for n, y in enumerate(heights):
            top = min(y, area.bottom() - 1)  # A period without edits still gets a thin bar.
            bar = QRectF(area.left() + n * step, top, width, area.bottom() - top)
            painter.fillRect(bar, self._colour)


def _round_up(value: float) -> float:
    """Round a positive value up to a round number, and any other to zero."""
    if value <= 0:
        return 0
    unit = 10.0 ** math.floor(math.log10(value)) / 2
    return math.ceil(value / unit) * unit
