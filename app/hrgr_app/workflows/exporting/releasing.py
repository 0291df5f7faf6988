"""The one gate through which a study's report leaves the workspace, in whatever form."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from hrgr_app.workflows.exporting.assembling import Shown, outgoing_report
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.exchange.record import DraftError, OutgoingReport, Standing
from hrgr_core.translation import tr


class Format(StrEnum):
    PDF = "pdf"
    TEXT = "text"
    SR = "sr"
    DICOM_PDF = "dicom-pdf"
    PRESENTATION_STATE = "gsps"
    HL7 = "hl7"
    FHIR = "fhir"
    RESEARCH = "research"
    """Many studies in one folder, which `research.export_collection` makes."""

    @property
    def has_pages(self) -> bool:
        return self in (Format.PDF, Format.DICOM_PDF)

    @property
    def is_for_machines(self) -> bool:
        """Such a file is filed under a patient by its identifiers, with nobody looking."""
        return self not in (Format.PDF, Format.TEXT, Format.RESEARCH)


class IdentityConflictError(HrgrError):
    """The export can go ahead once somebody has checked who the patient is."""


@dataclass(frozen=True)
class Export:
    study_id: int
    format: Format
    version: int | None = None
    """1 as first signed, and one more for each addendum. By default the latest."""
    shown: Shown | None = None
    key_images: tuple[int, ...] | None = None
    """For a PDF, by their ids. By default, the images that have annotations."""
    identity_checked: bool = False
    receiving_application: str = ""
    receiving_facility: str = ""


def release(workspace: Workspace, export: Export) -> OutgoingReport:
    """Every export passes through here: files, the clipboard, printing, the outbox and research."""
    report = outgoing_report(workspace, export.study_id, version=export.version, shown=export.shown)
    if export.format.is_for_machines:
        if report.standing is Standing.DRAFT:
            raise DraftError
        if report.has_identity_conflict and not export.identity_checked:
            raise IdentityConflictError(
                tr(
                    "An identifier of this study is also in use with another name or birth date, "
                    "so another system could file the report under the wrong patient."
                )
            )
    return report


def check_outside(workspace: Workspace, path: Path) -> None:
    """A slip of the hand could otherwise replace the database, or an image."""
    if any(path.resolve().is_relative_to(own) for own in (workspace.folder, workspace.local)):
        raise FileError(path, tr("this is inside the workspace; choose a place outside it"))
