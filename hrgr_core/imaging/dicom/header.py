"""Building an ImageHeader from DICOM attributes."""

import math
import re
from datetime import date

from pydicom import uid
from pydicom.dataset import Dataset

from hrgr_core.imaging.dicom.attributes import Attributes, display_name
from hrgr_core.imaging.header import ImageHeader, PixelSpacing, age_on
from hrgr_core.imaging.views import (
    ImageKind,
    View,
    ViewSource,
    mentions_portable,
    parse_erect,
    parse_image_kind,
    parse_projection,
    parse_view,
)

_AGE = re.compile(r"(\d{1,3}) ?([DWMY]?)", re.IGNORECASE)
_UNITS_IN_A_YEAR = {"D": 365.25, "W": 365.25 / 7, "M": 12, "Y": 1, "": 1}
_MAX_AGE = 130
_URGENT = {"STAT", "HIGH", "URGENT"}
_SLICE_MODALITIES = {"CT", "MR", "PT", "NM", "US"}
_MAX_ASPECT = 10
_ORIENTATION = re.compile(r"([LRAPHF]{1,3}) ?\\ ?([LRAPHF]{1,3})")

# From the most specific to the image, to the least. The study's description is not among them:
# "CHEST PA" there is often on the lateral too.
_IMAGE_DESCRIPTIONS = (
    "SeriesDescription",
    "AcquisitionDeviceProcessingDescription",
    "ProtocolName",
)
_PROCESSING_DESCRIPTIONS = (
    "SeriesDescription",
    "AcquisitionDeviceProcessingDescription",
    "DerivationDescription",
)
_REFERRERS = ("ReferringPhysicianName", "RequestingPhysician")
_REFERRER_DETAILS = (
    "ReferringPhysicianIdentificationSequence",
    "RequestingPhysicianIdentificationSequence",
)
_TELEPHONES = (
    "ReferringPhysicianTelephoneNumbers",
    "PersonTelephoneNumbers",
    "OrderCallbackPhoneNumber",
)
_LOCATIONS = ("CurrentPatientLocation", "RequestingService")
_REASONS = (
    "ReasonForStudy",
    "ReasonForTheRequestedProcedure",
    "ReasonForTheImagingServiceRequest",
    "ReasonForVisit",
    "AdmittingDiagnosesDescription",
    "AdditionalPatientHistory",
)
# DICOM's context group 4010, by SNOMED CT code and by the older SNOMED RT one.
_VIEW_CODES = {
    **dict.fromkeys(("272479007", "R-10214"), "PA"),
    **dict.fromkeys(("399348003", "R-10206"), "AP"),
    **dict.fromkeys(("399033003", "R-10202"), "frontal"),
    **dict.fromkeys(("399067008", "R-102CD"), "lateral"),
    **dict.fromkeys(("399173006", "R-10236"), "left lateral"),
    **dict.fromkeys(("399198007", "R-10232"), "right lateral"),
}
# Context group 19: the patient's orientation with respect to gravity.
_POSTURE_CODES = {
    **dict.fromkeys(("C86043", "F-10440"), "erect"),
    **dict.fromkeys(("102538003", "F-10450"), "recumbent"),
    **dict.fromkeys(("102539006", "F-10460"), "semi-erect"),
}
_LYING_POSITION = re.compile(r"[HFLRAP]F(?:S|P|D[LR])")  # Such as HFS: head first, supine.
_FOR_PROCESSING_CLASSES = {
    uid.DigitalXRayImageStorageForProcessing,
    uid.DigitalMammographyXRayImageStorageForProcessing,
    uid.DigitalIntraOralXRayImageStorageForProcessing,
}
_PIXEL_BY_PIXEL_SUBTRACTION = "113062"  # Of context group 7203.


