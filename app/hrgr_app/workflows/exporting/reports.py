"""A study's report in the format that was asked for."""

from dataclasses import dataclass

from hrgr_app.workflows.exporting.releasing import Export, Format, release
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.exchange.dicom.common import file_content
from hrgr_core.exchange.dicom.structured_report import structured_report
from hrgr_core.exchange.hl7 import oru_message
from hrgr_core.exchange.plain_text import report_text
from hrgr_core.exchange.record import OutgoingReport


@dataclass(frozen=True)
class Exported:
    report: OutgoingReport
    contents: tuple[bytes, ...]


def export_report(workspace: Workspace, export: Export) -> Exported:
    report = release(workspace, export)
    if export.format is Format.SR:
        return Exported(report, (file_content(structured_report(report)),))
    if export.format is Format.HL7:
        message = oru_message(
            report,
            receiving_application=export.receiving_application,
            receiving_facility=export.receiving_facility,
        )
        return Exported(report, (message.encode(),))
    return Exported(report, (report_text(report).encode(),))
