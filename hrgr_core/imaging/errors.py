"""The ways in which a file fails to be a picture, which an importer treats differently.

A plain FileError means that the file may well be an image, but not even its header can be read.
"""

import logging
import warnings
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.translation import tr


# MERGED errors: The ways in which a file fails to be a picture, which an importer treats differently.
# MERGED
# MERGED A plain FileError means that the file may well be an image, but not even its header can be read.
class NotAnImageError(FileError):
    """Neither DICOM nor a picture, such as a README."""


class NonImageDicomError(FileError):
    """A DICOM object of another kind, such as a report, a presentation state or a DICOMDIR."""


class UnreadablePixelsError(FileError):
    """An image whose header reads, so that its study can show that a view is missing."""

    def __init__(self, path: Path, cause: str, header: ImageHeader) -> None:
        super().__init__(path, cause)
        self.args = (path, cause, header)
        self.header = header


class ContentError(Exception):
    """A cause, raised inside this package by code that does not know the file's name."""


# MERGED limits: Sizes past which a file is refused before it is decoded.
MAX_FILE_BYTES = 512 * 2**20
MAX_PIXELS = 64_000_000
MAX_FRAMES = 1000
MAX_ELEMENTS = 500_000
MAX_NESTING = 32
"""Of DICOM sequences."""
MAX_VALUE_BYTES = 2**16
"""Of a name, an ID or a description in a header."""


def check_dimensions(rows: int, columns: int, frames: int = 1) -> None:
    if rows * columns > MAX_PIXELS:
        raise ContentError(
            tr("the image is {} x {} pixels, over the limit of {} megapixels").format(
                columns, rows, MAX_PIXELS // 10**6
            )
        )
    if frames > MAX_FRAMES:
        raise ContentError(
            tr("the image has {} frames, over the limit of {}").format(frames, MAX_FRAMES)
        )


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ContentError(
            tr("the file holds more than the limit of {} MB").format(MAX_FILE_BYTES // 2**20)
        )


# MERGED quiet: Keep the decoders' complaints off standard error and out of logs: they quote patient data.
_NOWHERE = logging.NullHandler()


def silence_decoders() -> None:
    # A lasting filter, since warnings.catch_warnings is not safe with threads.
    warnings.filterwarnings("ignore", module=r"(pydicom|PIL)\.")
    for name in ("pydicom", "imagecodecs", "PIL"):
        logger = logging.getLogger(name)
        logger.addHandler(_NOWHERE)
        logger.propagate = False
