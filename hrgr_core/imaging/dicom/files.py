"""Parse a DICOM file, with or without its preamble, and refuse what is not an image."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, cast

import pydicom
from pydicom import uid
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset, FileDataset
from pydicom.filereader import read_dataset, read_partial
from pydicom.tag import BaseTag

from hrgr_core.imaging.dicom.measuring import PIXEL_GROUP, UNDEFINED_LENGTH, check_structure
from hrgr_core.imaging.errors import ContentError, NonImageDicomError, NotAnImageError
from hrgr_core.translation import tr

_StopWhen = Callable[[BaseTag, str | None, int], bool]


def open_dataset(path: Path, *, with_pixels: bool) -> Dataset:
    with path.open("rb") as file:
        dataset = parse_dataset(file, with_pixels=with_pixels)
    if not with_pixels:
        check_is_image(path, dataset)
    return dataset


def parse_dataset(file: BinaryIO, *, with_pixels: bool) -> FileDataset:
    """Of any kind, image or not."""
    check_structure(file)
    file.seek(0)
    if with_pixels:
        dataset = read_partial(file, _until_padding(), force=True)
    else:
        dataset = pydicom.dcmread(file, force=True, stop_before_pixels=True)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        dataset.file_meta.TransferSyntaxUID = _syntax_as_parsed(dataset)
    return dataset


def parse_pixels(dataset: FileDataset) -> None:
    """Goes on with a dataset that was parsed from memory up to its pixels."""
    buffer = cast(BinaryIO, dataset.buffer)
    start = buffer.tell()
    implicit, little_endian = dataset.original_encoding
    rest = read_dataset(buffer, bool(implicit), bool(little_endian), stop_when=_until_padding())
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
        and element.length != UNDEFINED_LENGTH
        and len(element.value or b"") < element.length
    )


def _syntax_as_parsed(dataset: Dataset) -> uid.UID:
    implicit, little_endian = dataset.original_encoding
    if implicit:
        return uid.ImplicitVRLittleEndian
    return uid.ExplicitVRLittleEndian if little_endian else uid.ExplicitVRBigEndian


def _until_padding() -> _StopWhen:
    """Zeros after the pixels would be read as empty elements, eight bytes at a time."""
    is_past_pixels = False

    def is_padding(tag: BaseTag, vr: str | None, length: int) -> bool:
        nonlocal is_past_pixels
        is_past_pixels |= tag >> 16 == PIXEL_GROUP
        return is_past_pixels and tag >> 16 == 0

    return is_padding
