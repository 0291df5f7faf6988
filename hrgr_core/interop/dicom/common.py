"""The patient, study, series and file header that every object of a report begins with."""

import io
from collections.abc import Iterable
from datetime import date, datetime
from importlib.metadata import version
from itertools import groupby
from typing import Any

from pydicom import config, dcmwrite
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import DataElement
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import UID, ExplicitVRLittleEndian

from hrgr_core.interop.identifiers import derived_uid
from hrgr_core.interop.passages import one_line
from hrgr_core.interop.record import ImageReference, OutgoingReport

MANUFACTURER = "HRGR"
_SHORT_STRING, _LONG_STRING_BYTES = 16, 64
_NO_DELIMITERS = str.maketrans("^=\\", "  /")


def item(**values: Any) -> Dataset:
    """Unchecked: a patient's identifiers go out as they came in, and a warning would quote them."""
    dataset = Dataset()
    for keyword, value in values.items():
        element = DataElement(keyword, dictionary_VR(keyword), value, validation_mode=config.IGNORE)
        dataset.add(element)
    return dataset


def new_object(
    report: OutgoingReport, sop_class: str, sop_uid: str, modality: str, series_number: int
) -> Dataset:
    """In the report's study, and in UTF-8 whatever the images are in."""
    patient, study = report.patient, report.study
    # Beside its images, an object must have their patient ID even where that is empty.
    patient_id = patient.patient_id or ("" if study.original_uid else report.local_patient_id)
    dataset = item(
        SpecificCharacterSet="ISO_IR 192",
        SOPClassUID=sop_class,
        SOPInstanceUID=sop_uid,
        PatientName=patient.person_name,
        PatientID=patient_id,
        PatientBirthDate=day(patient.birth_date),
        PatientSex=patient.sex,
        StudyInstanceUID=study.uid,
        StudyDate=day(study.performed_on),
        StudyTime=f"{study.performed_at:%H%M%S}" if study.performed_at else "",
        StudyID=_short_identifier(study.study_id),
        AccessionNumber=_short_identifier(study.accession),
        ReferringPhysicianName=study.referrer,
        Modality=modality,
        SeriesInstanceUID=report.series_uid(modality),
        SeriesNumber=series_number,
        InstanceNumber=report.version,
        Manufacturer=MANUFACTURER,
        SoftwareVersions=version("hrgr"),
    )
    optional = {
        "IssuerOfPatientID": patient.issuer,
        "StudyDescription": long_string(study.description),
        "InstitutionName": long_string(report.site.name),
        "TimezoneOffsetFromUTC": study.utc_offset,
    }
    dataset.update(item(**{keyword: value for keyword, value in optional.items() if value}))
    dataset.file_meta = file_header(sop_class, sop_uid, ExplicitVRLittleEndian)
    return dataset


def file_header(sop_class: str, sop_uid: str, transfer_syntax: str) -> FileMetaDataset:
    header = FileMetaDataset()
    header.MediaStorageSOPClassUID = UID(sop_class)
    header.MediaStorageSOPInstanceUID = UID(sop_uid)
    header.TransferSyntaxUID = UID(transfer_syntax)
    header.ImplementationClassUID = UID(derived_uid(MANUFACTURER))
    header.ImplementationVersionName = MANUFACTURER
    return header


def file_content(dataset: Dataset) -> bytes:
    buffer = io.BytesIO()
    dcmwrite(buffer, dataset, enforce_file_format=True)
    return buffer.getvalue()


def date_and_time(report: OutgoingReport, moment: datetime) -> tuple[str, str]:
    """One offset holds for every plain time in an object, so the study's own comes first."""
    if report.study.utc_offset:
        moment = moment.astimezone(datetime.strptime(report.study.utc_offset, "%z").tzinfo)
    return day(moment), f"{moment:%H%M%S}"


def day(value: date | None) -> str:
    return f"{value.year:04}{value:%m%d}" if value else ""


def _short_identifier(text: str) -> str:
    """Left out if it is not valid, since a part of it could be another study's."""
    return text if len(text) <= _SHORT_STRING and "\\" not in text else ""


def long_string(text: str) -> str:
    """Cut by bytes, since receivers differ on whether the limit counts those or characters."""
    whole = one_line(text).replace("\\", "/").encode()
    return whole[:_LONG_STRING_BYTES].decode(errors="ignore").strip()


def person_name(name: str) -> str:
    """A name that was typed as one line. Which part is the family's cannot be known."""
    return long_string(name.translate(_NO_DELIMITERS))[: _LONG_STRING_BYTES - 1]


def code(value: str, scheme: str, meaning: str) -> Dataset:
    return item(CodeValue=value, CodingSchemeDesignator=scheme, CodeMeaning=long_string(meaning))


def instance_reference(sop_class: str, sop_uid: str) -> Dataset:
    return item(ReferencedSOPClassUID=sop_class, ReferencedSOPInstanceUID=sop_uid)


def study_references(report: OutgoingReport, instances: Iterable[ImageReference]) -> list[Dataset]:
    ordered = sorted(instances, key=lambda each: each.series_uid)
    series = [
        item(
            SeriesInstanceUID=uid,
            ReferencedSOPSequence=[instance_reference(m.sop_class_uid, m.sop_uid) for m in members],
        )
        for uid, members in groupby(ordered, key=lambda each: each.series_uid)
    ]
    return [item(StudyInstanceUID=report.study.uid, ReferencedSeriesSequence=series)]
