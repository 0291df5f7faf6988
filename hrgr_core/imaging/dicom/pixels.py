"""Decoding a DICOM image's pixels into a Radiograph.

This applies the modality LUT (PS3.3 C.11.1), reads the windows and VOI LUTs (C.11.2), and finds the
padding, shutters, collimator and overlay planes (C.9.2).
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut

from hrgr_core.imaging.dicom import decoder_plugin
from hrgr_core.imaging.dicom.attributes import Attributes
from hrgr_core.imaging.dicom.parsing import open_dataset
from hrgr_core.imaging.errors import MAX_PIXELS, ContentError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.radiograph import (
    Box,
    Caveat,
    Radiograph,
    Window,
    WindowFunction,
    build_radiograph,
    hash_of_negative,
    hash_pixels,
    to_grey,
)
from hrgr_core.translation import Message

_PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")

_WORD = 2**16
_Mask = NDArray[np.bool_]
_OVERLAY_GROUPS = range(0x6000, 0x6020, 2)
_OVERLAY_TYPE, _OVERLAY_ORIGIN, _OVERLAY_DATA = 0x0040, 0x0050, 0x3000


def read_dicom_pixels(
    path: Path, header: ImageHeader, frame: int, fallback_encoding: str | None
) -> Radiograph:
    """Decode one frame of a DICOM image file."""
    return _radiograph(open_dataset(path, with_pixels=True), header, frame, fallback_encoding)


def first_frame_hash(dataset: Dataset, header: ImageHeader) -> str:
    """Return the first frame's pixel hash. Its Radiograph is built only where that could fail."""
    attributes = Attributes(dataset, None)
    rescaling = attributes.for_frame(0, "PixelValueTransformationSequence")
    is_plain = (
        attributes.text("PhotometricInterpretation") in ("MONOCHROME1", "MONOCHROME2")
        and attributes.integer("SamplesPerPixel") in (1, None)
        and not rescaling.items("ModalityLUTSequence")
    )
    if not is_plain:
        return _radiograph(dataset, header, 0, None).pixel_hash
    pixel_hash = hash_pixels(_decode(dataset, header, 0))
    falling = _low_is_white(attributes) != (rescaling.decimal("RescaleSlope", 1.0) < 0)
    return hash_of_negative(pixel_hash) if falling else pixel_hash


def _radiograph(
    dataset: Dataset, header: ImageHeader, frame: int, fallback_encoding: str | None
) -> Radiograph:
    attributes = Attributes(dataset, fallback_encoding)
    stored = _decode(dataset, header, frame)
    pixel_hash = hash_pixels(stored)
    photometric = attributes.text("PhotometricInterpretation")
    overlay, lacks_a_plane = _read_overlays(dataset, *stored.shape[:2])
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
        stored, attributes.for_frame(frame, "PixelValueTransformationSequence"), little_endian
    )
    windows, broken = _read_windows(
        attributes.for_frame(frame, "FrameVOILUTSequence"),
        little_endian,
        signed=values.dtype.kind == "i" or intercept < 0 or slope < 0,
    )
    return build_radiograph(
        header,
        values,
        pixel_hash=pixel_hash,
        slope=slope,
        intercept=intercept,
        low_is_white=_low_is_white(attributes),
        hidden=_hidden_mask(stored, attributes),
        collimator=_collimator_box(attributes, *stored.shape),
        overlay=overlay,
        windows=windows,
        frame=frame,
        caveats=[*caveats, Caveat.BROKEN_VOI_LUT] if broken else caveats,
    )


def _low_is_white(attributes: Attributes) -> bool:
    """Return whether low values are white. INVERSE restates MONOCHROME1, and does not undo it."""
    return (
        attributes.text("PhotometricInterpretation") == "MONOCHROME1"
        or attributes.text("PresentationLUTShape") == "INVERSE"
    )


def _decode(dataset: Dataset, header: ImageHeader, frame: int) -> NDArray[Any]:
    if not len(dataset):  # What pydicom makes of a file that ends inside compressed pixels.
        raise ContentError(Message("the pixel data is damaged or cut short"))
    if not any(dataset.get(keyword) for keyword in _PIXEL_KEYWORDS):
        raise ContentError(Message("the file has no pixel data"))
    syntax: uid.UID = dataset.file_meta.TransferSyntaxUID
    compressed = syntax in decoder_plugin.SYNTAXES
    if not compressed and syntax not in uid.UncompressedTransferSyntaxes:
        raise ContentError(Message("its compression, {}, is not supported", (syntax.name,)))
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


@dataclass(frozen=True)
class _Lut:
    """A look-up table, as a modality LUT or a VOI LUT gives it."""

    first_input: int
    bits: int
    entries: NDArray[np.uint16]


