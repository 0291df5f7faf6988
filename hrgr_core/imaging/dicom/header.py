"""From DICOM's attributes to an ImageHeader."""

import math
import re
from datetime import date
from pathlib import Path

from pydicom import uid
from pydicom.dataset import Dataset

from hrgr_core.imaging.dicom.attributes import Attributes, display_name
from hrgr_core.imaging.dicom.parsing import open_dataset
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
_OLDEST = 130
_URGENT = {"STAT", "HIGH", "URGENT"}
_SLICE_MODALITIES = {"CT", "MR", "PT", "NM", "US"}
_MOST_STRETCH = 10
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


def read_dicom_header(path: Path, fallback_encoding: str | None) -> ImageHeader:
    return parse_header(open_dataset(path, with_pixels=False), fallback_encoding)


def parse_header(dataset: Dataset, fallback_encoding: str | None) -> ImageHeader:
    fields = Attributes(dataset, fallback_encoding)
    requests = [fields, *fields.items("RequestAttributesSequence")]
    birth_date = fields.day("PatientBirthDate")
    study_date = fields.day("StudyDate") or fields.day("AcquisitionDate")
    study_date = study_date or fields.day("SeriesDate") or fields.day("ContentDate")
    sex = fields.text("PatientSex").upper()[:1]
    view, view_source, projection = _view(fields)
    spacing = _spacing(fields)
    return ImageHeader(
        is_dicom=True,
        rows=fields.integer("Rows") or 0,
        columns=fields.integer("Columns") or 0,
        frames=max(int(fields.decimal("NumberOfFrames", 1)), 1),
        patient_id=fields.text("PatientID"),
        issuer=fields.text("IssuerOfPatientID"),
        patient_name=display_name(fields.text("PatientName")),
        birth_date=birth_date,
        sex=sex if sex in ("F", "M", "O") else "",
        age_years=_age(fields.text("PatientAge"), birth_date, study_date),
        study_uid=fields.text("StudyInstanceUID"),
        series_uid=fields.text("SeriesInstanceUID"),
        instance_uid=fields.text("SOPInstanceUID"),
        accession=fields.text("AccessionNumber"),
        study_date=study_date,
        study_time=fields.time_of_day("StudyTime"),
        study_description=fields.text("StudyDescription"),
        indication=_indication(requests),
        urgent=any(
            request.text(keyword).upper() in _URGENT
            for request in requests
            for keyword in ("RequestedProcedurePriority", "ReportingPriority", "StudyPriorityID")
        ),
        modality=fields.text("Modality").upper(),
        body_part=fields.text("BodyPartExamined").upper(),
        view=view,
        view_source=view_source,
        projection=projection,
        portable=any(
            mentions_portable(fields.text(keyword))
            for keyword in ("ViewPosition", "StudyDescription", *_IMAGE_DESCRIPTIONS)
        ),
        erect=_erect(fields),
        kind=_kind(fields),
        lossy=fields.text("LossyImageCompression") == "01"
        or dataset.file_meta.TransferSyntaxUID in (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit),
        patient_orientation=_patient_orientation(fields),
        pixel_spacing=spacing,
        pixel_aspect=spacing.down / spacing.across if spacing else _stated_aspect(fields),
    )


def _age(stated: str, birth: date | None, study: date | None) -> float | None:
    match = _AGE.fullmatch(stated)
    age = int(match[1]) / _UNITS_IN_A_YEAR[match[2].upper()] if match else None
    # Anonymisers write "000Y"; a newborn's age is given in days, weeks or months.
    if match and not age and match[2].upper() in ("Y", ""):
        age = None
    if not age and birth and study:
        age = age_on(study, birth)
    return age if age is not None and 0 <= age <= _OLDEST else None


def _indication(requests: list[Attributes]) -> str:
    reasons = [request.text(keyword) for keyword in _REASONS for request in requests]
    reasons += [
        code.text("CodeMeaning")
        for request in requests
        for code in request.items("ReasonForRequestedProcedureCodeSequence")
    ]
    return "; ".join(reason for reason in dict.fromkeys(reasons) if reason)


