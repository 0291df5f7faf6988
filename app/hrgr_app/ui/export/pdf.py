"""A report as a PDF."""

import string

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF
from PySide6.QtGui import QPagedPaintDevice, QPageLayout, QPageSize, QPdfWriter

from hrgr_app.ui.export.pages import Pages
from hrgr_app.ui.export.text_layer import with_true_characters
from hrgr_app.ui.export.typesetting import POINT, Style
from hrgr_core.interop.key_images import PrintableReport

_MARGINS_MM = QMarginsF(20, 16, 20, 14)
_LETTER_COUNTRIES = (QLocale.Country.UnitedStates, QLocale.Country.Canada)


def write_pdf(document: PrintableReport) -> bytes:
    """On any thread, once there is an application."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(72 * POINT)
    writer.setCreator("HRGR")
    writer.setTitle(document.report.captions["title"])  # No name: viewers keep lists of titles.
    is_letter = QLocale.system().territory() in _LETTER_COUNTRIES
    writer.setPageSize(QPageSize.PageSizeId.Letter if is_letter else QPageSize.PageSizeId.A4)
    set_margins(writer)
    Pages(document, writer).paint()
    words = "".join(document.report.captions.values()) + string.printable
    fonts = (Style(is_bold=is_bold).font() for is_bold in (False, True))
    return with_true_characters(bytes(buffer.data().data()), document.text + words, fonts)


def set_margins(device: QPagedPaintDevice) -> None:
    device.setPageMargins(_MARGINS_MM, QPageLayout.Unit.Millimeter)
