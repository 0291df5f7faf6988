"""The patients, studies and images that one batch of DICOM files concerns."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from hrgr_app.workflows.importing.arrivals import is_among
from hrgr_db import audit, corrections, images, intake
from hrgr_db.audit_records import Act, Deed
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Status, Study, User

_Key = tuple[object, ...]


class Register:
    """Finds each study, or adds it. Good only within the transaction that holds the lock."""

    def __init__(
        self,
        tx: Transaction,
        wanted: Sequence[tuple[Identity, Exam]],
        files: Sequence[Instance] = (),
    ) -> None:
        """`files` has the file of each that is wanted."""
        self._tx = tx
        self._studies: dict[_Key, Study] = {}
        self._once_filed: dict[_Key, list[Study]] = defaultdict(list)
        known = intake.dicom_studies(tx, {exam.uid for _, exam in wanted})
        for study in known:
            self._note(study)
        self._stored = images.of_studies(tx, [study.id for study in known]) if known else {}
        self._added: dict[int, list[Instance]] = {}
        lacking: dict[_Key, tuple[Identity, Exam]] = {}
        for (identity, exam), file in zip_longest(wanted, files):
            key = _study_key(identity, exam)
            if key not in self._studies and not self._holder(key, file):
                lacking.setdefault(key, (identity, exam))
        self.new = self._add_studies(list(lacking.values())) if lacking else []
        self._studies.update(zip(lacking, self.new, strict=True))

    def study(self, identity: Identity, exam: Exam, file: Instance | None = None) -> Study:
        """A study that was removed, or moved away from `identity`, takes only its own files.

        A new one may really be that patient's, filmed under the same order, and must be seen.
        """
        key = _study_key(identity, exam)
        return self._holder(key, file) or self._studies[key]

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

    def write_images(self, by: User | None = None) -> None:
        if self._added:
            intake.add_images(self._tx, self._added)
            added = self._added.items()
            deeds = [Deed(Act.IMPORTED, study, f"images={len(new)}") for study, new in added]
            audit.record_all(self._tx, deeds, by)

    def _note(self, study: Study) -> None:
        key = _study_key(study.patient.identity, study.exam)
        if study.status is not Status.REMOVED:
            self._studies.setdefault(key, study)
        self._once_filed[key].append(study)
        for first in corrections.moves(self._tx, study.id)[:1] if study.is_moved else ():
            self._once_filed[_study_key(first.identity, study.exam)].append(study)

    def _holder(self, key: _Key, file: Instance | None) -> Study | None:
        for study in self._once_filed.get(key, ()):
            if file and is_among(self.instances(study), file):
                return study
        return None

    def _add_studies(self, lacking: Sequence[tuple[Identity, Exam]]) -> list[Study]:
        # Without an ID nobody is recognised, since a name is not enough.
        keys = [who.key if who.patient_id else _study_key(who, exam) for who, exam in lacking]
        namesakes = intake.patients_with_ids(
            self._tx, {who.patient_id for who, _ in lacking} - {""}
        )
        patients = {each.identity.key: each for each in reversed(namesakes)}
        strangers: dict[_Key, Identity] = {}
        for key, (who, _) in zip(keys, lacking, strict=True):
            if key not in patients:
                strangers.setdefault(key, who)
        added = intake.add_patients(self._tx, list(strangers.values()))
        patients.update(zip(strangers, added, strict=True))
        exams = (exam for _, exam in lacking)
        return intake.add_studies(
            self._tx, list(zip(map(patients.__getitem__, keys), exams, strict=True))
        )


def _study_key(identity: Identity, exam: Exam) -> _Key:
    return exam.uid, *identity.key
