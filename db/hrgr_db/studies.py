"""Patients, their studies and images, and conflicts between their identifiers.

Which patients are one person is for the importer to decide. Conflicts are found by query and never
stored, so both sides show one, whichever arrived first. Lists of studies are in `worklist`.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any, cast

from sqlalchemy import (
    Select,
    Table,
    bindparam,
    delete,
    insert,
    literal,
    or_,
    select,
    union_all,
    update,
)
from sqlalchemy.orm import aliased

from hrgr_core.imaging.views import View
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import (
    Exam,
    Identity,
    Image,
    Instance,
    Patient,
    Status,
    Study,
    StudyKind,
    ViewBasis,
)
from hrgr_db.tables.studies import ImageRow, OtherObjectRow, PatientRow, StudyRow

_HANGING_ORDER = (View.FRONTAL, View.LATERAL, View.UNKNOWN)
_PATIENTS, _STUDIES, _IMAGES = (
    cast(Table, row.__table__) for row in (PatientRow, StudyRow, ImageRow)
)
_DICOM_STUDIES = (
    select(StudyRow)
    .where(StudyRow.uid.in_(bindparam("uids", expanding=True)), StudyRow.kind == StudyKind.DICOM)
    .order_by(StudyRow.id)
)
_PATIENTS_WITH_IDS = (
    select(PatientRow)
    .where(PatientRow.external_id.in_(bindparam("ids", expanding=True)))
    .order_by(PatientRow.id)
)
_NEW_VIEWS = (
    update(_STUDIES)
    .where(_STUDIES.c.id == bindparam("study"))
    .values(
        image_revision=_STUDIES.c.image_revision + bindparam("readable"),
        is_rated=False,
        abnormality=None,
    )
)
_MAX_CONFLICTS_NAMED = 3  # An anonymiser can give one ID to thousands.


def add_patient(tx: Transaction, identity: Identity) -> Patient:
    """Store a new patient, and return them."""
    return add_patients(tx, [identity])[0]


class ConflictKind(StrEnum):
    """Which identifier two studies share although they should not."""

    PATIENT_ID = "patient_id"
    """One patient ID with two names or birth dates."""
    STUDY_UID = "study_uid"
    """One Study Instance UID under two patients."""
    INSTANCE_UID = "instance_uid"
    """One SOP Instance UID on two pictures, or in two studies."""
    SPLIT = "split"
    """One Study Instance UID on two studies of one patient, as after a correction."""
    ACCESSION = "accession"
    """One accession number on two studies, even if they are the same patient's."""


@dataclass(frozen=True)
class Conflict:
    """A study's conflict with another study or patient."""

    kind: ConflictKind
    other: Identity
    """The patient on the other side of the conflict."""

    def puts_in_doubt(self, study: Study) -> bool:
        """Return whether the conflict raises doubt about whose study this is.

        Two images or studies of the same patient under one UID do not.
        """
        may_be_own = self.kind in (ConflictKind.INSTANCE_UID, ConflictKind.SPLIT)
        return not may_be_own or self.other != study.patient.identity


def get_study(tx: Transaction, study_id: int) -> Study:
    """Return the study with this id."""
    return study_from_row(tx.get_one(StudyRow, study_id))


def with_uid(tx: Transaction, uid: str, kind: StudyKind) -> list[Study]:
    """Return the studies with this UID and kind, in order of arrival."""
    query = select(StudyRow).filter_by(uid=uid, kind=kind).order_by(StudyRow.id)
    return [study_from_row(row) for row in tx.scalars(query)]


def with_accession(tx: Transaction, accession: str) -> list[Study]:
    """Return the studies that have this accession number, without the removed ones."""
    query = select(StudyRow).filter_by(accession=accession).where(StudyRow.status != Status.REMOVED)
    return [study_from_row(row) for row in tx.scalars(query)]


