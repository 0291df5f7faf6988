"""Sizes past which a file is refused before it is decoded."""

from hrgr_core.imaging.errors import ContentError

MAX_FILE_BYTES = 512 * 2**20
MAX_PIXELS = 64_000_000
MAX_FRAMES = 1000


def check_dimensions(rows: int, columns: int, frames: int = 1) -> None:
    if rows * columns > MAX_PIXELS:
        raise ContentError(
            f"the image is {columns} x {rows} pixels, "
            f"over the limit of {MAX_PIXELS // 10**6} megapixels"
        )
    if frames > MAX_FRAMES:
        raise ContentError(f"the image has {frames} frames, over the limit of {MAX_FRAMES}")


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ContentError(f"the file holds more than the limit of {MAX_FILE_BYTES // 2**20} MB")
