"""The commonest pixels, uncompressed and unsigned, seen where they lie in a file's bytes."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import uid
from pydicom.dataset import FileDataset

from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.imaging.header import ImageHeader

_PIXEL_DATA = {
    uid.ImplicitVRLittleEndian: re.compile(rb"\xe0\x7f\x10\0(....)", re.DOTALL),
    uid.ExplicitVRLittleEndian: re.compile(rb"\xe0\x7f\x10\0O[BW]\0\0(....)", re.DOTALL),
}
_TRAILING_PADDING = re.compile(rb"\xfc\xff\xfc\xff(?:OB\0\0)?(....)", re.DOTALL)


def pixels_in_place(
    dataset: FileDataset, header: ImageHeader, content: bytes
) -> NDArray[Any] | None:
    """`dataset` was parsed from `content` up to its pixels. None if anything is unusual.

    pydicom would give the same values, after copying them twice and passing over them twice more.
    """
    fields, pattern = Fields(dataset, None), _PIXEL_DATA.get(dataset.file_meta.TransferSyntaxUID)
    allocated, stored = fields.integer("BitsAllocated"), fields.integer("BitsStored")
    if not (pattern and dataset.buffer and stored and allocated in (8, 16) and stored <= allocated):
        return None
    element, count = pattern.match(content, dataset.buffer.tell()), header.rows * header.columns
    size = count * allocated // 8
    is_usual = (
        count > 0
        and header.frames == 1
        and fields.integer("PixelRepresentation") == 0
        and element is not None
        and int.from_bytes(element[1], "little") == size + size % 2
        and _is_end(content, element.end() + size + size % 2)
    )
    if not (is_usual and element):
        return None
    pixels = np.frombuffer(content, f"<u{allocated // 8}", count, element.end())
    # Bits above the stored ones, such as an old overlay, would have to be masked off.
    return pixels.reshape(header.rows, -1) if int(pixels.max()) >> stored == 0 else None


def _is_end(content: bytes, position: int) -> bool:
    if padding := _TRAILING_PADDING.match(content, position):
        position = padding.end() + int.from_bytes(padding[1], "little")
    return position == len(content)
