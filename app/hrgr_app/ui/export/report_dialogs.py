"""The dialogs for exporting one report: its options, its file, the printer and the letterhead."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.export.release import (
    LETTERHEAD,
    ExportFormat,
    describe_hold_reasons,
    hold_reasons,
)
from hrgr_app.services.reading import Case
from hrgr_app.services.settings import Setting
from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.dialogs import Dialog
from hrgr_app.ui.common.widgets import text_label
from hrgr_app.ui.export.page_layout import ReportPages
from hrgr_app.ui.export.pdf import set_margins
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.views import View
from hrgr_core.interop.key_images import PrintableReport
from hrgr_core.interop.outgoing_report import Letterhead
from hrgr_core.interop.plain_text import clean_text, one_line
from hrgr_core.io.atomic import PRIVATE
from hrgr_core.translation import tr
from hrgr_db.records import Image, Status

_LAST_FORMAT = Setting("export_format", ExportFormat.PDF)

_LAST_FOLDER = Setting("export_folder", "")

_FILE_ENDINGS = {
    ExportFormat.PDF: ".pdf",
    ExportFormat.TEXT: ".txt",
    ExportFormat.SR: "-sr.dcm",
    ExportFormat.DICOM_PDF: "-pdf.dcm",
    ExportFormat.PRESENTATION_STATE: "-annotations.dcm",
    ExportFormat.HL7: ".hl7",
    ExportFormat.FHIR: ".json",
}
_MAX_STEM_LENGTH = 60

_MAX_NAME_LENGTH = 120
_MAX_DETAIL_LINES, _MAX_DETAILS_LENGTH = 6, 500

_Button = QDialogButtonBox.StandardButton


@dataclass(frozen=True)
class ExportOptions:
    """What the user chose for one export."""

    format: ExportFormat
    key_images: tuple[int, ...] = ()
    identity_checked: bool = False


class ExportOptionsDialog(QDialog):
    """Asks for the format and the key images, and for a check of a patient who is in doubt.

    `annotated` holds an image's id for each annotation on it.
    """

    def __init__(
        self,
        case: Case,
        annotated: Sequence[int],
        settings: Settings,
        parent: QWidget,
        *,
        is_printing: bool,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Print") if is_printing else tr("Export the report"))
        study = case.study
        is_draft = study.status not in (Status.SIGNED, Status.PRELIMINARY)
        reasons = hold_reasons(study, case.conflicts, case.signed_under)
        self._has_conflict = bool(reasons)
        self.format = QComboBox()
        self.format.setAccessibleName(tr("Format"))
        for kind, title in self._formats().items():
            if kind is ExportFormat.PDF or not (is_printing or (is_draft and kind.is_for_machines)):
                self.format.addItem(title, kind.value)
        self.format.setCurrentIndex(max(self.format.findData(settings.get(_LAST_FORMAT).value), 0))
        self.images = {
            image.id: QCheckBox(self._image_title(number, image, annotated.count(image.id)))
            for number, image in enumerate(case.images, 1)
        }
        for image_id, box in self.images.items():
            box.setChecked(image_id in annotated)
        self._conflict = text_label(
            str(describe_hold_reasons(reasons)) if reasons else "", wraps=True
        )
        self.identity_checked = QCheckBox(tr("I have &checked who the patient is"))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        title = tr("&Print…") if is_printing else tr("&Export…")
        self.button = buttons.addButton(title, QDialogButtonBox.ButtonRole.AcceptRole)
        self.button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._lay_out(case, buttons)
        self.format.setVisible(not is_printing)
        self.format.currentIndexChanged.connect(self._show_state)
        self.identity_checked.toggled.connect(self._show_state)
        if not is_printing:
            self.accepted.connect(lambda: settings.set(_LAST_FORMAT, self.options().format))
        self._show_state()

    def options(self) -> ExportOptions:
        kind = ExportFormat(self.format.currentData())
        ticked = tuple(image_id for image_id, box in self.images.items() if box.isChecked())
        return ExportOptions(
            kind, ticked if kind.has_pages else (), self.identity_checked.isChecked()
        )

    def _formats(self) -> dict[ExportFormat, str]:
        return {
            ExportFormat.PDF: tr("PDF"),
            ExportFormat.TEXT: tr("Plain text"),
            ExportFormat.SR: tr("DICOM structured report"),
            ExportFormat.DICOM_PDF: tr("PDF inside a DICOM file"),
            ExportFormat.PRESENTATION_STATE: tr("Annotations, as a DICOM presentation state"),
            ExportFormat.HL7: tr("HL7 v2.5.1 result message"),
            ExportFormat.FHIR: tr("FHIR R4 diagnostic report"),
        }

    def _image_title(self, number: int, image: Image, marks: int) -> str:
        views = {
            View.FRONTAL: tr("Frontal"),
            View.LATERAL: tr("Lateral"),
            View.UNKNOWN: tr("View unknown"),
        }
        pattern = tr("{}. {}, with annotations") if marks else "{}. {}"
        return pattern.format(number, views[image.instance.view])

    def _lay_out(self, case: Case, buttons: QDialogButtonBox) -> None:
        identity = case.study.patient.identity
        patient = (
            "  ".join(filter(None, (identity.name, identity.patient_id))) or case.study.exam.uid
        )
        column = vbox(parent=self, margins=(22, 20, 22, 18), spacing=8)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        column.addStrut(420)
        column.addWidget(text_label(patient, "heading", wraps=True))
        if case.signature is None:
            unsigned = tr("This report is not signed, and will be marked so.")
            column.addWidget(text_label(unsigned, wraps=True))
        column.addWidget(self.format)
        if self.images:
            column.addWidget(text_label(tr("Key images"), "section"))
        for widget in (*self.images.values(), self._conflict, self.identity_checked, buttons):
            column.addWidget(widget)

    def _show_state(self) -> None:
        options = self.options()
        for box in self.images.values():
            box.setEnabled(options.format.has_pages)
        needs_check = self._has_conflict and options.format.is_for_machines
        self._conflict.setVisible(needs_check)
        self.identity_checked.setVisible(needs_check)
        self.button.setEnabled(options.identity_checked or not needs_check)


class ReportFileDialog(QFileDialog):
    """Asks where to save an exported report."""

    def __init__(self, case: Case, kind: ExportFormat, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export the report"))
        self.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # The dialog adds the suffix itself, so that it asks before writing over that file.
        self.setDefaultSuffix(_FILE_ENDINGS[kind].rpartition(".")[2])
        self.setNameFilter(f"*.{self.defaultSuffix()}")
        self.setDirectory(settings.get(_LAST_FOLDER) or str(Path.home()))
        self.selectFile(_file_stem(case) + _FILE_ENDINGS[kind])
        self.fileSelected.connect(lambda name: settings.set(_LAST_FOLDER, str(Path(name).parent)))


class PrintDialog(QPrintDialog):
    """The system's print dialog, which prints the report when it is accepted."""

    printed = Signal(str)
    """Emitted with the file that it printed to, or with "" for a printer."""
    failed = Signal(object)
    """Emitted with the error if printing fails."""

    def __init__(self, printable: PrintableReport, parent: QWidget) -> None:
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setDocName(printable.report.captions["title"])  # No name: others see a print queue.
        set_margins(printer)
        super().__init__(printer, parent)
        self._printer = printer
        self._printable = printable
        self.finished.connect(self._print)

    def _print(self, result: int) -> None:
        if result != QPrintDialog.DialogCode.Accepted:
            return
        try:
            if name := self._printer.outputFileName():
                _make_private(Path(name))
            ReportPages(self._printable, self._printer).paint()
        except HrgrError as error:
            self.failed.emit(error)
        else:
            self.printed.emit(self._printer.outputFileName())