def parse_header(dataset: Dataset, fallback_encoding: str | None) -> ImageHeader:
    """Return the header of a parsed dataset."""
    attributes = Attributes(dataset, fallback_encoding)
    requests = [attributes, *attributes.items("RequestAttributesSequence")]
    birth_date = attributes.day("PatientBirthDate")
    study_date = attributes.day("StudyDate") or attributes.day("AcquisitionDate")
    study_date = study_date or attributes.day("SeriesDate") or attributes.day("ContentDate")
    sex = attributes.text("PatientSex").upper()[:1]
    view, view_source, projection = _view(attributes)
    spacing = _spacing(attributes)
    return ImageHeader(
        is_dicom=True,
        rows=attributes.integer("Rows") or 0,
        columns=attributes.integer("Columns") or 0,
        frames=max(int(attributes.decimal("NumberOfFrames", 1)), 1),
        patient_id=attributes.text("PatientID"),
        issuer=attributes.text("IssuerOfPatientID"),
        patient_name=display_name(attributes.text("PatientName")),
        birth_date=birth_date,
        sex=sex if sex in ("F", "M", "O") else "",
        age_years=_age(attributes.text("PatientAge"), birth_date, study_date),
        study_uid=attributes.text("StudyInstanceUID"),
        series_uid=attributes.text("SeriesInstanceUID"),
        instance_uid=attributes.text("SOPInstanceUID"),
        accession=attributes.text("AccessionNumber"),
        study_date=study_date,
        study_time=attributes.time_of_day("StudyTime"),
        study_description=attributes.text("StudyDescription"),
        indication=_indication(requests),
        referrer=display_name(_first(requests, _REFERRERS)),
        telephone=_telephone(requests),
        location=_first(requests, _LOCATIONS),
        urgent=any(
            request.text(keyword).upper() in _URGENT
            for request in requests
            for keyword in ("RequestedProcedurePriority", "ReportingPriority", "StudyPriorityID")
        ),
        modality=attributes.text("Modality").upper(),
        body_part=attributes.text("BodyPartExamined").upper(),
        view=view,
        view_source=view_source,
        projection=projection,
        portable=any(
            mentions_portable(attributes.text(keyword))
            for keyword in ("ViewPosition", "StudyDescription", *_IMAGE_DESCRIPTIONS)
        ),
        erect=_erect(attributes),
        kind=_kind(attributes),
        lossy=attributes.text("LossyImageCompression") == "01"
        or dataset.file_meta.TransferSyntaxUID in (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit),
        patient_orientation=_patient_orientation(attributes),
        pixel_spacing=spacing,
        pixel_aspect=spacing.down / spacing.across if spacing else _stated_aspect(attributes),
    )


def _age(stated: str, birth: date | None, study: date | None) -> float | None:
    match = _AGE.fullmatch(stated)
    age = int(match[1]) / _UNITS_IN_A_YEAR[match[2].upper()] if match else None
    # Anonymisers write "000Y"; a newborn's age is given in days, weeks or months.
    if match and not age and match[2].upper() in ("Y", ""):
        age = None
    if not age and birth and study:
        age = age_on(study, birth)
    return age if age is not None and 0 <= age <= _MAX_AGE else None


def _first(requests: list[Attributes], keywords: tuple[str, ...]) -> str:
    """Return the first value that any of these attributes has."""
    values = (request.text(keyword) for keyword in keywords for request in requests)
    return next((value.partition("\\")[0] for value in values if value.strip("^= ")), "")


def _telephone(requests: list[Attributes]) -> str:
    people = [item for each in requests for name in _REFERRER_DETAILS for item in each.items(name)]
    return _first([*requests, *people], _TELEPHONES)


def _indication(requests: list[Attributes]) -> str:
    reasons = [request.text(keyword) for keyword in _REASONS for request in requests]
    reasons += [
        code.text("CodeMeaning")
        for request in requests
        for code in request.items("ReasonForRequestedProcedureCodeSequence")
    ]
    return "; ".join(reason for reason in dict.fromkeys(reasons) if reason)


