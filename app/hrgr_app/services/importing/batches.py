"""Filing many DICOM files in one transaction, with a few queries for all of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.services.correction_journal import JournalWriter, journalled_write
from hrgr_app.services.image_store import StagedCopy, place_copies, stage_copy
from hrgr_app.services.importing.documents import (
    IncomingObject,
    IncomingReport,
    add_other_object,
    add_outside_report,
    apply_rejections,
    inspect_object,
    inspect_report,
    warn_of_patient_mismatch,
)
from hrgr_app.services.importing.filing import (
    IncomingImage,
    decide_addition,
    fill_identity,
    find_or_add_patient,
    header_identity,
    inspect_image_bytes,
    is_already_held,
    may_be_same_person,
    unreadable_image,
)
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.priors import is_report_of
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NonImageDicomError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.translation import mark, tr
from hrgr_db import audit, corrections, outbox, outside_reports, studies, worklist
from hrgr_db.audit import AuditAction, AuditEvent
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Patient, Status, Study, StudyKind, User
from hrgr_db.studies import ConflictKind

IncomingFile = IncomingImage | IncomingReport | IncomingObject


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


@dataclass(frozen=True)
class StagedFile:
    """An inspected file, with the copy that is ready to be put in place."""

    incoming: IncomingFile
    copy: StagedCopy | None = None
    """None for a file that is unreadable, or is not DICOM."""

    @property
    def is_dicom(self) -> bool:
        if not isinstance(self.incoming, IncomingImage):
            return True
        return bool(self.incoming.header and self.incoming.header.is_dicom)


@dataclass(frozen=True)
class _BatchImage:
    """An image of a batch, with the patient and examination that its header names."""

    incoming: IncomingImage
    copy: StagedCopy | None
    identity: Identity
    exam: Exam
    is_urgent: bool


def inspect_file(source: Path, content: bytes, encoding: str | None) -> IncomingFile:
    """Find out whether a file is an image, a report or a rejection note, and check it."""
    image = inspect_image_bytes(source, content, encoding=encoding)
    if not isinstance(image.error, NonImageDicomError):
        return image
    try:
        if report := inspect_report(source, content, encoding):
            return report
        return note if (note := inspect_object(source, content)).rejected else image
    except FileError as error:
        return unreadable_image(source, error)


def stage_file(workspace: Workspace, incoming: IncomingFile, content: bytes) -> StagedFile:
    """Stage a copy of an inspected file, if it is readable DICOM."""
    staged = StagedFile(incoming)
    if not staged.is_dicom or (isinstance(incoming, IncomingImage) and incoming.error):
        return staged
    return StagedFile(incoming, stage_copy(workspace, content, ".dcm"))


def file_batch(
    workspace: Workspace,
    batch: Sequence[StagedFile],
    result: ImportResult,
    *,
    is_received: bool = False,
    as_priors: bool = False,
) -> None:
    """Add DICOM files to the database, and put their copies in place or discard them.

    With `as_priors`, the new studies are for comparison, and are never unread or urgent.
    Every look-up is made under the write lock, so importers at other stations cannot come between.
    """
    try:
        with journalled_write(workspace) as (tx, journal):
            entries = [image for each in batch if (image := _batch_image(each))]
            reader = None if is_received else workspace.reader
            wanted, added = (
                _add_images(tx, journal, entries, result, reader, as_priors)
                if entries
                else ([], ())
            )
            sources = {image.exam.uid: image.incoming.source for image in entries}
            for incoming, copy in ((each.incoming, each.copy) for each in batch):
                if isinstance(incoming, IncomingReport) and copy:
                    wanted += [copy] if add_outside_report(tx, incoming, copy.path, result) else []
                elif isinstance(incoming, IncomingObject) and copy:
                    add_other_object(tx, journal, incoming, copy.path, result)
                    sources |= {each.study_uid: incoming.source for each in incoming.rejected}
                    wanted.append(copy)
            apply_rejections(tx, sources, added, result)
            place_copies(workspace, wanted)
    finally:
        for each in batch:
            if each.copy:
                each.copy.discard()


@dataclass(eq=False)
class _Candidate:
    """A study that a file may belong to, with all that its files have said so far."""

    identity: Identity
    exam: Exam
    study: Study | None = None
    """None until it is added."""
    former: Identity | None = None
    """The patient whom its files named, if it has ever been moved."""

    @property
    def is_removed(self) -> bool:
        return self.study is not None and self.study.status is Status.REMOVED


class _StudyMatcher:
    """Finds each file's study, or adds it. It is valid only within its write transaction."""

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
            candidate = _Candidate(study.patient.identity, study.exam, study, former)
            self._by_uid[study.exam.uid].append(candidate)
        candidates = [self._candidate_for(*file) for file in files]
        for candidate in dict.fromkeys(candidates):
            self._store_details(candidate)
        self.new = self._add_studies([e for e in dict.fromkeys(candidates) if e.study is None])
        self.studies = [candidate.study for candidate in candidates if candidate.study]
        """The study of each file, in their order."""

    def instances(self, study: Study) -> list[Instance]:
        stored = (image.instance for image in self._stored.get(study.id, ()))
        return [*stored, *self._added.get(study.id, ())]

    def add(self, study: Study, instance: Instance, in_place_of: Sequence[Instance]) -> None:
        """Queue an image for `write_images`, and forget the missing views that it replaces."""
        for image in list(self._stored.get(study.id, ())):
            if image.instance in in_place_of:
                studies.delete_unreadable_image(self._tx, image.id)
                self._stored[study.id].remove(image)
        kept = [each for each in self._added.get(study.id, ()) if each not in in_place_of]
        self._added[study.id] = [*kept, instance]

    def write_images(self, by: User | None = None) -> set[str]:
        """Add the queued images to the database, and return their SOP Instance UIDs."""
        if self._added:
            studies.add_images(self._tx, self._added)
            added = self._added.items()
            deeds = [
                AuditEvent(AuditAction.IMPORTED, study, f"images={len(new)}")
                for study, new in added
            ]
            audit.record_all(self._tx, deeds, by)
        return {each.sop_uid for new in self._added.values() for each in new}

    def _candidate_for(self, who: Identity, exam: Exam, file: Instance) -> _Candidate:
        """Return the study that a file belongs to, which may be a new one.

        A study that was moved away from `who` takes only its own files. A new file may really be
        that patient's, filmed under the same order, and must be seen.
        """
        matches = self._by_uid[exam.uid]
        for candidate in matches:
            is_named = any(
                may_be_same_person(who, each)
                for each in (candidate.identity, candidate.former)
                if each
            )
            if (
                is_named
                and candidate.study
                and is_already_held(self.instances(candidate.study), file)
            ):
                return candidate
        listed_first = sorted(matches, key=lambda candidate: candidate.is_removed)
        alike = [each for each in listed_first if may_be_same_person(who, each.identity)]
        alike = [candidate for candidate in alike if candidate.identity.key == who.key] or alike
        if len({each.identity.key for each in alike}) != 1:  # Nobody fits, or two people do.
            matches.append(candidate := _Candidate(who, exam))
            return candidate
        candidate = alike[0]
        if candidate.former is None:  # After a move, a person has said who the patient is.
            candidate.identity = fill_identity(candidate.identity, who)
            candidate.exam = fill_exam(candidate.exam, exam)
        return candidate

    def _store_details(self, candidate: _Candidate) -> None:
        """Store what a later file says and the first left empty."""
        if (study := candidate.study) is None:
            return
        is_same = candidate.identity.key == study.patient.identity.key
        if not is_same or candidate.exam != study.exam:
            patient = (
                study.patient if is_same else find_or_add_patient(self._tx, candidate.identity)
            )
            studies.update_from_files(self._tx, study, patient, candidate.exam)
            candidate.study = replace(study, patient=patient, exam=candidate.exam)

    def _add_studies(self, lacking: Sequence[_Candidate]) -> list[Study]:
        if not lacking:
            return []
        # Without an ID nobody is recognised, since a name is not enough.
        keys: list[object] = [e.identity.key if e.identity.patient_id else e for e in lacking]
        matches = studies.patients_with_ids(
            self._tx, {e.identity.patient_id for e in lacking} - {""}
        )
        patients = dict[object, Patient]((each.identity.key, each) for each in reversed(matches))
        unknown: dict[object, Identity] = {}
        for key, candidate in zip(keys, lacking, strict=True):
            if key not in patients:
                unknown.setdefault(key, candidate.identity)
        added = studies.add_patients(self._tx, list(unknown.values()))
        patients.update(zip(unknown, added, strict=True))
        new = studies.add_studies(
            self._tx, [(patients[key], e.exam) for key, e in zip(keys, lacking, strict=True)]
        )
        for candidate, study in zip(lacking, new, strict=True):
            candidate.study = study
        return new


