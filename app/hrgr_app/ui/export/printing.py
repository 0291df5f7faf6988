"""The system's print dialog, for one report."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from hrgr_app.ui.export.pages import Pages
from hrgr_app.ui.export.pdf import set_margins
from hrgr_core.errors import HrgrError
from hrgr_core.interop.key_images import PrintableReport
from hrgr_core.io.atomic import PRIVATE


class PrintDialog(QPrintDialog):
    printed = Signal(str)
    """The file that it went to, or nothing if it went to a printer."""
    failed = Signal(object)

    def __init__(self, document: PrintableReport, parent: QWidget) -> None:
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setDocName(document.report.captions["title"])  # No name: others see a print queue.
        set_margins(printer)
        super().__init__(printer, parent)
        self._printer = printer
        self._document = document
        self.finished.connect(self._print)

    def _print(self, result: int) -> None:
        if result != QPrintDialog.DialogCode.Accepted:
            return
        try:
            if name := self._printer.outputFileName():
                _make_private(Path(name))
            Pages(self._document, self._printer).paint()
        except HrgrError as error:
            self.failed.emit(error)
        else:
            self.printed.emit(self._printer.outputFileName())


def _make_private(file: Path) -> None:
    """Create the file for its owner alone, since Qt would let every account read it."""
    with suppress(OSError):  # Painting will say if it cannot be written.
        file.touch(PRIVATE)
        if file.is_file():
            file.chmod(PRIVATE)
