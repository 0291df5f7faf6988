"""A report's annotations as Grayscale Softcopy Presentation States (GSPS)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydicom.dataset import Dataset
from pydicom.uid import GrayscaleSoftcopyPresentationStateStorage
from pydicom.valuerep import format_number_as_ds

from hrgr_core.imaging.dicom.attributes import Attributes
from hrgr_core.imaging.dicom.parsing import open_dataset
from hrgr_core.imaging.dicom.pixels import apply_modality_lut
from hrgr_core.imaging.header import ImageHeader, Orientation
from hrgr_core.imaging.radiograph import Radiograph, Window, WindowFunction
from hrgr_core.interop.dicom.instances import (
    date_and_time,
    instance_reference,
    make_dataset,
    new_instance,
    person_name,
)
from hrgr_core.interop.key_images import Graphic
from hrgr_core.interop.outgoing_report import OutgoingReport, ResultStatus, SopReference

_WORD = 2**16
_OVERLAY_GROUPS = range(0x6000, 0x6020, 2)
_OVERLAY_DATA = 0x3000

_SERIES_NUMBER = 9003
_LAYER = "REPORT"
_ACTIVATION_LAYER = 0x1001
_ASPECT_PRECISION = 10_000


@dataclass(frozen=True)
class GrayscalePipeline:
    """The modality LUT, window and polarity with which the viewer first shows an image.

    A presentation state replaces the image's own pipeline, so it must restate all of it.
    """

    slope: float
    intercept: float
    modality_lut: bytes
    """The modality LUT in 16-bit words, if the image has one in place of a slope."""
    first_mapped: int
    low_is_white: bool
    window: Window
    overlay_groups: tuple[int, ...]

    @property
    def shared_key(self) -> object:
        """A value that is equal for images that can share a presentation state."""
        return (
            self.slope,
            self.intercept,
            self.modality_lut and (self.first_mapped, self.modality_lut),
            self.low_is_white,
        )

    def shared_attributes(self) -> Dataset:
        """Return the Modality LUT and Presentation LUT modules, which hold for a whole state."""
        shared = make_dataset(PresentationLUTShape="INVERSE" if self.low_is_white else "IDENTITY")
        if self.modality_lut:
            lut = _lut(self.first_mapped, np.frombuffer(self.modality_lut, "<u2"))
            lut.ModalityLUTType = "US"
            shared.ModalityLUTSequence = [lut]
        elif (self.slope, self.intercept) != (1, 0):
            shared.RescaleSlope = format_number_as_ds(self.slope)
            shared.RescaleIntercept = format_number_as_ds(self.intercept)
            shared.RescaleType = "US"
        return shared

    def voi_attributes(self) -> Dataset:
        """Return the window or VOI LUT, which each image of a state has for itself."""
        center, width, function = self.window.center, self.window.width, self.window.function
        if self.window.curve:
            entries = (np.array(self.window.curve) * (_WORD - 1)).round().astype("<u2")
            return make_dataset(VOILUTSequence=[_lut(round(center - width / 2), entries)])
        if function is WindowFunction.LINEAR_EXACT:  # The same line, as every viewer knows it.
            center, width, function = center + 0.5, width + 1, WindowFunction.LINEAR
        return make_dataset(
            WindowCenter=format_number_as_ds(float(center)),
            WindowWidth=format_number_as_ds(float(width)),
            VOILUTFunction=function.value,
        )


@dataclass(frozen=True)
class AnnotatedImage:
    """An image with all that a presentation state says of it."""

    reference: SopReference
    header: ImageHeader
    grayscale: GrayscalePipeline
    graphics: tuple[Graphic, ...]
    upright: Orientation


def presentation_states(report: OutgoingReport, images: Sequence[AnnotatedImage]) -> list[Dataset]:
    """Return as few presentation states as can hold the images' annotations.

    One state has a single SOP class of image, modality LUT, polarity and orientation.
    """
    groups: dict[object, list[AnnotatedImage]] = defaultdict(list)
    for image in images:
        groups[image.reference.sop_class_uid, image.grayscale.shared_key, image.upright].append(
            image
        )
    # Signing locks the annotations, so an addendum makes no new state.
    as_signed = replace(report, addenda=())
    return [
        _presentation_state(as_signed, group, number)
        for number, group in enumerate(groups.values(), 1)
    ]


def read_grayscale_pipeline(path: Path, image: Radiograph) -> GrayscalePipeline | None:
    """Load an image's pipeline. Return None for a colour image, to which no GSPS applies."""
    dataset = open_dataset(path, with_pixels=False)
    fields = Attributes(dataset, None)
    if not fields.text("PhotometricInterpretation").startswith("MONOCHROME"):
        return None
    count = min(2 ** (fields.integer("BitsStored") or 16), _WORD)
    first = -count // 2 if fields.integer("PixelRepresentation") else 0
    stored = np.arange(first, first + count, dtype=np.int32 if first else np.uint16)
    values, slope, intercept = apply_modality_lut(
        stored,
        fields.for_frame(0, "PixelValueTransformationSequence"),
        dataset.file_meta.TransferSyntaxUID.is_little_endian,
    )
    return GrayscalePipeline(
        slope=slope,
        intercept=intercept,
        modality_lut=b"" if values is stored else values.astype("<u2").tobytes(),
        first_mapped=first,
        low_is_white=image.step < 0,
        window=image.first_window,
        overlay_groups=tuple(g for g in _OVERLAY_GROUPS if (g, _OVERLAY_DATA) in dataset),
    )


