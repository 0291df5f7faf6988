"""The patient and the study in the terms of their original files, which other systems know."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.dicom.text import display_name
from hrgr_core.interop.identifiers import is_uid, short_id
from hrgr_core.interop.record import Examination, Subject
from hrgr_core.stored_files import is_unchanged
from hrgr_db.records import Image, Study, StudyKind

_OTHER_SPELLINGS = re.compile(r"(.+) \((.+)\)")


def describe_study(
    workspace: Workspace, study: Study, key: str, reported: Sequence[Image], encoding: str | None
) -> tuple[Subject, Examination]:
    """A report can go out even if every image file has been lost."""
    who, exam = study.patient.identity, study.exam
    patient = Subject(
        patient_id=who.patient_id,
        issuer=who.issuer,
        name=who.name,
        person_name=_as_person_name(who.name),
        birth_date=who.birth_date,
        sex=who.sex,
    )
    examination = Examination(
        key=key,
        accession=exam.accession,
        performed_on=exam.performed_on,
        performed_at=exam.performed_at,
        description=exam.description,
    )
    if study.is_moved:
        # Other systems know its UIDs, its order and its referrer as the former patient's.
        key = short_id(key, *map(str, who.key))
        is_collections = who.issuer.startswith("file:")
        return _hiding_issuer(patient) if is_collections else patient, replace(examination, key=key)
    if exam.kind is not StudyKind.DICOM:
        # A collection's patients are its own even where its files are DICOM.
        return _hiding_issuer(patient), replace(examination, label=exam.uid)

    from hrgr_core.interop.dicom.originals import read_originals

    # Another file in an image's place would lend the report its order number and its referrer.
    originals = read_originals(filter(is_unchanged, map(workspace.image_file, reported)), encoding)
    names = (each.person_name for each in originals if display_name(each.person_name) == who.name)
    issuers = (each.universal_issuer for each in originals if each.patient_id == who.patient_id)
    patient = replace(
        patient,
        person_name=next(names, patient.person_name),
        universal_issuer=next(filter(None, issuers), ""),
    )
    # An image without a Study Instance UID was filed under its own UID.
    if is_uid(exam.uid) and all(image.instance.sop_uid != exam.uid for image in reported):
        references = tuple(filter(None, (each.reference for each in originals)))
        examination = replace(examination, original_uid=exam.uid, images=references)
    for first in originals[:1]:
        examination = replace(
            examination,
            order_number=first.order_number,
            study_id=first.study_id,
            referrer=first.referrer,
            utc_offset=first.utc_offset,
        )
    return patient, examination


def _hiding_issuer(patient: Subject) -> Subject:
    """A collection's is its path, which is nobody else's business."""
    return replace(patient, issuer=patient.issuer and f"HRGR-{short_id(patient.issuer)[:11]}")


def _as_person_name(shown: str) -> str:
    """As near as it can be got back from `Wang, XiaoDong (王小东)`."""
    match = _OTHER_SPELLINGS.fullmatch(shown)
    return "=".join(group.replace(", ", "^", 1) for group in (match.groups() if match else [shown]))
