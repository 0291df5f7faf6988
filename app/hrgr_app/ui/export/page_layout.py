"""The layout of a report's pages, for a PDF or a printer.

Text and key images are set as rows, which are then shared out over pages. Nothing is parsed as
markup. QTextDocument would be no shorter, since it has no running header, no keep-with-next and no
drawing over images.
"""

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
    QTextCharFormat,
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
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.translation import tr

POINT = 10
"""The units in a point. Pages are measured in tenths, since a font's pixel size is an integer."""

_LINE_SPACING = 1.45

# Annotations are light with a dark outline, to show on lung, on bone and on a grey printer.
_ANNOTATION_COLOUR, _OUTLINE_COLOUR = "#ffe14d", "#000000"
_CAPTION_GAP = 3 * POINT

_Align = Qt.AlignmentFlag
_RED, _GREY = "#b00020", "#505050"
_WATERMARK = QColor(176, 0, 32, 36)  # Over the page, so that no key image hides it.
_GUTTER = 14 * POINT
_ON_EVERY_PAGE = ("patient", "patient_id", "birth_date", "sex", "study", "study_date", "accession")
_MAX_HEADER_VALUE_LENGTH = 200
_HAN = range(0x4E00, 0xA000)


@dataclass(frozen=True)
class TextStyle:
    """The size, weight, colour and alignment of text on a page."""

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


_BODY, _HEADING = TextStyle(), TextStyle(is_bold=True)
_SMALL = TextStyle(9, colour=_GREY)
_CAPTION = TextStyle(7.5, colour=_ANNOTATION_COLOUR, alignment=Qt.AlignmentFlag.AlignHCenter)


@dataclass(frozen=True)
class _Row:
    """A strip of a page that is never split: a line of text, an image or a gap."""

    height: float
    paint: Callable[[QPainter], None] | None = None
    """Paints it, with the origin at its top left corner. A row without this is a gap."""
    keeps_with_next: bool = False


