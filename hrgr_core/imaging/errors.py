"""Why an image file is refused: the kinds of error, and the limits on its size.

The importer treats the kinds differently. The limits are checked before anything is decoded.
"""

import logging
import warnings
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.translation import Message

MAX_FILE_BYTES = 512 * 2**20
MAX_PIXELS = 64_000_000
MAX_FRAMES = 1000
MAX_ELEMENTS = 500_000
MAX_NESTING = 32
"""The deepest nesting of DICOM sequences."""
MAX_VALUE_BYTES = 2**16
"""The longest name, ID or description in a header."""
_NULL_HANDLER = logging.NullHandler()


class ImageFileError(FileError):
    """A file that may well be an image, but of which not even the header can be read."""

    def __init__(self, path: Path, reason: Message) -> None:
        super().__init__(path, str(reason))
        self.args = (path, reason)
        self.reason = reason
        """The cause in the form that is stored with a missing view."""


class NotAnImageError(ImageFileError):
    """A file that is neither DICOM nor a picture, such as a README."""


class NonImageDicomError(ImageFileError):
    """A DICOM object of another kind, such as a report, a presentation state or a DICOMDIR."""


class UnreadablePixelsError(ImageFileError):
    """An image with a sound header and unreadable pixels. Its study shows a missing view."""

    def __init__(self, path: Path, reason: Message, header: ImageHeader) -> None:
        super().__init__(path, reason)
        self.args = (path, reason, header)
        self.header = header


class ContentError(Exception):
    """A fault found by code that does not know the file's name. `reading` adds the name."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


def check_dimensions(rows: int, columns: int, frames: int = 1) -> None:
    """Raise ContentError for an image with too many pixels or frames."""
    if rows * columns > MAX_PIXELS:
        sizes = str(columns), str(rows), str(MAX_PIXELS // 10**6)
        raise ContentError(
            Message("the image is {} x {} pixels, over the limit of {} megapixels", sizes)
        )
    if frames > MAX_FRAMES:
        counts = str(frames), str(MAX_FRAMES)
        raise ContentError(Message("the image has {} frames, over the limit of {}", counts))


def check_file_size(size: int) -> None:
    """Raise ContentError for a file of too many bytes."""
    if size > MAX_FILE_BYTES:
        limit = str(MAX_FILE_BYTES // 2**20)
        raise ContentError(Message("the file holds more than the limit of {} MB", (limit,)))


def silence_decoders() -> None:
    """Keep the decoders' warnings, which quote patient data, off standard error and the logs."""
    # The filter is permanent, since warnings.catch_warnings is not safe with threads.
    warnings.filterwarnings("ignore", module=r"(pydicom|PIL)\.")
    for name in ("pydicom", "imagecodecs", "PIL"):
        logger = logging.getLogger(name)
        logger.addHandler(_NULL_HANDLER)
        logger.propagate = False
