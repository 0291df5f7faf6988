"""Signed studies to export, and outside programs that read what was exported."""

import io
import subprocess

import pydicom

from hrgr_app.services import reading
from hrgr_app.services.annotations import save_annotation
from hrgr_app.services.export.release import ExportFormat, ExportRequest
from hrgr_app.services.export.reports import export_report
from hrgr_app.services.importing.paths import import_paths
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from tests.support.accounts import reader_named
from tests.support.images import phantom, write_dicom
from tests.support.programs import program

AWKWARD = 'A nodule ≥ 5 mm <b>left</b> & 10% | a^b ~ c\\d "quoted" {0}.\n=SUM(A1) small effusion.'
CHINESE = "右肺上叶见一结节影，直径约1.2cm。心影大小正常，双侧肋膈角锐利，膈面光滑，骨质未见异常。"


class Clinic:
    """A workspace from which reports are exported. Its studies are known by their ids."""

    def __init__(self, workspace, folder):
        self.workspace, self.folder, self._files = workspace, folder, 0

    def add(self, pixels=None, **attributes):
        self._files += 1
        pixels = phantom(seed=self._files) if pixels is None else pixels
        uid = attributes.get("StudyInstanceUID", "1.2.3.1")
        accession = "ACC77" if uid == "1.2.3.1" else f"A{uid}"[:16]
        defaults = {"StudyInstanceUID": uid, "StudyID": "7", "AccessionNumber": accession}
        file = write_dicom(self.folder / f"{self._files}.dcm", pixels, **defaults | attributes)
        return self.take_in(file)

    def take_in(self, *paths):
        return next(iter(import_paths(self.workspace, list(paths)).studies))

    def case(self, study):
        return reading.open_case(self.workspace, study)

    def write(self, study, findings=AWKWARD, impression="Nodule.", **sections):
        self._store(reading.save_report, study, "Ann Reader", findings, impression, sections)
        return study

    def mark_preliminary(self, study, findings=AWKWARD, impression="Nodule.", **sections):
        self._store(reading.mark_preliminary, study, "Ann Reader", findings, impression, sections)
        return study

    def sign(self, study, findings=AWKWARD, impression="Nodule.", by="Ann Reader", **sections):
        self._store(reading.sign_report, study, by, findings, impression, sections)
        return study

    def amend(self, study, text, by="Bo Second"):
        reading.sign_addendum(self.workspace, study, text, reader_named(self.workspace, by))

    def annotate(
        self, study, image=0, kind=AnnotationKind.LENGTH, points=((10, 20), (40, 60)), **words
    ):
        mark = Annotation(self.case(study).images[image].id, kind, points, **words)
        save_annotation(self.workspace, study, mark, reader_named(self.workspace, "Ann Reader"))

    def export(self, study, kind, write_pdf=None, **options):
        return export_report(
            self.workspace, ExportRequest(study, ExportFormat(kind), **options), write_pdf
        )

    def content(self, study, kind, write_pdf=None, **options):
        (content,) = self.export(study, kind, write_pdf, **options).contents
        return content

    def dataset(self, study, kind="sr", write_pdf=None, **options):
        """Return an export's dataset, once dciodvfy has found no error in it."""
        content = self.content(study, kind, write_pdf, **options)
        assert dicom_errors(self.file(content)) == []
        return pydicom.dcmread(io.BytesIO(content))

    def file(self, content):
        self._files += 1
        path = self.folder / f"exported-{self._files}"
        path.write_bytes(content)
        return path

    def _store(self, store, study, name, findings, impression, sections):
        report = Report(findings=SourcedText.typed(findings), impression=impression, **sections)
        store(self.workspace, self.case(study).study, report, reader_named(self.workspace, name))


def output_of(name, *arguments, check=True):
    command = [program(name), *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    text = done.stdout.decode(errors="replace")
    assert not (check and done.returncode), text
    return text


def dicom_errors(path):
    lines = output_of("dciodvfy", path, check=False).splitlines()
    return [line for line in lines if line.startswith("Error")]


def pdf_pages(path):
    return output_of("pdftotext", "-enc", "UTF-8", "-raw", path, "-").split("\f")[:-1]
