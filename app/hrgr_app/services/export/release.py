"""Releasing a report: assembling its outgoing record, checking that it may leave, and auditing it.

Every export passes through `release_report`: files, the clipboard, printing, the outbox and
research. A report is held back if it might reach the wrong patient's record. Whoever releases it
waives the reasons that there were, and no later one.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import reduce
from pathlib import Path

from hrgr_app.services.critical_results import last_gone_out
from hrgr_app.services.export.signatures import SigningRecord
from hrgr_app.services.roles import Permission, require
from hrgr_app.services.settings import FALLBACK_ENCODING, Setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.dicom.attributes import display_name
from hrgr_core.interop.dicom.instances import read_source_headers
from hrgr_core.interop.identifiers import is_uid, short_id
from hrgr_core.interop.outgoing_report import (
    DraftExportError,
    Letterhead,
    OutgoingPatient,
    OutgoingReport,
    OutgoingSection,
    OutgoingStudy,
    ResultStatus,
)
from hrgr_core.interop.plain_text import clean_text, one_line
from hrgr_core.io.checksums import is_unchanged
from hrgr_core.names import findings_in_words
from hrgr_core.nlp.languages import language_of
from hrgr_core.reports.questions import questions_in
from hrgr_core.reports.report import Report
from hrgr_core.translation import Message, tr
from hrgr_db import audit, backup_inspection, corrections, reopenings, reports, studies, users
from hrgr_db.audit import AuditAction, AuditEntry, AuditEvent
from hrgr_db.database import Transaction
from hrgr_db.records import Identity, Image, Status, Study, StudyKind
from hrgr_db.reports import Signature
from hrgr_db.studies import Conflict, ConflictKind

_OTHER_SPELLINGS = re.compile(r"(.+) \((.+)\)")

LETTERHEAD = Setting("letterhead", Letterhead(), for_site=True)


class ExportFormat(StrEnum):
    """A format in which a report can leave the workspace."""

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
        return self in (ExportFormat.PDF, ExportFormat.DICOM_PDF)

    @property
    def is_for_machines(self) -> bool:
        """Whether another system files this format under a patient, with nobody looking."""
        return self not in (ExportFormat.PDF, ExportFormat.TEXT, ExportFormat.RESEARCH)


class IdentityConflictError(HrgrError):
    """Raised when an export must wait until somebody has checked who the patient is."""


@dataclass(frozen=True)
class HoldReason:
    """One reason for which a person must check the patient before a report goes."""

    key: str
    """A key that is the same for the same reason, at any station and in any language."""
    message: Message


@dataclass(frozen=True)
class DisplayedReport:
    """The report that a window shows, which may be ahead of the workspace or behind it."""

    report: Report
    version: int
    """0 for an unsigned report, else one more than the number of its addenda."""
    patient: Identity | None = None


@dataclass(frozen=True)
class ExportRequest:
    """What to export, and in which format."""

    study_id: int
    format: ExportFormat
    version: int | None = None
    """The version: 0 as last marked preliminary, 1 as first signed, and one more for each addendum.

    None is the latest.
    """
    shown: DisplayedReport | None = None
    key_images: tuple[int, ...] | None = None
    """The ids of the images for a PDF. None selects those that have annotations."""
    identity_checked: bool = False
    receiving_application: str = ""
    receiving_facility: str = ""
    character_set: str = "utf-8"
    """The character set of an HL7 message."""
    act: AuditAction = AuditAction.EXPORTED
    """The action that the audit trail records."""
    outbox_entry: int | None = None


def release_report(workspace: Workspace, request: ExportRequest) -> OutgoingReport:
    """Return the outgoing report, once it has passed the checks and is in the audit trail."""
    with workspace.db.read() as tx:
        before = _corrections_and_reopenings(tx, request.study_id)
    report = assemble_report(
        workspace, request.study_id, version=request.version, shown=request.shown
    )
    if request.format.is_for_machines and report.status is ResultStatus.DRAFT:
        raise DraftExportError
    if request.format is ExportFormat.RESEARCH and report.is_signed_on_rejected:
        raise HrgrError(tr("An image was rejected after this report was signed."))
    with workspace.db.write() as tx:
        if request.identity_checked and request.outbox_entry is None:
            require(tx, workspace.reader, Permission.CORRECT)
        needs_check = request.format.is_for_machines and not request.identity_checked
        study = studies.get_study(tx, request.study_id)
        if needs_check and (reasons := local_hold_reasons(tx, study)):
            raise IdentityConflictError(describe_hold_reasons(reasons))
        if _corrections_and_reopenings(tx, request.study_id) != before:
            raise HrgrError(tr("This study has changed in the meantime; look at it and try again."))
        event = AuditEvent(request.act, request.study_id, _audit_detail(request, report))
        if request.outbox_entry is None:
            audit.record_all(tx, [event], workspace.reader)
        elif not audit.has_event(tx, event):  # The outbox may retry for days.
            audit.record_all(tx, [event])
    return report


def assemble_report(
    workspace: Workspace,
    study_id: int,
    *,
    version: int | None = None,
    shown: DisplayedReport | None = None,
) -> OutgoingReport:
    """Build the outgoing record of a study's report, by default of its latest version."""
    with workspace.db.read() as tx:
        study = studies.get_study(tx, study_id)
        _check_current(study, shown)
        report, status, signature = _report_and_status(tx, study, shown, version)
        record = SigningRecord(tx, study_id)
        replaced = last_gone_out(tx, study_id, _went_to_a_system)
        was_reopened = bool(reopenings.of_study(tx, study_id))
        site = users.get_settings(tx, None)
        origin = backup_inspection.workspace_origin(tx)
        conflicts = studies.conflicts_of(tx, study_id)
        former = corrections.signed_under(tx, study)
        reported = studies.reported_images(tx, study_id)
        key = short_id(str(study_id), study.exam.uid, studies.received_at(tx, study_id).isoformat())
    latest = 1 + len(record.addenda) if status is ResultStatus.FINAL else 0
    # A report that was reopened and signed again has the same version, but other words.
    if shown and (shown.version != latest or (was_reopened and _differ(shown.report, report))):
        raise HrgrError(tr("This report has changed in another window; open the study again."))
    if version is not None and not min(latest, 1) <= version <= latest:
        raise HrgrError(tr("This report has no version {}.").format(version))
    if report.is_empty:
        raise HrgrError(tr("This study has no report to export yet."))
    if unanswered := questions_in(report.findings):
        message = tr("Answer the report's open questions first: {}.")
        raise HrgrError(message.format(findings_in_words(unanswered)))
    patient, outgoing = _patient_and_study(
        workspace, study, key, reported, FALLBACK_ENCODING.read(site) or None
    )
    if any(conflict.kind is ConflictKind.INSTANCE_UID for conflict in conflicts):
        outgoing = replace(outgoing, images=())  # A reference could lead to another picture.
    language = language_of(f"{report.findings.text}\n{report.impression}").code
    in_doubt = {conflict.kind for conflict in conflicts if conflict.puts_in_doubt(study)}
    addenda = record.outgoing_addenda(signature, language)[: (version or latest or 1) - 1]
    return OutgoingReport(
        patient=patient,
        study=outgoing,
        sections=_sections(report, record.communication(report, signature, language)),
        status=status,
        signer=one_line(signature.signer) if signature and signature.signer else None,
        signed_at=signature.signed_at.astimezone() if signature else None,
        resident=record.resident(signature),
        preliminary_at=replaced.written_at if replaced and latest else None,
        signer_elsewhere=one_line(signature.elsewhere.signer) if signature else "",
        is_dated_elsewhere=bool(signature and signature.elsewhere.at),
        addenda=tuple(addenda),
        abnormal_flag=record.abnormal_flag(report, addenda),
        language=language,
        letterhead=LETTERHEAD.read(site),
        workspace_id=origin,
        has_identity_conflict=bool(in_doubt - {ConflictKind.ACCESSION}),
        shares_accession=ConflictKind.ACCESSION in in_doubt,
        is_signed_on_rejected=study.is_signed_on_rejected,
        has_late_view=study.has_late_view,
        was_moved_after_signing=former is not None,
    )


