"""The parts that every DICOM instance written here shares.

These are the patient, study and series modules, the file meta information, the encoding of values,
and the attributes that are copied from the study's images.
"""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any

from pydicom import config, dcmwrite
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import DataElement
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import UID, ExplicitVRLittleEndian

from hrgr_core.imaging.dicom.attributes import Attributes
from hrgr_core.imaging.dicom.header import parse_header
from hrgr_core.imaging.dicom.parsing import open_dataset
from hrgr_core.imaging.errors import silence_decoders
from hrgr_core.imaging.header import Referral
from hrgr_core.interop.identifiers import derived_uid, is_uid
from hrgr_core.interop.outgoing_report import OutgoingReport, SopReference
from hrgr_core.interop.plain_text import one_line

MANUFACTURER = "HRGR"
_SHORT_STRING, _LONG_STRING_BYTES = 16, 64
_NO_DELIMITERS = str.maketrans("^=\\", "  /")

_UTC_OFFSET = re.compile(r"[+-](0\d|1[0-4])[0-5]\d", re.ASCII)


@dataclass(frozen=True)
class SourceHeader:
    """The attributes that a new instance copies from one image of its study."""

    reference: SopReference | None
    """The image's UIDs, or None if one is missing or invalid."""
    patient_id: str
    universal_issuer: str
    person_name: str
    referrer: str
    institution: str
    study_id: str
    order_number: str
    utc_offset: str


def read_source_headers(paths: Iterable[Path], fallback_encoding: str | None) -> list[SourceHeader]:
    """Load the headers of those files that can be read."""
    silence_decoders()
    headers = []
    for path in paths:
        try:
            dataset = open_dataset(path, with_pixels=False)
        except Exception:  # pydicom fails in many ways.
            continue
        headers.append(_source_header(Attributes(dataset, fallback_encoding)))
    return headers


def read_referral(paths: Iterable[Path], fallback_encoding: str | None) -> Referral:
    """Return what those files that can be read say of the referral, without their pixels."""
    silence_decoders()
    headers = []
    for path in paths:
        with suppress(Exception):  # pydicom fails in many ways.
            headers.append(parse_header(open_dataset(path, with_pixels=False), fallback_encoding))
    return Referral.of(headers)


def new_instance(
    report: OutgoingReport, sop_class: str, sop_uid: str, modality: str, series_number: int
) -> Dataset:
    """Start an instance in the report's study. It is in UTF-8, whatever the images are in."""
    patient, study = report.patient, report.study
    # An instance in the images' own study must have their patient ID, even if that is empty.
    patient_id = patient.patient_id or ("" if study.original_uid else report.local_patient_id)
    dataset = make_dataset(
        SpecificCharacterSet="ISO_IR 192",
        SOPClassUID=sop_class,
        SOPInstanceUID=sop_uid,
        PatientName=patient.person_name,
        PatientID=patient_id,
        PatientBirthDate=format_date(patient.birth_date),
        PatientSex=patient.sex,
        StudyInstanceUID=study.uid,
        StudyDate=format_date(study.performed_on),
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
        "InstitutionName": long_string(report.letterhead.name),
        "TimezoneOffsetFromUTC": study.utc_offset,
    }
    dataset.update(make_dataset(**{keyword: value for keyword, value in optional.items() if value}))
    dataset.file_meta = file_meta(sop_class, sop_uid, ExplicitVRLittleEndian)
    return dataset


def make_dataset(**values: Any) -> Dataset:
    """Build a dataset from keywords, without validation.

    A patient's identifiers go out as they came in, and a validation warning would quote them.
    """
    dataset = Dataset()
    for keyword, value in values.items():
        element = DataElement(keyword, dictionary_VR(keyword), value, validation_mode=config.IGNORE)
        dataset.add(element)
    return dataset


def file_meta(sop_class: str, sop_uid: str, transfer_syntax: str) -> FileMetaDataset:
    """Return the file meta information of an instance that is written here."""
    header = FileMetaDataset()
    header.MediaStorageSOPClassUID = UID(sop_class)
    header.MediaStorageSOPInstanceUID = UID(sop_uid)
    header.TransferSyntaxUID = UID(transfer_syntax)
    header.ImplementationClassUID = UID(derived_uid(MANUFACTURER))
    header.ImplementationVersionName = MANUFACTURER
    return header


