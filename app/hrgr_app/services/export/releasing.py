"""The one gate through which a study's report leaves the workspace, in whatever form."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from hrgr_app.services.export.assembling import Shown, outgoing_report
from hrgr_app.services.export.doubts import doubts_here, in_words
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.interop.record import DraftError, OutgoingReport, Standing
from hrgr_core.translation import tr
from hrgr_db import audit, corrections, studies
from hrgr_db.audit_records import Act, Deed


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
    character_set: str = "utf-8"
    """Of an HL7 message."""
    act: Act = Act.EXPORTED
    """What the audit trail calls it."""
    outbox_entry: int | None = None


def release(workspace: Workspace, export: Export) -> OutgoingReport:
    """Every export passes through here: files, the clipboard, printing, the outbox and research.

    It is in the audit trail before anything is handed out.
    """
    with workspace.db.read() as tx:
        corrected = corrections.of_study(tx, export.study_id)
    report = outgoing_report(workspace, export.study_id, version=export.version, shown=export.shown)
    if export.format.is_for_machines and report.standing is Standing.DRAFT:
        raise DraftError
    if export.format is Format.RESEARCH and report.is_signed_on_rejected:
        raise HrgrError(tr("An image was rejected after this report was signed."))
    with workspace.db.write() as tx:
        needs_check = export.format.is_for_machines and not export.identity_checked
        if needs_check and (doubts := doubts_here(tx, studies.get(tx, export.study_id))):
            raise IdentityConflictError(in_words(doubts))
        if corrections.of_study(tx, export.study_id) != corrected:
            raise HrgrError(tr("This study has changed in the meantime; look at it and try again."))
        deed = Deed(export.act, export.study_id, _detail(export, report))
        if export.outbox_entry is None:
            audit.record_all(tx, [deed], workspace.reader)
        elif not audit.has(tx, deed):  # A peer that is away is tried for days.
            audit.record_all(tx, [deed])
    return report


def _detail(export: Export, report: OutgoingReport) -> str:
    facts = [f"format={export.format}"]
    facts.append(f"version={report.version}" if report.version else report.standing.value)
    if export.identity_checked:
        facts.append("identity_checked")
    if export.outbox_entry is not None:
        facts.append(f"outbox={export.outbox_entry} report={report.identifier}")
    return " ".join(facts)


def check_outside(workspace: Workspace, path: Path) -> None:
    """A slip of the hand could otherwise replace the database, or an image."""
    if workspace.contains(path):
        raise FileError(path, tr("this is inside the workspace; choose a place outside it"))
