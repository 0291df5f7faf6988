"""Filing many DICOM files in one transaction, with a few queries for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.services.backup.journal import JournalWriter, journalled_write
from hrgr_app.services.importing.arrivals import Arrival, admission
from hrgr_app.services.importing.filing import identity_in
from hrgr_app.services.importing.other_objects import (
    ObjectArrival,
    enter_object,
    set_rejected_aside,
)
from hrgr_app.services.importing.outside_reports import ReportArrival, enter_report, flag_stranger
from hrgr_app.services.importing.register import Register
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.importing.store import StagedCopy, place_copies
from hrgr_app.services.priors import is_about
from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.translation import mark, tr
from hrgr_db import conflicts, corrections, outbox_corrections, outside_reports, studies, triage
from hrgr_db.database import Transaction
from hrgr_db.records import ConflictKind, Exam, Identity, Instance, Status, Study, StudyKind, User

_CONFLICTS = {
    ConflictKind.PATIENT_ID: mark(
        "its patient ID is also in use with another name or birth date; nothing was merged"
    ),
    ConflictKind.STUDY_UID: mark(
        "its Study Instance UID is also in use for another patient; nothing was merged"
    ),
    ConflictKind.INSTANCE_UID: mark(
        "a SOP Instance UID in its study is also on another image; nothing was merged"
    ),
    ConflictKind.SPLIT: mark(
        "another study of this patient has its Study Instance UID; nothing was merged"
    ),
    ConflictKind.ACCESSION: mark(
        "another study has its accession number, so their reports are held until someone checks"
    ),
}

AnyArrival = Arrival | ReportArrival | ObjectArrival


@dataclass(frozen=True)
class Staged:
    arrival: AnyArrival
    copy: StagedCopy | None = None
    """None for a file that is unreadable, or is not DICOM."""

    @property
    def is_dicom(self) -> bool:
        if not isinstance(self.arrival, Arrival):
            return True
        return bool(self.arrival.header and self.arrival.header.is_dicom)


@dataclass(frozen=True)
class _View:
    arrival: Arrival
    copy: StagedCopy | None
    identity: Identity
    exam: Exam
    is_urgent: bool


def file_batch(
    workspace: Workspace,
    batch: Sequence[Staged],
    result: ImportResult,
    *,
    is_received: bool = False,
) -> None:
    """Every look-up is made under the lock, so importers at other stations cannot come between."""
    try:
        with journalled_write(workspace) as (tx, journal):
            views = [view for each in batch if (view := _view(each))]
            reader = None if is_received else workspace.reader
            wanted, added = _enter_views(tx, journal, views, result, reader) if views else ([], ())
            sources = {view.exam.uid: view.arrival.source for view in views}
            for arrival, copy in ((each.arrival, each.copy) for each in batch):
                if isinstance(arrival, ReportArrival) and copy:
                    wanted += [copy] if enter_report(tx, arrival, copy.path, result) else []
                elif isinstance(arrival, ObjectArrival) and copy:
                    enter_object(tx, journal, arrival, copy.path, result)
                    sources |= {each.study_uid: arrival.source for each in arrival.rejected}
                    wanted.append(copy)
            set_rejected_aside(tx, sources, added, result)
            place_copies(workspace, wanted)
    finally:
        for each in batch:
            if each.copy:
                each.copy.discard()


def _view(staged: Staged) -> _View | None:
    arrival = staged.arrival
    if not isinstance(arrival, Arrival) or not (header := arrival.header):
        return None
    exam = _exam(header, arrival.instance)
    return (
        _View(arrival, staged.copy, identity_in(header), exam, header.urgent) if exam.uid else None
    )


def _exam(header: ImageHeader, instance: Instance) -> Exam:
    return Exam(
        # Without a UID, a file is a study of its own.
        uid=header.study_uid or header.instance_uid or instance.pixel_hash or "",
        kind=StudyKind.DICOM,
        accession=header.accession,
        performed_on=header.study_date,
        performed_at=header.study_time,
        age_years=header.age_years,
        description=header.study_description,
        indication=header.indication,
    )


def _enter_views(
    tx: Transaction,
    journal: JournalWriter,
    views: Sequence[_View],
    result: ImportResult,
    reader: User | None,
) -> tuple[list[StagedCopy], set[str]]:
    """Return the copies that the database refers to, and the UIDs of the new images.

    The copies include those that mend a damaged one.
    """
    register = Register(tx, [(view.identity, view.exam, view.arrival.instance) for view in views])
    result.new_studies += len(register.new)
    returned = _bring_back_resent(tx, register, views, result, reader)
    wanted: list[StagedCopy] = []
    latest: dict[int, Path] = {}
    for view, found in zip(views, register.studies, strict=True):
        study = returned.get(found.id, found)
        held, instance = register.instances(study), view.arrival.instance
        if view.copy:
            instance = replace(instance, path=view.copy.path)
        result.note_study(study, view.identity, view.arrival.source)
        decision = admission(held, instance)
        if decision.is_added:
            register.add(study, instance, in_place_of=decision.replaced)
        if view.copy and any(each.path == view.copy.path for each in register.instances(study)):
            wanted.append(view.copy)
        if view.copy and not decision.is_added:
            result.duplicates += 1
            continue
        if view.is_urgent:
            triage.mark_urgent(tx, study.id, urgent=True)
            result.first_urgent = result.first_urgent or study.id
        if view.copy:
            result.new_images += 1
            latest[study.id] = view.arrival.source
            if study.status.has_report:
                problem = tr("this view arrived after its study's report was written")
                result.flag(study.id, view.arrival.source, problem)
    added = register.write_images(reader)
    for study_id in returned:
        journal.note_study(tx, study_id)
    _flag_conflicts(tx, latest, result)
    _meet_reports(tx, register.new, latest, result)
    return wanted, added


def _bring_back_resent(
    tx: Transaction,
    register: Register,
    views: Sequence[_View],
    result: ImportResult,
    reader: User | None,
) -> dict[int, Study]:
    """Bring back each removed study that gets a new image, which must be read with the others."""
    returned: dict[int, Study] = {}
    for view, study in zip(views, register.studies, strict=True):
        is_removed = study.status is Status.REMOVED and study.id not in returned
        if is_removed and admission(register.instances(study), view.arrival.instance).is_added:
            corrections.bring_back(tx, study, corrections.SENT_AGAIN, reader)
            outbox_corrections.hold_after_return(tx, study.id)
            returned[study.id] = studies.get(tx, study.id)
            result.note_return(returned[study.id], view.arrival.source)
    return returned


def _flag_conflicts(tx: Transaction, latest: dict[int, Path], result: ImportResult) -> None:
    for study_id in sorted(conflicts.among(tx, latest)) if latest else ():
        for conflict in conflicts.of_study(tx, study_id):
            result.flag(study_id, latest[study_id], tr(_CONFLICTS[conflict.kind]))


def _meet_reports(
    tx: Transaction, new: Sequence[Study], latest: dict[int, Path], result: ImportResult
) -> None:
    """Those that came before their images."""
    waiting = outside_reports.of_study_uids(tx, [study.exam.uid for study in new]) if new else {}
    for study in new:
        result.waiting_reports.pop(study.exam.uid, None)
        is_strange = any(not is_about(each, study) for each in waiting.get(study.exam.uid, ()))
        if is_strange and study.id in latest:
            flag_stranger(study, latest[study.id], result)
