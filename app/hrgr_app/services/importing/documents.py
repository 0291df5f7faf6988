"""Importing DICOM objects that are not images: outside reports, rejection notes and the rest.

An outside report is a structured report, which may come before or after its images. A rejection
note is a key object selection whose title withdraws the instances that it refers to. Any other
object that was received is kept, and not shown.
"""

import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from pydicom.uid import KeyObjectSelectionDocumentStorage

from hrgr_app.services.correction_journal import JournalWriter
from hrgr_app.services.importing.filing import header_identity, is_same_person
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.priors import is_report_of
from hrgr_core.imaging.dicom.attributes import Attributes
from hrgr_core.imaging.dicom.header import parse_header
from hrgr_core.imaging.dicom.parsing import is_truncated, parse_dataset
from hrgr_core.imaging.errors import ContentError, NonImageDicomError
from hrgr_core.imaging.reading import header_errors
from hrgr_core.interop.dicom.instances import MANUFACTURER
from hrgr_core.interop.dicom.structured_report import (
    SR_CLASSES,
    ReceivedSection,
    parse_structured_report,
)
from hrgr_core.io.text_files import check_text_size
from hrgr_core.translation import Message, tr
from hrgr_db import audit, outside_reports, rejections, reports, studies
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.outside_reports import OutsideReport
from hrgr_db.records import Rejection, Status, Study, StudyKind
from hrgr_db.rejections import RejectedInstance

MAX_REPORT_BYTES = 16 * 2**20

# DICOM's CID 7010. The end of a retention period, 113039, says nothing against an image.
_REJECTION_REASONS = {
    "113037": Rejection.SAFETY,
    "113038": Rejection.WRONG_ORDER,
    "113001": Rejection.QUALITY,
}


@dataclass(frozen=True)
class IncomingReport:
    """A structured report that has been inspected."""

    source: Path
    report: OutsideReport
    """The report, whose path is empty until it is stored."""
    is_by_this_app: bool


@dataclass(frozen=True)
class IncomingObject:
    """A DICOM object that is neither an image nor a report."""

    source: Path
    sop_class: str
    study_uid: str
    rejected: tuple[RejectedInstance, ...] = ()
    """The instances that it withdraws, if it is a rejection note."""


def inspect_report(source: Path, content: bytes, encoding: str | None) -> IncomingReport | None:
    """Parse a structured report, or return None for any other object, such as a dose record."""
    with header_errors(source):
        dataset = parse_dataset(io.BytesIO(content), with_pixels=False)
        if (
            dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
        ) not in SR_CLASSES:
            return None
        check_text_size(source, len(content), MAX_REPORT_BYTES)
        # Half a report may lack the very sentence that matters.
        if is_truncated(dataset) or "SOPClassUID" not in dataset:
            raise ContentError(Message("the report is damaged or cut short"))
        header, received = (
            parse_header(dataset, encoding),
            parse_structured_report(dataset, encoding),
        )
    if received is None:
        return None
    if not received.text:
        raise NonImageDicomError(source, Message("this structured report holds no text"))
    if not header.study_uid:
        raise NonImageDicomError(source, Message("this structured report names no study"))
    report = OutsideReport(
        study_uid=header.study_uid,
        sop_uid=header.instance_uid,
        path="",
        patient=header_identity(header),
        title=received.title,
        text=_display_text(received.sections),
        is_verified=received.is_verified,
        is_complete=received.is_complete and not received.is_preliminary,
        authors=received.authors,
        written_at=in_utc(received.written_at),
        predecessors=received.predecessors,
    )
    return IncomingReport(source, report, received.manufacturer == MANUFACTURER)


def add_outside_report(
    tx: Transaction, incoming: IncomingReport, path: str, result: ImportResult
) -> bool:
    """Add a report unless it is a duplicate, and return whether the database refers to `path`."""
    report = replace(incoming.report, path=path)
    same_uid = studies.with_uid(tx, report.study_uid, StudyKind.DICOM)
    held = outside_reports.of_study_uids(tx, [report.study_uid])[report.study_uid]
    owners = [study for study in same_uid if is_report_of(report, study)]
    result.studies.update(
        {study.id: None for study in owners if study.status is not Status.REMOVED}
    )
    is_ours = incoming.is_by_this_app and any(
        _was_issued_here(tx, s, report.written_at) for s in same_uid
    )
    if is_ours or any(_is_same_report(report, each) for each in held):
        result.duplicates += 1
        return any(each.path == path for each in held)
    outside_reports.add(tx, report)
    audit.record(
        tx, AuditAction.IMPORTED, study_id=owners[0].id if owners else None, detail="outside_report"
    )
    result.new_reports += 1
    if not same_uid:
        result.waiting_reports[report.study_uid] = incoming.source
    elif not owners:
        warn_of_patient_mismatch(same_uid[0], incoming.source, result)
    return True


