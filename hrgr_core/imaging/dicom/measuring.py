"""Holds a DICOM file to the limits before pydicom, which has none, builds it in memory.

This steps from tag to tag and keeps nothing. What is damaged is left for pydicom to find.
"""

import io
import struct
import zlib
from typing import BinaryIO

from pydicom import uid
from pydicom.valuerep import EXPLICIT_VR_LENGTH_32

from hrgr_core.imaging.errors import ContentError
from hrgr_core.imaging.limits import MAX_ELEMENTS, MAX_NESTING, check_file_size
from hrgr_core.translation import tr

UNDEFINED_LENGTH = 0xFFFFFFFF
_META_GROUP, _TRANSFER_SYNTAX = 0x0002, 0x0010
PIXEL_GROUP = 0x7FE0
_ITEM_GROUP, _ITEM = 0xFFFE, 0xE000
_LONG_VRS = {vr.value.encode() for vr in EXPLICIT_VR_LENGTH_32}
_LONGEST_HEAD = 16  # A tag, a VR, a length, and the first tag of the value.


def check_structure(file: BinaryIO) -> None:
    file.seek(0)
    syntax, start = _meta(file, 132 if file.read(132).endswith(b"DICM") else 0)
    if syntax == uid.DeflatedExplicitVRLittleEndian:
        file, start = _inflated(file, start), 0
    file.seek(start)
    first = file.read(6)
    is_explicit = _is_vr(first[4:])
    is_big = syntax == uid.ExplicitVRBigEndian or (not syntax and is_explicit and first[1] > 3)
    _walk(file, start, ">" if is_big else "<", is_explicit=is_explicit)


def _meta(file: BinaryIO, position: int) -> tuple[str, int]:
    """The transfer syntax, and where the dataset starts. The stated length may be wrong."""
    syntax = ""
    for _ in range(MAX_ELEMENTS):
        file.seek(position)
        head = file.read(_LONGEST_HEAD)
        if len(head) < 12 or int.from_bytes(head[:2], "little") != _META_GROUP:
            return syntax, position
        _, element, _, size, length = _element(head, "<", is_explicit=True)
        if element == _TRANSFER_SYNTAX:
            file.seek(position + size)
            syntax = file.read(min(length, 64)).decode("latin-1").strip("\0 ")
        position += size + length
    raise _too_many()


def _inflated(file: BinaryIO, start: int) -> BinaryIO:
    """It is measured first, in pieces that are thrown away."""
    file.seek(start)
    inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while not inflater.eof and (chunk := file.read(2**11)):
        size += len(inflater.decompress(chunk))
        check_file_size(size)
    file.seek(start)
    return io.BytesIO(zlib.decompress(file.read(), -zlib.MAX_WBITS, size))


def _walk(file: BinaryIO, position: int, order: str, *, is_explicit: bool) -> None:
    ends: list[int | None] = []  # Of the open sequences and items; None until a delimiter comes.
    item_tag = struct.pack(f"{order}HH", _ITEM_GROUP, _ITEM)
    is_in_fragments = is_past_pixels = False
    for _ in range(MAX_ELEMENTS):
        while ends and (end := ends[-1]) is not None and position >= end:
            position = end
            ends.pop()
        file.seek(position)
        if len(head := file.read(_LONGEST_HEAD)) < 12:
            return
        group, element, vr, size, length = _element(head, order, is_explicit=is_explicit)
        position += size
        if group == 0 and is_past_pixels:
            return  # Padding.
        if group == _ITEM_GROUP and element != _ITEM:
            is_in_fragments = False
            if ends and ends[-1] is None:
                ends.pop()
            continue
        if group == PIXEL_GROUP:
            is_past_pixels |= not ends
            opens = is_in_fragments = length == UNDEFINED_LENGTH
        elif group == _ITEM_GROUP:
            opens = not is_in_fragments
        else:
            holds_items = vr in (b"", b"UN") and head.startswith(item_tag, size)
            opens = vr == b"SQ" or length == UNDEFINED_LENGTH or holds_items
        if not opens:
            position += length
        elif len(ends) < 2 * MAX_NESTING:
            ends.append(None if length == UNDEFINED_LENGTH else position + length)
        else:
            cause = tr("its sequences are nested deeper than the limit of {} levels")
            raise ContentError(cause.format(MAX_NESTING))
    # A copy that failed can leave zeros, which read as empty elements.
    raise _too_many() if any(head) else ContentError(tr("the header is damaged or cut short"))


def _element(head: bytes, order: str, *, is_explicit: bool) -> tuple[int, int, bytes, int, int]:
    """Its group and number, its VR if that is stated, and the lengths of its head and value."""
    group, element, length = struct.unpack_from(f"{order}HHL", head)
    vr = head[4:6]
    if not is_explicit or group == _ITEM_GROUP or not _is_vr(vr):
        return group, element, b"", 8, length
    if vr in _LONG_VRS:
        return group, element, vr, 12, struct.unpack_from(f"{order}L", head, 8)[0]
    return group, element, vr, 8, struct.unpack_from(f"{order}H", head, 6)[0]


def _is_vr(letters: bytes) -> bool:
    return len(letters) == 2 and letters.isalpha() and letters.isupper()


def _too_many() -> ContentError:
    cause = tr("the file holds more than the limit of {} DICOM elements")
    return ContentError(cause.format(f"{MAX_ELEMENTS:,}"))