def local_hold_reasons(tx: Transaction, study: Study) -> list[HoldReason]:
    """Return the reasons that the workspace itself gives. The outbox also asks the PACS."""
    conflicts = studies.conflicts_of(tx, study.id)
    return hold_reasons(study, conflicts, corrections.signed_under(tx, study))


def hold_reasons(
    study: Study, conflicts: Iterable[Conflict], signed_under: Identity | None
) -> list[HoldReason]:
    """Return the reasons that follow from a study's conflicts and from who it was signed under."""
    reasons = []
    if study.is_signed_on_rejected:
        message = Message("An image was rejected after this report was signed.")
        reasons.append(HoldReason(f"rejected {study.image_revision}", message))
    if signed_under:
        message = Message("The study was moved to another patient after its report was signed.")
        reasons.append(HoldReason("moved", message))
    for conflict in conflicts:
        if conflict.kind is ConflictKind.ACCESSION:
            message = Message(
                "Another study has the same accession number, "
                "so another system could file the report under that one."
            )
        else:
            message = Message(
                "An identifier of this study is also in use with another name or birth date, "
                "so another system could file the report under the wrong patient."
            )
        if conflict.puts_in_doubt(study):
            other = short_id(*map(str, conflict.other.key))
            reasons.append(HoldReason(f"{conflict.kind} {other}", message))
    return reasons


def describe_hold_reasons(reasons: Iterable[HoldReason]) -> Message:
    """Join the reasons' sentences into one message, without repeating any."""
    messages = list(dict.fromkeys(reason.message for reason in reasons))
    return reduce(lambda first, second: Message("{} {}", (first, second)), messages)


def check_outside_workspace(workspace: Workspace, path: Path) -> None:
    """Raise if a path is inside the workspace, where it could replace the database or an image."""
    if workspace.contains(path):
        raise FileError(path, tr("this is inside the workspace; choose a place outside it"))


