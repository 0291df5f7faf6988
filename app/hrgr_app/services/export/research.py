"""Exporting signed studies as a de-identified collection for research."""

import csv
import json
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_app.services.approved_words import read_allowlist, reader_names
from hrgr_app.services.corrections import with_corrected_header
from hrgr_app.services.export.release import (
    ExportFormat,
    ExportRequest,
    check_outside_workspace,
    release_report,
)
from hrgr_app.services.image_store import read_stored_image
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError, system_cause
from hrgr_core.imaging.dicom.attributes import display_name
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.views import View
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.interop.deidentification.images import (
    ReplacementIdentity,
    deidentified_dicom,
    deidentified_png,
)
from hrgr_core.interop.deidentification.pseudonyms import Pseudonyms, TextDeidentifier, shift_date
from hrgr_core.interop.dicom.instances import read_source_headers
from hrgr_core.interop.plain_text import clean_text
from hrgr_core.io.atomic import atomic_write, rename, sync_file, sync_folder
from hrgr_core.measurements import measure
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.templates.files import to_cell
from hrgr_core.translation import mark, tr
from hrgr_db import annotations, corrections, critical_results, reports, studies
from hrgr_db.annotations import StoredAnnotation
from hrgr_db.drafts import get_draft
from hrgr_db.records import Image, Study, ViewBasis

REPORTS_FILE, _ANNOTATIONS_FILE = "reports.csv", "annotations.csv"
RESEARCH_WARNING = mark(
    "The text keeps only known report language, and XXXX stands for all else. The pixels are not "
    "read: look at the images before you share them, since a name can be burned into one whose "
    "file does not say so."
)
_REPORT_COLUMNS = (
    *("study", "patient", "images", "findings", "impression", "indication", "technique"),
    *("comparison", "addenda", "draft", "model", "language", "views", "study_date", "signer"),
)
_ANNOTATION_COLUMNS = (
    *("study", "image", "kind", "points"),
    *("label", "measurement", "sentence", "author", "finding"),
)
_TABLES = {REPORTS_FILE: _REPORT_COLUMNS, _ANNOTATIONS_FILE: _ANNOTATION_COLUMNS}


_SECTIONS = ("findings", "impression", "indication", "technique", "comparison")


@dataclass
class ResearchResult:
    """How much was exported, and why any study was left out."""

    studies: int = 0
    images: int = 0
    left_out: list[str] = field(default_factory=list)
    """The reasons. They name the real studies, so they are not written into the folder."""