def dicom_studies(tx: Transaction, uids: Collection[str]) -> list[Study]:
    """Return the DICOM studies that have any of these UIDs, in order of arrival."""
    return [study_from_row(row) for row in tx.scalars(_DICOM_STUDIES, {"uids": list(uids)})]


def with_pixels(tx: Transaction, pixel_hash: str) -> list[Study]:
    """Return the studies that have an image with these pixels."""
    holders = select(ImageRow.study_id).filter_by(pixel_hash=pixel_hash)
    query = select(StudyRow).where(StudyRow.id.in_(holders)).order_by(StudyRow.id)
    return [study_from_row(row) for row in tx.scalars(query)]


def of_patient(tx: Transaction, patient_id: int) -> list[Study]:
    """Return a patient's studies in order of arrival, without the removed ones."""
    query = select(StudyRow).filter_by(patient_id=patient_id).order_by(StudyRow.id)
    return [
        study_from_row(row) for row in tx.scalars(query.where(StudyRow.status != Status.REMOVED))
    ]


def priors_of(tx: Transaction, study: Study) -> list[Study]:
    """Return the patient's earlier studies, the newest first.

    A study whose date or time leaves the order in doubt is left out.
    """
    day, moment = study.exam.performed_on, study.exam.performed_at
    if day is None:
        return []
    earlier = StudyRow.performed_on < day
    if moment is not None:
        earlier |= (StudyRow.performed_on == day) & (StudyRow.performed_at < moment)
    query = (
        select(StudyRow)
        .where(StudyRow.patient_id == study.patient.id, earlier)
        .where(StudyRow.status != Status.REMOVED)
        .order_by(StudyRow.performed_on.desc(), StudyRow.performed_at.desc().nulls_last())
    )
    return [study_from_row(row) for row in tx.scalars(query.order_by(StudyRow.id.desc()))]


def signed_study_ids(tx: Transaction) -> list[int]:
    """Return the ids of all signed studies."""
    query = select(StudyRow.id).filter_by(status=Status.SIGNED).order_by(StudyRow.id)
    return list(tx.scalars(query))


def received_at(tx: Transaction, study_id: int) -> datetime:
    """Return when the study arrived in the workspace."""
    return tx.get_one(StudyRow, study_id).received_at


def add_study(
    tx: Transaction, patient: Patient, exam: Exam, received_at: datetime | None = None
) -> Study:
    """Store a new study, and return it."""
    row = StudyRow(**study_columns(patient, exam), received_at=received_at or now())
    tx.add(row)
    tx.flush()
    return study_from_row(row)


def add_studies(tx: Transaction, new: Sequence[tuple[Patient, Exam]]) -> list[Study]:
    """Store new studies in one statement. Row by row, this would slow an import."""
    ids = _insert(tx, _STUDIES, [study_columns(patient, exam) for patient, exam in new])
    return [
        Study(study_id, patient, exam, Status.UNREAD, 0, 0, has_late_view=False, is_urgent=False)
        for study_id, (patient, exam) in zip(ids, new, strict=True)
    ]


def update_from_files(tx: Transaction, study: Study, patient: Patient, exam: Exam) -> None:
    """Store the patient and exam that the study's files give when decoded again.

    The former patient is deleted if this leaves them without studies.
    """
    values = study_columns(patient, exam)
    tx.execute(update(StudyRow).filter_by(id=study.id).values(**values, triaged_at=now()))
    delete_patient_if_unused(tx, study.patient.id)


def get_patient(tx: Transaction, row_id: int) -> Patient | None:
    """Return the patient with this row id, if there is one."""
    row = tx.get(PatientRow, row_id)
    return _patient(row) if row else None


def patients_with_id(tx: Transaction, patient_id: str, issuer: str) -> list[Patient]:
    """Return the patients who have this ID from this issuer."""
    query = select(PatientRow).filter_by(external_id=patient_id, issuer=issuer)
    return [_patient(row) for row in tx.scalars(query.order_by(PatientRow.id))]


