"""A study's report in the format that was asked for."""

from collections.abc import Callable
from dataclasses import dataclass

from hrgr_app.services.export.illustrating import illustrations, key_images
from hrgr_app.services.export.releasing import Export, Format, release
from hrgr_app.services.workspace import Workspace
from hrgr_core.interop.dicom.common import file_content
from hrgr_core.interop.dicom.encapsulated_pdf import encapsulated_pdf
from hrgr_core.interop.dicom.greyscale import read_greyscale
from hrgr_core.interop.dicom.presentation_state import AnnotatedImage, presentation_states
from hrgr_core.interop.dicom.structured_report import structured_report
from hrgr_core.interop.document import Document
from hrgr_core.interop.fhir import diagnostic_report
from hrgr_core.interop.hl7 import oru_message
from hrgr_core.interop.plain_text import report_text
from hrgr_core.interop.record import OutgoingReport
from hrgr_core.translation import tr

PdfWriter = Callable[[Document], bytes]
"""Pages are laid out by Qt, so whoever has Qt hands this down."""


@dataclass(frozen=True)
class Exported:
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
    workspace: Workspace, export: Export, write_pdf: PdfWriter | None = None
) -> Exported:
    if export.format.has_pages:
        if write_pdf is None:
            raise ValueError("a PDF needs `write_pdf`")
        document = export_document(workspace, export)
        content = write_pdf(document)
        if export.format is Format.DICOM_PDF:
            content = file_content(encapsulated_pdf(document, content))
        return Exported(document.report, (content,))
    report = release(workspace, export)
    if export.format is Format.PRESENTATION_STATE:
        return _annotations(workspace, export.study_id, report)
    return Exported(report, (_encoded(report, export),))


def export_document(workspace: Workspace, export: Export) -> Document:
    """For a PDF or a printer."""
    report = release(workspace, export)
    return Document(report, key_images(workspace, export.study_id, report, export.key_images))


def _encoded(report: OutgoingReport, export: Export) -> bytes:
    if export.format is Format.SR:
        return file_content(structured_report(report))
    if export.format is Format.FHIR:
        return diagnostic_report(report)
    if export.format is Format.HL7:
        return oru_message(
            report,
            receiving_application=export.receiving_application,
            receiving_facility=export.receiving_facility,
            character_set=export.character_set,
        )
    if export.format is Format.TEXT:
        return report_text(report).encode()
    raise ValueError(f"one report has no {export.format} form")


def _annotations(workspace: Workspace, study_id: int, report: OutgoingReport) -> Exported:
    references = {each.sop_uid: each for each in report.study.images}
    annotated = [each for each in illustrations(workspace, study_id) if each.annotations]
    usable = []
    for each in annotated:
        if reference := references.get(each.image.instance.sop_uid):
            picture, drawings, upright = each.read(workspace, report)
            if greyscale := read_greyscale(workspace.image_file(each.image), picture):
                usable.append(
                    AnnotatedImage(reference, picture.header, greyscale, drawings, upright)
                )
    warning = tr(
        "Annotations were left out: a presentation state can refer only to a grey DICOM image "
        "that has a UID of its own. A PDF can show them."
    )
    contents = tuple(map(file_content, presentation_states(report, usable)))
    return Exported(report, contents, (warning,) if len(usable) < len(annotated) else ())
