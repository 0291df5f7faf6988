"""Where an exported report goes."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.export.release import ExportFormat
from hrgr_app.services.reading import Case
from hrgr_app.services.settings import Setting
from hrgr_core.translation import tr

LAST_FOLDER = Setting("export_folder", "")

_ENDINGS = {
    ExportFormat.PDF: ".pdf",
    ExportFormat.TEXT: ".txt",
    ExportFormat.SR: "-sr.dcm",
    ExportFormat.DICOM_PDF: "-pdf.dcm",
    ExportFormat.PRESENTATION_STATE: "-annotations.dcm",
    ExportFormat.HL7: ".hl7",
    ExportFormat.FHIR: ".json",
}
_LONGEST_STEM = 60


class ReportFileDialog(QFileDialog):
    def __init__(self, case: Case, kind: ExportFormat, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export the report"))
        self.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # The dialog adds the suffix itself, so that it asks before writing over that file.
        self.setDefaultSuffix(_ENDINGS[kind].rpartition(".")[2])
        self.setNameFilter(f"*.{self.defaultSuffix()}")
        self.setDirectory(settings.get(LAST_FOLDER) or str(Path.home()))
        self.selectFile(_stem(case) + _ENDINGS[kind])
        self.fileSelected.connect(lambda name: settings.set(LAST_FOLDER, str(Path(name).parent)))


def _stem(case: Case) -> str:
    """Without the patient's name, since lists of recent files keep it."""
    exam = case.study.exam
    known = (case.study.patient.identity.patient_id, exam.accession or str(exam.performed_on or ""))
    which = re.sub(r"\W+", "-", "-".join(known))[:_LONGEST_STEM].strip("-") or str(case.study.id)
    version = f"-v{1 + len(case.addenda)}" if case.addenda else ""
    return f"report-{which}{version if case.signature else '-unsigned'}"
