"""De-identified copies of images, which keep only what is needed to show and measure them."""

import io
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from PIL import Image
from pydicom import uid
from pydicom.datadict import keyword_for_tag
from pydicom.dataset import Dataset

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.dicom import decoder_plugin
from hrgr_core.imaging.dicom.attributes import Attributes
from hrgr_core.imaging.dicom.parsing import open_dataset
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.views import ImageKind, View, ViewSource
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.interop.dicom.instances import (
    coded_concept,
    encode_file,
    file_meta,
    format_date,
    make_dataset,
)
from hrgr_core.translation import tr

# A copy keeps only these attributes: numbers and coded terms, never free text.
_PIXELS = """
    SpecificCharacterSet Rows Columns NumberOfFrames SamplesPerPixel PlanarConfiguration
    PhotometricInterpretation BitsAllocated BitsStored HighBit PixelRepresentation
    PixelData FloatPixelData DoubleFloatPixelData PixelPaddingValue PixelPaddingRangeLimit
    RedPaletteColorLookupTableDescriptor RedPaletteColorLookupTableData
    GreenPaletteColorLookupTableDescriptor GreenPaletteColorLookupTableData
    BluePaletteColorLookupTableDescriptor BluePaletteColorLookupTableData
    SegmentedRedPaletteColorLookupTableData SegmentedGreenPaletteColorLookupTableData
    SegmentedBluePaletteColorLookupTableData
    LossyImageCompression LossyImageCompressionRatio LossyImageCompressionMethod BurnedInAnnotation
"""
_DISPLAY = """
    RescaleSlope RescaleIntercept RescaleType ModalityLUTType LUTDescriptor LUTData
    WindowCenter WindowWidth VOILUTFunction PresentationLUTShape PresentationIntentType
    PixelIntensityRelationship PixelIntensityRelationshipSign
    ShutterShape ShutterLeftVerticalEdge ShutterRightVerticalEdge ShutterUpperHorizontalEdge
    ShutterLowerHorizontalEdge CenterOfCircularShutter RadiusOfCircularShutter
    VerticesOfThePolygonalShutter
"""
_GEOMETRY = """
    PixelSpacing ImagerPixelSpacing NominalScannedPixelSpacing PixelSpacingCalibrationType
    PixelAspectRatio PatientOrientation ViewPosition Laterality ImageLaterality
    CollimatorShape CollimatorLeftVerticalEdge CollimatorRightVerticalEdge
    CollimatorUpperHorizontalEdge CollimatorLowerHorizontalEdge CenterOfCircularCollimator
    RadiusOfCircularCollimator VerticesOfThePolygonalCollimator
    DistanceSourceToDetector DistanceSourceToPatient EstimatedRadiographicMagnificationFactor
"""
_TECHNIQUE = """
    Modality BodyPartExamined OrganExposed ConversionType DetectorType PositionerType Grid
    KVP Exposure ExposureInuAs ExposureTime XRayTubeCurrent ExposureIndex DeviationIndex
"""

_KEPT = frozenset((_PIXELS + _DISPLAY + _GEOMETRY + _TECHNIQUE).split())
_KEPT_SEQUENCES = frozenset(
    {
        "ModalityLUTSequence",
        "VOILUTSequence",
        "SharedFunctionalGroupsSequence",
        "PerFrameFunctionalGroupsSequence",
        "PixelMeasuresSequence",
        "PixelValueTransformationSequence",
        "FrameVOILUTSequence",
    }
)
"""The sequences that are kept. Their items are filtered by the same lists."""

_MAX_STATED_AGE = 90  # Few are older, so a greater age would point to a person.
_VIEW_CODES = {View.FRONTAL: "399033003", View.LATERAL: "399067008"}
_IMAGE_TYPES = {
    ImageKind.BONE: "BONE",
    ImageKind.SOFT_TISSUE: "SOFT TISSUE",
    ImageKind.SUBTRACTION: "SUBTRACTION",
}
_PUBLIC_SCHEMES = ("DCM", "SCT", "SRT", "SNM3")


@dataclass(frozen=True)
class ReplacementIdentity:
    """The pseudonym, UIDs and shifted date that a copy carries in place of the real ones."""

    patient: str
    study_uid: str
    series_uid: str
    instance_uid: str
    performed_on: date | None
    view: View


def deidentified_png(image: Radiograph) -> bytes:
    """Return an upright PNG of the pixels alone.

    A picture's own file can hold names, dates and places.
    """
    greys = image.levels
    if image.step == 1 and image.origin >= 0 and image.origin + len(image.histogram) <= 2**16:
        greys = greys + np.uint16(image.origin)
    buffer = io.BytesIO()
    narrow = greys.astype(np.uint8) if greys.max() < 2**8 else greys
    Image.fromarray(narrow).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def deidentified_dicom(path: Path, header: ImageHeader, identity: ReplacementIdentity) -> bytes:
    """Return a de-identified copy of a DICOM file.

    Raise HrgrError if its header suggests that a name is burned into the pixels.
    """
    try:
        dataset = open_dataset(path, with_pixels=True)
        _check_no_burned_in_text(dataset)
        if dataset.file_meta.TransferSyntaxUID in decoder_plugin.SYNTAXES:
            # A compressed stream has room for comments of its own.
            dataset.decompress(decoding_plugin=decoder_plugin.PLUGIN, generate_instance_uid=False)
        syntax, sop_class = dataset.file_meta.TransferSyntaxUID, _sop_class(dataset)
        _clear_embedded_overlays(dataset)
        required = _required_by_class(dataset, header)
        _keep_listed(dataset)
        dataset.update(required)
        dataset.update(_identity_attributes(header, identity, sop_class))
        _set_view(dataset, header, identity.view)
        if header.lossy:
            dataset.LossyImageCompression = "01"
        dataset.preamble = None
        dataset.file_meta = file_meta(sop_class, identity.instance_uid, syntax)
        return encode_file(dataset)
    except (OSError, HrgrError):
        raise
    except Exception as error:  # pydicom fails in many ways, whose text can quote the header.
        raise FileError(path, tr("its header is too damaged to be written again")) from error


