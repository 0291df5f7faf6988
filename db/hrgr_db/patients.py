"""Patients. Which of them are one person is for the importer to decide."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from hrgr_db.database import Transaction
from hrgr_db.records import Identity, Patient, Status
from hrgr_db.tables.studies import PatientRow, StudyRow


def add(tx: Transaction, identity: Identity) -> Patient:
    row = PatientRow(
        external_id=identity.patient_id,
        issuer=identity.issuer,
        name=identity.name,
        birth_date=identity.birth_date,
        sex=identity.sex,
    )
    tx.add(row)
    tx.flush()
    return Patient(row.id, identity)


def with_id(tx: Transaction, patient_id: str, issuer: str) -> list[Patient]:
    query = select(PatientRow).filter_by(external_id=patient_id, issuer=issuer)
    return [from_row(row) for row in tx.scalars(query.order_by(PatientRow.id))]


def get(tx: Transaction, row_id: int) -> Patient | None:
    row = tx.get(PatientRow, row_id)
    return from_row(row) if row else None


def matching(tx: Transaction, folded_words: Sequence[str], limit: int) -> list[Patient]:
    """By the name, ID or accession number of a study that is not removed, the latest first."""
    has_words = (StudyRow.search_text.contains(word, autoescape=True) for word in folded_words)
    owners = select(StudyRow.patient_id).where(StudyRow.status != Status.REMOVED, *has_words)
    query = select(PatientRow).where(PatientRow.id.in_(owners)).order_by(PatientRow.id.desc())
    return [from_row(row) for row in tx.scalars(query.limit(limit))]


def forget_if_unused(tx: Transaction, row_id: int) -> None:
    if not tx.scalar(select(StudyRow.id).filter_by(patient_id=row_id).limit(1)):
        tx.execute(delete(PatientRow).filter_by(id=row_id))


def from_row(row: PatientRow) -> Patient:
    return Patient(row.id, Identity(row.external_id, row.issuer, row.name, row.birth_date, row.sex))