def patients_with_ids(tx: Transaction, patient_ids: Collection[str]) -> list[Patient]:
    """Return the patients who have any of these IDs, whoever issued them."""
    rows = tx.scalars(_PATIENTS_WITH_IDS, {"ids": list(patient_ids)})
    return [_patient(row) for row in rows]


def search_patients(tx: Transaction, folded_words: Sequence[str], limit: int) -> list[Patient]:
    """Find patients by name, ID or accession number, the newest first.

    Only studies that are not removed count. The words must have been through `fold`.
    """
    has_words = (StudyRow.search_text.contains(word, autoescape=True) for word in folded_words)
    owners = select(StudyRow.patient_id).where(StudyRow.status != Status.REMOVED, *has_words)
    query = select(PatientRow).where(PatientRow.id.in_(owners)).order_by(PatientRow.id.desc())
    return [_patient(row) for row in tx.scalars(query.limit(limit))]


def add_patients(tx: Transaction, identities: Sequence[Identity]) -> list[Patient]:
    """Store new patients in one statement."""
    rows = [dict(vars(identity)) for identity in identities]
    for row in rows:
        row["external_id"] = row.pop("patient_id")
    return list(map(Patient, _insert(tx, _PATIENTS, rows), identities))


def delete_patient_if_unused(tx: Transaction, row_id: int) -> None:
    """Delete the patient if they have no study."""
    if not tx.scalar(select(StudyRow.id).filter_by(patient_id=row_id).limit(1)):
        tx.execute(delete(PatientRow).filter_by(id=row_id))


def images_of(tx: Transaction, study_id: int, *, with_rejected: bool = False) -> list[Image]:
    """Return a study's images in hanging order, including those that could not be read."""
    return images_by_study(tx, [study_id], with_rejected=with_rejected)[study_id]


def images_by_study(
    tx: Transaction, study_ids: Collection[int], *, with_rejected: bool = False
) -> dict[int, list[Image]]:
    """Return each study's images in hanging order: frontal, then lateral."""
    query = select(ImageRow).where(ImageRow.study_id.in_(study_ids))
    rows = tx.scalars(query if with_rejected else query.where(ImageRow.rejection.is_(None)))
    found: dict[int, list[Image]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (_HANGING_ORDER.index(row.view), row.id)):
        found[row.study_id].append(_image(row))
    return found


def reported_images(tx: Transaction, study_id: int) -> list[Image]:
    """Return the readable images that the report covers: none that is late or rejected."""
    every = images_of(tx, study_id, with_rejected=True)
    readable = [image for image in every if image.instance.path]
    study = tx.get_one(StudyRow, study_id)
    reported = study.reported_image_revision
    late = 0 if reported is None else study.image_revision - reported
    earliest = sorted(image.id for image in readable)[: len(readable) - late]
    return [image for image in readable if image.id in earliest and not image.instance.rejection]


def images_change_token(tx: Transaction) -> tuple[object, ...]:
    """Return a value that changes whenever an image arrives.

    It includes the path, since an image that replaces an unreadable one can take its id.
    """
    newest = select(ImageRow.id, ImageRow.path).order_by(ImageRow.id.desc()).limit(1)
    return tuple(tx.execute(newest).first() or ())


def add_image(tx: Transaction, study_id: int, instance: Instance) -> None:
    """Store an image. A readable one raises the image revision, and any clears the rating."""
    tx.add(ImageRow(study_id=study_id, **asdict(instance)))
    revision = StudyRow.image_revision + int(instance.path is not None)
    arrival = update(StudyRow).values(image_revision=revision, is_rated=False, abnormality=None)
    tx.execute(arrival.filter_by(id=study_id))


