"""Text set in rows, and rows shared out over pages. Nothing is ever read as markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter, QTextLayout, QTextOption

from hrgr_app.ui.common.language import missing_characters, with_chinese

POINT = 10
"""Pages are measured in tenths of a point, since a font's size in pixels is a whole number."""

_LINE_SPACING = 1.45


@dataclass(frozen=True)
class Style:
    points: float = 10.5
    is_bold: bool = False
    colour: str = "#000000"
    alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft

    def font(self) -> QFont:
        font = with_chinese(QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont))
        font.setPixelSize(round(self.points * POINT))
        font.setBold(self.is_bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        # A ligature would be copied out of the PDF as one character, and "effusion" not be found.
        for ligatures in ("liga", "clig"):
            font.setFeature(QFont.Tag(ligatures), 0)
        return font


@dataclass(frozen=True)
class Row:
    height: float
    paint: Callable[[QPainter], None] | None = None
    """With the origin at its top left corner. A row without one is a gap."""
    keeps_with_next: bool = False


def gap(points: float) -> Row:
    return Row(points * POINT)


def text_rows(text: str, style: Style, width: float) -> list[Row]:
    """One for each line. A character that no font has is spelt out, and never shown as a box."""
    spelt_out = {ord(each): f"[U+{ord(each):04X}]" for each in missing_characters(text)}
    option, font = QTextOption(style.alignment), style.font()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    height, rows = style.points * POINT * _LINE_SPACING, []
    for paragraph in text.translate(spelt_out).split("\n"):
        layout = QTextLayout(paragraph, font)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            rows.append(Row(height, partial(_paint_line, layout, line.lineNumber(), style)))
        layout.endLayout()
    return rows


def kept(rows: Iterable[Row]) -> list[Row]:
    """They stay on one page with each other and with the row after them."""
    return [replace(row, keeps_with_next=True) for row in rows]


def side_by_side(columns: Sequence[Sequence[Row]], pitch: float) -> Row:
    def paint(painter: QPainter) -> None:
        for index, column in enumerate(columns):
            paint_rows(painter, column, index * pitch, 0)

    return Row(max(map(height_of, columns)), paint)


def height_of(rows: Iterable[Row]) -> float:
    return sum(row.height for row in rows)


def paint_rows(painter: QPainter, rows: Iterable[Row], left: float, top: float) -> None:
    for row in rows:
        if row.paint:
            painter.save()
            painter.translate(left, top)
            row.paint(painter)
            painter.restore()
        top += row.height


def paginate(rows: Iterable[Row], height: float) -> list[list[Row]]:
    pages: list[list[Row]] = [[]]
    for run in _runs(rows):
        # What is too long to be kept together is broken like anything else.
        for piece in [run] if height_of(run) <= height else [[row] for row in run]:
            if pages[-1] and height_of([*pages[-1], *piece]) > height:
                pages.append([])
            if pages[-1] or any(row.paint for row in piece):
                pages[-1] += piece
    return [page for page in pages if page]


def _runs(rows: Iterable[Row]) -> list[list[Row]]:
    runs: list[list[Row]] = [[]]
    for row in rows:
        runs[-1].append(row)
        if not row.keeps_with_next:
            runs.append([])
    return runs


def _paint_line(layout: QTextLayout, number: int, style: Style, painter: QPainter) -> None:
    line = layout.lineAt(number)
    painter.setPen(QColor(style.colour))
    # On a fixed baseline, so that a Chinese character's taller font does not move its line.
    line.draw(painter, QPointF(0, style.points * POINT * 1.08 - line.ascent()))
