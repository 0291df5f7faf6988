"""A moved study's files still name another patient. What is read from them is put right here."""

from dataclasses import replace
from typing import TYPE_CHECKING

from hrgr_core.drafts import Draft, DraftWarning, WarningKind
from hrgr_core.model.manifest import MIN_AGE
from hrgr_core.translation import mark
from hrgr_db.records import Exam, Study

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Radiograph


def picture_as_filed(picture: "Radiograph", study: Study) -> "Radiograph":
    if not study.is_moved:
        return picture
    who, exam = study.patient.identity, study.exam
    header = replace(
        picture.header,
        patient_id=who.patient_id,
        issuer=who.issuer,
        patient_name=who.name,
        birth_date=who.birth_date,
        sex=who.sex,
        age_years=exam.age_years,
        accession=exam.accession,
        indication=exam.indication,
    )
    return replace(picture, header=header)


def draft_as_filed(draft: Draft, study: Study) -> Draft:
    """The model goes by the age in the files. If either age is a child's, there is no draft."""
    if not study.is_moved:
        return draft
    if is_of_child(study.exam):
        why = mark("No draft: the model was trained on adults, and the patient is under {}.")
    elif any(warning.kind is WarningKind.CHILD for warning in draft.warnings):
        why = mark("No draft: this study was moved, and its files give an age under {}.")
    else:
        return draft
    warning = DraftWarning(WarningKind.CHILD, why.format(MIN_AGE))
    return Draft(draft.model, views=draft.views, warnings=(warning,), language=draft.language)


def is_of_child(exam: Exam) -> bool:
    return exam.age_years is not None and exam.age_years < MIN_AGE