def _view(attributes: Attributes) -> tuple[View, ViewSource, str]:
    clues = [(ViewSource.TAG, attributes.text("ViewPosition"))]
    clues += [
        (ViewSource.VIEW_CODE, _VIEW_CODES.get(code.text("CodeValue"), code.text("CodeMeaning")))
        for code in attributes.items("ViewCodeSequence")
    ]
    clues += [(ViewSource.DESCRIPTION, attributes.text(keyword)) for keyword in _IMAGE_DESCRIPTIONS]
    for source, text in clues:
        view = parse_view(text)
        if view is View.LATERAL:
            return view, source, ""
        if view is View.FRONTAL:
            return view, source, next(filter(None, (parse_projection(t) for _, t in clues)), "")
    return View.UNKNOWN, ViewSource.NONE, ""


def _erect(attributes: Attributes) -> bool | None:
    clues = [
        _POSTURE_CODES.get(code.text("CodeValue"), code.text("CodeMeaning"))
        for code in attributes.items("PatientOrientationCodeSequence")
    ]
    clues += map(attributes.text, ("ViewPosition", *_IMAGE_DESCRIPTIONS, "StudyDescription"))
    if _LYING_POSITION.fullmatch(attributes.text("PatientPosition").upper()):
        clues.append("recumbent")
    return next((erect for erect in map(parse_erect, clues) if erect is not None), None)


def _kind(attributes: Attributes) -> ImageKind:
    if (
        attributes.text("PresentationIntentType").upper() == "FOR PROCESSING"
        or attributes.text("SOPClassUID") in _FOR_PROCESSING_CLASSES
    ):
        return ImageKind.FOR_PROCESSING
    # DICOM has no term for a dual-energy radiograph, so vendors say it in words. The protocol's
    # name is left out, since the ordinary image of the set has the same one.
    clues = attributes.text("ImageType").split("\\")[2:]
    clues += map(attributes.text, _PROCESSING_DESCRIPTIONS)
    kinds = [kind for kind in map(parse_image_kind, clues) if kind]
    codes = [code.text("CodeValue") for code in attributes.items("DerivationCodeSequence")]
    if _PIXEL_BY_PIXEL_SUBTRACTION in codes:
        kinds.append(ImageKind.SUBTRACTION)
    return min(kinds, key=lambda kind: kind is ImageKind.SUBTRACTION, default=ImageKind.ORDINARY)


def _patient_orientation(attributes: Attributes) -> tuple[str, str] | None:
    match = _ORIENTATION.fullmatch(attributes.text("PatientOrientation").upper())
    # Two directions along one axis are a mistake, and a wrong side is worse than none.
    if match is None or any({match[1][0], match[2][0]} <= set(axis) for axis in ("LR", "AP", "HF")):
        return None
    return match[1], match[2]


def _spacing(attributes: Attributes) -> PixelSpacing | None:
    stated = _pair(attributes.for_frame(0, "PixelMeasuresSequence"), "PixelSpacing")
    detector = _pair(attributes, "ImagerPixelSpacing") or _pair(
        attributes, "NominalScannedPixelSpacing"
    )
    if not stated:
        return PixelSpacing(*detector, at_detector=True) if detector else None
    # PS3.3 10.7.1: only a calibration, or a difference from the detector's, shows a correction.
    corrected = (
        bool(attributes.text("PixelSpacingCalibrationType"))
        or attributes.text("Modality") in _SLICE_MODALITIES
        or (detector is not None and not math.isclose(stated[0], detector[0], rel_tol=1e-3))
    )
    return PixelSpacing(*stated, at_detector=not corrected)


def _stated_aspect(attributes: Attributes) -> float:
    height, width = _pair(attributes, "PixelAspectRatio") or (1, 1)
    return height / width


def _pair(attributes: Attributes, keyword: str) -> tuple[float, float] | None:
    """Return a pixel's height and width, if they are plausible."""
    sizes = attributes.decimals(keyword)
    if len(sizes) == 2 and min(sizes) > 0 and max(sizes) <= _MAX_ASPECT * min(sizes):
        return sizes[0], sizes[1]
    return None
