"""Text set in rows, and rows shared out over pages. Nothing is ever read as markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QImage,
    QPagedPaintDevice,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QTextLayout,
    QTextOption,
    QTransform,
)

from hrgr_app.ui.common.language import can_show, missing_characters, with_chinese
from hrgr_core.errors import HrgrError
from hrgr_core.interop.key_images import Graphic, KeyImage, PrintableReport
from hrgr_core.interop.outgoing_report import ResultStatus
from hrgr_core.interop.plain_text import (
    captioned,
    clean_text,
    demographics,
    notices,
    text_blocks,
    unsigned_warning,
)
from hrgr_core.translation import tr

# MERGED typesetting: Text set in rows, and rows shared out over pages. Nothing is ever read as markup.
POINT = 10
"""Pages are measured in tenths of a point, since a font's size in pixels is a whole number."""

_LINE_SPACING = 1.45


@dataclass(frozen=True)
class TextStyle:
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


def text_rows(text: str, style: TextStyle, width: float) -> list[Row]:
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


def keep_with_next(rows: Iterable[Row]) -> list[Row]:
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


def _paint_line(layout: QTextLayout, number: int, style: TextStyle, painter: QPainter) -> None:
    line = layout.lineAt(number)
    painter.setPen(QColor(style.colour))
    # On a fixed baseline, so that a Chinese character's taller font does not move its line.
    line.draw(painter, QPointF(0, style.points * POINT * 1.08 - line.ascent()))


# MERGED key_pictures: A key image on a page, with its annotations drawn over it.
# Light on a dark edge, so that it shows on lung, on bone and on a grey printer.
_MARK, _EDGE = "#ffe14d", "#000000"
_CAPTION = TextStyle(7.5, colour=_MARK, alignment=Qt.AlignmentFlag.AlignHCenter)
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


# MERGED pages: A report's pages, for a PDF or a printer.
_Align = Qt.AlignmentFlag
_RED, _GREY = "#b00020", "#505050"
_WATERMARK = QColor(176, 0, 32, 36)  # Over the page, so that no key image hides it.
_BODY, _HEADING = TextStyle(), TextStyle(is_bold=True)
_SMALL = TextStyle(9, colour=_GREY)
_GUTTER = 14 * POINT
_ON_EVERY_PAGE = ("patient", "patient_id", "birth_date", "sex", "study", "study_date", "accession")
_LONGEST_PARTICULAR = 200
_HAN = range(0x4E00, 0xA000)


