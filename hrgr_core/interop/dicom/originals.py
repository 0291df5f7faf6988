"""What a new object takes over from the images of its study."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.imaging.dicom.files import open_dataset
from hrgr_core.imaging.quiet import silence_decoders
from hrgr_core.interop.identifiers import is_uid
from hrgr_core.interop.record import ImageReference

_UTC_OFFSET = re.compile(r"[+-](0\d|1[0-4])[0-5]\d", re.ASCII)


@dataclass(frozen=True)
class Original:
    reference: ImageReference | None
    """None where a UID is missing or is none."""
    patient_id: str
    universal_issuer: str
    person_name: str
    referrer: str
    institution: str
    study_id: str
    order_number: str
    utc_offset: str


def read_originals(paths: Iterable[Path], fallback_encoding: str | None) -> list[Original]:
    """Of those files that can be read."""
    silence_decoders()
    originals = []
    for path in paths:
        try:
            dataset = open_dataset(path, with_pixels=False)
        except Exception:  # pydicom fails in many ways.
            continue
        originals.append(_original(Fields(dataset, fallback_encoding)))
    return originals


def _reference(fields: Fields) -> ImageReference | None:
    uids = [fields.text(each) for each in ("SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID")]
    return ImageReference(*uids) if all(map(is_uid, uids)) else None


def _original(fields: Fields) -> Original:
    offset = fields.text("TimezoneOffsetFromUTC")
    qualifiers = fields.items("IssuerOfPatientIDQualifiersSequence")
    return Original(
        reference=_reference(fields),
        patient_id=fields.text("PatientID"),
        universal_issuer=next((each.text("UniversalEntityID") for each in qualifiers), ""),
        person_name=fields.text("PatientName"),
        referrer=fields.text("ReferringPhysicianName").partition("\\")[0],
        institution=fields.text("InstitutionName"),
        study_id=fields.text("StudyID"),
        order_number=fields.text("PlacerOrderNumberImagingServiceRequest"),
        utc_offset=offset if _UTC_OFFSET.fullmatch(offset) else "",
    )
