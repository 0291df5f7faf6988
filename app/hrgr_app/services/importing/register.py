"""The patients, studies and images that one batch of DICOM files concerns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hrgr_app.services.importing.arrivals import is_among
from hrgr_app.services.importing.filing import completed, may_be_same, patient_for
from hrgr_db import audit, corrections, images, intake, studies
from hrgr_db.audit_records import Act, Deed
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Patient, Status, Study, User


@dataclass(eq=False)
class _Entry:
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


class Register:
    """Finds each file's study, or adds it. Good only within the transaction that holds the lock."""

    def __init__(self, tx: Transaction, files: Sequence[tuple[Identity, Exam, Instance]]) -> None:
        self._tx = tx
        known = intake.dicom_studies(tx, {exam.uid for _, exam, _ in files})
        self._stored = (
            images.of_studies(tx, [s.id for s in known], with_rejected=True) if known else {}
        )
        self._added: dict[int, list[Instance]] = {}
        self._by_uid: dict[str, list[_Entry]] = defaultdict(list)
        for study in known:
            former = next((each.identity for each in corrections.moves(tx, study.id)), None)
            entry = _Entry(study.patient.identity, study.exam, study, former)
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
                images.forget_unreadable(self._tx, image.id)
                self._stored[study.id].remove(image)
        kept = [each for each in self._added.get(study.id, ()) if each not in in_place_of]
        self._added[study.id] = [*kept, instance]

    def write_images(self, by: User | None = None) -> set[str]:
        """Return the SOP Instance UIDs of those that were added."""
        if self._added:
            intake.add_images(self._tx, self._added)
            added = self._added.items()
            deeds = [Deed(Act.IMPORTED, study, f"images={len(new)}") for study, new in added]
            audit.record_all(self._tx, deeds, by)
        return {each.sop_uid for new in self._added.values() for each in new}

    def _entry_for(self, who: Identity, exam: Exam, file: Instance) -> _Entry:
        """A study that was moved away from `who` takes only its own files.

        A new one may really be that patient's, filmed under the same order, and must be seen.
        """
        namesakes = self._by_uid[exam.uid]
        for entry in namesakes:
            is_named = any(
                may_be_same(who, each) for each in (entry.identity, entry.former) if each
            )
            if is_named and entry.study and is_among(self.instances(entry.study), file):
                return entry
        listed_first = sorted(namesakes, key=lambda entry: entry.is_removed)
        alike = [entry for entry in listed_first if may_be_same(who, entry.identity)]
        alike = [entry for entry in alike if entry.identity.key == who.key] or alike
        if len({entry.identity.key for entry in alike}) != 1:  # Nobody fits, or two people do.
            namesakes.append(entry := _Entry(who, exam))
            return entry
        entry = alike[0]
        if entry.former is None:  # After a move, a person has said who the patient is.
            entry.identity, entry.exam = (
                completed(entry.identity, who),
                _completed(entry.exam, exam),
            )
        return entry

    def _store_details(self, entry: _Entry) -> None:
        """Store what a later view says and the first left empty."""
        if (study := entry.study) is None:
            return
        is_same = entry.identity.key == study.patient.identity.key
        if not is_same or entry.exam != study.exam:
            patient = study.patient if is_same else patient_for(self._tx, entry.identity)
            studies.respell(self._tx, study, patient, entry.exam)
            entry.study = replace(study, patient=patient, exam=entry.exam)

    def _add_studies(self, lacking: Sequence[_Entry]) -> list[Study]:
        if not lacking:
            return []
        # Without an ID nobody is recognised, since a name is not enough.
        keys: list[object] = [e.identity.key if e.identity.patient_id else e for e in lacking]
        namesakes = intake.patients_with_ids(
            self._tx, {e.identity.patient_id for e in lacking} - {""}
        )
        patients = dict[object, Patient]((each.identity.key, each) for each in reversed(namesakes))
        strangers: dict[object, Identity] = {}
        for key, entry in zip(keys, lacking, strict=True):
            if key not in patients:
                strangers.setdefault(key, entry.identity)
        added = intake.add_patients(self._tx, list(strangers.values()))
        patients.update(zip(strangers, added, strict=True))
        new = intake.add_studies(
            self._tx, [(patients[key], e.exam) for key, e in zip(keys, lacking, strict=True)]
        )
        for entry, study in zip(lacking, new, strict=True):
            entry.study = study
        return new


def _completed(known: Exam, other: Exam) -> Exam:
    age = other.age_years if known.age_years is None else known.age_years
    return replace(known, accession=known.accession or other.accession, age_years=age)
