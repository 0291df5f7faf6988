"""Exporting one study's report in a chosen format, and saving it as files."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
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
    KeyImage,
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
        conditions = {
            tr("The report is not signed, and is marked so."): self.report.version == 0,
            tr(
                "An identifier of this study is also in use with another name or birth date."
            ): self.report.has_identity_conflict,
            tr(
                "The study was moved to another patient after its report was signed."
            ): self.report.was_moved_after_signing,
            tr("Another study has the same accession number."): self.report.shares_accession,
            tr(
                "An image was rejected after this report was signed."
            ): self.report.is_signed_on_rejected,
        }
        return [*(warning for warning, holds in conditions.items() if holds), *self.omissions]


@dataclass(frozen=True)
class ExportableImage:
    """One of a study's images with its annotations."""

    image: Image
    annotations: tuple[Annotation, ...]
    model_orientation: Orientation | None

    def load(
        self, workspace: Workspace, report: OutgoingReport
    ) -> tuple[Radiograph, tuple[Graphic, ...], Orientation]:
        """Return the image as stored, its graphics, and the orientation that stands it upright."""
        picture = read_stored_image(workspace, self.image, fallback_encoding(workspace))
        header, view = picture.header, self.image.instance.view
        upright = header.upright(self.model_orientation)
        return (
            picture,
            annotation_graphics(self.annotations, header, view, report.captions, upright),
            upright,
        )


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
    return PrintableReport(
        report, _key_images(workspace, request.study_id, report, request.key_images)
    )


def save_export(workspace: Workspace, result: ExportResult, path: Path) -> list[Path]:
    """Write each file atomically, and return the paths.

    Those after the first get numbered names.
    """
    if not result.contents:
        raise HrgrError(next(iter(result.omissions), tr("This study has no annotations.")))
    check_outside_workspace(workspace, path)
    if path.exists() and not path.is_file():
        raise FileError(path, tr("this is not a file; name a file to write"))
    paths = [path, *_free_names(path, len(result.contents) - 1)]
    for each, content in zip(paths, result.contents, strict=True):
        try:
            atomic_write(each, content)
        except OSError as error:
            raise unwritable(each, error) from error
    return paths


def exportable_images(workspace: Workspace, study_id: int) -> list[ExportableImage]:
    """Return a study's readable images, in hanging order."""
    turns = stored_orientations(workspace, study_id)
    with workspace.db.read() as tx:
        marks = [each.annotation for each in annotations.of_study(tx, study_id)]
        return [
            ExportableImage(
                image,
                tuple(mark for mark in marks if mark.image_id == image.id),
                turns.get(image.id),
            )
            for image in studies.images_of(tx, study_id)
            if image.instance.path
        ]


def _key_images(
    workspace: Workspace, study_id: int, report: OutgoingReport, chosen: Collection[int] | None
) -> tuple[KeyImage, ...]:
    """Render the images with the chosen ids or, for None, those that have annotations."""
    every = exportable_images(workspace, study_id)
    if chosen is None:
        chosen = [each.image.id for each in every if each.annotations]
    if not set(chosen) <= {each.image.id for each in every}:
        raise HrgrError(tr("A key image is not an image of this study."))
    return tuple(
        render_key_image(*each.load(workspace, report), report.captions[each.image.instance.view])
        for each in every
        if each.image.id in chosen
    )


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


def _export_presentation_states(
    workspace: Workspace, study_id: int, report: OutgoingReport
) -> ExportResult:
    references = {each.sop_uid: each for each in report.study.images}
    annotated = [each for each in exportable_images(workspace, study_id) if each.annotations]
    usable = []
    for each in annotated:
        if reference := references.get(each.image.instance.sop_uid):
            picture, graphics, upright = each.load(workspace, report)
            if grayscale := read_grayscale_pipeline(workspace.image_file(each.image), picture):
                usable.append(
                    AnnotatedImage(reference, picture.header, grayscale, graphics, upright)
                )
    warning = tr(
        "Annotations were left out: a presentation state can refer only to a grey DICOM image "
        "that has a UID of its own. A PDF can show them."
    )
    contents = tuple(map(encode_file, presentation_states(report, usable)))
    return ExportResult(report, contents, (warning,) if len(usable) < len(annotated) else ())


def _free_names(path: Path, count: int) -> list[Path]:
    """Return numbered names that are not in use, since the user agreed to replace only `path`."""
    names: list[Path] = []
    number = 1
    while len(names) < count:
        number += 1
        if not (name := path.with_stem(f"{path.stem}-{number}")).exists():
            names.append(name)
    return names
