"""Parse a DICOM file, with or without its preamble, and refuse what is not an image."""

import os
import zlib
from pathlib import Path
from typing import BinaryIO, cast

import pydicom
from pydicom import uid
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset, FileDataset
from pydicom.filereader import read_dataset

from hrgr_core.imaging.errors import ContentError, NonImageDicomError, NotAnImageError
from hrgr_core.imaging.limits import check_file_size
from hrgr_core.translation import tr

_UNDEFINED_LENGTH = 0xFFFFFFFF
_META_LENGTH_ELEMENT = b"DICM\x02\0\0\0UL\x04\0"
_META_START = 144  # The preamble, "DICM" and the element that gives the meta group's length.


def open_dataset(path: Path, *, with_pixels: bool) -> Dataset:
    with path.open("rb") as file:
        dataset = parse_dataset(file, with_pixels=with_pixels)
    if not with_pixels:
        check_is_image(path, dataset)
    return dataset


def parse_dataset(file: BinaryIO, *, with_pixels: bool) -> FileDataset:
    """Of any kind, image or not."""
    start = file.read(1024)
    if start[128:132] == b"DICM" and uid.DeflatedExplicitVRLittleEndian.encode() in start:
        _check_inflated_size(file, start)
    file.seek(0)
    dataset = pydicom.dcmread(file, force=True, stop_before_pixels=not with_pixels)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        dataset.file_meta.TransferSyntaxUID = _syntax_as_parsed(dataset)
    return dataset


def parse_pixels(dataset: FileDataset) -> None:
    """Goes on with a dataset that was parsed from memory up to its pixels."""
    buffer = cast(BinaryIO, dataset.buffer)
    start = buffer.tell()
    implicit, little_endian = dataset.original_encoding
    rest = read_dataset(buffer, bool(implicit), bool(little_endian))
    # What pydicom makes of a file that ends inside compressed pixels.
    if not len(rest) and buffer.seek(0, os.SEEK_END) > start:
        raise ContentError(tr("the pixel data is damaged or cut short"))
    dataset.update(rest)


def is_cut_short(dataset: Dataset) -> bool:
    return any(_is_cut(dataset.get_item(tag)) for tag in list(dataset.keys()))


def check_is_image(path: Path, dataset: FileDataset) -> None:
    described = "Rows" in dataset and "Columns" in dataset
    cut_short = not described and is_cut_short(dataset)
    sop_class = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
    kind = uid.UID(str(sop_class or ""))
    if not (kind or described or dataset.preamble):
        raise NotAnImageError(path, tr("this is not a DICOM, PNG, JPEG or TIFF file"))
    if kind == uid.MediaStorageDirectoryStorage:
        raise NonImageDicomError(path, tr("this is a DICOMDIR index, not an image"))
    if kind.type == "SOP Class" and "Image" not in kind.name and not described:
        name = kind.name.replace(" Storage", "")
        raise NonImageDicomError(path, tr("this is a DICOM {}, not an image").format(name))
    # pydicom reads a cut header without complaint, and half an ID may be another patient's.
    if not described and (cut_short or "StudyInstanceUID" not in dataset):
        raise ContentError(tr("the header is damaged or cut short"))
    if kind.is_private and kind and not described:
        raise NonImageDicomError(path, tr("this is a vendor's private DICOM object, not an image"))


def _is_cut(element: object) -> bool:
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


def _check_inflated_size(file: BinaryIO, start: bytes) -> None:
    """pydicom inflates a whole file in memory, however large that turns out to be."""
    if not start.startswith(_META_LENGTH_ELEMENT, 128):
        raise ContentError(tr("the header is damaged or cut short"))
    file.seek(_META_START + int.from_bytes(start[_META_START - 4 : _META_START], "little"))
    inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while not inflater.eof and (chunk := file.read(2**14)):
        size += len(inflater.decompress(chunk))
        check_file_size(size)