def _check_no_burned_in_text(dataset: Dataset) -> None:
    fields = Attributes(dataset, None)
    burned_in = fields.text("BurnedInAnnotation").upper()
    if burned_in not in ("", "NO"):
        raise HrgrError(tr("One of its images says that a name or an ID is burned into it."))
    if not burned_in and fields.text("ConversionType").upper() in ("DF", "SD"):
        raise HrgrError(tr("One of its images is a scanned film or page, which bears a name."))


def _clear_embedded_overlays(dataset: Dataset) -> None:
    """Clear the unused bits of each pixel, in which old equipment draws its text."""
    depths = (dataset.get((group, 0x0100)) for group in range(0x6000, 0x6020, 2))
    if any(depth and depth.value == 16 for depth in depths) and dataset.BitsAllocated == 16:
        order = "<" if dataset.file_meta.TransferSyntaxUID.is_little_endian else ">"
        stored = np.frombuffer(dataset.PixelData, f"{order}u2")
        kept = stored & np.uint16(2 ** (dataset.HighBit + 1) - 1)
        dataset.PixelData = kept.astype(stored.dtype).tobytes()


def _required_by_class(dataset: Dataset, header: ImageHeader) -> Dataset:
    """Rebuild the attributes that the DX family requires, without the vendor's or site's text."""
    fields, required = Attributes(dataset, None), Dataset()
    stated = fields.text("ImageType").upper().split("\\")
    if "ImageType" in dataset or header.kind in _IMAGE_TYPES:
        required.ImageType = [
            "ORIGINAL" if stated[0] == "ORIGINAL" else "DERIVED",
            "PRIMARY" if stated[1:2] == ["PRIMARY"] else "SECONDARY",
            "",
            *([_IMAGE_TYPES[header.kind]] if header.kind in _IMAGE_TYPES else []),
        ]
    if "AcquisitionContextSequence" in dataset:
        required.AcquisitionContextSequence = []
    for keyword in ("AnatomicRegionSequence", "ViewCodeSequence"):
        codes = list(filter(None, map(_public_code, fields.items(keyword))))
        if keyword == "ViewCodeSequence" and fields.text("Modality") == "MG":
            for each in codes:
                each.ViewModifierCodeSequence = []
        if codes or (keyword == "AnatomicRegionSequence" and keyword in dataset):
            setattr(required, keyword, codes)
    return required


def _public_code(fields: Attributes) -> Dataset | None:
    scheme, value = fields.text("CodingSchemeDesignator"), fields.text("CodeValue")
    if scheme not in _PUBLIC_SCHEMES or not value:
        return None
    meaning = fields.text("CodeMeaning")
    is_plain = meaning and meaning.isascii() and Allowlist().allows(meaning)
    return coded_concept(value, scheme, meaning if is_plain else value)


def _sop_class(dataset: Dataset) -> str:
    stated = uid.UID(str(dataset.get("SOPClassUID", "")))
    return stated if stated.type == "SOP Class" else uid.SecondaryCaptureImageStorage


def _keep_listed(dataset: Dataset) -> None:
    for tag in list(dataset.keys()):
        keyword = keyword_for_tag(tag)
        if keyword in _KEPT_SEQUENCES:
            for each in dataset[tag].value:
                _keep_listed(each)
        elif keyword not in _KEPT:
            del dataset[tag]


def _identity_attributes(
    header: ImageHeader, identity: ReplacementIdentity, sop_class: str
) -> Dataset:
    age = "" if header.age_years is None else f"{min(int(header.age_years), _MAX_STATED_AGE):03}Y"
    if header.age_years is not None and header.age_years < 2:
        age = f"{int(header.age_years * 12):03}M"
    return make_dataset(
        SOPClassUID=sop_class,
        SOPInstanceUID=identity.instance_uid,
        SeriesInstanceUID=identity.series_uid,
        StudyInstanceUID=identity.study_uid,
        PatientID=identity.patient,
        PatientName=identity.patient,
        PatientBirthDate="",
        PatientSex=header.sex,
        PatientAge=age,
        StudyDate=format_date(identity.performed_on),
        StudyTime="",
        StudyID="",
        AccessionNumber="",
        ReferringPhysicianName="",
        Manufacturer="",
        SeriesNumber=None,
        InstanceNumber=None,
        PatientIdentityRemoved="YES",
        DeidentificationMethod="Allow-list of attributes; dates shifted; pixels unchanged",
        LongitudinalTemporalInformationModified="MODIFIED",
    )


def _set_view(dataset: Dataset, header: ImageHeader, view: View) -> None:
    """State the view, unless the header already does.

    The descriptions that implied it are removed, and a reader may have changed it.
    """
    if header.view_source is ViewSource.TAG and header.view is view:
        return
    dataset.update(make_dataset(ViewPosition=header.projection if view is View.FRONTAL else ""))
    if view in _VIEW_CODES:
        dataset.ViewCodeSequence = [coded_concept(_VIEW_CODES[view], "SCT", view.value)]
