"""Patients, studies and images by the batch. Row by row, they would set an import's pace."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, cast

from sqlalchemy import Table, bindparam, insert, select, update

from hrgr_db import patients, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Patient, Status, Study, StudyKind
from hrgr_db.tables.studies import ImageRow, PatientRow, StudyRow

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


def dicom_studies(tx: Transaction, uids: Collection[str]) -> list[Study]:
    return [studies.from_row(row) for row in tx.scalars(_DICOM_STUDIES, {"uids": list(uids)})]


def patients_with_ids(tx: Transaction, patient_ids: Collection[str]) -> list[Patient]:
    """Whoever issued them."""
    rows = tx.scalars(_PATIENTS_WITH_IDS, {"ids": list(patient_ids)})
    return [patients.from_row(row) for row in rows]


def add_patients(tx: Transaction, identities: Sequence[Identity]) -> list[Patient]:
    rows = [dict(vars(identity)) for identity in identities]
    for row in rows:
        row["external_id"] = row.pop("patient_id")
    return list(map(Patient, _insert(tx, _PATIENTS, rows), identities))


def add_studies(tx: Transaction, new: Sequence[tuple[Patient, Exam]]) -> list[Study]:
    ids = _insert(tx, _STUDIES, [studies.description(patient, exam) for patient, exam in new])
    return [
        Study(study_id, patient, exam, Status.UNREAD, 0, 0, has_late_view=False, is_urgent=False)
        for study_id, (patient, exam) in zip(ids, new, strict=True)
    ]


def add_images(tx: Transaction, by_study: Mapping[int, Sequence[Instance]]) -> None:
    """As `images.add` does for one."""
    rows = [{"study_id": study, **vars(each)} for study, new in by_study.items() for each in new]
    tx.connection().execute(insert(_IMAGES), rows)
    changes = [
        {"study": study, "readable": sum(each.path is not None for each in new)}
        for study, new in by_study.items()
    ]
    tx.connection().execute(_NEW_VIEWS, changes)
    tx.expire_all()


def _insert(tx: Transaction, table: Table, rows: list[dict[str, Any]]) -> list[int]:
    query = insert(table).returning(table.c.id, sort_by_parameter_order=True)
    return list(tx.connection().scalars(query, rows)) if rows else []
