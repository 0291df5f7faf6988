"""A workspace in which studies are received and signed without a window."""

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case, record_draft
from hrgr_app.services.training.examples import read_examples, signed_studies
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db import reports, studies
from tests.support.accounts import reader_named
from tests.support.images import phantom, write_dicom

SIGNED = "Lungs clear. Heart size normal."


class Clinic:
    def __init__(self, workspace, folder):
        self.workspace, self._folder, self._files = workspace, folder, 0
        self.ann = reader_named(workspace, "Ann Lee")

    def receive(self, uid=None, **patient):
        self._files += 1
        names = {"PatientID": f"p{self._files}", "StudyInstanceUID": uid or f"1.2.{self._files}"}
        file = write_dicom(
            self._folder / f"{self._files}.dcm", phantom(seed=self._files), **names | patient
        )
        return import_paths(self.workspace, [file]).first_study

    def sign(self, study=None, text=SIGNED, signer=None, draft=None, **patient):
        study = study or self.receive(**patient)
        stored = draft and record_draft(self.workspace, open_case(self.workspace, study), draft)
        report = Report("", SourcedText.typed(text), "Normal.", stored and stored.id)
        with self.workspace.db.write() as tx:
            reports.sign(tx, studies.get_study(tx, study), report, signer or self.ann)
        return study

    def examples(self, signer=None):
        with self.workspace.db.read() as tx:
            examples = read_examples(tx, signer)
            return examples, signed_studies(tx, examples.usable)
