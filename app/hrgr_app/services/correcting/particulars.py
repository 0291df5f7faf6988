"""A study's patient and order under their labels, to be compared before and after a move."""

from hrgr_core.translation import tr
from hrgr_db.records import Study


def particulars(study: Study) -> dict[str, str]:
    who, exam = study.patient.identity, study.exam
    sexes = {"F": tr("Female"), "M": tr("Male"), "O": tr("Other")}
    return {
        tr("Name"): who.name,
        tr("Patient ID"): who.patient_id,
        tr("Issuer of the ID"): who.issuer,
        tr("Born"): str(who.birth_date or ""),
        tr("Sex"): sexes.get(who.sex, ""),
        tr("Age in years"): "" if exam.age_years is None else str(int(exam.age_years)),
        tr("Accession"): exam.accession,
        tr("Indication"): " ".join(exam.indication.split()),
    }


def side_by_side(*studies: Study) -> list[tuple[str, ...]]:
    """A label and each study's value, where any of them has one. The name and ID always show."""
    columns = [particulars(study) for study in studies]
    rows = [(label, *(column[label] for column in columns)) for label in columns[0]]
    return [row for place, row in enumerate(rows) if place < 2 or any(row[1:])]
