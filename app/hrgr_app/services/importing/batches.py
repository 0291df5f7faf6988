"""The patients, studies and images that one batch of DICOM files concerns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.services.correction_journal import JournalWriter, journalled_write
from hrgr_app.services.image_store import StagedCopy, place_copies
from hrgr_app.services.importing.documents import (
    IncomingObject,
    IncomingReport,
    add_other_object,
    add_outside_report,
    apply_rejections,
    warn_of_patient_mismatch,
)
from hrgr_app.services.importing.filing import (
    IncomingImage,
    decide_addition,
    fill_identity,
    find_or_add_patient,
    header_identity,
    is_already_held,
    may_be_same_person,
)
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.priors import is_report_of
from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.translation import mark, tr
from hrgr_db import audit, corrections, outbox, outside_reports, studies, worklist
from hrgr_db.audit import AuditAction, AuditEvent
from hrgr_db.database import Transaction
from hrgr_db.records import (
    ConflictKind,
    Exam,
    Identity,
    Instance,
    Patient,
    Status,
    Study,
    StudyKind,
    User,
)


# MERGED register: The patients, studies and images that one batch of DICOM files concerns.
@dataclass(eq=False)
class _Candidate:
    """A study, with all that its files have said so far."""

    identity: Identity
    exam: Exam
    study: Study | None = None
    """None until it is added."""
    former: Identity | None = None
    """Whom its files named, if it has ever been moved."""

    @property
    def is_removed(self) -> bool:
        return self.study is not None and self.study.status is Status.REMOVED


class _StudyMatcher:
    """Finds each file's study, or adds it. Good only within the transaction that holds the lock."""

    def __init__(self, tx: Transaction, files: Sequence[tuple[Identity, Exam, Instance]]) -> None:
        self._tx = tx
        known = studies.dicom_studies(tx, {exam.uid for _, exam, _ in files})
        self._stored = (
            studies.images_by_study(tx, [s.id for s in known], with_rejected=True) if known else {}
        )
        self._added: dict[int, list[Instance]] = {}
        self._by_uid: dict[str, list[_Candidate]] = defaultdict(list)
        for study in known:
            former = next((each.identity for each in corrections.moves(tx, study.id)), None)
            entry = _Candidate(study.patient.identity, study.exam, study, former)
            self._by_uid[study.exam.uid].append(entry)
        entries = [self._entry_for(*file) for file in files]
        for entry in dict.fromkeys(entries):
            self._store_details(entry)
        self.new = self._add_studies([e for e in dict.fromkeys(entries) if e.study is None])
        self.studies = [entry.study for entry in entries if entry.study]
        """The study of each file, in their order."""

    def instances(self, study: Study) -> list[Instance]:
        stored = (image.instance for image in self._stored.get(study.id, ()))
        return [*stored, *self._added.get(study.id, ())]

    def add(self, study: Study, instance: Instance, in_place_of: Sequence[Instance]) -> None:
        """It is in the database after `write_images`."""
        for image in list(self._stored.get(study.id, ())):
            if image.instance in in_place_of:
                studies.delete_unreadable_image(self._tx, image.id)
                self._stored[study.id].remove(image)
        kept = [each for each in self._added.get(study.id, ()) if each not in in_place_of]
        self._added[study.id] = [*kept, instance]

    def write_images(self, by: User | None = None) -> set[str]:
        """Return the SOP Instance UIDs of those that were added."""
        if self._added:
            studies.add_images(self._tx, self._added)
            added = self._added.items()
            deeds = [
                AuditEvent(AuditAction.IMPORTED, study, f"images={len(new)}")
                for study, new in added
            ]
            audit.record_all(self._tx, deeds, by)
        return {each.sop_uid for new in self._added.values() for each in new}

    def _entry_for(self, who: Identity, exam: Exam, file: Instance) -> _Candidate:
        """A study that was moved away from `who` takes only its own files.

        A new one may really be that patient's, filmed under the same order, and must be seen.
        """
        namesakes = self._by_uid[exam.uid]
        for entry in namesakes:
            is_named = any(
                may_be_same_person(who, each) for each in (entry.identity, entry.former) if each
            )
            if is_named and entry.study and is_already_held(self.instances(entry.study), file):
                return entry
        listed_first = sorted(namesakes, key=lambda entry: entry.is_removed)
        alike = [entry for entry in listed_first if may_be_same_person(who, entry.identity)]
        alike = [entry for entry in alike if entry.identity.key == who.key] or alike
        if len({entry.identity.key for entry in alike}) != 1:  # Nobody fits, or two people do.
            namesakes.append(entry := _Candidate(who, exam))
            return entry
        entry = alike[0]
        if entry.former is None:  # After a move, a person has said who the patient is.
            entry.identity, entry.exam = (
                fill_identity(entry.identity, who),
                _fill_exam(entry.exam, exam),
            )
        return entry

    def _store_details(self, entry: _Candidate) -> None:
        """Store what a later view says and the first left empty."""
        if (study := entry.study) is None:
            return
        is_same = entry.identity.key == study.patient.identity.key
        if not is_same or entry.exam != study.exam:
            patient = study.patient if is_same else find_or_add_patient(self._tx, entry.identity)
            studies.update_from_files(self._tx, study, patient, entry.exam)
            entry.study = replace(study, patient=patient, exam=entry.exam)

    def _add_studies(self, lacking: Sequence[_Candidate]) -> list[Study]:
        if not lacking:
            return []
        # Without an ID nobody is recognised, since a name is not enough.
        keys: list[object] = [e.identity.key if e.identity.patient_id else e for e in lacking]
        namesakes = studies.patients_with_ids(
            self._tx, {e.identity.patient_id for e in lacking} - {""}
        )
        patients = dict[object, Patient]((each.identity.key, each) for each in reversed(namesakes))
        strangers: dict[object, Identity] = {}
        for key, entry in zip(keys, lacking, strict=True):
            if key not in patients:
                strangers.setdefault(key, entry.identity)
        added = studies.add_patients(self._tx, list(strangers.values()))
        patients.update(zip(strangers, added, strict=True))
        new = studies.add_studies(
            self._tx, [(patients[key], e.exam) for key, e in zip(keys, lacking, strict=True)]
        )
        for entry, study in zip(lacking, new, strict=True):
            entry.study = study
        return new


