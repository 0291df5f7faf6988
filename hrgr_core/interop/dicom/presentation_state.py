"""A report's annotations as grayscale softcopy presentation states."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydicom.dataset import Dataset
from pydicom.uid import GrayscaleSoftcopyPresentationStateStorage

from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.orientation import Orientation
from hrgr_core.interop.dicom.common import (
    date_and_time,
    instance_reference,
    item,
    new_object,
    person_name,
)
from hrgr_core.interop.dicom.greyscale import Greyscale
from hrgr_core.interop.drawings import Drawing
from hrgr_core.interop.record import ImageReference, OutgoingReport, Standing

_SERIES_NUMBER = 9003
_LAYER = "REPORT"
_ACTIVATION_LAYER = 0x1001
_ASPECT_PRECISION = 10_000


@dataclass(frozen=True)
class AnnotatedImage:
    reference: ImageReference
    header: ImageHeader
    greyscale: Greyscale
    drawings: tuple[Drawing, ...]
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
    dataset = new_object(
        report, GrayscaleSoftcopyPresentationStateStorage, uid, "PR", _SERIES_NUMBER
    )
    by_series = defaultdict(list)
    for image in images:
        by_series[image.reference.series_uid].append(_reference(image))
    dataset.update(
        item(
            SeriesDescription=report.words["annotations"],
            InstanceNumber=number,
            ContentLabel="REPORT" if report.standing is Standing.FINAL else "PRELIMINARY",
            ContentDescription=report.words["annotations"],
            ContentCreatorName=person_name(report.signer or ""),
            PresentationCreationDate=created_on,
            PresentationCreationTime=created_at,
            ReferencedSeriesSequence=[
                item(SeriesInstanceUID=series, ReferencedImageSequence=references)
                for series, references in by_series.items()
            ],
            DisplayedAreaSelectionSequence=list(map(_whole_area, images)),
            SoftcopyVOILUTSequence=list(map(_window, images)),
            GraphicLayerSequence=[item(GraphicLayer=_LAYER, GraphicLayerOrder=1)],
            GraphicAnnotationSequence=list(map(_annotations, images)),
        )
    )
    dataset.update(images[0].greyscale.shared_attributes())
    if turn:  # PS3.3 C.10.6 turns and then flips, as an Orientation does, and the drawings with it.
        dataset.ImageRotation = 90 * upright.quarter_turns
        dataset.ImageHorizontalFlip = "Y" if upright.mirrored else "N"
    is_chest = all(image.header.body_part == "CHEST" for image in images)
    dataset.update(item(BodyPartExamined="CHEST") if is_chest else item(Laterality=""))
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
    return item(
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
        item(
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
        item(
            UnformattedTextValue="\r\n".join(drawing.caption),
            AnchorPointAnnotationUnits="PIXEL",
            AnchorPoint=[float(value) for value in drawing.anchor],
            AnchorPointVisibility="N",
        )
        for drawing in image.drawings
        if drawing.caption
    ]
    annotations = item(
        ReferencedImageSequence=[_reference(image)],
        GraphicLayer=_LAYER,
        GraphicObjectSequence=graphics,
    )
    if captions:
        annotations.TextObjectSequence = captions
    return annotations