def warn_of_patient_mismatch(study: Study, source: Path, result: ImportResult) -> None:
    """Warn that an outside report and the images of its study name different patients."""
    problem = tr(
        "a report from outside and the images of its study name different patients, "
        "so the report is not shown"
    )
    result.warn(study.id, source, problem)


def inspect_object(source: Path, content: bytes) -> IncomingObject:
    """Parse any DICOM object, and find what it rejects if it is a rejection note."""
    with header_errors(source):
        dataset = parse_dataset(io.BytesIO(content), with_pixels=False)
        root = Attributes(dataset, None)
        sop_class, study_uid = root.text("SOPClassUID"), root.text("StudyInstanceUID")
        if sop_class != KeyObjectSelectionDocumentStorage:
            return IncomingObject(source, sop_class, study_uid)
        if is_truncated(dataset):  # The part that is lost may reject an image.
            raise ContentError(Message("the key object note is damaged or cut short"))
        titles = (each.text("CodeValue") for each in root.items("ConceptNameCodeSequence"))
        if (reason := _REJECTION_REASONS.get(next(titles, ""))) is None:
            return IncomingObject(source, sop_class, study_uid)
        named = dict.fromkeys(pair for pair in _references(root) if all(pair))
        if not named:
            raise ContentError(Message("this rejection note does not say which images it rejects"))
    rejected = tuple(RejectedInstance(*pair, reason) for pair in named)
    return IncomingObject(source, sop_class, study_uid, rejected)


def add_other_object(
    tx: Transaction,
    journal: JournalWriter,
    incoming: IncomingObject,
    path: str,
    result: ImportResult,
) -> None:
    """Keep the file at `path`, and record what it rejects. `apply_rejections` must follow."""
    is_new = studies.add_other_object(tx, incoming.study_uid, path)
    result.other_objects += is_new
    result.duplicates += not is_new
    known = rejections.list_rejections(tx, {each.study_uid for each in incoming.rejected})
    new = [each for each in incoming.rejected if each not in known]
    rejections.add(tx, new)
    for each in new:
        journal.record(each)


def apply_rejections(
    tx: Transaction, sources: dict[str, Path], arriving: Collection[str], result: ImportResult
) -> None:
    """Set aside the rejected images of these studies, and report each study.

    `sources` has a file to name for each study's UID. A note may come before its images.
    """
    for study in rejections.apply(tx, sources, arriving) if sources else ():
        if study.is_signed_on_rejected:
            problem = tr(
                "an image of the study {} was rejected after its report was signed; "
                "check the report, and add an addendum"
            )
        else:
            problem = tr("an image of the study {} was rejected, and is set aside")
        result.alert(study.id, sources[study.exam.uid], problem.format(study.exam.uid))


def _display_text(sections: Sequence[ReceivedSection]) -> str:
    """Join the sections, with addenda and the impression first.

    Only a few lines show without scrolling, and an addendum may overturn the rest.
    """
    ordered = sorted(
        sections, key=lambda each: (each.kind != "addendum", each.kind != "impression")
    )
    parts = ((each.heading.rstrip(":："), each.text) for each in ordered)
    return "\n".join(": ".join(filter(None, part)) for part in parts)


def _is_same_report(one: OutsideReport, other: OutsideReport) -> bool:
    """Return whether two reports agree in UID, text, status and patient, however encoded."""
    first, second = ((each.sop_uid, each.text, each.is_final) for each in (one, other))
    return first == second and is_same_person(one.patient, other.patient)


def _was_issued_here(tx: Transaction, study: Study, moment: datetime | None) -> bool:
    """Return whether this workspace signed, amended or released the report in that second."""
    moments = [addendum.written_at for addendum in reports.addenda_of(tx, study.id)]
    moments += [version.written_at for version in reports.versions_of(tx, study.id)]
    if signed := reports.signed_report(tx, study.id):
        moments.append(signed[1].signed_at)
    return moment in [each.replace(microsecond=0) for each in moments]


def in_utc(moment: datetime | None) -> datetime | None:
    """Convert a time to UTC. A naive one is local, and an anonymiser's odd year gives None."""
    try:
        return moment.astimezone(UTC) if moment and 1970 < moment.year < 3000 else None
    except (OSError, OverflowError):
        return None


def _references(note: Attributes) -> Iterator[tuple[str, str]]:
    """Yield a study's UID and an instance's. Not every writer fills in both lists."""
    own = note.text("StudyInstanceUID")
    for study in note.items("CurrentRequestedProcedureEvidenceSequence"):
        for series in study.items("ReferencedSeriesSequence"):
            for each in series.items("ReferencedSOPSequence"):
                yield study.text("StudyInstanceUID") or own, each.text("ReferencedSOPInstanceUID")
    for node in note.items("ContentSequence"):
        for each in node.items("ReferencedSOPSequence"):
            yield own, each.text("ReferencedSOPInstanceUID")
