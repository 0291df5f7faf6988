"""Loading PNG, JPEG, TIFF and WebP files upright, grey, and at their full depth."""

from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, TiffImagePlugin

from hrgr_core.imaging.errors import MAX_FRAMES, MAX_PIXELS, ContentError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.radiograph import Radiograph, build_radiograph, hash_pixels, to_grey
from hrgr_core.translation import Message

_Tag = ExifTags.Base
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB = 0, 1, 2  # TIFF's photometric interpretations.
_SEPARATE_PLANES = 2
# EXIF orientation to (transpose, then the step along rows, and the step along columns).
_TO_UPRIGHT = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def read_picture_header(path: Path) -> ImageHeader:
    """Return a picture's size and number of frames. It names no patient or study."""
    with _open(path) as picture:
        columns, rows = picture.size
        frames = 1
        if isinstance(picture, TiffImagePlugin.TiffImageFile):
            frames = _count_pages(picture)  # Pillow gives a TIFF's size upright already.
        elif _to_upright(picture)[0]:
            rows, columns = columns, rows
        lossy = picture.format in ("JPEG", "MPO", "WEBP")
    return ImageHeader(is_dicom=False, rows=rows, columns=columns, frames=frames, lossy=lossy)


def read_picture_pixels(path: Path, header: ImageHeader, frame: int) -> Radiograph:
    """Decode one frame of a picture. Transparent parts are hidden."""
    with _open(path) as picture:
        picture.seek(frame)
        if picture.size[0] * picture.size[1] > MAX_PIXELS:
            raise _too_large()
        samples, low_is_white = _decode(path, picture, frame)
        transpose, down, across = _to_upright(picture)
    samples = (samples.swapaxes(0, 1) if transpose else samples)[::down, ::across]

    hidden = None
    if samples.ndim == 3 and samples.shape[2] in (2, 4):
        hidden = samples[..., -1] == 0
        samples = samples[..., 0] if samples.shape[2] == 2 else samples[..., :3]
    grey, caveats = to_grey(samples) if samples.ndim == 3 else (samples, ())
    return build_radiograph(
        header,
        grey,
        pixel_hash=hash_pixels(grey),
        low_is_white=low_is_white,
        hidden=hidden,
        frame=frame,
        caveats=caveats,
    )


def _open(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=("PNG", "JPEG", "TIFF", "WEBP"))
    except Image.DecompressionBombError as error:
        raise _too_large() from error


def _count_pages(picture: TiffImagePlugin.TiffImageFile) -> int:
    """Count a TIFF's pages up to the limit. Pillow's own count is unbounded and slow."""
    try:
        picture.seek(MAX_FRAMES)
    except EOFError:
        picture.seek(0)
        return picture.n_frames
    raise ContentError(
        Message("the image has more than the limit of {} frames", (str(MAX_FRAMES),))
    )


def _too_large() -> ContentError:
    return ContentError(
        Message("the image is over the limit of {} megapixels", (str(MAX_PIXELS // 10**6),))
    )


def _decode(path: Path, picture: Image.Image, frame: int) -> tuple[NDArray[Any], bool]:
    """Return the samples as stored, channels last, and whether low ones are white.

    Pillow keeps only the top 8 bits of 16-bit colour or alpha, so imagecodecs takes those formats.
    """
    if picture.format == "PNG":
        return imagecodecs.png_decode(path.read_bytes()), False
    if isinstance(picture, TiffImagePlugin.TiffImageFile):
        # A decoder makes room for a whole tile, however small the picture is.
        width, length = (picture.tag_v2.get(tag, 0) for tag in (_Tag.TileWidth, _Tag.TileLength))
        if width * length > MAX_PIXELS:
            raise _too_large()
        photometric = picture.tag_v2.get(_Tag.PhotometricInterpretation)
        if photometric in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB):
            samples = imagecodecs.tiff_decode(path.read_bytes(), index=frame)
            planar = picture.tag_v2.get(_Tag.PlanarConfiguration) == _SEPARATE_PLANES
            if planar and samples.ndim == 3:
                samples = np.moveaxis(samples, 0, -1)
            if samples.dtype.kind == "b":
                samples = samples.astype(np.uint8)
            return samples, photometric == _WHITE_IS_ZERO
    return np.asarray(picture if picture.mode == "L" else picture.convert("RGB")), False


def _to_upright(picture: Image.Image) -> tuple[bool, int, int]:
    # Asked for EXIF that it has not met yet, Pillow decodes a whole PNG to look behind it.
    if picture.format == "PNG" and "exif" not in picture.info:
        return False, 1, 1
    return _TO_UPRIGHT.get(picture.getexif().get(_Tag.Orientation, 1), (False, 1, 1))