def apply_modality_lut(
    stored: NDArray[Any], attributes: Attributes, little_endian: bool
) -> tuple[NDArray[Any], float, float]:
    """Return the values after any modality LUT, with the slope and intercept still to apply."""
    items = attributes.items("ModalityLUTSequence")
    if not items:
        slope = attributes.decimal("RescaleSlope", 1.0) or 1.0
        return stored, slope, attributes.decimal("RescaleIntercept", 0.0)
    lut = _read_lut(items[0], little_endian, signed=stored.dtype.kind == "i")
    if lut is None:
        raise ContentError(Message("the modality LUT is damaged"))
    return lut.entries.take(stored.astype(np.int32) - lut.first_input, mode="clip"), 1.0, 0.0


def _read_windows(
    attributes: Attributes, little_endian: bool, *, signed: bool
) -> tuple[list[Window], bool]:
    """Return the VOI LUTs and then the plain windows, and whether a broken LUT was left out."""
    curves = [
        _voi_lut_window(item, little_endian, signed) for item in attributes.items("VOILUTSequence")
    ]
    stated = attributes.text("VOILUTFunction")
    function = WindowFunction.__members__.get(stated, WindowFunction.LINEAR)
    names = attributes.text("WindowCenterWidthExplanation").split("\\")
    pairs = zip(
        attributes.decimals("WindowCenter"), attributes.decimals("WindowWidth"), strict=False
    )
    windows = [
        Window(center, width, function, names[index].strip() if index < len(names) else "")
        for index, (center, width) in enumerate(pairs)
    ]
    return [*filter(None, curves), *windows], None in curves


def _voi_lut_window(item: Attributes, little_endian: bool, signed: bool) -> Window | None:
    lut = _read_lut(item, little_endian, signed=signed)
    if lut is None:
        return None
    used_bits = int(lut.entries.max()).bit_length()
    if used_bits > lut.bits or lut.entries.min() == lut.entries.max():
        return None
    # A descriptor that says 16 bits over 12-bit entries would give a nearly black picture.
    bits = used_bits if used_bits < lut.bits - 1 else lut.bits
    count = len(lut.entries)
    return Window(
        center=lut.first_input + count / 2,
        width=count,
        name=item.text("LUTExplanation"),
        curve=tuple((lut.entries / (2**bits - 1)).tolist()),
    )