class LetterheadDialog(Dialog):
    """Edits the site's name and address, which head its reports."""

    def __init__(self, settings: Settings, parent: QWidget) -> None:
        super().__init__(tr("Letterhead"), parent)
        self.resize(520, 280)
        self._settings = settings
        stored = settings.get(LETTERHEAD)
        self.name = QLineEdit(stored.name, maxLength=_MAX_NAME_LENGTH)
        self.details = QPlainTextEdit(stored.details, tabChangesFocus=True)
        self.details.setPlaceholderText(tr("Department, address, telephone"))
        self.details.textChanged.connect(self._check_length)
        self._too_long = text_label(tr("The details are too long for a letterhead."), wraps=True)
        buttons = QDialogButtonBox(_Button.Save | _Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.save_button = buttons.button(_Button.Save)
        about = tr(
            "For everyone in this workspace. DICOM, HL7 and FHIR reports carry the name too."
        )
        form = QFormLayout(self)
        form.setContentsMargins(22, 20, 22, 18)
        form.addRow(tr("&Institution"), self.name)
        form.addRow(tr("&Details"), self.details)
        for widget in (self._too_long, text_label(about, "muted", wraps=True), buttons):
            form.addRow(widget)
        self._check_length()

    def accept(self) -> None:
        QGuiApplication.inputMethod().commit()
        letterhead = Letterhead(one_line(self.name.text()), clean_text(self.details.toPlainText()))
        self._settings.set(LETTERHEAD, letterhead)
        super().accept()

    def _check_length(self) -> None:
        details = clean_text(self.details.toPlainText())
        fits = len(details) <= _MAX_DETAILS_LENGTH and details.count("\n") < _MAX_DETAIL_LINES
        self.save_button.setEnabled(fits)
        self._too_long.setVisible(not fits)


def _file_stem(case: Case) -> str:
    """Return a file name without the patient's name, since lists of recent files would keep it."""
    exam = case.study.exam
    known = (case.study.patient.identity.patient_id, exam.accession or str(exam.performed_on or ""))
    which = re.sub(r"\W+", "-", "-".join(known))[:_MAX_STEM_LENGTH].strip("-") or str(case.study.id)
    version = f"-v{1 + len(case.addenda)}" if case.addenda else ""
    return f"report-{which}{version if case.signature else '-unsigned'}"


def _make_private(file: Path) -> None:
    """Create the file for its owner alone, since Qt would let every account read it."""
    with suppress(OSError):  # Painting will say if it cannot be written.
        file.touch(PRIVATE)
        if file.is_file():
            file.chmod(PRIVATE)