def add_images(tx: Transaction, by_study: Mapping[int, Sequence[Instance]]) -> None:
    """Do what `add_image` does, for many images in two statements."""
    rows = [{"study_id": study, **vars(each)} for study, new in by_study.items() for each in new]
    tx.connection().execute(insert(_IMAGES), rows)
    changes = [
        {"study": study, "readable": sum(each.path is not None for each in new)}
        for study, new in by_study.items()
    ]
    tx.connection().execute(_NEW_VIEWS, changes)
    tx.expire_all()


def delete_unreadable_image(tx: Transaction, image_id: int) -> None:
    """Delete an image's row, but only if it has no file."""
    tx.execute(delete(ImageRow).filter_by(id=image_id, path=None))


def choose_view(tx: Transaction, image_id: int, view: View) -> None:
    """Store the view that a user has chosen for an image."""
    tx.execute(update(ImageRow).filter_by(id=image_id).values(view=view, view_basis=ViewBasis.USER))


def guess_view(tx: Transaction, image_id: int, view: View) -> None:
    """Store the view that the model has guessed, but only if the view is unknown."""
    unknown = update(ImageRow).filter_by(id=image_id, view=View.UNKNOWN)
    tx.execute(unknown.values(view=view, view_basis=ViewBasis.GUESS))


def add_other_object(tx: Transaction, study_uid: str, path: str) -> bool:
    """Record a DICOM file that is kept but never shown, and return whether it is new.

    Dose reports and rejection notes are such files. `path` is relative to the workspace.
    """
    is_new = tx.scalar(select(OtherObjectRow.id).filter_by(path=path).limit(1)) is None
    if is_new:
        tx.add(OtherObjectRow(study_uid=study_uid, path=path))
    return is_new


def conflicts_of(tx: Transaction, study_id: int) -> list[Conflict]:
    """Return a study's conflicts. Nothing is in conflict with a removed study."""
    kinds, rows = list(_OTHER_PATIENTS), tx.execute(_CONFLICTS, {"study": study_id})
    return [Conflict(kinds[kind], _patient(other).identity) for kind, other in rows]


def ids_in_conflict(tx: Transaction, study_ids: Collection[int]) -> set[int]:
    """Return those of the studies that have a conflict."""
    # The offset keeps PostgreSQL from finding every patient's conflicts again for each page.
    kinds = (others.correlate(StudyRow).offset(0) for others in _OTHER_PATIENTS.values())
    has_any = or_(*(others.exists() for others in kinds))
    return set(tx.scalars(select(StudyRow.id).where(StudyRow.id.in_(study_ids), has_any)))


def fold(text: str) -> str:
    """Remove case, accents and character width, which databases do not ignore alike."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def search_text(who: Identity, exam: Exam) -> str:
    """Return the text by which a search finds the study.

    `hrgr check` compares it with the stored text, so changing it needs a migration.
    """
    # A DICOM UID is left out: it holds nearly every short number that one might search for.
    label = "" if exam.kind is StudyKind.DICOM else exam.uid
    # The name also goes in without its gaps, as Chinese and Japanese names are typed.
    unspaced = "".join(character for character in who.name if character not in " ,^")
    searched = (who.name, unspaced, who.patient_id, exam.accession, label)
    return fold(" ".join(searched)).replace("\0", " ")  # SQLite would search no further.


def study_columns(patient: Patient, exam: Exam) -> dict[str, Any]:
    """Return the values of the columns that a study's files decide."""
    searched = search_text(patient.identity, exam)
    return {"patient_id": patient.id, "search_text": searched, **vars(exam)}


def study_from_row(row: StudyRow) -> Study:
    """Convert a row to its record."""
    return Study(
        id=row.id,
        patient=_patient(row.patient),
        exam=Exam(**{field.name: getattr(row, field.name) for field in fields(Exam)}),
        status=row.status,
        image_revision=row.image_revision,
        report_revision=row.report_revision,
        has_late_view=row.reported_image_revision not in (None, row.image_revision),
        is_urgent=row.urgent,
        is_moved=row.is_moved,
        is_sent_again=row.is_sent_again,
        rejection=row.rejection,
        is_signed_on_rejected=row.is_signed_on_rejected,
    )