def _fill_exam(known: Exam, other: Exam) -> Exam:
    age = other.age_years if known.age_years is None else known.age_years
    return replace(known, accession=known.accession or other.accession, age_years=age)


# MERGED batches: Filing many DICOM files in one transaction, with a few queries for all of them.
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

IncomingFile = IncomingImage | IncomingReport | IncomingObject


@dataclass(frozen=True)
class StagedFile:
    arrival: IncomingFile
    copy: StagedCopy | None = None
    """None for a file that is unreadable, or is not DICOM."""

    @property
    def is_dicom(self) -> bool:
        if not isinstance(self.arrival, IncomingImage):
            return True
        return bool(self.arrival.header and self.arrival.header.is_dicom)


@dataclass(frozen=True)
class _BatchImage:
    arrival: IncomingImage
    copy: StagedCopy | None
    identity: Identity
    exam: Exam
    is_urgent: bool


def file_batch(
    workspace: Workspace,
    batch: Sequence[StagedFile],
    result: ImportResult,
    *,
    is_received: bool = False,
) -> None:
    """Every look-up is made under the lock, so importers at other stations cannot come between."""
    try:
        with journalled_write(workspace) as (tx, journal):
            views = [view for each in batch if (view := _batch_image(each))]
            reader = None if is_received else workspace.reader
            wanted, added = _add_images(tx, journal, views, result, reader) if views else ([], ())
            sources = {view.exam.uid: view.arrival.source for view in views}
            for arrival, copy in ((each.arrival, each.copy) for each in batch):
                if isinstance(arrival, IncomingReport) and copy:
                    wanted += [copy] if add_outside_report(tx, arrival, copy.path, result) else []
                elif isinstance(arrival, IncomingObject) and copy:
                    add_other_object(tx, journal, arrival, copy.path, result)
                    sources |= {each.study_uid: arrival.source for each in arrival.rejected}
                    wanted.append(copy)
            apply_rejections(tx, sources, added, result)
            place_copies(workspace, wanted)
    finally:
        for each in batch:
            if each.copy:
                each.copy.discard()


