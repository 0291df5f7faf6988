"""A report as a PDF whose text can be searched and copied."""

import re
import string
import sys
from collections.abc import Iterable

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF
from PySide6.QtGui import (
    QFont,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPdfWriter,
    QRawFont,
    QTextLayout,
)
from PySide6.QtWidgets import QApplication

from hrgr_app.ui.export.page_layout import POINT, ReportPages, TextStyle
from hrgr_core.interop.key_images import PrintableReport

_MARGINS_MM = QMarginsF(20, 16, 20, 14)
_LETTER_COUNTRIES = (QLocale.Country.UnitedStates, QLocale.Country.Canada)

_CHARACTER_MAP = re.compile(rb"beginbfrange\n[][<>0-9A-F \n]+endbfrange")
_TARGETS = re.compile(rb"\[[<>0-9A-F \n]+\]|^(<[0-9A-F]{4}>) \1 <[0-9A-F]{4}>", re.MULTILINE)
_CODE = re.compile(rb"<([0-9A-F]{4})>")


def write_pdf(printable: PrintableReport) -> bytes:
    """Return a report's PDF. It runs on any thread, once there is a Qt application."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(72 * POINT)
    writer.setCreator("HRGR")
    writer.setTitle(printable.report.captions["title"])  # No name: viewers keep lists of titles.
    is_letter = QLocale.system().territory() in _LETTER_COUNTRIES
    writer.setPageSize(QPageSize.PageSizeId.Letter if is_letter else QPageSize.PageSizeId.A4)
    set_margins(writer)
    ReportPages(printable, writer).paint()
    captions = "".join(printable.report.captions.values()) + string.printable
    fonts = (TextStyle(is_bold=is_bold).font() for is_bold in (False, True))
    return _fix_text_layer(bytes(buffer.data().data()), printable.text + captions, fonts)


def set_margins(device: QPagedPaintDevice) -> None:
    """Give a PDF writer or a printer the report's margins."""
    device.setPageMargins(_MARGINS_MM, QPageLayout.Unit.Millimeter)


def ensure_application() -> None:
    """Create the Qt application that fonts need, for the command line.

    Call it on the main thread.
    """
    if QApplication.instance() is None:
        # Windows and macOS need no display, and only their own platforms find their fonts.
        platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
        QApplication(["hrgr", *platform])


def _fix_text_layer(pdf: bytes, text: str, fonts: Iterable[QFont]) -> bytes:
    """Correct the PDF's ToUnicode maps, given a text with every character on its pages.

    Qt maps each glyph to the lowest code point that the font draws with it. In Chinese fonts that
    turns the everyday 心 into the radical ⼼, and a space into a tab, so the page looks right but a
    search fails. No byte moves, so the file's cross-reference table stays valid.
    """
    used = sorted({each for each in text if each.isprintable() or each == "\u3000"} | {" "})
    used = [each for each in used if ord(each) <= 0xFFFF]
    by_glyph = [
        (face, {_glyph(face, each): each for each in used if face.supportsCharacter(ord(each))})
        for font in fonts
        for face in _faces("".join(used), font)
    ]

    def fix_code(match: re.Match[bytes]) -> bytes:
        named = chr(int(match[1], 16))
        if named in used or named == "\0":
            return match[0]
        twins = (glyphs.get(_glyph(face, named)) for face, glyphs in by_glyph)
        return b"<%04X>" % ord(next(filter(None, twins), named))

    def fix_targets(match: re.Match[bytes]) -> bytes:
        glyphs_end = match[0].rindex(b"<") if match[1] else 0
        return match[0][:glyphs_end] + _CODE.sub(fix_code, match[0][glyphs_end:])

    return _CHARACTER_MAP.sub(lambda found: _TARGETS.sub(fix_targets, found[0]), pdf)


def _faces(text: str, font: QFont) -> list[QRawFont]:
    """Return the fonts that draw a text: the given one and its fallbacks."""
    layout = QTextLayout(text, font)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return [run.rawFont() for run in layout.glyphRuns()]


def _glyph(face: QRawFont, character: str) -> int:
    return face.glyphIndexesForString(character)[0]