def fill_exam(known: Exam, other: Exam) -> Exam:
    """Return `known`, with the accession number and age from `other` if it has none."""
    age = other.age_years if known.age_years is None else known.age_years
    return replace(known, accession=known.accession or other.accession, age_years=age)


def _batch_image(staged: StagedFile) -> _BatchImage | None:
    incoming = staged.incoming
    if not isinstance(incoming, IncomingImage) or not (header := incoming.header):
        return None
    exam = header_exam(header, incoming.instance.pixel_hash)
    if not exam.uid:
        return None
    return _BatchImage(incoming, staged.copy, header_identity(header), exam, header.urgent)


def header_exam(header: ImageHeader, pixel_hash: str | None = None) -> Exam:
    """Return the examination that a DICOM header describes."""
    return Exam(
        # Without a UID, a file is a study of its own.
        uid=header.study_uid or header.instance_uid or pixel_hash or "",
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
    entries: Sequence[_BatchImage],
    result: ImportResult,
    reader: User | None,
    as_priors: bool,
) -> tuple[list[StagedCopy], set[str]]:
    """Add the images, and return the copies that the database refers to and the new images' UIDs.

    The copies include those that repair a damaged one.
    """
    matcher = _StudyMatcher(
        tx, [(image.identity, image.exam, image.incoming.instance) for image in entries]
    )
    result.new_studies += len(matcher.new)
    if as_priors:
        worklist.change_status(tx, [each.id for each in matcher.new], Status.UNREAD, Status.PRIOR)
    restored = _restore_resent_studies(tx, matcher, entries, result, reader)
    wanted: list[StagedCopy] = []
    latest: dict[int, Path] = {}
    for image, found in zip(entries, matcher.studies, strict=True):
        study = restored.get(found.id, found)
        held, instance = matcher.instances(study), image.incoming.instance
        if image.copy:
            instance = replace(instance, path=image.copy.path)
        result.note_study(study, image.identity, image.incoming.source)
        decision = decide_addition(held, instance)
        if decision.is_added:
            matcher.add(study, instance, in_place_of=decision.replaced)
        if image.copy and any(each.path == image.copy.path for each in matcher.instances(study)):
            wanted.append(image.copy)
        if image.copy and not decision.is_added:
            result.duplicates += 1
            continue
        if image.is_urgent and not as_priors:
            worklist.mark_urgent(tx, study.id, urgent=True)
            result.first_urgent = result.first_urgent or study.id
        if image.copy:
            result.new_images += 1
            latest[study.id] = image.incoming.source
            if study.status.has_report:
                problem = tr("this view arrived after its study's report was written")
                result.warn(study.id, image.incoming.source, problem)
    added = matcher.write_images(reader)
    for study_id in restored:
        journal.record_study(tx, study_id)
    _warn_of_conflicts(tx, latest, result)
    _match_waiting_reports(tx, matcher.new, latest, result)
    return wanted, added