def _patient(row: PatientRow) -> Patient:
    return Patient(row.id, Identity(row.external_id, row.issuer, row.name, row.birth_date, row.sex))


def _image(row: ImageRow) -> Image:
    file = (row.file_name, row.sop_uid, row.path, row.pixel_hash, row.problem)
    instance = Instance(*file, row.view, row.view_basis, row.rejection)
    return Image(row.id, row.study_id, instance)


def _insert(tx: Transaction, table: Table, rows: list[dict[str, Any]]) -> list[int]:
    query = insert(table).returning(table.c.id, sort_by_parameter_order=True)
    return list(tx.connection().scalars(query, rows)) if rows else []


def _sharing_patient_id() -> Select[Any]:
    own, other, other_study = aliased(PatientRow), aliased(PatientRow), aliased(StudyRow)
    studies = select(other_study.id).where(other_study.patient_id == other.id)
    return select(other.id).where(
        own.id == StudyRow.patient_id,
        own.external_id != "",
        other.external_id == own.external_id,
        other.issuer == own.issuer,
        other.id != own.id,
        studies.where(other_study.status != Status.REMOVED).correlate(other).exists(),
    )


def _sharing_study_uid(*, is_same_patient: bool) -> Select[Any]:
    other = aliased(StudyRow)
    # As a difference, or SQLite would walk the patient's studies in place of the UID's index.
    is_same = other.patient_id - StudyRow.patient_id == 0
    return select(other.patient_id).where(
        StudyRow.kind == StudyKind.DICOM,
        other.kind == StudyKind.DICOM,
        other.uid == StudyRow.uid,
        other.id != StudyRow.id,
        is_same if is_same_patient else ~is_same,
        other.status != Status.REMOVED,
    )


def _sharing_instance_uid() -> Select[Any]:
    own, other, other_study = aliased(ImageRow), aliased(ImageRow), aliased(StudyRow)
    return select(other_study.patient_id).where(
        own.study_id == StudyRow.id,
        own.sop_uid != "",
        other.sop_uid == own.sop_uid,
        other.id != own.id,
        own.rejection.is_(None),
        other.rejection.is_(None),
        other_study.id == other.study_id,
        other_study.status != Status.REMOVED,
    )


def _sharing_accession() -> Select[Any]:
    other = aliased(StudyRow)
    return select(other.patient_id).where(
        StudyRow.accession != "",
        other.accession == StudyRow.accession,
        other.uid != StudyRow.uid,  # With one UID, they are in another kind of conflict.
        other.status != Status.REMOVED,
    )


_OTHER_PATIENTS = {
    ConflictKind.PATIENT_ID: _sharing_patient_id(),
    ConflictKind.STUDY_UID: _sharing_study_uid(is_same_patient=False),
    ConflictKind.INSTANCE_UID: _sharing_instance_uid(),
    ConflictKind.SPLIT: _sharing_study_uid(is_same_patient=True),
    ConflictKind.ACCESSION: _sharing_accession(),
}
"""For each kind of conflict, the patients on the other side of the enclosing query's study."""


def _conflicts_query() -> Select[Any, PatientRow]:
    """Select a study's conflicts: the kind's place in `_OTHER_PATIENTS`, and the other patient."""
    of_each_kind = []
    for place, others in enumerate(_OTHER_PATIENTS.values()):
        of_study = others.where(StudyRow.id == bindparam("study"))
        named = of_study.distinct().limit(_MAX_CONFLICTS_NAMED).subquery()
        of_each_kind.append(select(literal(place).label("kind"), named.c[0].label("patient")))
    found = union_all(*of_each_kind).subquery()
    query = select(found.c.kind, PatientRow).join(PatientRow, PatientRow.id == found.c.patient)
    return query.order_by(found.c.kind, found.c.patient)


_CONFLICTS = _conflicts_query()