def _lut(first_input: int, entries: NDArray[np.uint16]) -> Dataset:
    lut = Dataset()
    descriptor = [len(entries) % _WORD, first_input, 16]
    lut.add_new("LUTDescriptor", "SS" if first_input < 0 else "US", descriptor)
    lut.add_new("LUTData", "OW", entries.tobytes())
    return lut


def _presentation_state(
    report: OutgoingReport, images: list[AnnotatedImage], number: int
) -> Dataset:
    created_on, created_at = date_and_time(report, report.issued_at)
    upright = images[0].upright
    # The UID is derived from this text, so it must not change.
    spelt = f"Orientation(quarter_turns={upright.quarter_turns}, mirrored={upright.mirrored})"
    turn = [spelt] if upright != Orientation() else []
    uid = report.uid("PR", *(repr((each.reference, each.graphics)) for each in images), *turn)
    dataset = new_instance(
        report, GrayscaleSoftcopyPresentationStateStorage, uid, "PR", _SERIES_NUMBER
    )
    by_series = defaultdict(list)
    for image in images:
        by_series[image.reference.series_uid].append(_reference(image))
    dataset.update(
        make_dataset(
            SeriesDescription=report.captions["annotations"],
            InstanceNumber=number,
            ContentLabel="REPORT" if report.status is ResultStatus.FINAL else "PRELIMINARY",
            ContentDescription=report.captions["annotations"],
            ContentCreatorName=person_name(report.signer or ""),
            PresentationCreationDate=created_on,
            PresentationCreationTime=created_at,
            ReferencedSeriesSequence=[
                make_dataset(SeriesInstanceUID=series, ReferencedImageSequence=references)
                for series, references in by_series.items()
            ],
            DisplayedAreaSelectionSequence=list(map(_displayed_area, images)),
            SoftcopyVOILUTSequence=list(map(_softcopy_voi, images)),
            GraphicLayerSequence=[make_dataset(GraphicLayer=_LAYER, GraphicLayerOrder=1)],
            GraphicAnnotationSequence=list(map(_graphic_annotation, images)),
        )
    )
    dataset.update(images[0].grayscale.shared_attributes())
    if turn:  # PS3.3 C.10.6 turns and then flips, as an Orientation does, and the drawings with it.
        dataset.ImageRotation = 90 * upright.quarter_turns
        dataset.ImageHorizontalFlip = "Y" if upright.mirrored else "N"
    is_chest = all(image.header.body_part == "CHEST" for image in images)
    dataset.update(
        make_dataset(BodyPartExamined="CHEST") if is_chest else make_dataset(Laterality="")
    )
    # A state hides the overlays that it does not name, and a side marker may be one.
    for group in {group for image in images for group in image.grayscale.overlay_groups}:
        dataset.add_new((group, _ACTIVATION_LAYER), "CS", _LAYER)
    return dataset


def _reference(image: AnnotatedImage) -> Dataset:
    reference = instance_reference(image.reference.sop_class_uid, image.reference.sop_uid)
    if image.header.frames > 1:
        reference.ReferencedFrameNumber = 1
    return reference


def _displayed_area(image: AnnotatedImage) -> Dataset:
    height = round(image.header.pixel_aspect * _ASPECT_PRECISION)
    aspect = [1, 1] if height == _ASPECT_PRECISION else [height, _ASPECT_PRECISION]
    # These are the stored pixels that end up in those corners once the image is turned.
    top_left, bottom_right = (
        [image.header.columns if x else 1, image.header.rows if y else 1]
        for x, y in (image.upright.to_stored(0, 0), image.upright.to_stored(1, 1))
    )
    return make_dataset(
        ReferencedImageSequence=[_reference(image)],
        DisplayedAreaTopLeftHandCorner=top_left,
        DisplayedAreaBottomRightHandCorner=bottom_right,
        PresentationSizeMode="SCALE TO FIT",
        PresentationPixelAspectRatio=aspect,
    )


def _softcopy_voi(image: AnnotatedImage) -> Dataset:
    window = image.grayscale.voi_attributes()
    window.ReferencedImageSequence = [_reference(image)]
    return window


def _graphic_annotation(image: AnnotatedImage) -> Dataset:
    polylines = [
        make_dataset(
            GraphicAnnotationUnits="PIXEL",
            GraphicDimensions=2,
            NumberOfGraphicPoints=len(line),
            GraphicData=[float(value) for point in line for value in point],
            GraphicType="POLYLINE",
            GraphicFilled="N",
        )
        for graphic in image.graphics
        for line in graphic.lines
    ]
    texts = [
        make_dataset(
            UnformattedTextValue="\r\n".join(graphic.caption),
            AnchorPointAnnotationUnits="PIXEL",
            AnchorPoint=[float(value) for value in graphic.anchor],
            AnchorPointVisibility="N",
        )
        for graphic in image.graphics
        if graphic.caption
    ]
    annotations = make_dataset(
        ReferencedImageSequence=[_reference(image)],
        GraphicLayer=_LAYER,
        GraphicObjectSequence=polylines,
    )
    if texts:
        annotations.TextObjectSequence = texts
    return annotations
