"""Loading DICOM, PNG, JPEG, TIFF and WebP files, which are told apart by their content."""

import codecs
import io
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.dicom.header import parse_header
from hrgr_core.imaging.dicom.parsing import check_is_image, open_dataset, parse_dataset
from hrgr_core.imaging.dicom.pixels import first_frame_hash, read_dicom_pixels
from hrgr_core.imaging.errors import (
    ContentError,
    ImageFileError,
    NotAnImageError,
    UnreadablePixelsError,
    check_dimensions,
    check_file_size,
    silence_decoders,
)
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.pictures import read_picture_header, read_picture_pixels
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.translation import Message, tr

_PICTURE_SIGNATURE = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II[*+]\0|MM\0\*|RIFF.{4}WEBP", re.DOTALL
)
# Without a preamble, a file opens with the first element of group 0002 or 0008.
_BARE_DICOM_GROUPS = (b"\x02\0", b"\x08\0", b"\0\x08")
_IMAGE_SUFFIXES = {".dcm", ".dicom", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp"}


def read_header(path: Path, *, fallback_encoding: str | None = None) -> ImageHeader:
    """Read what the file says of itself, without decoding pixels.

    `fallback_encoding` is a codec name, such as "gbk", for DICOM text that declares no
    character set or a wrong one. See `hrgr_core.imaging.errors` for the kinds of FileError.
    """
    _check_encoding(fallback_encoding)
    with header_errors(path):
        if _is_dicom(path):
            return parse_header(open_dataset(path, with_pixels=False), fallback_encoding)
        return read_picture_header(path)


def read_image(path: Path, *, fallback_encoding: str | None = None, frame: int = 0) -> Radiograph:
    """Decode one frame. This raises what `read_header` does, or UnreadablePixelsError."""
    header = read_header(path, fallback_encoding=fallback_encoding)
    if not 0 <= frame < header.frames:
        raise FileError(
            path, tr("there is no frame {}, the last being {}").format(frame + 1, header.frames)
        )
    with _pixel_errors(path, header):
        if header.is_dicom:
            return read_dicom_pixels(path, header, frame, fallback_encoding)
        return read_picture_pixels(path, header, frame)


def may_be_dicom(path: Path) -> bool:
    """Return whether a file may be DICOM, by its first bytes or, for a failed copy, its name."""
    try:
        return _is_dicom(path)
    except NotAnImageError:
        return False
    except FileError:
        return _suffix(path) in (".dcm", ".dicom")
    except (ContentError, OSError):
        return True  # Reading it will name the cause.


def read_content(path: Path) -> bytes:
    """Return a file's bytes, unless its start or its size shows that it is no usable image."""
    try:
        with _as_content_error(Message("the file cannot be read")):
            _is_dicom(path)
            return path.read_bytes()
    except ContentError as error:
        raise ImageFileError(path, error.reason) from error


def verify_image(
    path: Path, content: bytes, *, fallback_encoding: str | None = None
) -> tuple[ImageHeader, str]:
    """Return the header and pixel hash that `read_image` would give, or raise as it would.

    DICOM is read from `content` alone, so that the importer stores the very bytes that it checked.
    """
    if not _starts_as_dicom(content) and _PICTURE_SIGNATURE.match(content):
        picture = read_image(path)
        return picture.header, picture.pixel_hash
    _check_encoding(fallback_encoding)
    with header_errors(path):
        check_file_size(len(content))
        dataset = parse_dataset(io.BytesIO(content), with_pixels=False)
        check_is_image(path, dataset)
        header = parse_header(dataset, fallback_encoding)
    with _pixel_errors(path, header):
        dataset = parse_dataset(io.BufferedReader(_PiecewiseBytes(content)), with_pixels=True)
        return header, first_frame_hash(dataset, header)


class _PiecewiseBytes(io.BytesIO):
    """Bytes that are read a piece at a time. One copy of a whole film would stall other threads."""

    name = ""  # pydicom asks a buffered file for its name.

    def readinto(self, buffer: Any) -> int:
        return super().readinto(memoryview(buffer)[: 2**18])


@contextmanager
def header_errors(path: Path) -> Iterator[None]:
    """Turn a parser's errors in the block into a FileError that quotes nothing of the file."""
    silence_decoders()
    try:
        with _as_content_error(Message("the header is damaged or cut short")):
            yield
    except ContentError as error:
        raise ImageFileError(path, error.reason) from error


@contextmanager
def _pixel_errors(path: Path, header: ImageHeader) -> Iterator[None]:
    try:
        with _as_content_error(Message("the pixel data is damaged or cut short")):
            check_dimensions(header.rows, header.columns, header.frames)
            yield
    except ContentError as error:
        raise UnreadablePixelsError(path, error.reason, header) from error


def _starts_as_dicom(start: bytes) -> bool:
    return start[128:132] == b"DICM" or start.startswith(_BARE_DICOM_GROUPS)


def _is_dicom(path: Path) -> bool:
    """Return True for DICOM and False for a picture, and refuse anything else."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise NotAnImageError(path, Message("this is not a file"))
    with path.open("rb") as file:
        start = file.read(132)
    # DICOM comes first, since its preamble may be a TIFF header.
    dicom = _starts_as_dicom(start)
    if dicom or _PICTURE_SIGNATURE.match(start):
        check_file_size(status.st_size)
        return dicom
    cause = Message("this is not a DICOM, PNG, JPEG or TIFF file")
    if not start:
        cause = Message("the file is empty")
    # A failed copy of an image must not be passed over like a README. "._" marks macOS metadata.
    if _suffix(path) in _IMAGE_SUFFIXES and not path.name.startswith("._"):
        raise ImageFileError(path, cause)
    raise NotAnImageError(path, cause)


def _suffix(path: Path) -> str:
    return path.suffix.lower().removesuffix(";1")  # A disc's file system adds a version.


def _check_encoding(name: str | None) -> None:
    try:
        codecs.lookup(name or "ascii")
    except LookupError:
        raise HrgrError(
            tr("The fallback character set {} is not known.").format(repr(name))
        ) from None


@contextmanager
def _as_content_error(reason: Message) -> Iterator[None]:
    """Replace a decoder's error, which may be of any type and quote patient data, with `reason`."""
    try:
        yield
    except (FileError, ContentError, ImportError):
        raise
    except FileNotFoundError as error:
        raise ContentError(Message("there is no such file")) from error
    except PermissionError as error:
        raise ContentError(Message("permission to read the file is denied")) from error
    except MemoryError as error:
        raise ContentError(Message("there is not enough memory to read the file")) from error
    except Exception as error:
        raise ContentError(reason) from error
