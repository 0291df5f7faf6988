"""Exporting one study's report in a chosen format, and saving it as files."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, filterfalse, islice
from pathlib import Path

from hrgr_app.services.annotations import stored_orientations
from hrgr_app.services.export.release import (
    ExportFormat,
    ExportRequest,
    check_outside_workspace,
    release_report,
)
from hrgr_app.services.image_store import read_stored_image
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.workspace import Workspace
from hrgr_core.annotations import Annotation
from hrgr_core.errors import FileError, HrgrError, unwritable
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.interop.dicom.encapsulated_pdf import encapsulated_pdf
from hrgr_core.interop.dicom.instances import encode_file
from hrgr_core.interop.dicom.presentation_state import (
    AnnotatedImage,
    presentation_states,
    read_grayscale_pipeline,
)
from hrgr_core.interop.dicom.structured_report import structured_report
from hrgr_core.interop.fhir import diagnostic_report
from hrgr_core.interop.hl7 import oru_message
from hrgr_core.interop.key_images import (
    Graphic,
    PrintableReport,
    annotation_graphics,
    render_key_image,
)
from hrgr_core.interop.outgoing_report import OutgoingReport
from hrgr_core.interop.plain_text import report_text
from hrgr_core.io.atomic import atomic_write
from hrgr_core.translation import tr
from hrgr_db import annotations, studies
from hrgr_db.records import Image

PdfWriter = Callable[[PrintableReport], bytes]
"""A function that makes a PDF. Qt lays out the pages, so the caller supplies it."""


@dataclass(frozen=True)
class ExportResult:
    """The files of an exported report, and what was left out of them."""

    report: OutgoingReport
    contents: tuple[bytes, ...]
    """The content of each file. There is one, except for presentation states: none or several."""
    omissions: tuple[str, ...] = ()

    @property
    def warnings(self) -> list[str]:
        """What the person who exported it should know, in the interface's language."""
        report, found = self.report, []
        if report.version == 0:
            found.append(tr("The report is not signed, and is marked so."))
        if report.has_identity_conflict:
            found.append(
                tr("An identifier of this study is also in use with another name or birth date.")
            )
        if report.was_moved_after_signing:
            found.append(tr("The study was moved to another patient after its report was signed."))
        if report.shares_accession:
            found.append(tr("Another study has the same accession number."))
        if report.is_signed_on_rejected:
            found.append(tr("An image was rejected after this report was signed."))
        return [*found, *self.omissions]


def export_report(
    workspace: Workspace, request: ExportRequest, write_pdf: PdfWriter | None = None
) -> ExportResult:
    """Release a report and encode it. The formats with pages need `write_pdf`."""
    if request.format.has_pages:
        if write_pdf is None:
            raise ValueError("a PDF needs `write_pdf`")
        printable = printable_report(workspace, request)
        content = write_pdf(printable)
        if request.format is ExportFormat.DICOM_PDF:
            content = encode_file(encapsulated_pdf(printable, content))
        return ExportResult(printable.report, (content,))
    report = release_report(workspace, request)
    if request.format is ExportFormat.PRESENTATION_STATE:
        return _export_presentation_states(workspace, request.study_id, report)
    return ExportResult(report, (_encode(report, request),))


def printable_report(workspace: Workspace, request: ExportRequest) -> PrintableReport:
    """Release a report with its key images, for a PDF or a printer."""
    report = release_report(workspace, request)
    images = exportable_images(workspace, request.study_id)
    chosen = request.key_images
    if chosen is None:
        chosen = tuple(image.id for image, marks in images if marks)
    if not set(chosen) <= {image.id for image, _ in images}:
        raise HrgrError(tr("A key image is not an image of this study."))
    key_images = []
    for image, marks in images:
        if image.id in chosen:
            loaded = _load(workspace, request.study_id, report, image, marks)
            key_images.append(render_key_image(*loaded, report.captions[image.instance.view]))
    return PrintableReport(report, tuple(key_images))


def save_export(workspace: Workspace, result: ExportResult, path: Path) -> list[Path]:
    """Write each file atomically, numbering those after the first, and return the paths."""
    if not result.contents:
        raise HrgrError(next(iter(result.omissions), tr("This study has no annotations.")))
    check_outside_workspace(workspace, path)
    if path.exists() and not path.is_file():
        raise FileError(path, tr("this is not a file; name a file to write"))
    # The user agreed to replace only `path`, so the others take names that are free.
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    paths = [path, *islice(filterfalse(Path.exists, numbered), len(result.contents) - 1)]
    for each, content in zip(paths, result.contents, strict=True):
        try:
            atomic_write(each, content)
        except OSError as error:
            raise unwritable(each, error) from error
    return paths


def exportable_images(workspace: Workspace, study_id: int) -> list[tuple[Image, list[Annotation]]]:
    """Return a study's readable images in hanging order, each with its annotations."""
    with workspace.db.read() as tx:
        drawn = (each.annotation for each in annotations.of_study(tx, study_id))
        marks = [mark for mark in drawn if not mark.for_training]
        images = [image for image in studies.images_of(tx, study_id) if image.instance.path]
    return [(image, [mark for mark in marks if mark.image_id == image.id]) for image in images]


def _encode(report: OutgoingReport, request: ExportRequest) -> bytes:
    if request.format is ExportFormat.SR:
        return encode_file(structured_report(report))
    if request.format is ExportFormat.FHIR:
        return diagnostic_report(report)
    if request.format is ExportFormat.HL7:
        return oru_message(
            report,
            receiving_application=request.receiving_application,
            receiving_facility=request.receiving_facility,
            character_set=request.character_set,
        )
    if request.format is ExportFormat.TEXT:
        return report_text(report).encode()
    raise ValueError(f"one report has no {request.format} form")


def _load(
    workspace: Workspace,
    study_id: int,
    report: OutgoingReport,
    image: Image,
    marks: list[Annotation],
) -> tuple[Radiograph, tuple[Graphic, ...], Orientation]:
    """Return an image as stored, its graphics, and the orientation that stands it upright."""
    picture = read_stored_image(workspace, image, fallback_encoding(workspace))
    header, view = picture.header, image.instance.view
    upright = header.upright(stored_orientations(workspace, study_id).get(image.id))
    return picture, annotation_graphics(marks, header, view, report.captions, upright), upright


def _export_presentation_states(
    workspace: Workspace, study_id: int, report: OutgoingReport
) -> ExportResult:
    references = {each.sop_uid: each for each in report.study.images}
    annotated = [(image, marks) for image, marks in exportable_images(workspace, study_id) if marks]
    usable = []
    for image, marks in annotated:
        if reference := references.get(image.instance.sop_uid):
            picture, graphics, upright = _load(workspace, study_id, report, image, marks)
            if grays := read_grayscale_pipeline(workspace.image_file(image), picture):
                usable.append(AnnotatedImage(reference, picture.header, grays, graphics, upright))
    warning = tr(
        "Annotations were left out: a presentation state can refer only to a grey DICOM image "
        "that has a UID of its own. A PDF can show them."
    )
    contents = tuple(map(encode_file, presentation_states(report, usable)))
    return ExportResult(report, contents, (warning,) if len(usable) < len(annotated) else ())