def _view(fields: Attributes) -> tuple[View, ViewSource, str]:
    clues = [(ViewSource.TAG, fields.text("ViewPosition"))]
    clues += [
        (ViewSource.VIEW_CODE, _VIEW_CODES.get(code.text("CodeValue"), code.text("CodeMeaning")))
        for code in fields.items("ViewCodeSequence")
    ]
    clues += [(ViewSource.DESCRIPTION, fields.text(keyword)) for keyword in _IMAGE_DESCRIPTIONS]
    for source, text in clues:
        view = parse_view(text)
        if view is View.LATERAL:
            return view, source, ""
        if view is View.FRONTAL:
            return view, source, next(filter(None, (parse_projection(t) for _, t in clues)), "")
    return View.UNKNOWN, ViewSource.NONE, ""


def _erect(fields: Attributes) -> bool | None:
    clues = [
        _POSTURE_CODES.get(code.text("CodeValue"), code.text("CodeMeaning"))
        for code in fields.items("PatientOrientationCodeSequence")
    ]
    clues += map(fields.text, ("ViewPosition", *_IMAGE_DESCRIPTIONS, "StudyDescription"))
    if _LYING_POSITION.fullmatch(fields.text("PatientPosition").upper()):
        clues.append("recumbent")
    return next((erect for erect in map(parse_erect, clues) if erect is not None), None)


def _kind(fields: Attributes) -> ImageKind:
    if (
        fields.text("PresentationIntentType").upper() == "FOR PROCESSING"
        or fields.text("SOPClassUID") in _FOR_PROCESSING_CLASSES
    ):
        return ImageKind.FOR_PROCESSING
    # DICOM has no term for a dual-energy radiograph, so vendors say it in words. The protocol's
    # name is left out, since the ordinary image of the set has the same one.
    clues = fields.text("ImageType").split("\\")[2:]
    clues += map(fields.text, _PROCESSING_DESCRIPTIONS)
    kinds = [kind for kind in map(parse_image_kind, clues) if kind]
    codes = [code.text("CodeValue") for code in fields.items("DerivationCodeSequence")]
    if _PIXEL_BY_PIXEL_SUBTRACTION in codes:
        kinds.append(ImageKind.SUBTRACTION)
    return min(kinds, key=lambda kind: kind is ImageKind.SUBTRACTION, default=ImageKind.ORDINARY)


def _patient_orientation(fields: Attributes) -> tuple[str, str] | None:
    match = _ORIENTATION.fullmatch(fields.text("PatientOrientation").upper())
    # Two directions along one axis are a mistake, and a wrong side is worse than none.
    if match is None or any({match[1][0], match[2][0]} <= set(axis) for axis in ("LR", "AP", "HF")):
        return None
    return match[1], match[2]


def _spacing(fields: Attributes) -> PixelSpacing | None:
    stated = _pair(fields.for_frame(0, "PixelMeasuresSequence"), "PixelSpacing")
    detector = _pair(fields, "ImagerPixelSpacing") or _pair(fields, "NominalScannedPixelSpacing")
    if not stated:
        return PixelSpacing(*detector, at_detector=True) if detector else None
    # PS3.3 10.7.1: only a calibration, or a difference from the detector's, shows a correction.
    corrected = (
        bool(fields.text("PixelSpacingCalibrationType"))
        or fields.text("Modality") in _SLICE_MODALITIES
        or (detector is not None and not math.isclose(stated[0], detector[0], rel_tol=1e-3))
    )
    return PixelSpacing(*stated, at_detector=not corrected)


def _stated_aspect(fields: Attributes) -> float:
    height, width = _pair(fields, "PixelAspectRatio") or (1, 1)
    return height / width


def _pair(fields: Attributes, keyword: str) -> tuple[float, float] | None:
    """A pixel's height and width, if they are believable."""
    sizes = fields.decimals(keyword)
    if len(sizes) == 2 and min(sizes) > 0 and max(sizes) <= _MOST_STRETCH * min(sizes):
        return sizes[0], sizes[1]
    return None
