"""Which format a report goes out in, and with which images."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.export.holds import describe_hold_reasons, hold_reasons
from hrgr_app.services.export.release import ExportFormat
from hrgr_app.services.reading import Case
from hrgr_app.services.settings import Setting
from hrgr_app.ui.common.widgets import text_label
from hrgr_core.imaging.views import View
from hrgr_core.translation import tr
from hrgr_db.records import Image, Status

LAST_FORMAT = Setting("export_format", ExportFormat.PDF)


@dataclass(frozen=True)
class Choice:
    format: ExportFormat
    key_images: tuple[int, ...] = ()
    identity_checked: bool = False


class ChoiceDialog(QDialog):
    def __init__(
        self,
        case: Case,
        marked: Sequence[int],
        settings: Settings,
        parent: QWidget,
        *,
        is_printing: bool,
    ) -> None:
        """`marked` has an image's id for each annotation on it."""
        super().__init__(parent)
        self.setWindowTitle(tr("Print") if is_printing else tr("Export the report"))
        study = case.study
        is_draft = study.status not in (Status.SIGNED, Status.PRELIMINARY)
        doubts = hold_reasons(study, case.conflicts, case.signed_under)
        self._has_conflict = bool(doubts)
        self.format = QComboBox()
        self.format.setAccessibleName(tr("Format"))
        for kind, title in self._formats().items():
            if kind is ExportFormat.PDF or not (is_printing or (is_draft and kind.is_for_machines)):
                self.format.addItem(title, kind.value)
        self.format.setCurrentIndex(max(self.format.findData(settings.get(LAST_FORMAT).value), 0))
        self.images = {
            image.id: QCheckBox(self._image_title(number, image, marked.count(image.id)))
            for number, image in enumerate(case.images, 1)
        }
        for image_id, box in self.images.items():
            box.setChecked(image_id in marked)
        self._conflict = text_label(
            (str(describe_hold_reasons(doubts)) if doubts else ""), wraps=True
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
            self.accepted.connect(lambda: settings.set(LAST_FORMAT, self.choice().format))
        self._show_state()

    def choice(self) -> Choice:
        kind = ExportFormat(self.format.currentData())
        ticked = tuple(image_id for image_id, box in self.images.items() if box.isChecked())
        return Choice(kind, ticked if kind.has_pages else (), self.identity_checked.isChecked())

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
        who = case.study.patient.identity
        patient = "  ".join(filter(None, (who.name, who.patient_id))) or case.study.exam.uid
        column = QVBoxLayout(self)
        column.setContentsMargins(22, 20, 22, 18)
        column.setSpacing(8)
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
        choice = self.choice()
        for box in self.images.values():
            box.setEnabled(choice.format.has_pages)
        needs_check = self._has_conflict and choice.format.is_for_machines
        self._conflict.setVisible(needs_check)
        self.identity_checked.setVisible(needs_check)
        self.button.setEnabled(choice.identity_checked or not needs_check)
