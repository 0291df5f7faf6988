"""A DICOM image's modality LUT, and its windows and VOI LUTs (PS3.3 C.11.1 and C.11.2)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.imaging.errors import ContentError
from hrgr_core.imaging.window import Window, WindowFunction
from hrgr_core.translation import tr

_WORD = 2**16


@dataclass(frozen=True)
class _Lut:
    first_input: int
    bits: int
    entries: NDArray[np.uint16]


def apply_modality_lut(
    stored: NDArray[Any], fields: Fields, little_endian: bool
) -> tuple[NDArray[Any], float, float]:
    """Values, with the slope and intercept that are still to be applied to them."""
    items = fields.items("ModalityLUTSequence")
    if not items:
        slope = fields.decimal("RescaleSlope", 1.0) or 1.0
        return stored, slope, fields.decimal("RescaleIntercept", 0.0)
    lut = _read_lut(items[0], little_endian, signed=stored.dtype.kind == "i")
    if lut is None:
        raise ContentError(tr("the modality LUT is damaged"))
    return lut.entries.take(stored.astype(np.int32) - lut.first_input, mode="clip"), 1.0, 0.0


def read_windows(fields: Fields, little_endian: bool, *, signed: bool) -> tuple[list[Window], bool]:
    """The VOI LUTs and then the plain windows, and whether a broken LUT was left out."""
    curves = [_curve(item, little_endian, signed) for item in fields.items("VOILUTSequence")]
    stated = fields.text("VOILUTFunction")
    function = WindowFunction.__members__.get(stated, WindowFunction.LINEAR)
    names = fields.text("WindowCenterWidthExplanation").split("\\")
    pairs = zip(fields.decimals("WindowCenter"), fields.decimals("WindowWidth"), strict=False)
    windows = [
        Window(center, width, function, names[index].strip() if index < len(names) else "")
        for index, (center, width) in enumerate(pairs)
    ]
    return [*filter(None, curves), *windows], None in curves


def _curve(item: Fields, little_endian: bool, signed: bool) -> Window | None:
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


def _read_lut(item: Fields, little_endian: bool, *, signed: bool) -> _Lut | None:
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
