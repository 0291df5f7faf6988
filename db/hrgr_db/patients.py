"""Patients. Which of them are one person is for the importer to decide."""

from sqlalchemy import select

from hrgr_db.database import Transaction
from hrgr_db.records import Identity, Patient
from hrgr_db.tables.studies import PatientRow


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


def from_row(row: PatientRow) -> Patient:
    return Patient(row.id, Identity(row.external_id, row.issuer, row.name, row.birth_date, row.sex))
