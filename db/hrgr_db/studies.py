"""Studies, one at a time. Lists of them are in `worklist`."""

import unicodedata
from dataclasses import fields
from datetime import datetime
from typing import Any

from sqlalchemy import select, update

from hrgr_db import patients
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Patient, Status, Study, StudyKind
from hrgr_db.tables.studies import ImageRow, StudyRow


def add(
    tx: Transaction, patient: Patient, exam: Exam, received_at: datetime | None = None
) -> Study:
    row = StudyRow(**description(patient, exam), received_at=received_at or now())
    tx.add(row)
    tx.flush()
    return from_row(row)


def respell(tx: Transaction, study: Study, patient: Patient, exam: Exam) -> None:
    """Store a better reading of the same files. A patient left without studies goes."""
    values = description(patient, exam)
    tx.execute(update(StudyRow).filter_by(id=study.id).values(**values, triaged_at=now()))
    patients.forget_if_unused(tx, study.patient.id)


def get(tx: Transaction, study_id: int) -> Study:
    return from_row(tx.get_one(StudyRow, study_id))


def with_uid(tx: Transaction, uid: str, kind: StudyKind) -> list[Study]:
    query = select(StudyRow).filter_by(uid=uid, kind=kind).order_by(StudyRow.id)
    return [from_row(row) for row in tx.scalars(query)]


def with_pixels(tx: Transaction, pixel_hash: str) -> list[Study]:
    holders = select(ImageRow.study_id).filter_by(pixel_hash=pixel_hash)
    query = select(StudyRow).where(StudyRow.id.in_(holders)).order_by(StudyRow.id)
    return [from_row(row) for row in tx.scalars(query)]


def of_patient(tx: Transaction, patient_id: int) -> list[Study]:
    """In order of arrival, without those that were removed."""
    query = select(StudyRow).filter_by(patient_id=patient_id).order_by(StudyRow.id)
    return [from_row(row) for row in tx.scalars(query.where(StudyRow.status != Status.REMOVED))]


def fold(text: str) -> str:
    """Without case, accents or width, which databases do not ignore alike."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def from_row(row: StudyRow) -> Study:
    return Study(
        id=row.id,
        patient=patients.from_row(row.patient),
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


def description(patient: Patient, exam: Exam) -> dict[str, Any]:
    """The columns that a study's files decide."""
    searched = search_text(patient.identity, exam)
    return {"patient_id": patient.id, "search_text": searched, **vars(exam)}


def search_text(who: Identity, exam: Exam) -> str:
    """`hrgr check` compares it with what is stored, so a change of this needs a migration."""
    # A DICOM UID is left out: it holds nearly every short number that one might search for.
    label = "" if exam.kind is StudyKind.DICOM else exam.uid
    # The name also goes in without its gaps, as Chinese and Japanese names are typed.
    unspaced = "".join(character for character in who.name if character not in " ,^")
    searched = (who.name, unspaced, who.patient_id, exam.accession, label)
    return fold(" ".join(searched)).replace("\0", " ")  # SQLite would search no further.
