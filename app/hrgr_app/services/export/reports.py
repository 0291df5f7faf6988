"""A study's images with their annotations, for pages and for other viewers."""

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
from hrgr_core.io.atomic import write_whole
from hrgr_core.translation import tr
from hrgr_db import annotations, studies
from hrgr_db.records import Image


# MERGED illustrating: A study's images with their annotations, for pages and for other viewers.
@dataclass(frozen=True)
class ExportableImage:
    image: Image
    annotations: tuple[Annotation, ...]
    models_turn: Orientation | None

    def read(
        self, workspace: Workspace, report: OutgoingReport
    ) -> tuple[Radiograph, tuple[Graphic, ...], Orientation]:
        """Return the image as stored, its drawings, and how the viewer stands it upright."""
        picture = read_stored_image(workspace, self.image, fallback_encoding(workspace))
        header, view = picture.header, self.image.instance.view
        upright = header.upright(self.models_turn)
        return (
            picture,
            annotation_graphics(self.annotations, header, view, report.words, upright),
            upright,
        )


def exportable_images(workspace: Workspace, study_id: int) -> list[ExportableImage]:
    """The readable images, as they are hung."""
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
    """`chosen` holds ids. With None, they are the images that have annotations."""
    every = exportable_images(workspace, study_id)
    if chosen is None:
        chosen = [each.image.id for each in every if each.annotations]
    if not set(chosen) <= {each.image.id for each in every}:
        raise HrgrError(tr("A key image is not an image of this study."))
    return tuple(
        render_key_image(*each.read(workspace, report), report.words[each.image.instance.view])
        for each in every
        if each.image.id in chosen
    )


# MERGED reports: A study's report in the format that was asked for.
PdfWriter = Callable[[PrintableReport], bytes]
"""Pages are laid out by Qt, so whoever has Qt hands this down."""


@dataclass(frozen=True)
class ExportResult:
    report: OutgoingReport
    contents: tuple[bytes, ...]
    """Whole files. There is one, except of presentation states, which may be none or several."""
    omissions: tuple[str, ...] = ()

    @property
    def warnings(self) -> list[str]:
        """For whoever asked for it, in their own language."""
        conditions = {
            tr("The report is not signed, and is marked so."): self.report.version == 0,
            tr(
                "An identifier of this study is also in use with another name or birth date."
            ): self.report.has_identity_conflict,
            tr(
                "The study was moved to another patient after its report was signed."
            ): self.report.is_signed_as_anothers,
            tr("Another study has the same accession number."): self.report.shares_accession,
            tr(
                "An image was rejected after this report was signed."
            ): self.report.is_signed_on_rejected,
        }
        return [*(warning for warning, holds in conditions.items() if holds), *self.omissions]


def export_report(
    workspace: Workspace, export: ExportRequest, write_pdf: PdfWriter | None = None
) -> ExportResult:
    if export.format.has_pages:
        if write_pdf is None:
            raise ValueError("a PDF needs `write_pdf`")
        document = printable_report(workspace, export)
        content = write_pdf(document)
        if export.format is ExportFormat.DICOM_PDF:
            content = encode_file(encapsulated_pdf(document, content))
        return ExportResult(document.report, (content,))
    report = release_report(workspace, export)
    if export.format is ExportFormat.PRESENTATION_STATE:
        return _annotations(workspace, export.study_id, report)
    return ExportResult(report, (_encoded(report, export),))


def printable_report(workspace: Workspace, export: ExportRequest) -> PrintableReport:
    """For a PDF or a printer."""
    report = release_report(workspace, export)
    return PrintableReport(
        report, _key_images(workspace, export.study_id, report, export.key_images)
    )


def _encoded(report: OutgoingReport, export: ExportRequest) -> bytes:
    if export.format is ExportFormat.SR:
        return encode_file(structured_report(report))
    if export.format is ExportFormat.FHIR:
        return diagnostic_report(report)
    if export.format is ExportFormat.HL7:
        return oru_message(
            report,
            receiving_application=export.receiving_application,
            receiving_facility=export.receiving_facility,
            character_set=export.character_set,
        )
    if export.format is ExportFormat.TEXT:
        return report_text(report).encode()
    raise ValueError(f"one report has no {export.format} form")


def _annotations(workspace: Workspace, study_id: int, report: OutgoingReport) -> ExportResult:
    references = {each.sop_uid: each for each in report.study.images}
    annotated = [each for each in exportable_images(workspace, study_id) if each.annotations]
    usable = []
    for each in annotated:
        if reference := references.get(each.image.instance.sop_uid):
            picture, drawings, upright = each.read(workspace, report)
            if greyscale := read_grayscale_pipeline(workspace.image_file(each.image), picture):
                usable.append(
                    AnnotatedImage(reference, picture.header, greyscale, drawings, upright)
                )
    warning = tr(
        "Annotations were left out: a presentation state can refer only to a grey DICOM image "
        "that has a UID of its own. A PDF can show them."
    )
    contents = tuple(map(encode_file, presentation_states(report, usable)))
    return ExportResult(report, contents, (warning,) if len(usable) < len(annotated) else ())


# MERGED saving: An exported report as files.
def save_export(workspace: Workspace, exported: ExportResult, path: Path) -> list[Path]:
    """Each file is written whole or not at all. After the first, they get numbered names."""
    if not exported.contents:
        raise HrgrError(next(iter(exported.omissions), tr("This study has no annotations.")))
    check_outside_workspace(workspace, path)
    if path.exists() and not path.is_file():
        raise FileError(path, tr("this is not a file; name a file to write"))
    paths = [path, *_free_names(path, len(exported.contents) - 1)]
    for each, content in zip(paths, exported.contents, strict=True):
        try:
            write_whole(each, content)
        except OSError as error:
            raise unwritable(each, error) from error
    return paths


def _free_names(path: Path, count: int) -> list[Path]:
    """The user named only `path`, so no other file may be replaced."""
    names: list[Path] = []
    number = 1
    while len(names) < count:
        number += 1
        if not (name := path.with_stem(f"{path.stem}-{number}")).exists():
            names.append(name)
    return names