def encode_file(dataset: Dataset) -> bytes:
    """Return the bytes of the dataset as a DICOM file."""
    buffer = io.BytesIO()
    dcmwrite(buffer, dataset, enforce_file_format=True)
    return buffer.getvalue()


def date_and_time(report: OutgoingReport, moment: datetime) -> tuple[str, str]:
    """Return a moment as DA and TM values.

    They are in the study's zone if that is known, since one offset holds for the whole instance.
    """
    if report.study.utc_offset:
        moment = moment.astimezone(datetime.strptime(report.study.utc_offset, "%z").tzinfo)
    return format_date(moment), f"{moment:%H%M%S}"


def format_date(value: date | None) -> str:
    """Return a date as a DA value, which is empty for None."""
    return f"{value.year:04}{value:%m%d}" if value else ""


def long_string(text: str) -> str:
    """Return a text as an LO value.

    It is cut by bytes, since receivers differ on whether the limit counts bytes or characters.
    """
    whole = one_line(text).replace("\\", "/").encode()
    return whole[:_LONG_STRING_BYTES].decode(errors="ignore").strip()


def person_name(name: str) -> str:
    """Return a typed name as a PN value with one component, since its parts are not known."""
    return long_string(name.translate(_NO_DELIMITERS))[: _LONG_STRING_BYTES - 1]


def coded_concept(value: str, scheme: str, meaning: str) -> Dataset:
    """Return an item of a code sequence."""
    return make_dataset(
        CodeValue=value, CodingSchemeDesignator=scheme, CodeMeaning=long_string(meaning)
    )


def instance_reference(sop_class: str, sop_uid: str) -> Dataset:
    """Return an item that refers to one SOP instance."""
    return make_dataset(ReferencedSOPClassUID=sop_class, ReferencedSOPInstanceUID=sop_uid)


def study_references(report: OutgoingReport, instances: Iterable[SopReference]) -> list[Dataset]:
    """Return a hierarchical reference to instances of the report's study, grouped by series."""
    ordered = sorted(instances, key=lambda each: each.series_uid)
    series = [
        make_dataset(
            SeriesInstanceUID=uid,
            ReferencedSOPSequence=[instance_reference(m.sop_class_uid, m.sop_uid) for m in members],
        )
        for uid, members in groupby(ordered, key=lambda each: each.series_uid)
    ]
    return [make_dataset(StudyInstanceUID=report.study.uid, ReferencedSeriesSequence=series)]


def is_image_class(sop_class: str) -> bool:
    """Return whether a SOP class is one of the standard's image storage classes."""
    return "Image Storage" in UID(sop_class).name


def may_be_image_class(sop_class: str) -> bool:
    """Return whether a SOP class is an image class, unstated, or private, as some vendors' are."""
    return not sop_class or is_image_class(sop_class) or UID(sop_class).is_private


def _short_identifier(text: str) -> str:
    """Return an SH value, or "" if it is invalid: a shortened one could be another study's."""
    return text if len(text) <= _SHORT_STRING and "\\" not in text else ""


def _source_header(fields: Attributes) -> SourceHeader:
    uids = [fields.text(each) for each in ("SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID")]
    offset = fields.text("TimezoneOffsetFromUTC")
    qualifiers = fields.items("IssuerOfPatientIDQualifiersSequence")
    return SourceHeader(
        reference=SopReference(*uids) if all(map(is_uid, uids)) else None,
        patient_id=fields.text("PatientID"),
        universal_issuer=next((each.text("UniversalEntityID") for each in qualifiers), ""),
        person_name=fields.text("PatientName"),
        referrer=fields.text("ReferringPhysicianName").partition("\\")[0],
        institution=fields.text("InstitutionName"),
        study_id=fields.text("StudyID"),
        order_number=fields.text("PlacerOrderNumberImagingServiceRequest"),
        utc_offset=offset if _UTC_OFFSET.fullmatch(offset) else "",
    )
