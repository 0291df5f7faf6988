"""The patients, studies and images that one batch of DICOM files concerns."""

from collections.abc import Sequence

from hrgr_app.workflows.importing.filing import person_key
from hrgr_db import images, intake
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Study

_Key = tuple[object, ...]


class Register:
    """Finds each study, or adds it. Good only within the transaction that holds the lock."""

    def __init__(self, tx: Transaction, wanted: Sequence[tuple[Identity, Exam]]) -> None:
        self._tx = tx
        self._studies: dict[_Key, Study] = {}
        for study in intake.dicom_studies(tx, {exam.uid for _, exam in wanted}):
            self._studies.setdefault(_study_key(study.patient.identity, study.exam), study)
        known = [study.id for study in self._studies.values()]
        self._stored = images.of_studies(tx, known) if known else {}
        self._added: dict[int, list[Instance]] = {}
        lacking: dict[_Key, tuple[Identity, Exam]] = {}
        for identity, exam in wanted:
            if (key := _study_key(identity, exam)) not in self._studies:
                lacking.setdefault(key, (identity, exam))
        self.new = self._add_studies(list(lacking.values())) if lacking else []
        self._studies.update(zip(lacking, self.new, strict=True))

    def study(self, identity: Identity, exam: Exam) -> Study:
        return self._studies[_study_key(identity, exam)]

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

    def write_images(self) -> None:
        if self._added:
            intake.add_images(self._tx, self._added)

    def _add_studies(self, lacking: Sequence[tuple[Identity, Exam]]) -> list[Study]:
        # Without an ID nobody is recognised, since a name is not enough.
        keys = [
            person_key(who) if who.patient_id else _study_key(who, exam) for who, exam in lacking
        ]
        namesakes = intake.patients_with_ids(
            self._tx, {who.patient_id for who, _ in lacking} - {""}
        )
        patients = {person_key(each.identity): each for each in reversed(namesakes)}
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
    return exam.uid, *person_key(identity)