class ReportPages:
    """A report laid out for a device. Each page names the patient, and says if it is unsigned."""

    def __init__(self, printable: PrintableReport, device: QPagedPaintDevice) -> None:
        _check_chinese_font(printable)
        self._printable, self._report, self._device = printable, printable.report, device
        area = device.pageLayout().paintRectPoints()
        self._width, self._height = area.width() * POINT, area.height() * POINT
        self._column = (self._width - _GUTTER) / 2
        self._letterhead, self._header = self._letterhead_rows(), self._header_rows()
        room = self._height - _height_of([*self._header, *self._footer(1, 1)])
        # The letterhead stands above the first page's header, and takes its room from the text.
        reserved = _Row(_height_of(self._letterhead), lambda painter: None)
        self._bodies = _paginate([reserved, *self._body_rows(), *self._key_image_rows(room)], room)
        del self._bodies[0][0]

    def paint(self) -> None:
        """Paint the pages in the device's page ranges, or else all of them."""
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
                _paint_rows(painter, [*top, *self._bodies[number - 1]], 0, 0)
                footer = self._footer(number, count)
                _paint_rows(painter, footer, 0, self._height - _height_of(footer))
                self._paint_watermark(painter)
        finally:
            is_whole = painter.end()
        if not is_whole:
            raise HrgrError(tr("The printer cannot be used; check it, or export a PDF."))

    def _letterhead_rows(self) -> list[_Row]:
        letterhead, centre = self._report.letterhead, _Align.AlignHCenter
        parts = (
            (clean_text(letterhead.name), TextStyle(15, is_bold=True, alignment=centre)),
            (clean_text(letterhead.details), TextStyle(9, colour=_GREY, alignment=centre)),
            (self._report.captions["title"], TextStyle(13, is_bold=True, alignment=centre)),
        )
        rows = [row for text, style in parts if text for row in (*self._rows(text, style), _gap(3))]
        return [*rows, _gap(3)]

    def _header_rows(self) -> list[_Row]:
        known = demographics(self._report)
        cells = [
            _text_rows(
                captioned(self._report, key, known[key][:_MAX_HEADER_VALUE_LENGTH]),
                TextStyle(9.5, is_bold=key in ("patient", "patient_id")),
                self._column,
            )
            for key in _ON_EVERY_PAGE
            if key in known
        ]
        pairs = zip_longest(cells[::2], cells[1::2], fillvalue=list[_Row]())
        rows = [
            self._rule(),
            *(_side_by_side(p, self._column + _GUTTER) for p in pairs),
            self._rule(),
        ]
        if warning := unsigned_warning(self._report):
            rows += self._rows(warning, TextStyle(11, True, _RED, _Align.AlignHCenter))
        return [*rows, _gap(6)]

    def _footer(self, number: int, count: int) -> list[_Row]:
        report = self._report
        page = report.captions["page"].format(page=number, pages=count)
        version = (
            report.captions["amended_mark"].format(version=report.version) if report.addenda else ""
        )
        cells = [
            _text_rows(version, TextStyle(9, True, _RED), self._column),
            _text_rows(page, TextStyle(9, colour=_GREY, alignment=_Align.AlignRight), self._column),
        ]
        return [_gap(10), _side_by_side(cells, self._column + _GUTTER)]

    def _body_rows(self) -> list[_Row]:
        report, rows = self._report, []
        for key, value in demographics(report).items():
            if key not in _ON_EVERY_PAGE:
                rows += self._rows(captioned(report, key, value), TextStyle(9.5))
        for notice in notices(report):
            rows += [_gap(3), *self._rows(notice, TextStyle(9.5, True, _RED))]
        for passage in text_blocks(report):
            if passage.heading:
                rows += [_gap(9), *_keep_with_next(self._rows(passage.heading, _HEADING))]
                parts = headed_parts(passage.text) if passage.kind == "findings" else []
                labels = [passage.text[part.start : part.body_start] for part in parts]
                rows += _text_rows(passage.text, _BODY, self._width, labels)
            else:  # A signature never stands alone on a page.
                rows[-1:] = _keep_with_next([rows[-1], _gap(9)])
                rows += self._rows(passage.text, TextStyle(9.5))
        return rows

    def _key_image_rows(self, room: float) -> list[_Row]:
        images, captions = self._printable.key_images, self._report.captions
        if not images:
            return []
        width = self._column if len(images) > 1 else self._width * 0.7
        cells = [
            [
                _key_image_row(each, QSizeF(width, room * 0.6)),
                *_text_rows(each.caption, _SMALL, width),
            ]
            for each in images
        ]
        heading = self._rows(captions["key_images"], _HEADING)
        rows = [
            _gap(14),
            *_keep_with_next([*heading, *self._rows(captions["not_diagnostic"], _SMALL), _gap(3)]),
        ]
        for first in range(0, len(cells), 2):
            rows += [_side_by_side(cells[first : first + 2], self._column + _GUTTER), _gap(8)]
        return rows

    def _paint_watermark(self, painter: QPainter) -> None:
        """Paint an unsigned report's mark as an outline, which stays out of copied text."""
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

    def _rows(self, text: str, style: TextStyle) -> list[_Row]:
        return _text_rows(text, style, self._width)

    def _rule(self) -> _Row:
        line = QRectF(0, 3 * POINT, self._width, 0.6 * POINT)
        return _Row(6 * POINT, lambda painter: painter.fillRect(line, QColor(_GREY)))


def _gap(points: float) -> _Row:
    return _Row(points * POINT)


def _text_rows(text: str, style: TextStyle, width: float, labels: Sequence[str] = ()) -> list[_Row]:
    """Wrap a text into a row for each line, with any of the `labels` that begins one in bold.

    A character that no font has is spelt out.
    """
    spelt_out = {ord(each): f"[U+{ord(each):04X}]" for each in missing_characters(text)}
    option, font = QTextOption(style.alignment), style.font()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    height, rows = style.points * POINT * _LINE_SPACING, []
    for paragraph in text.translate(spelt_out).split("\n"):
        layout = QTextLayout(paragraph, font)
        layout.setTextOption(option)
        if label := next(filter(paragraph.startswith, labels), None):
            bold, weight = QTextLayout.FormatRange(), QTextCharFormat()
            weight.setFontWeight(QFont.Weight.Bold)
            bold.start, bold.length, bold.format = 0, len(label), weight
            layout.setFormats([bold])
        layout.setCacheEnabled(True)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            rows.append(_Row(height, partial(_paint_line, layout, line.lineNumber(), style)))
        layout.endLayout()
    return rows


def _keep_with_next(rows: Iterable[_Row]) -> list[_Row]:
    """Mark rows to stay on one page with each other and with the row after them."""
    return [replace(row, keeps_with_next=True) for row in rows]


