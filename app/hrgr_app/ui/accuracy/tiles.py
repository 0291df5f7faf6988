"""The four headline figures, each with what it means and a chart of its course."""

import math
from collections.abc import Mapping
from datetime import date
from statistics import median_high

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QFrame, QWidget

from hrgr_app.services.accuracy import number_text, rate_text
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import paragraph, text_label
from hrgr_core.evaluation.accuracy import Figures, Measure, Rate, Result
from hrgr_core.translation import tr

COLOURS = {
    Measure.HITS: "success",
    Measure.MISSES: "error",
    Measure.FALSE_ALARMS: "warning",
    Measure.EDITS: "info",
}
_Align = Qt.AlignmentFlag
_BAND_ALPHA = 55
_MOST_DOTS = 24


def measure_name(measure: Measure) -> str:
    return {
        Measure.HITS: tr("Hits"),
        Measure.MISSES: tr("Misses"),
        Measure.FALSE_ALARMS: tr("False alarms"),
        Measure.EDITS: tr("Corrections"),
    }[measure]


class Tile(QFrame):
    """One measure: its rate and interval, a sentence that says what was counted, and its trend."""

    def __init__(self, measure: Measure) -> None:
        super().__init__()
        self.setObjectName("tile")
        self._measure = measure
        self.value, self.interval = text_label(role="title"), text_label(role="muted")
        self.value.setStyleSheet(f"color: {colour(COLOURS[measure]).name()};")
        self.meaning = paragraph()
        self.meaning.setAlignment(_Align.AlignTop)
        self.meaning.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.chart = TrendChart(measure)
        top = hbox(text_label(measure_name(measure), "heading"), self.value, STRETCH, self.interval)
        top.setSpacing(8)
        vbox(top, self.meaning, STRETCH, self.chart, parent=self, margins=(12, 6, 12, 6), spacing=2)

    def show_figures(self, total: Figures, trend: Mapping[date, Figures], is_monthly: bool) -> None:
        measure = self._measure
        rate = total.rates.get(measure)
        self.value.setText(number_text(measure, rate.value) if rate else "–")
        ends = [number_text(measure, end) for end in (rate and rate.interval) or ()]
        self.interval.setText(tr("{} to {}").format(*ends) if ends else "")
        self.interval.setToolTip(tr("The 95% interval: chance alone allows any value in it."))
        self.meaning.setText(_meaning(measure, total))
        rates = {day: each.rates[measure] for day, each in trend.items() if measure in each.rates}
        self.chart.show_rates(rates, is_monthly)


class TrendChart(QWidget):
    """A rate over time, inside the band of its 95% interval. Pointing at it gives the numbers."""

    def __init__(self, measure: Measure) -> None:
        super().__init__()
        self.rates: Mapping[date, Rate] = {}
        self._measure = measure
        self._format = ""
        self._xs: dict[date, float] = {}
        self.setAccessibleName(tr("{} over time").format(measure_name(measure)))
        self.setMouseTracking(True)
        self.setFixedHeight(5 * self.fontMetrics().height())

    def show_rates(self, rates: Mapping[date, Rate], is_monthly: bool) -> None:
        self.rates, self._format, self._xs = rates, "%Y-%m" if is_monthly else "%Y-%m-%d", {}
        self.setAccessibleDescription("; ".join(map(self._describe, rates)))
        self.setToolTip("")
        self.update()

    @property
    def top(self) -> float:
        """The end of the axis. Most intervals fit, but that of one thin month is cut off."""
        rates = self.rates.values()
        usual_end = median_high(rate.interval[1] if rate.interval else 0 for rate in rates)
        top = math.ceil(10 * max(usual_end, *(1.25 * rate.value for rate in rates))) / 10 or 0.1
        return top if self._measure is Measure.EDITS else min(top, 1)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._xs:
            nearest = min(self._xs, key=lambda day: abs(self._xs[day] - event.position().x()))
            self.setToolTip(self._describe(nearest))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.rates:
            return
        metrics = self.fontMetrics()
        line, margin = metrics.height(), metrics.horizontalAdvance("100%") + 6
        area = QRectF(self.rect()).adjusted(margin, line / 2, -4, -line - 2)
        top = self.top
        first, last = min(self.rates), max(self.rates)
        span = (last - first).days
        self._xs = {
            day: area.left() + area.width() * ((day - first).days / span if span else 0.5)
            for day in self.rates
        }
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for value, y in ((0, area.bottom()), (top, area.top())):
                painter.setPen(colour("line"))
                painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
                painter.setPen(colour("muted"))
                place = QRectF(0, y - line / 2, margin - 6, line)
                painter.drawText(place, _Align.AlignRight, number_text(self._measure, value))
            foot = QRectF(area.left(), area.bottom() + 2, area.width(), line)
            sides = {first: _Align.AlignLeft, last: _Align.AlignRight}
            for day, side in sides.items():
                painter.drawText(
                    foot, side if span else _Align.AlignHCenter, f"{day:{self._format}}"
                )
            self._draw_rates(painter, area, top)

    def _draw_rates(self, painter: QPainter, area: QRectF, top: float) -> None:
        def point(day: date, value: float) -> QPointF:
            return QPointF(self._xs[day], area.bottom() - area.height() * min(value / top, 1))

        shade = colour(COLOURS[self._measure])
        faint = QColor(shade)
        faint.setAlpha(_BAND_ALPHA)
        ends = [
            [point(day, end) for end in r.interval] for day, r in self.rates.items() if r.interval
        ]
        if len(ends) == 1:
            painter.setPen(QPen(faint, 8, c=Qt.PenCapStyle.FlatCap))
            painter.drawLine(*ends[0])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faint)
        painter.drawPolygon(QPolygonF([e[0] for e in ends] + [e[1] for e in reversed(ends)]))
        points = [point(day, rate.value) for day, rate in self.rates.items()]
        painter.setPen(QPen(shade, 1.5))
        painter.setBrush(shade)
        painter.drawPolyline(QPolygonF(points))
        for each in points if len(points) <= _MOST_DOTS else points[-1:]:
            painter.drawEllipse(each, 1.5, 1.5)

    def _describe(self, day: date) -> str:
        return f"{day:{self._format}}: {rate_text(self._measure, self.rates[day])}"


def _meaning(measure: Measure, figures: Figures) -> str:
    counts = figures.counts
    hits, misses, asked = (counts[r] for r in (Result.HIT, Result.MISS, Result.ASKED_PRESENT))
    signed, false_alarms = hits + misses + asked, counts[Result.FALSE_ALARM]
    if measure is Measure.HITS:
        text = tr(
            "Of {:,} signed findings that it assesses, the model stated {:,} and asked about {:,}."
        )
        return text.format(signed, hits, asked)
    if measure is Measure.MISSES:
        text = tr("Of {:,} signed findings that it assesses, the model denied or left out {:,}.")
        return text.format(signed, misses)
    if measure is Measure.FALSE_ALARMS:
        text = tr("Of {:,} findings that the draft stated, {:,} were not signed.")
        return text.format(hits + false_alarms, false_alarms)
    return tr("Words added, deleted or replaced, in every 100 words signed.")