def _batch_image(staged: StagedFile) -> _BatchImage | None:
    arrival = staged.arrival
    if not isinstance(arrival, IncomingImage) or not (header := arrival.header):
        return None
    exam = _exam(header, arrival.instance)
    return (
        _BatchImage(arrival, staged.copy, header_identity(header), exam, header.urgent)
        if exam.uid
        else None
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


def _add_images(
    tx: Transaction,
    journal: JournalWriter,
    views: Sequence[_BatchImage],
    result: ImportResult,
    reader: User | None,
) -> tuple[list[StagedCopy], set[str]]:
    """Return the copies that the database refers to, and the UIDs of the new images.

    The copies include those that mend a damaged one.
    """
    register = _StudyMatcher(
        tx, [(view.identity, view.exam, view.arrival.instance) for view in views]
    )
    result.new_studies += len(register.new)
    returned = _restore_resent_studies(tx, register, views, result, reader)
    wanted: list[StagedCopy] = []
    latest: dict[int, Path] = {}
    for view, found in zip(views, register.studies, strict=True):
        study = returned.get(found.id, found)
        held, instance = register.instances(study), view.arrival.instance
        if view.copy:
            instance = replace(instance, path=view.copy.path)
        result.note_study(study, view.identity, view.arrival.source)
        decision = decide_addition(held, instance)
        if decision.is_added:
            register.add(study, instance, in_place_of=decision.replaced)
        if view.copy and any(each.path == view.copy.path for each in register.instances(study)):
            wanted.append(view.copy)
        if view.copy and not decision.is_added:
            result.duplicates += 1
            continue
        if view.is_urgent:
            worklist.mark_urgent(tx, study.id, urgent=True)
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
    _warn_of_conflicts(tx, latest, result)
    _match_waiting_reports(tx, register.new, latest, result)
    return wanted, added


def _restore_resent_studies(
    tx: Transaction,
    register: _StudyMatcher,
    views: Sequence[_BatchImage],
    result: ImportResult,
    reader: User | None,
) -> dict[int, Study]:
    """Bring back each removed study that gets a new image, which must be read with the others."""
    returned: dict[int, Study] = {}
    for view, study in zip(views, register.studies, strict=True):
        is_removed = study.status is Status.REMOVED and study.id not in returned
        if (
            is_removed
            and decide_addition(register.instances(study), view.arrival.instance).is_added
        ):
            corrections.reinstate(tx, study, corrections.SENT_AGAIN, reader)
            outbox.hold_after_reinstatement(tx, study.id)
            returned[study.id] = studies.get_study(tx, study.id)
            result.note_return(returned[study.id], view.arrival.source)
    return returned


def _warn_of_conflicts(tx: Transaction, latest: dict[int, Path], result: ImportResult) -> None:
    for study_id in sorted(studies.ids_in_conflict(tx, latest)) if latest else ():
        for conflict in studies.conflicts_of(tx, study_id):
            result.flag(study_id, latest[study_id], tr(_CONFLICTS[conflict.kind]))


def _match_waiting_reports(
    tx: Transaction, new: Sequence[Study], latest: dict[int, Path], result: ImportResult
) -> None:
    """Those that came before their images."""
    waiting = outside_reports.of_study_uids(tx, [study.exam.uid for study in new]) if new else {}
    for study in new:
        result.waiting_reports.pop(study.exam.uid, None)
        is_strange = any(not is_report_of(each, study) for each in waiting.get(study.exam.uid, ()))
        if is_strange and study.id in latest:
            warn_of_patient_mismatch(study, latest[study.id], result)
