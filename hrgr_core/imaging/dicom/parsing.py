"""Parsing a DICOM file, with or without its preamble, within the limits.

pydicom has no limits and builds a whole file in memory. So a first pass steps from tag to tag,
keeps nothing, and refuses a file that is too large or too deep. It leaves damage to pydicom.
"""

import io
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import pydicom
from pydicom import uid
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset, FileDataset
from pydicom.filereader import read_partial
from pydicom.tag import BaseTag
from pydicom.valuerep import EXPLICIT_VR_LENGTH_32

from hrgr_core.imaging.errors import (
    MAX_ELEMENTS,
    MAX_NESTING,
    ContentError,
    NonImageDicomError,
    NotAnImageError,
    check_file_size,
)
from hrgr_core.translation import Message, mark

_StopWhen = Callable[[BaseTag, str | None, int], bool]

_UNDEFINED_LENGTH = 0xFFFFFFFF
_META_GROUP, _TRANSFER_SYNTAX = 0x0002, 0x0010
_PIXEL_GROUP = 0x7FE0
_ITEM_GROUP, _ITEM = 0xFFFE, 0xE000
_LONG_VRS = {vr.value.encode() for vr in EXPLICIT_VR_LENGTH_32}
_LONGEST_HEAD = 16  # A tag, a VR, a length, and the first tag of the value.


def open_dataset(path: Path, *, with_pixels: bool) -> Dataset:
    """Parse a file. Without its pixels, it is also refused unless it is an image."""
    with path.open("rb") as file:
        dataset = parse_dataset(file, with_pixels=with_pixels)
    if not with_pixels:
        check_is_image(path, dataset)
    return dataset


def parse_dataset(file: BinaryIO, *, with_pixels: bool) -> FileDataset:
    """Parse a DICOM object of any kind, and fill in a missing transfer syntax."""
    _check_structure(file)
    file.seek(0)
    if with_pixels:
        dataset = read_partial(file, _until_padding(), force=True)
    else:
        dataset = pydicom.dcmread(file, force=True, stop_before_pixels=True)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        dataset.file_meta.TransferSyntaxUID = _syntax_as_parsed(dataset)
    return dataset


def is_truncated(dataset: Dataset) -> bool:
    """Return whether an element ends before its stated length."""
    return any(_is_truncated_element(dataset.get_item(tag)) for tag in list(dataset.keys()))


def check_is_image(path: Path, dataset: FileDataset) -> None:
    """Raise the error that says what the dataset is, unless it is an image."""
    described = "Rows" in dataset and "Columns" in dataset
    cut_short = not described and is_truncated(dataset)
    sop_class = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
    kind = uid.UID(str(sop_class or ""))
    if not (kind or described or dataset.preamble):
        raise NotAnImageError(path, Message("this is not a DICOM, PNG, JPEG or TIFF file"))
    if kind == uid.MediaStorageDirectoryStorage:
        raise NonImageDicomError(path, Message("this is a DICOMDIR index, not an image"))
    if kind.type == "SOP Class" and "Image" not in kind.name and not described:
        name = kind.name.replace(" Storage", "")
        raise NonImageDicomError(path, Message("this is a DICOM {}, not an image", (name,)))
    # pydicom reads a cut header without complaint, and half an ID may be another patient's.
    if not described and (cut_short or "StudyInstanceUID" not in dataset):
        raise ContentError(Message("the header is damaged or cut short"))
    if kind.is_private and kind and not described:
        raise NonImageDicomError(
            path, Message("this is a vendor's private DICOM object, not an image")
        )


def _is_truncated_element(element: object) -> bool:
    return (
        isinstance(element, RawDataElement)
        and element.length != _UNDEFINED_LENGTH
        and len(element.value or b"") < element.length
    )


def _syntax_as_parsed(dataset: Dataset) -> uid.UID:
    implicit, little_endian = dataset.original_encoding
    if implicit:
        return uid.ImplicitVRLittleEndian
    return uid.ExplicitVRLittleEndian if little_endian else uid.ExplicitVRBigEndian


def _until_padding() -> _StopWhen:
    """Return a test that stops at zeros after the pixels, which would parse as empty elements."""
    is_past_pixels = False

    def is_padding(tag: BaseTag, vr: str | None, length: int) -> bool:
        nonlocal is_past_pixels
        is_past_pixels |= tag >> 16 == _PIXEL_GROUP
        return is_past_pixels and tag >> 16 == 0

    return is_padding


