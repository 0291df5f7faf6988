"""Sizes past which a file is refused before it is decoded."""

from hrgr_core.imaging.errors import ContentError
from hrgr_core.translation import tr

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