def _patient_and_study(
    workspace: Workspace, study: Study, key: str, reported: Sequence[Image], encoding: str | None
) -> tuple[OutgoingPatient, OutgoingStudy]:
    """Describe the patient and the study as their original files do, which other systems know.

    It works even if every image file has been lost.
    """
    identity, exam = study.patient.identity, study.exam
    patient = OutgoingPatient(
        patient_id=identity.patient_id,
        issuer=identity.issuer,
        name=identity.name,
        person_name=_as_person_name(identity.name),
        birth_date=identity.birth_date,
        sex=identity.sex,
    )
    outgoing = OutgoingStudy(
        key=key,
        accession=exam.accession,
        performed_on=exam.performed_on,
        performed_at=exam.performed_at,
        description=exam.description,
    )
    if study.is_moved:
        # Other systems know its UIDs, its order and its referrer as the former patient's.
        key = short_id(key, *map(str, identity.key))
        is_collections = identity.issuer.startswith("file:")
        return _hide_issuer(patient) if is_collections else patient, replace(outgoing, key=key)
    if exam.kind is not StudyKind.DICOM:
        # A collection's patients are its own even where its files are DICOM.
        return _hide_issuer(patient), replace(outgoing, label=exam.uid)

    # Another file in an image's place would lend the report its order number and its referrer.
    files = filter(is_unchanged, map(workspace.image_file, reported))
    headers = read_source_headers(files, encoding)
    names = (h.person_name for h in headers if display_name(h.person_name) == identity.name)
    issuers = (each.universal_issuer for each in headers if each.patient_id == identity.patient_id)
    patient = replace(
        patient,
        person_name=next(names, patient.person_name),
        universal_issuer=next(filter(None, issuers), ""),
    )
    # An image without a Study Instance UID was filed under its own UID.
    if is_uid(exam.uid) and all(image.instance.sop_uid != exam.uid for image in reported):
        references = tuple(filter(None, (each.reference for each in headers)))
        outgoing = replace(outgoing, original_uid=exam.uid, images=references)
    for first in headers[:1]:
        outgoing = replace(
            outgoing,
            order_number=first.order_number,
            study_id=first.study_id,
            referrer=first.referrer,
            utc_offset=first.utc_offset,
        )
    return patient, outgoing


def _hide_issuer(patient: OutgoingPatient) -> OutgoingPatient:
    """Replace a collection's issuer, which is its path on this computer, with a digest."""
    return replace(patient, issuer=patient.issuer and f"HRGR-{short_id(patient.issuer)[:11]}")


def _as_person_name(shown: str) -> str:
    """Turn a display name such as `Wang, XiaoDong (王小东)` back into a DICOM person name."""
    match = _OTHER_SPELLINGS.fullmatch(shown)
    return "=".join(group.replace(", ", "^", 1) for group in (match.groups() if match else [shown]))


def _went_to_a_system(export: AuditEntry) -> bool:
    return export.facts.get("format") in [each for each in ExportFormat if each.is_for_machines]


def _corrections_and_reopenings(tx: Transaction, study_id: int) -> object:
    """Return a value that changes with whatever would make an assembled report wrong."""
    return corrections.of_study(tx, study_id), reopenings.of_study(tx, study_id)


def _check_current(study: Study, shown: DisplayedReport | None) -> None:
    if study.status is Status.REMOVED:
        raise HrgrError(tr("This study has been removed."))
    if shown and shown.patient not in (None, study.patient.identity):
        raise HrgrError(tr("This study has been moved to another patient."))


def _report_and_status(
    tx: Transaction, study: Study, shown: DisplayedReport | None, version: int | None
) -> tuple[Report, ResultStatus, Signature | None]:
    if signed := reports.signed_report(tx, study.id):
        return signed[0], ResultStatus.FINAL, signed[1]
    report = shown.report if shown else reports.working_report(tx, study.id) or Report()
    marked = [
        each for each in reports.versions_of(tx, study.id) if each.status is Status.PRELIMINARY
    ]
    # A study stays preliminary while its text is edited, but the edits have passed no check.
    is_marked = marked and study.status is Status.PRELIMINARY
    if is_marked and (version == 0 or not _differ(marked[-1].report, report)):
        last = marked[-1]
        return last.report, ResultStatus.PRELIMINARY, Signature(last.author, last.written_at)
    return report, ResultStatus.DRAFT, None


def _differ(one: Report, other: Report) -> bool:
    """Return whether two reports would read differently."""
    return _sections(one) != _sections(other)


def _sections(report: Report, communication: str = "") -> tuple[OutgoingSection, ...]:
    texts = {**report.sections, "communication": communication}
    sections = (OutgoingSection(kind, clean_text(text)) for kind, text in texts.items())
    return tuple(section for section in sections if section.text)


def _audit_detail(request: ExportRequest, report: OutgoingReport) -> str:
    facts = [f"format={request.format}"]
    facts.append(f"version={report.version}" if report.version else report.status.value)
    if request.identity_checked:
        facts.append("identity_checked")
    if request.outbox_entry is not None:
        facts.append(f"outbox={request.outbox_entry} report={report.identifier}")
    return " ".join(facts)