def _side_by_side(columns: Sequence[Sequence[_Row]], pitch: float) -> _Row:
    def paint(painter: QPainter) -> None:
        for index, column in enumerate(columns):
            _paint_rows(painter, column, index * pitch, 0)

    return _Row(max(map(_height_of, columns)), paint)


def _height_of(rows: Iterable[_Row]) -> float:
    return sum(row.height for row in rows)


def _paint_rows(painter: QPainter, rows: Iterable[_Row], left: float, top: float) -> None:
    for row in rows:
        if row.paint:
            painter.save()
            painter.translate(left, top)
            row.paint(painter)
            painter.restore()
        top += row.height


def _paginate(rows: Iterable[_Row], height: float) -> list[list[_Row]]:
    """Share rows out over pages of this height, dropping the gaps at the top of a page."""
    pages: list[list[_Row]] = [[]]
    for run in _unbreakable_runs(rows):
        # What is too long to be kept together is broken like anything else.
        for piece in [run] if _height_of(run) <= height else [[row] for row in run]:
            if pages[-1] and _height_of([*pages[-1], *piece]) > height:
                pages.append([])
            if pages[-1] or any(row.paint for row in piece):
                pages[-1] += piece
    return [page for page in pages if page]


def _unbreakable_runs(rows: Iterable[_Row]) -> list[list[_Row]]:
    runs: list[list[_Row]] = [[]]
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


def _key_image_row(image: KeyImage, room: QSizeF) -> _Row:
    rows, columns = image.greys.shape
    size = QSizeF(columns, rows).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
    return _Row(size.height(), partial(_paint_key_image, image, QRectF(QPointF(), size)))


def _paint_key_image(image: KeyImage, area: QRectF, painter: QPainter) -> None:
    rows, columns = image.greys.shape
    pixels = image.greys.tobytes()
    painter.drawImage(
        area, QImage(pixels, columns, rows, columns, QImage.Format.Format_Grayscale8).copy()
    )
    full_columns, full_rows = image.full_size
    to_page = QTransform.fromScale(area.width() / full_columns, area.height() / full_rows)
    for colour, points in ((_OUTLINE_COLOUR, 1.8), (_ANNOTATION_COLOUR, 0.8)):
        pen = QPen(QColor(colour), points * POINT)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        for line in (line for graphic in image.graphics for line in graphic.lines):
            painter.drawPolyline(to_page.map(QPolygonF([QPointF(*point) for point in line])))
    taken: list[QRectF] = []
    for graphic in image.graphics:
        if graphic.caption:
            anchor = to_page.map(QPointF(*graphic.anchor))
            taken.append(_paint_caption(painter, graphic, anchor, area, taken))


def _paint_caption(
    painter: QPainter, graphic: Graphic, anchor: QPointF, area: QRectF, taken: list[QRectF]
) -> QRectF:
    """Paint a caption near its anchor, inside `area` and clear of `taken`, and return its box."""
    metrics = QFontMetricsF(_CAPTION.font())
    width = min(
        max(map(metrics.horizontalAdvance, graphic.caption)) + 2 * _CAPTION_GAP, area.width()
    )
    rows = _text_rows("\n".join(graphic.caption), _CAPTION, width)
    box = QRectF(anchor.x() - width / 2, anchor.y() + _CAPTION_GAP, width, _height_of(rows))
    if graphic.is_caption_above:
        box.moveBottom(anchor.y() - _CAPTION_GAP)
    box.moveLeft(max(min(box.left(), area.right() - width), 0))
    box.moveTop(max(box.top(), 0))
    for other in sorted(taken, key=QRectF.top):
        if box.intersects(other):
            box.moveTop(other.bottom() + POINT)
    box.moveBottom(min(box.bottom(), area.bottom()))
    for other in sorted(taken, key=QRectF.top, reverse=True):
        if box.intersects(other):
            box.moveBottom(other.top() - POINT)
    painter.fillRect(box, QColor(_OUTLINE_COLOUR))
    _paint_rows(painter, rows, box.left(), box.top())
    return box


def _check_chinese_font(printable: PrintableReport) -> None:
    if any(ord(character) in _HAN for character in printable.text) and not can_show("中"):
        raise HrgrError(
            tr(
                "This report has Chinese text, and no Chinese font is installed; "
                "install one, such as Noto Sans CJK (fonts-noto-cjk), and start the app again."
            )
        )