def _check_structure(file: BinaryIO) -> None:
    """Raise ContentError if the file is over the limits on size, elements or nesting."""
    file.seek(0)
    syntax, start = _read_file_meta(file, 132 if file.read(132).endswith(b"DICM") else 0)
    if syntax == uid.DeflatedExplicitVRLittleEndian:
        file, start = _inflated(file, start), 0
    file.seek(start)
    first = file.read(6)
    is_explicit = _is_vr(first[4:])
    is_big = syntax == uid.ExplicitVRBigEndian or (not syntax and is_explicit and first[1] > 3)
    _walk(file, start, ">" if is_big else "<", is_explicit=is_explicit)


def _read_file_meta(file: BinaryIO, position: int) -> tuple[str, int]:
    """Return the transfer syntax and the dataset's start, without trusting the group's length."""
    syntax = ""
    for _ in range(MAX_ELEMENTS):
        file.seek(position)
        head = file.read(_LONGEST_HEAD)
        if len(head) < 12 or int.from_bytes(head[:2], "little") != _META_GROUP:
            return syntax, position
        _, element, _, size, length = _parse_element_head(head, "<", is_explicit=True)
        if element == _TRANSFER_SYNTAX:
            file.seek(position + size)
            syntax = file.read(min(length, 64)).decode("latin-1").strip("\0 ")
        position += size + length
    raise _too_many_elements()


def _inflated(file: BinaryIO, start: int) -> BinaryIO:
    """Return a deflated dataset's bytes, after measuring them in pieces that are thrown away."""
    file.seek(start)
    inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while not inflater.eof and (chunk := file.read(2**11)):
        size += len(inflater.decompress(chunk))
        check_file_size(size)
    file.seek(start)
    return io.BytesIO(zlib.decompress(file.read(), -zlib.MAX_WBITS, size))


def _walk(file: BinaryIO, position: int, order: str, *, is_explicit: bool) -> None:
    """Step over every element, counting them and the depth of their sequences."""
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
        group, element, vr, size, length = _parse_element_head(head, order, is_explicit=is_explicit)
        position += size
        if group == 0 and is_past_pixels:
            return  # Padding.
        if group == _ITEM_GROUP and element != _ITEM:
            is_in_fragments = False
            if ends and ends[-1] is None:
                ends.pop()
            continue
        if group == _PIXEL_GROUP:
            is_past_pixels |= not ends
            opens = is_in_fragments = length == _UNDEFINED_LENGTH
        elif group == _ITEM_GROUP:
            opens = not is_in_fragments
        else:
            holds_items = vr in (b"", b"UN") and head.startswith(item_tag, size)
            opens = vr == b"SQ" or length == _UNDEFINED_LENGTH or holds_items
        if not opens:
            position += length
        elif len(ends) < 2 * MAX_NESTING:
            ends.append(None if length == _UNDEFINED_LENGTH else position + length)
        else:
            cause = mark("its sequences are nested deeper than the limit of {} levels")
            raise ContentError(Message(cause, (str(MAX_NESTING),)))
    # A copy that failed can leave zeros, which read as empty elements.
    raise (
        _too_many_elements()
        if any(head)
        else ContentError(Message("the header is damaged or cut short"))
    )


def _parse_element_head(
    head: bytes, order: str, *, is_explicit: bool
) -> tuple[int, int, bytes, int, int]:
    """Return the group, the element number, any stated VR, and the lengths of head and value."""
    group, element, length = struct.unpack_from(f"{order}HHL", head)
    vr = head[4:6]
    if not is_explicit or group == _ITEM_GROUP or not _is_vr(vr):
        return group, element, b"", 8, length
    if vr in _LONG_VRS:
        return group, element, vr, 12, struct.unpack_from(f"{order}L", head, 8)[0]
    return group, element, vr, 8, struct.unpack_from(f"{order}H", head, 6)[0]


def _is_vr(letters: bytes) -> bool:
    return len(letters) == 2 and letters.isalpha() and letters.isupper()


def _too_many_elements() -> ContentError:
    cause = mark("the file holds more than the limit of {} DICOM elements")
    return ContentError(Message(cause, (f"{MAX_ELEMENTS:,}",)))