def _read_lut(item: Attributes, little_endian: bool, *, signed: bool) -> _Lut | None:
    descriptor, data = item.values("LUTDescriptor"), item.values("LUTData")
    if len(descriptor) != 3 or not data:
        return None
    # Files mix up US and SS here, so only the bits are trusted.
    count, first_input, bits = (int(value) % _WORD for value in descriptor)
    count = count or _WORD
    if (signed or descriptor[1] < 0) and first_input >= _WORD // 2:
        first_input -= _WORD
    if isinstance(data[0], bytes):
        words = np.frombuffer(data[0], "<u2" if little_endian else ">u2", len(data[0]) // 2)
    else:
        words = np.array(data)
    entries = words.astype("<u2")
    if bits <= 8 and len(entries) == (count + 1) // 2:
        entries = entries.view(np.uint8)  # Two entries to a word.
    if len(entries) < count or not 1 <= bits <= 16:
        return None
    return _Lut(first_input, bits, entries[:count].astype(np.uint16))


def _hidden_mask(stored: NDArray[Any], attributes: Attributes) -> _Mask | None:
    """Return the pixels that padding or a shutter covers, if any."""
    rows, columns = stored.shape
    shapes = {shape.strip() for shape in attributes.text("ShutterShape").split("\\")}
    masks = [
        _padding(stored, attributes),
        *(_shutter(s, attributes, rows, columns) for s in shapes),
    ]
    # A shutter that covers everything is a mistake, and must not cancel the other masks.
    usable = [mask for mask in masks if mask is not None and not mask.all()]
    return np.logical_or.reduce(usable) if usable else None


def _collimator_box(attributes: Attributes, rows: int, columns: int) -> Box | None:
    """Return the bounds of the collimator's opening (PS3.3 C.8.7.3), if the header gives one."""
    shapes = {shape.strip() for shape in attributes.text("CollimatorShape").split("\\")}
    # Each is the first and last open column and row, counted from 1.
    openings: list[tuple[float, float, float, float]] = [(1, 1, columns, rows)]
    if "RECTANGULAR" in shapes:
        # Unlike a shutter's, these edges are the first columns and rows that are covered.
        openings.append(
            (
                attributes.decimal("CollimatorLeftVerticalEdge", 0) + 1,
                attributes.decimal("CollimatorUpperHorizontalEdge", 0) + 1,
                attributes.decimal("CollimatorRightVerticalEdge", columns + 1) - 1,
                attributes.decimal("CollimatorLowerHorizontalEdge", rows + 1) - 1,
            )
        )
    centre = attributes.decimals("CenterOfCircularCollimator")
    radius = attributes.decimal("RadiusOfCircularCollimator", 0)
    if "CIRCULAR" in shapes and len(centre) == 2 and radius > 0:
        y, x = centre
        openings.append((x - radius, y - radius, x + radius, y + radius))
    vertices = attributes.decimals("VerticesOfThePolygonalCollimator")
    if "POLYGONAL" in shapes and len(vertices) >= 6:
        ys, xs = vertices[::2], vertices[1::2]
        openings.append((min(xs), min(ys), max(xs), max(ys)))
    lefts, tops, rights, bottoms = zip(*openings, strict=True)
    box = int(max(lefts)) - 1, int(max(tops)) - 1, int(min(rights)), int(min(bottoms))
    is_empty = box[0] >= box[2] or box[1] >= box[3]
    return None if is_empty or box == (0, 0, columns, rows) else box


def _padding(stored: NDArray[Any], attributes: Attributes) -> _Mask | None:
    value = attributes.integer("PixelPaddingValue")
    if value is None:
        return None
    limit = attributes.integer("PixelPaddingRangeLimit")
    # Files mix up US and SS here, so the bits are read as the pixels' own type.
    as_pixels = np.array([value, value if limit is None else limit]).astype(
        np.int16 if stored.dtype.kind == "i" else np.uint16
    )
    padding = (stored >= as_pixels.min()) & (stored <= as_pixels.max())
    # Only what reaches an edge: inside the body the same value is saturated metal or lung.
    from_edges: _Mask = np.zeros_like(padding)
    for axis in (0, 1):
        from_edges |= np.logical_and.accumulate(padding, axis)
        from_edges |= np.flip(np.logical_and.accumulate(np.flip(padding, axis), axis), axis)
    return from_edges


def _shutter(shape: str, attributes: Attributes, rows: int, columns: int) -> _Mask | None:
    """Return what one shutter shape covers. DICOM counts from 1, and gives a point's row first."""
    row, column = np.ogrid[1 : rows + 1, 1 : columns + 1]
    if shape == "RECTANGULAR":
        left = attributes.decimal("ShutterLeftVerticalEdge", 1)
        right = attributes.decimal("ShutterRightVerticalEdge", columns)
        upper = attributes.decimal("ShutterUpperHorizontalEdge", 1)
        lower = attributes.decimal("ShutterLowerHorizontalEdge", rows)
        return np.asarray(((column < left) | (column > right)) | ((row < upper) | (row > lower)))
    centre = attributes.decimals("CenterOfCircularShutter")
    radius = attributes.decimal("RadiusOfCircularShutter", 0)
    if shape == "CIRCULAR" and len(centre) == 2 and radius > 0:
        return np.asarray((column - centre[1]) ** 2 > radius**2 - (row - centre[0]) ** 2)
    vertices = attributes.decimals("VerticesOfThePolygonalShutter")
    if shape == "POLYGONAL" and len(vertices) >= 6:
        corners = [(x - 1, y - 1) for y, x in zip(vertices[::2], vertices[1::2], strict=False)]
        covered = Image.new("L", (columns, rows), 1)
        ImageDraw.Draw(covered).polygon(corners, fill=0)
        return np.asarray(covered).astype(np.bool_)
    return None


def _read_overlays(dataset: Dataset, rows: int, columns: int) -> tuple[NDArray[np.bool_], bool]:
    """Return the pixels that overlay graphics cover, and whether a plane was left out.

    Some equipment writes the side marker in an overlay plane.
    """
    covered, left_out = np.zeros((rows, columns), np.bool_), False
    for group in _OVERLAY_GROUPS:
        if (group, _OVERLAY_DATA) in dataset:
            try:
                left_out |= not _draw_overlay(dataset, group, covered)
            except Exception:  # pydicom fails in many ways, and the image must still open.
                left_out = True
    return covered, left_out


def _draw_overlay(dataset: Dataset, group: int, covered: NDArray[np.bool_]) -> bool:
    """Add one overlay plane to `covered`, and return whether it could be used."""
    if 8 * len(dataset[group, _OVERLAY_DATA].value) > MAX_PIXELS:  # Each bit is unpacked to a byte.
        return False
    plane = dataset.overlay_array(group)
    # A region of interest is solid, and would hide the very anatomy that it marks.
    if plane.ndim != 2 or dataset[group, _OVERLAY_TYPE].value != "G":
        return False
    top, left = (place - 1 for place in dataset[group, _OVERLAY_ORIGIN].value)
    plane, area = plane[max(-top, 0) :, max(-left, 0) :], covered[max(top, 0) :, max(left, 0) :]
    rows, columns = map(min, plane.shape, area.shape)
    area[:rows, :columns] |= plane[:rows, :columns] > 0
    return True
