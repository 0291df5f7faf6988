"""Identifiers that two files share although they should not.

Conflicts are found by asking, never stored, so both sides show one whichever came first.
A removed study is in conflict with none.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Select, or_, select
from sqlalchemy.orm import aliased

from hrgr_db import patients
from hrgr_db.database import Transaction
from hrgr_db.records import Conflict, ConflictKind, Status, StudyKind
from hrgr_db.tables.studies import ImageRow, PatientRow, StudyRow

_MOST_NAMED = 3  # An anonymiser can give one ID to thousands.


def of_study(tx: Transaction, study_id: int) -> list[Conflict]:
    found = []
    for kind, others in _OTHER_PATIENTS.items():
        ids = tx.scalars(others.where(StudyRow.id == study_id).distinct().limit(_MOST_NAMED))
        rows = [tx.get_one(PatientRow, patient) for patient in sorted(ids)]
        found += [Conflict(kind, patients.from_row(row).identity) for row in rows]
    return found


def among(tx: Transaction, study_ids: Collection[int]) -> set[int]:
    """Those of the studies that have a conflict."""
    # The offset keeps PostgreSQL from finding every patient's conflicts again for each page.
    kinds = (others.correlate(StudyRow).offset(0) for others in _OTHER_PATIENTS.values())
    has_any = or_(*(others.exists() for others in kinds))
    return set(tx.scalars(select(StudyRow.id).where(StudyRow.id.in_(study_ids), has_any)))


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


# For the study in the enclosing query, the patients on the other side of each kind of conflict.
_OTHER_PATIENTS = {
    ConflictKind.PATIENT_ID: _sharing_patient_id(),
    ConflictKind.STUDY_UID: _sharing_study_uid(is_same_patient=False),
    ConflictKind.INSTANCE_UID: _sharing_instance_uid(),
    ConflictKind.SPLIT: _sharing_study_uid(is_same_patient=True),
    ConflictKind.ACCESSION: _sharing_accession(),
}
