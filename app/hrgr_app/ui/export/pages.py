"""A report's pages, for a PDF or a printer."""

from itertools import zip_longest

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPagedPaintDevice, QPainter, QPainterPath

from hrgr_app.ui.common.language import can_show
from hrgr_app.ui.export.key_pictures import picture_row
from hrgr_app.ui.export.typesetting import (
    POINT,
    Row,
    Style,
    gap,
    height_of,
    kept,
    paginate,
    paint_rows,
    side_by_side,
    text_rows,
)
from hrgr_core.errors import HrgrError
from hrgr_core.interop.key_images import PrintableReport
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

_Align = Qt.AlignmentFlag
_RED, _GREY = "#b00020", "#505050"
_WATERMARK = QColor(176, 0, 32, 36)  # Over the page, so that no key image hides it.
_BODY, _HEADING = Style(), Style(is_bold=True)
_SMALL = Style(9, colour=_GREY)
_GUTTER = 14 * POINT
_ON_EVERY_PAGE = ("patient", "patient_id", "birth_date", "sex", "study", "study_date", "accession")
_LONGEST_PARTICULAR = 200
_HAN = range(0x4E00, 0xA000)


class Pages:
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
            (clean_text(site.name), Style(15, is_bold=True, alignment=centre)),
            (clean_text(site.details), Style(9, colour=_GREY, alignment=centre)),
            (self._report.captions["title"], Style(13, is_bold=True, alignment=centre)),
        )
        rows = [row for text, style in parts if text for row in (*self._rows(text, style), gap(3))]
        return [*rows, gap(3)]

    def _header_rows(self) -> list[Row]:
        known = demographics(self._report)
        cells = [
            text_rows(
                captioned(self._report, key, known[key][:_LONGEST_PARTICULAR]),
                Style(9.5, is_bold=key in ("patient", "patient_id")),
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
            rows += self._rows(warning, Style(11, True, _RED, _Align.AlignHCenter))
        return [*rows, gap(6)]

    def _footer(self, number: int, count: int) -> list[Row]:
        report = self._report
        page = report.captions["page"].format(page=number, pages=count)
        version = (
            report.captions["amended_mark"].format(version=report.version) if report.addenda else ""
        )
        cells = [
            text_rows(version, Style(9, True, _RED), self._column),
            text_rows(page, Style(9, colour=_GREY, alignment=_Align.AlignRight), self._column),
        ]
        return [gap(10), side_by_side(cells, self._column + _GUTTER)]

    def _text(self) -> list[Row]:
        report, rows = self._report, []
        for key, value in demographics(report).items():
            if key not in _ON_EVERY_PAGE:
                rows += self._rows(captioned(report, key, value), Style(9.5))
        for notice in notices(report):
            rows += [gap(3), *self._rows(notice, Style(9.5, True, _RED))]
        for passage in text_blocks(report):
            if passage.heading:
                rows += [gap(9), *kept(self._rows(passage.heading, _HEADING))]
                rows += self._rows(passage.text, _BODY)
            else:  # A signature never stands alone on a page.
                rows[-1:] = kept([rows[-1], gap(9)])
                rows += self._rows(passage.text, Style(9.5))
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
        rows = [gap(14), *kept([*heading, *self._rows(words["not_diagnostic"], _SMALL), gap(3)])]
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

    def _rows(self, text: str, style: Style) -> list[Row]:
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