class ReportPages:
    """Each page names the patient, and says so if the report is not signed."""

    def __init__(self, document: PrintableReport, device: QPagedPaintDevice) -> None:
        _check_chinese_font(document)
        self._document, self._report, self._device = document, document.report, device
        area = device.pageLayout().paintRectPoints()
        self._width, self._height = area.width() * POINT, area.height() * POINT
        self._column = (self._width - _GUTTER) / 2
        self._letterhead, self._header = self._letterhead_rows(), self._header_rows()
        room = self._height - height_of([*self._header, *self._footer(1, 1)])
        # The letterhead stands above the first page's header, and takes its room from the text.
        reserved = Row(height_of(self._letterhead), lambda painter: None)
        self._bodies = paginate([reserved, *self._text(), *self._images(room)], room)
        del self._bodies[0][0]

    def paint(self) -> None:
        """Those that the device's page ranges name, or else all."""
        ranges, count = self._device.pageRanges(), len(self._bodies)
        numbers = [n for n in range(1, count + 1) if ranges.isEmpty() or ranges.contains(n)]
        if not numbers:
            raise HrgrError(tr("The report's last page is page {}.").format(count))
        painter = QPainter()
        if not painter.begin(self._device):
            raise HrgrError(tr("The printer cannot be used; check it, or export a PDF."))
        try:
            scale = self._device.logicalDpiX(), self._device.logicalDpiY()
            painter.scale(*(dots / (72 * POINT) for dots in scale))
            for number in numbers:
                if number != numbers[0]:
                    self._device.newPage()
                top = [*self._letterhead, *self._header] if number == 1 else self._header
                paint_rows(painter, [*top, *self._bodies[number - 1]], 0, 0)
                footer = self._footer(number, count)
                paint_rows(painter, footer, 0, self._height - height_of(footer))
                self._paint_watermark(painter)
        finally:
            is_whole = painter.end()
        if not is_whole:
            raise HrgrError(tr("The printer cannot be used; check it, or export a PDF."))

    def _letterhead_rows(self) -> list[Row]:
        site, centre = self._report.letterhead, _Align.AlignHCenter
        parts = (
            (clean_text(site.name), TextStyle(15, is_bold=True, alignment=centre)),
            (clean_text(site.details), TextStyle(9, colour=_GREY, alignment=centre)),
            (self._report.captions["title"], TextStyle(13, is_bold=True, alignment=centre)),
        )
        rows = [row for text, style in parts if text for row in (*self._rows(text, style), gap(3))]
        return [*rows, gap(3)]

    def _header_rows(self) -> list[Row]:
        known = demographics(self._report)
        cells = [
            text_rows(
                captioned(self._report, key, known[key][:_LONGEST_PARTICULAR]),
                TextStyle(9.5, is_bold=key in ("patient", "patient_id")),
                self._column,
            )
            for key in _ON_EVERY_PAGE
            if key in known
        ]
        pairs = zip_longest(cells[::2], cells[1::2], fillvalue=list[Row]())
        rows = [
            self._rule(),
            *(side_by_side(p, self._column + _GUTTER) for p in pairs),
            self._rule(),
        ]
        if warning := unsigned_warning(self._report):
            rows += self._rows(warning, TextStyle(11, True, _RED, _Align.AlignHCenter))
        return [*rows, gap(6)]

    def _footer(self, number: int, count: int) -> list[Row]:
        report = self._report
        page = report.captions["page"].format(page=number, pages=count)
        version = (
            report.captions["amended_mark"].format(version=report.version) if report.addenda else ""
        )
        cells = [
            text_rows(version, TextStyle(9, True, _RED), self._column),
            text_rows(page, TextStyle(9, colour=_GREY, alignment=_Align.AlignRight), self._column),
        ]
        return [gap(10), side_by_side(cells, self._column + _GUTTER)]

    def _text(self) -> list[Row]:
        report, rows = self._report, []
        for key, value in demographics(report).items():
            if key not in _ON_EVERY_PAGE:
                rows += self._rows(captioned(report, key, value), TextStyle(9.5))
        for notice in notices(report):
            rows += [gap(3), *self._rows(notice, TextStyle(9.5, True, _RED))]
        for passage in text_blocks(report):
            if passage.heading:
                rows += [gap(9), *keep_with_next(self._rows(passage.heading, _HEADING))]
                rows += self._rows(passage.text, _BODY)
            else:  # A signature never stands alone on a page.
                rows[-1:] = keep_with_next([rows[-1], gap(9)])
                rows += self._rows(passage.text, TextStyle(9.5))
        return rows

    def _images(self, room: float) -> list[Row]:
        images, words = self._document.key_images, self._report.captions
        if not images:
            return []
        width = self._column if len(images) > 1 else self._width * 0.7
        cells = [
            [picture_row(each, QSizeF(width, room * 0.6)), *text_rows(each.caption, _SMALL, width)]
            for each in images
        ]
        heading = self._rows(words["key_images"], _HEADING)
        rows = [
            gap(14),
            *keep_with_next([*heading, *self._rows(words["not_diagnostic"], _SMALL), gap(3)]),
        ]
        for first in range(0, len(cells), 2):
            rows += [side_by_side(cells[first : first + 2], self._column + _GUTTER), gap(8)]
        return rows

    def _paint_watermark(self, painter: QPainter) -> None:
        """As an outline, which cannot get mixed into text that is copied from the page."""
        if self._report.status is ResultStatus.FINAL:
            return
        outline = QPainterPath()
        outline.addText(0, 0, _HEADING.font(), self._report.captions[f"{self._report.status}_mark"])
        bounds = outline.boundingRect()
        scale = 0.85 * min(self._width, self._height) / bounds.width()
        painter.save()
        painter.translate(self._width / 2, self._height / 2)
        painter.rotate(-40)
        painter.scale(scale, scale)
        painter.fillPath(outline.translated(-bounds.center()), _WATERMARK)
        painter.restore()

    def _rows(self, text: str, style: TextStyle) -> list[Row]:
        return text_rows(text, style, self._width)

    def _rule(self) -> Row:
        line = QRectF(0, 3 * POINT, self._width, 0.6 * POINT)
        return Row(6 * POINT, lambda painter: painter.fillRect(line, QColor(_GREY)))


def _check_chinese_font(document: PrintableReport) -> None:
    if any(ord(character) in _HAN for character in document.text) and not can_show("中"):
        raise HrgrError(
            tr(
                "This report has Chinese text, and no Chinese font is installed; "
                "install one, such as Noto Sans CJK (fonts-noto-cjk), and start the app again."
            )
        )