def _restore_resent_studies(
    tx: Transaction,
    matcher: _StudyMatcher,
    entries: Sequence[_BatchImage],
    result: ImportResult,
    reader: User | None,
) -> dict[int, Study]:
    """Bring back each removed study that gets a new image, which must be read with the others."""
    restored: dict[int, Study] = {}
    for image, study in zip(entries, matcher.studies, strict=True):
        is_removed = study.status is Status.REMOVED and study.id not in restored
        if (
            is_removed
            and decide_addition(matcher.instances(study), image.incoming.instance).is_added
        ):
            corrections.reinstate(tx, study, corrections.SENT_AGAIN, reader)
            outbox.hold_after_reinstatement(tx, study.id)
            restored[study.id] = studies.get_study(tx, study.id)
            result.note_restored(restored[study.id], image.incoming.source)
    return restored


def _warn_of_conflicts(tx: Transaction, latest: dict[int, Path], result: ImportResult) -> None:
    for study_id in sorted(studies.ids_in_conflict(tx, latest)) if latest else ():
        for conflict in studies.conflicts_of(tx, study_id):
            result.warn(study_id, latest[study_id], tr(_CONFLICTS[conflict.kind]))


def _match_waiting_reports(
    tx: Transaction, new: Sequence[Study], latest: dict[int, Path], result: ImportResult
) -> None:
    """Check the outside reports that came before their images against the new studies."""
    waiting = outside_reports.of_study_uids(tx, [study.exam.uid for study in new]) if new else {}
    for study in new:
        result.waiting_reports.pop(study.exam.uid, None)
        is_mismatched = any(
            not is_report_of(each, study) for each in waiting.get(study.exam.uid, ())
        )
        if is_mismatched and study.id in latest:
            warn_of_patient_mismatch(study, latest[study.id], result)
