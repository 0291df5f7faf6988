"""Filing many DICOM files in one transaction, with a few queries for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.workflows.importing.arrivals import Arrival, admission
from hrgr_app.workflows.importing.filing import identity_in
from hrgr_app.workflows.importing.outside_reports import ReportArrival, enter_report, flag_stranger
from hrgr_app.workflows.importing.register import Register
from hrgr_app.workflows.importing.result import ImportResult
from hrgr_app.workflows.importing.store import StagedCopy, place_copies
from hrgr_app.workflows.priors import is_about
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.translation import mark, tr
from hrgr_db import conflicts, outside_reports, triage
from hrgr_db.database import Transaction
from hrgr_db.records import ConflictKind, Exam, Identity, Instance, Study, StudyKind, User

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
}


@dataclass(frozen=True)
class Staged:
    arrival: Arrival | ReportArrival
    copy: StagedCopy | None = None
    """None for a file that is unreadable, or is not DICOM."""

    @property
    def is_dicom(self) -> bool:
        if isinstance(self.arrival, ReportArrival):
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
        with workspace.db.write() as tx:
            views = [view for each in batch if (view := _view(each))]
            wanted = (
                _enter_views(tx, views, result, None if is_received else workspace.reader)
                if views
                else []
            )
            for each in batch:
                report, copy = each.arrival, each.copy
                if isinstance(report, ReportArrival) and copy:
                    wanted += [copy] if enter_report(tx, report, copy.path, result) else []
            place_copies(workspace, wanted)
    finally:
        for each in batch:
            if each.copy:
                each.copy.discard()


def _view(staged: Staged) -> _View | None:
    arrival = staged.arrival
    if isinstance(arrival, ReportArrival) or not (header := arrival.header):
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
    tx: Transaction, views: Sequence[_View], result: ImportResult, reader: User | None
) -> list[StagedCopy]:
    """Returns the copies that the database refers to, those that mend a damaged one included."""
    files = [view.arrival.instance for view in views]
    register = Register(tx, [(view.identity, view.exam) for view in views], files)
    result.new_studies += len(register.new)
    wanted: list[StagedCopy] = []
    latest: dict[int, Path] = {}
    for view in views:
        study = register.study(view.identity, view.exam, view.arrival.instance)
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
    register.write_images(reader)
    _flag_conflicts(tx, latest, result)
    _meet_reports(tx, register.new, latest, result)
    return wanted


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
