"""From DICOM's stored pixels to a Radiograph."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from pydicom import uid
from pydicom.dataset import Dataset, FileDataset
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut

from hrgr_core.imaging.dicom import decoder_plugin
from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.imaging.dicom.files import open_dataset, parse_pixels
from hrgr_core.imaging.dicom.in_place import pixels_in_place
from hrgr_core.imaging.dicom.luts import apply_modality_lut, read_windows
from hrgr_core.imaging.dicom.masks import collimator_box, hidden_parts
from hrgr_core.imaging.dicom.overlays import read_overlays
from hrgr_core.imaging.errors import ContentError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.radiograph import (
    Caveat,
    Radiograph,
    build_radiograph,
    hash_of_negative,
    hash_pixels,
    to_grey,
)
from hrgr_core.translation import tr

_PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")


def read_dicom_pixels(
    path: Path, header: ImageHeader, frame: int, fallback_encoding: str | None
) -> Radiograph:
    return _radiograph(open_dataset(path, with_pixels=True), header, frame, fallback_encoding)


def pixel_hash_of(dataset: FileDataset, header: ImageHeader, content: bytes) -> str:
    """That of the first frame's Radiograph, which is built only where building it could fail.

    `dataset` was parsed from `content` up to its pixels.
    """
    fields = Fields(dataset, None)
    rescaling = fields.for_frame(0, "PixelValueTransformationSequence")
    is_plain = (
        fields.text("PhotometricInterpretation") in ("MONOCHROME1", "MONOCHROME2")
        and fields.integer("SamplesPerPixel") in (1, None)
        and not rescaling.items("ModalityLUTSequence")
    )
    stored = pixels_in_place(dataset, header, content) if is_plain else None
    if stored is None:
        parse_pixels(dataset)
        if not is_plain:
            return _radiograph(dataset, header, 0, None).pixel_hash
        stored = _decode(dataset, header, 0)
    pixel_hash = hash_pixels(stored)
    falling = _low_is_white(fields) != (rescaling.decimal("RescaleSlope", 1.0) < 0)
    return hash_of_negative(pixel_hash) if falling else pixel_hash


def _radiograph(
    dataset: Dataset, header: ImageHeader, frame: int, fallback_encoding: str | None
) -> Radiograph:
    fields = Fields(dataset, fallback_encoding)
    stored = _decode(dataset, header, frame)
    pixel_hash = hash_pixels(stored)
    photometric = fields.text("PhotometricInterpretation")
    overlay, lacks_a_plane = read_overlays(dataset, *stored.shape[:2])
    caveats = [Caveat.OVERLAY] if lacks_a_plane else []

    if photometric == "PALETTE COLOR":
        stored = apply_color_lut(stored, dataset)
    if stored.ndim == 3:
        # Rescaling, windows and inversion are defined for grey images only.
        grey, lost = to_grey(stored)
        return build_radiograph(
            header,
            grey,
            pixel_hash=pixel_hash,
            overlay=overlay,
            frame=frame,
            caveats=[*caveats, *lost],
        )

    little_endian = dataset.file_meta.TransferSyntaxUID.is_little_endian
    values, slope, intercept = apply_modality_lut(
        stored, fields.for_frame(frame, "PixelValueTransformationSequence"), little_endian
    )
    windows, broken = read_windows(
        fields.for_frame(frame, "FrameVOILUTSequence"),
        little_endian,
        signed=values.dtype.kind == "i" or intercept < 0 or slope < 0,
    )
    return build_radiograph(
        header,
        values,
        pixel_hash=pixel_hash,
        slope=slope,
        intercept=intercept,
        low_is_white=_low_is_white(fields),
        hidden=hidden_parts(stored, fields),
        collimator=collimator_box(fields, *stored.shape),
        overlay=overlay,
        windows=windows,
        frame=frame,
        caveats=[*caveats, Caveat.BROKEN_VOI_LUT] if broken else caveats,
    )


def _low_is_white(fields: Fields) -> bool:
    """With MONOCHROME1, INVERSE restates the inversion and does not undo it."""
    return (
        fields.text("PhotometricInterpretation") == "MONOCHROME1"
        or fields.text("PresentationLUTShape") == "INVERSE"
    )


def _decode(dataset: Dataset, header: ImageHeader, frame: int) -> NDArray[Any]:
    if not len(dataset):  # What pydicom makes of a file that ends inside compressed pixels.
        raise ContentError(tr("the pixel data is damaged or cut short"))
    if not any(dataset.get(keyword) for keyword in _PIXEL_KEYWORDS):
        raise ContentError(tr("the file has no pixel data"))
    syntax: uid.UID = dataset.file_meta.TransferSyntaxUID
    compressed = syntax in decoder_plugin.SYNTAXES
    if not compressed and syntax not in uid.UncompressedTransferSyntaxes:
        raise ContentError(tr("its compression, {}, is not supported").format(syntax.name))
    # Old and home-made files leave out attributes that have an obvious value.
    dataset.NumberOfFrames = header.frames
    for keyword, obvious in (
        ("SamplesPerPixel", 1),
        ("PlanarConfiguration", 0),
        ("PixelRepresentation", 0),
        ("BitsStored", dataset.get("BitsAllocated")),
    ):
        if dataset.get(keyword) is None:
            setattr(dataset, keyword, obvious)
    stored, _ = get_decoder(syntax).as_array(
        dataset, index=frame, decoding_plugin=decoder_plugin.PLUGIN if compressed else ""
    )
    return stored
