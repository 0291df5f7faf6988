"""How an image becomes greys. A presentation state replaces all of that, so it must restate it."""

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

# MERGED greyscale: How an image becomes greys. A presentation state replaces all of that, so it must restate it.
_WORD = 2**16
_OVERLAY_GROUPS = range(0x6000, 0x6020, 2)
_OVERLAY_DATA = 0x3000


@dataclass(frozen=True)
class GrayscalePipeline:
    slope: float
    intercept: float
    table: bytes
    """The modality LUT in 16-bit words, if it has one in place of a slope."""
    first_stored: int
    low_is_white: bool
    window: Window
    overlay_groups: tuple[int, ...]

    @property
    def shared_key(self) -> object:
        return (
            self.slope,
            self.intercept,
            self.table and (self.first_stored, self.table),
            self.low_is_white,
        )

    def shared_attributes(self) -> Dataset:
        """Those that hold for every image of a state."""
        shared = make_dataset(PresentationLUTShape="INVERSE" if self.low_is_white else "IDENTITY")
        if self.table:
            lut = _lut(self.first_stored, np.frombuffer(self.table, "<u2"))
            lut.ModalityLUTType = "US"
            shared.ModalityLUTSequence = [lut]
        elif (self.slope, self.intercept) != (1, 0):
            shared.RescaleSlope = format_number_as_ds(self.slope)
            shared.RescaleIntercept = format_number_as_ds(self.intercept)
            shared.RescaleType = "US"
        return shared

    def window_attributes(self) -> Dataset:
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


def read_grayscale_pipeline(path: Path, image: Radiograph) -> GrayscalePipeline | None:
    """Of the viewer's first picture. None for a colour image, to which no such state applies."""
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
        table=b"" if values is stored else values.astype("<u2").tobytes(),
        first_stored=first,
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


# MERGED presentation_state: A report's annotations as grayscale softcopy presentation states.
_SERIES_NUMBER = 9003
_LAYER = "REPORT"
_ACTIVATION_LAYER = 0x1001
_ASPECT_PRECISION = 10_000


@dataclass(frozen=True)
class AnnotatedImage:
    reference: SopReference
    header: ImageHeader
    greyscale: GrayscalePipeline
    drawings: tuple[Graphic, ...]
    upright: Orientation


def presentation_states(report: OutgoingReport, images: Sequence[AnnotatedImage]) -> list[Dataset]:
    """As few as can be. A state has one class of image, modality LUT, polarity and turn."""
    alike: dict[object, list[AnnotatedImage]] = defaultdict(list)
    for image in images:
        alike[image.reference.sop_class_uid, image.greyscale.shared_key, image.upright].append(
            image
        )
    # Signing locks the annotations, so an addendum makes no new state.
    as_signed = replace(report, addenda=())
    return [_state(as_signed, group, number) for number, group in enumerate(alike.values(), 1)]


def _state(report: OutgoingReport, images: list[AnnotatedImage], number: int) -> Dataset:
    created_on, created_at = date_and_time(report, report.issued_at)
    upright = images[0].upright
    turn = [repr(upright)] if upright != Orientation() else []
    uid = report.uid("PR", *(repr((each.reference, each.drawings)) for each in images), *turn)
    dataset = new_instance(
        report, GrayscaleSoftcopyPresentationStateStorage, uid, "PR", _SERIES_NUMBER
    )
    by_series = defaultdict(list)
    for image in images:
        by_series[image.reference.series_uid].append(_reference(image))
    dataset.update(
        make_dataset(
            SeriesDescription=report.words["annotations"],
            InstanceNumber=number,
            ContentLabel="REPORT" if report.standing is ResultStatus.FINAL else "PRELIMINARY",
            ContentDescription=report.words["annotations"],
            ContentCreatorName=person_name(report.signer or ""),
            PresentationCreationDate=created_on,
            PresentationCreationTime=created_at,
            ReferencedSeriesSequence=[
                make_dataset(SeriesInstanceUID=series, ReferencedImageSequence=references)
                for series, references in by_series.items()
            ],
            DisplayedAreaSelectionSequence=list(map(_whole_area, images)),
            SoftcopyVOILUTSequence=list(map(_window, images)),
            GraphicLayerSequence=[make_dataset(GraphicLayer=_LAYER, GraphicLayerOrder=1)],
            GraphicAnnotationSequence=list(map(_annotations, images)),
        )
    )
    dataset.update(images[0].greyscale.shared_attributes())
    if turn:  # PS3.3 C.10.6 turns and then flips, as an Orientation does, and the drawings with it.
        dataset.ImageRotation = 90 * upright.quarter_turns
        dataset.ImageHorizontalFlip = "Y" if upright.mirrored else "N"
    is_chest = all(image.header.body_part == "CHEST" for image in images)
    dataset.update(
        make_dataset(BodyPartExamined="CHEST") if is_chest else make_dataset(Laterality="")
    )
    # A state hides the overlays that it does not name, and a side marker may be one.
    for group in {group for image in images for group in image.greyscale.overlay_groups}:
        dataset.add_new((group, _ACTIVATION_LAYER), "CS", _LAYER)
    return dataset


def _reference(image: AnnotatedImage) -> Dataset:
    reference = instance_reference(image.reference.sop_class_uid, image.reference.sop_uid)
    if image.header.frames > 1:
        reference.ReferencedFrameNumber = 1
    return reference


def _whole_area(image: AnnotatedImage) -> Dataset:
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


def _window(image: AnnotatedImage) -> Dataset:
    window = image.greyscale.window_attributes()
    window.ReferencedImageSequence = [_reference(image)]
    return window


def _annotations(image: AnnotatedImage) -> Dataset:
    graphics = [
        make_dataset(
            GraphicAnnotationUnits="PIXEL",
            GraphicDimensions=2,
            NumberOfGraphicPoints=len(line),
            GraphicData=[float(value) for point in line for value in point],
            GraphicType="POLYLINE",
            GraphicFilled="N",
        )
        for drawing in image.drawings
        for line in drawing.lines
    ]
    captions = [
        make_dataset(
            UnformattedTextValue="\r\n".join(drawing.caption),
            AnchorPointAnnotationUnits="PIXEL",
            AnchorPoint=[float(value) for value in drawing.anchor],
            AnchorPointVisibility="N",
        )
        for drawing in image.drawings
        if drawing.caption
    ]
    annotations = make_dataset(
        ReferencedImageSequence=[_reference(image)],
        GraphicLayer=_LAYER,
        GraphicObjectSequence=graphics,
    )
    if captions:
        annotations.TextObjectSequence = captions
    return annotations
