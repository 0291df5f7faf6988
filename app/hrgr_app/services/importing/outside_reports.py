"""Reports that come as DICOM structured reports, before or after their images."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from hrgr_app.services.importing.filing import identity_in, is_same_person
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.priors import is_about
from hrgr_core.imaging.errors import ContentError, NonImageDicomError
from hrgr_core.imaging.reading import reading_header
from hrgr_core.text_files import check_text_size
from hrgr_core.translation import tr
from hrgr_db import addenda, audit, outside_reports, reports, studies
from hrgr_db.audit_records import Act
from hrgr_db.database import Transaction
from hrgr_db.outside_reports import OutsideReport
from hrgr_db.records import Status, Study, StudyKind

if TYPE_CHECKING:
    from hrgr_core.interop.dicom.structured_report import ReceivedSection

MAX_REPORT_BYTES = 16 * 2**20


@dataclass(frozen=True)
class ReportArrival:
    source: Path
    report: OutsideReport
    """Without its path, until it is stored."""
    is_by_this_app: bool


def examine_report(source: Path, content: bytes, encoding: str | None) -> ReportArrival | None:
    """None for a DICOM object that is no report for people, such as a record of the dose."""
    from hrgr_core.imaging.dicom.files import is_cut_short, parse_dataset
    from hrgr_core.imaging.dicom.header import header_of
    from hrgr_core.interop.dicom.instances import MANUFACTURER
    from hrgr_core.interop.dicom.structured_report import SR_CLASSES, parse_structured_report

    with reading_header(source):
        dataset = parse_dataset(io.BytesIO(content), with_pixels=False)
        if (
            dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
        ) not in SR_CLASSES:
            return None
        check_text_size(source, len(content), MAX_REPORT_BYTES)
        # Half a report may lack the very sentence that matters.
        if is_cut_short(dataset) or "SOPClassUID" not in dataset:
            raise ContentError(tr("the report is damaged or cut short"))
        header, received = header_of(dataset, encoding), parse_structured_report(dataset, encoding)
    if received is None:
        return None
    if not received.text:
        raise NonImageDicomError(source, tr("this structured report holds no text"))
    if not header.study_uid:
        raise NonImageDicomError(source, tr("this structured report names no study"))
    report = OutsideReport(
        study_uid=header.study_uid,
        sop_uid=header.instance_uid,
        path="",
        patient=identity_in(header),
        title=received.title,
        text=_as_shown(received.sections),
        is_verified=received.is_verified,
        is_complete=received.is_complete and not received.is_preliminary,
        authors=received.authors,
        written_at=_in_utc(received.written_at),
        predecessors=received.predecessors,
    )
    return ReportArrival(source, report, received.manufacturer == MANUFACTURER)


def _as_shown(sections: "Sequence[ReceivedSection]") -> str:
    """Only a few lines show without scrolling, and an addendum may overturn the rest."""
    ordered = sorted(
        sections, key=lambda each: (each.kind != "addendum", each.kind != "impression")
    )
    parts = ((each.heading.rstrip(":："), each.text) for each in ordered)
    return "\n".join(": ".join(filter(None, part)) for part in parts)


def enter_report(tx: Transaction, arrival: ReportArrival, path: str, result: ImportResult) -> bool:
    """Returns whether the database refers to the file at `path`."""
    report = replace(arrival.report, path=path)
    namesakes = studies.with_uid(tx, report.study_uid, StudyKind.DICOM)
    held = outside_reports.of_study_uids(tx, [report.study_uid])[report.study_uid]
    owners = [study for study in namesakes if is_about(report, study)]
    result.studies.update(
        {study.id: None for study in owners if study.status is not Status.REMOVED}
    )
    is_ours = arrival.is_by_this_app and any(_issued(tx, s, report.written_at) for s in namesakes)
    if is_ours or any(_is_same(report, each) for each in held):
        result.duplicates += 1
        return any(each.path == path for each in held)
    outside_reports.add(tx, report)
    audit.record(
        tx, Act.IMPORTED, study_id=owners[0].id if owners else None, detail="outside_report"
    )
    result.new_reports += 1
    if not namesakes:
        result.waiting_reports[report.study_uid] = arrival.source
    elif not owners:
        flag_stranger(namesakes[0], arrival.source, result)
    return True


def flag_stranger(study: Study, source: Path, result: ImportResult) -> None:
    problem = tr(
        "a report from outside and the images of its study name different patients, "
        "so the report is not shown"
    )
    result.flag(study.id, source, problem)


def _is_same(one: OutsideReport, other: OutsideReport) -> bool:
    """A PACS may send it in another encoding. An unchanged UID over changed text is no copy."""
    return (one.sop_uid, one.text, one.is_final) == (
        other.sop_uid,
        other.text,
        other.is_final,
    ) and (is_same_person(one.patient, other.patient))


def _issued(tx: Transaction, study: Study, moment: datetime | None) -> bool:
    """Whether this workspace signed, amended or released the study's report in that second."""
    moments = [addendum.written_at for addendum in addenda.of_study(tx, study.id)]
    moments += [version.written_at for version in reports.versions(tx, study.id)]
    if signed := reports.signed(tx, study.id):
        moments.append(signed[1].signed_at)
    return moment in [each.replace(microsecond=0) for each in moments]


def _in_utc(moment: datetime | None) -> datetime | None:
    """A time without a zone is local. Anonymisers write years that have no such time."""
    try:
        return moment.astimezone(UTC) if moment and 1970 < moment.year < 3000 else None
    except (OSError, OverflowError):
        return None