def export_collection(
    workspace: Workspace,
    folder: Path,
    study_ids: Sequence[int] | None = None,
    *,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> ResearchResult:
    """Export signed studies, by default all. A stop or a failure leaves nothing behind."""
    require_of_reader(workspace, Permission.EXPORT_RESEARCH)
    check_outside_workspace(workspace, folder)
    with workspace.db.read() as tx:
        chosen = studies.signed_study_ids(tx) if study_ids is None else study_ids
        allowlist, readers = read_allowlist(tx), reader_names(tx)
    pseudonyms, result = Pseudonyms(), ResearchResult()
    # In the order of their pseudonyms, since rows in order of arrival could be matched to a diary.
    ordered = sorted(set(chosen), key=lambda study_id: pseudonyms.name("S", study_id))
    with _research_folder(folder) as partial:
        for done, study_id in enumerate(ordered):
            on_progress(Progress(tr("Exporting"), done, len(ordered)))
            if should_stop():
                raise HrgrError(tr("The export was stopped, and nothing was written."))
            with workspace.db.read() as tx:
                study = studies.get_study(tx, study_id)
            try:
                copy = _ResearchStudy(workspace, study, pseudonyms, allowlist, readers)
            except HrgrError as error:
                result.left_out.append(f"{study.exam.uid}: {error}")
                continue
            copy.write(partial)
            result.studies += 1
            result.images += len(copy.files)
        if not result.studies:
            reason = next(iter(result.left_out), tr("No report is signed yet."))
            raise HrgrError(tr("Nothing was exported. {}").format(reason))
    return result


class _ResearchStudy:
    """The de-identified rows and files of one study.

    A study is exported whole or not at all: a report without one of its views would teach a model
    to guess.
    """

    def __init__(
        self,
        workspace: Workspace,
        study: Study,
        pseudonyms: Pseudonyms,
        allowlist: Allowlist,
        readers: Sequence[str],
    ) -> None:
        with workspace.db.read() as tx:
            signed = reports.signed_report(tx, study.id)
            if corrections.signed_under(tx, study):
                # Its text may hold the other's referrer, order and dates, unknown to the masking.
                raise HrgrError(tr("Its report was signed under another identity."))
            if signed is None:
                raise HrgrError(tr("Its report is not signed."))
            draft = get_draft(tx, signed[0].draft_id).draft if signed[0].draft_id else None
            reported = studies.reported_images(tx, study.id)
            marks = annotations.of_study(tx, study.id)
            moves = corrections.moves(tx, study.id)
            called = critical_results.people_called(tx, study.id)
        if not reported:
            raise HrgrError(tr("It has no image."))
        self._workspace, self._pseudonyms, self._filed = workspace, pseudonyms, study
        self._study = pseudonyms.name("S", study.id)
        self._patient = pseudonyms.name("P", study.patient.id)
        self._shift = pseudonyms.shift(study.patient.id)
        self._performed_on = shift_date(study.exam.performed_on, self._shift)
        self.files: dict[str, bytes] = {}
        """The content of each image file, by its path within the export."""
        headers = [self._copy_image(image) for image in reported]
        report = release_report(workspace, ExportRequest(study.id, ExportFormat.RESEARCH))
        files = map(workspace.image_file, reported)
        sources = read_source_headers(files, fallback_encoding(workspace))
        # A collection's DICOM files may name a patient whom its table does not.
        names = [report.patient.name, *(each.patient_name for each in headers), *readers]
        names += [signed[0].told.person] if signed[0].told else []
        names += [*called, *(each.name for each in report.residents)]
        names += [display_name(each.referrer) for each in sources]
        names += [former.identity.name for former in moves]
        self._deidentify = TextDeidentifier(
            allowlist,
            self._shift,
            names=names,
            institutions=[report.letterhead.name, *(each.institution for each in sources)],
            birth_date=report.patient.birth_date,
            performed_on=report.study.performed_on,
        )
        sections = {each.kind: each.text for each in report.sections}
        self._row = {
            "study": self._study,
            "patient": self._patient,
            "images": ";".join(self.files),
            **{kind: self._deidentify(sections.get(kind, "")) for kind in _SECTIONS},
            "addenda": self._deidentify("\n\n".join(each.text for each in report.addenda)),
            "draft": self._deidentify(SourcedText.from_draft(draft).text) if draft else "",
            "model": draft.model if draft else "",
            "language": report.language,
            "views": ";".join(image.instance.view for image in reported),
            "study_date": str(self._performed_on or ""),
            "signer": self._reader_pseudonym(report.signer or report.signer_elsewhere),
        }
        self._annotation_rows = [
            self._annotation_row(mark, name, header, image.instance.view)
            for image, name, header in zip(reported, self.files, headers, strict=True)
            for mark in marks
            if mark.annotation.image_id == image.id
        ]

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            atomic_write(folder / name, content)
        for name, rows in ((REPORTS_FILE, [self._row]), (_ANNOTATIONS_FILE, self._annotation_rows)):
            with (folder / name).open("a", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([to_cell(row[c]) for c in _TABLES[name]] for row in rows)

    def _copy_image(self, image: Image) -> ImageHeader:
        workspace, uid = self._workspace, self._pseudonyms.uid
        picture = read_stored_image(workspace, image, fallback_encoding(workspace))
        header = with_corrected_header(picture, self._filed).header
        stem = f"images/{self._study}-{len(self.files) + 1}"
        if not header.is_dicom:
            self.files[f"{stem}.png"] = deidentified_png(picture)
            return picture.header
        is_guess = image.instance.view_basis is ViewBasis.GUESS
        identity = ReplacementIdentity(
            patient=self._patient,
            study_uid=uid(self._study),
            series_uid=uid(self._study, header.series_uid),
            instance_uid=uid(self._study, image.id),
            performed_on=self._performed_on,
            view=View.UNKNOWN if is_guess else image.instance.view,
        )
        self.files[f"{stem}.dcm"] = deidentified_dicom(
            workspace.image_file(image), header, identity
        )
        return picture.header

    def _annotation_row(
        self, stored: StoredAnnotation, file: str, header: ImageHeader, view: View
    ) -> dict[str, str]:
        mark = stored.annotation
        measurement = measure(mark, header, view)
        return {
            "study": self._study,
            "image": file,
            "kind": mark.kind,
            "points": json.dumps([[round(value, 2) for value in point] for point in mark.points]),
            "label": self._deidentify(clean_text(mark.label)),
            "measurement": measurement.figure if measurement else "",
            "sentence": self._deidentify(clean_text(mark.sentence)),
            "author": self._reader_pseudonym(stored.author),
            "finding": mark.finding,
        }

    def _reader_pseudonym(self, name: str | None) -> str:
        return self._pseudonyms.name("R", name) if name else ""


@contextmanager
def _research_folder(path: Path) -> Iterator[Path]:
    """Fill a hidden folder beside `path`, and rename it when the block ends without an error."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise FileError(path, tr("something is there already; name a new or empty folder"))
    partial = path.resolve().parent / f".{uuid.uuid4().hex}.partial"
    try:
        partial.mkdir(mode=0o700)
        (partial / "images").mkdir(mode=0o700)
        atomic_write(partial / "README.txt", f"{tr(RESEARCH_WARNING)}\n".encode())
        for name, columns in _TABLES.items():
            # With the byte order mark by which spreadsheets know UTF-8.
            atomic_write(partial / name, (",".join(columns) + "\r\n").encode("utf-8-sig"))
        yield partial
        for name in _TABLES:
            with (partial / name).open("ab") as file:
                sync_file(file)
        if path.exists():
            path.resolve().rmdir()
        rename(partial, path.resolve())
        sync_folder(partial.parent)
    except OSError as error:
        cause = tr("the folder cannot be written ({})").format(system_cause(error))
        raise FileError(path, cause) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
