"""The patient and the study in the terms of their original files, which other systems know."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from hrgr_app.services.export.holds import describe_hold_reasons, local_hold_reasons
from hrgr_app.services.settings import FALLBACK_ENCODING, Setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.dicom.attributes import display_name
from hrgr_core.interop.identifiers import is_uid, short_id
from hrgr_core.interop.outgoing_report import (
    DraftExportError,
    Letterhead,
    OutgoingAddendum,
    OutgoingPatient,
    OutgoingReport,
    OutgoingSection,
    OutgoingStudy,
    ResultStatus,
    format_timestamp,
    report_captions,
)
from hrgr_core.interop.plain_text import clean_text, one_line
from hrgr_core.names import findings_in_words
from hrgr_core.nlp.languages import language_of
from hrgr_core.reports.questions import questions_in
from hrgr_core.reports.report import Report
from hrgr_core.stored_files import is_unchanged
from hrgr_core.translation import tr
from hrgr_db import audit, corrections, reports, studies, users
from hrgr_db.audit import AuditAction, AuditEvent
from hrgr_db.backup import inspection
from hrgr_db.database import Transaction
from hrgr_db.records import ConflictKind, Identity, Image, Status, Study, StudyKind
from hrgr_db.reports import Signature

# MERGED originals: The patient and the study in the terms of their original files, which other systems know.
_OTHER_SPELLINGS = re.compile(r"(.+) \((.+)\)")


def describe_study(
    workspace: Workspace, study: Study, key: str, reported: Sequence[Image], encoding: str | None
) -> tuple[OutgoingPatient, OutgoingStudy]:
    """A report can go out even if every image file has been lost."""
    who, exam = study.patient.identity, study.exam
    patient = OutgoingPatient(
        patient_id=who.patient_id,
        issuer=who.issuer,
        name=who.name,
        person_name=_as_person_name(who.name),
        birth_date=who.birth_date,
        sex=who.sex,
    )
    examination = OutgoingStudy(
        key=key,
        accession=exam.accession,
        performed_on=exam.performed_on,
        performed_at=exam.performed_at,
        description=exam.description,
    )
    if study.is_moved:
        # Other systems know its UIDs, its order and its referrer as the former patient's.
        key = short_id(key, *map(str, who.key))
        is_collections = who.issuer.startswith("file:")
        return _hiding_issuer(patient) if is_collections else patient, replace(examination, key=key)
    if exam.kind is not StudyKind.DICOM:
        # A collection's patients are its own even where its files are DICOM.
        return _hiding_issuer(patient), replace(examination, label=exam.uid)

    from hrgr_core.interop.dicom.instances import read_source_headers

    # Another file in an image's place would lend the report its order number and its referrer.
    originals = read_source_headers(
        filter(is_unchanged, map(workspace.image_file, reported)), encoding
    )
    names = (each.person_name for each in originals if display_name(each.person_name) == who.name)
    issuers = (each.universal_issuer for each in originals if each.patient_id == who.patient_id)
    patient = replace(
        patient,
        person_name=next(names, patient.person_name),
        universal_issuer=next(filter(None, issuers), ""),
    )
    # An image without a Study Instance UID was filed under its own UID.
    if is_uid(exam.uid) and all(image.instance.sop_uid != exam.uid for image in reported):
        references = tuple(filter(None, (each.reference for each in originals)))
        examination = replace(examination, original_uid=exam.uid, images=references)
    for first in originals[:1]:
        examination = replace(
            examination,
            order_number=first.order_number,
            study_id=first.study_id,
            referrer=first.referrer,
            utc_offset=first.utc_offset,
        )
    return patient, examination


def _hiding_issuer(patient: OutgoingPatient) -> OutgoingPatient:
    """A collection's is its path, which is nobody else's business."""
    return replace(patient, issuer=patient.issuer and f"HRGR-{short_id(patient.issuer)[:11]}")


def _as_person_name(shown: str) -> str:
    """As near as it can be got back from `Wang, XiaoDong (王小东)`."""
    match = _OTHER_SPELLINGS.fullmatch(shown)
    return "=".join(group.replace(", ", "^", 1) for group in (match.groups() if match else [shown]))


# MERGED assembling: From what the workspace holds of a study to the record that every format is made of.
LETTERHEAD = Setting("letterhead", Letterhead(), for_site=True)


@dataclass(frozen=True)
class DisplayedReport:
    """What a window has on screen, which may be ahead of the workspace or behind it."""

    report: Report
    version: int
    """0 for an unsigned report, else one more than the number of its addenda."""
    patient: Identity | None = None


def assemble_report(
    workspace: Workspace,
    study_id: int,
    *,
    version: int | None = None,
    shown: DisplayedReport | None = None,
) -> OutgoingReport:
    """The latest version, unless an earlier one is named: 1 is the report as first signed."""
    with workspace.db.read() as tx:
        study = studies.get_study(tx, study_id)
        _check_filing(study, shown)
        report, standing, signature = _text_and_standing(tx, study, shown)
        written = reports.addenda_of(tx, study_id)
        site = users.get_settings(tx, None)
        origin = inspection.workspace_origin(tx)
        clashes = studies.conflicts_of(tx, study_id)
        former = corrections.signed_under(tx, study)
        reported = studies.reported_images(tx, study_id)
        key = short_id(str(study_id), study.exam.uid, studies.received_at(tx, study_id).isoformat())
    latest = 1 + len(written) if standing is ResultStatus.FINAL else 0
    if shown and shown.version != latest:
        raise HrgrError(tr("This report has changed in another window; open the study again."))
    if version is not None and not min(latest, 1) <= version <= latest:
        raise HrgrError(tr("This report has no version {}.").format(version))
    if report.is_empty:
        raise HrgrError(tr("This study has no report to export yet."))
    if unanswered := questions_in(report.findings):
        message = tr("Answer the report's open questions first: {}.")
        raise HrgrError(message.format(findings_in_words(unanswered)))
    patient, examination = describe_study(
        workspace, study, key, reported, FALLBACK_ENCODING.read(site) or None
    )
    if any(clash.kind is ConflictKind.INSTANCE_UID for clash in clashes):
        examination = replace(examination, images=())  # A reference could lead to another picture.
    language = language_of(f"{report.findings.text}\n{report.impression}").code
    in_doubt = {clash.kind for clash in clashes if clash.puts_in_doubt(study)}
    return OutgoingReport(
        patient=patient,
        study=examination,
        sections=_sections(report, language),
        standing=standing,
        signer=one_line(signature.signer) if signature and signature.signer else None,
        signed_at=signature.signed_at.astimezone() if signature else None,
        addenda=tuple(
            OutgoingAddendum(
                one_line(each.author), each.written_at.astimezone(), clean_text(each.text)
            )
            for each in written[: (version or latest) - 1]
        ),
        language=language,
        site=LETTERHEAD.read(site),
        origin=origin,
        has_identity_conflict=bool(in_doubt - {ConflictKind.ACCESSION}),
        shares_accession=ConflictKind.ACCESSION in in_doubt,
        is_signed_on_rejected=study.is_signed_on_rejected,
        has_late_view=study.has_late_view,
        is_signed_as_anothers=former is not None,
    )


def _check_filing(study: Study, shown: DisplayedReport | None) -> None:
    if study.status is Status.REMOVED:
        raise HrgrError(tr("This study has been removed."))
    if shown and shown.patient not in (None, study.patient.identity):
        raise HrgrError(tr("This study has been moved to another patient."))


def _text_and_standing(
    tx: Transaction, study: Study, shown: DisplayedReport | None
) -> tuple[Report, ResultStatus, Signature | None]:
    if signed := reports.signed_report(tx, study.id):
        return signed[0], ResultStatus.FINAL, signed[1]
    report = shown.report if shown else reports.working_report(tx, study.id) or Report()
    marked = [
        each for each in reports.versions_of(tx, study.id) if each.status is Status.PRELIMINARY
    ]
    # A study stays preliminary while its text is edited, but the edits have passed no check.
    is_marked = marked and study.status is Status.PRELIMINARY
    if is_marked and _wording(marked[-1].report) == _wording(report):
        return report, ResultStatus.PRELIMINARY, Signature(marked[-1].author, marked[-1].written_at)
    return report, ResultStatus.DRAFT, None


def _wording(report: Report) -> object:
    return {kind: clean_text(text) for kind, text in report.sections.items()}, report.told


def _sections(report: Report, language: str) -> tuple[OutgoingSection, ...]:
    texts = dict(report.sections)
    if told := report.told:
        at = format_timestamp(told.at.astimezone())
        texts["communication"] = report_captions(language)["told"].format(
            person=told.person, time=at
        )
    return tuple(
        OutgoingSection(kind, clean_text(text)) for kind, text in texts.items() if clean_text(text)
    )


# MERGED releasing: The one gate through which a study's report leaves the workspace, in whatever form.
class ExportFormat(StrEnum):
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
        """Such a file is filed under a patient by its identifiers, with nobody looking."""
        return self not in (ExportFormat.PDF, ExportFormat.TEXT, ExportFormat.RESEARCH)


class IdentityConflictError(HrgrError):
    """The export can go ahead once somebody has checked who the patient is."""


@dataclass(frozen=True)
class ExportRequest:
    study_id: int
    format: ExportFormat
    version: int | None = None
    """1 as first signed, and one more for each addendum. By default the latest."""
    shown: DisplayedReport | None = None
    key_images: tuple[int, ...] | None = None
    """For a PDF, by their ids. By default, the images that have annotations."""
    identity_checked: bool = False
    receiving_application: str = ""
    receiving_facility: str = ""
    character_set: str = "utf-8"
    """Of an HL7 message."""
    act: AuditAction = AuditAction.EXPORTED
    """What the audit trail calls it."""
    outbox_entry: int | None = None


def release_report(workspace: Workspace, export: ExportRequest) -> OutgoingReport:
    """Every export passes through here: files, the clipboard, printing, the outbox and research.

    It is in the audit trail before anything is handed out.
    """
    with workspace.db.read() as tx:
        corrected = corrections.of_study(tx, export.study_id)
    report = assemble_report(workspace, export.study_id, version=export.version, shown=export.shown)
    if export.format.is_for_machines and report.standing is ResultStatus.DRAFT:
        raise DraftExportError
    if export.format is ExportFormat.RESEARCH and report.is_signed_on_rejected:
        raise HrgrError(tr("An image was rejected after this report was signed."))
    with workspace.db.write() as tx:
        needs_check = export.format.is_for_machines and not export.identity_checked
        if needs_check and (
            doubts := local_hold_reasons(tx, studies.get_study(tx, export.study_id))
        ):
            raise IdentityConflictError(describe_hold_reasons(doubts))
        if corrections.of_study(tx, export.study_id) != corrected:
            raise HrgrError(tr("This study has changed in the meantime; look at it and try again."))
        deed = AuditEvent(export.act, export.study_id, _detail(export, report))
        if export.outbox_entry is None:
            audit.record_all(tx, [deed], workspace.reader)
        elif not audit.has_event(tx, deed):  # A peer that is away is tried for days.
            audit.record_all(tx, [deed])
    return report


def _detail(export: ExportRequest, report: OutgoingReport) -> str:
    facts = [f"format={export.format}"]
    facts.append(f"version={report.version}" if report.version else report.standing.value)
    if export.identity_checked:
        facts.append("identity_checked")
    if export.outbox_entry is not None:
        facts.append(f"outbox={export.outbox_entry} report={report.identifier}")
    return " ".join(facts)


def check_outside_workspace(workspace: Workspace, path: Path) -> None:
    """A slip of the hand could otherwise replace the database, or an image."""
    if workspace.contains(path):
        raise FileError(path, tr("this is inside the workspace; choose a place outside it"))
