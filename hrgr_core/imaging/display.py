"""The display pipeline: a radiograph is windowed and inverted through one table of greys."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hrgr_core.errors import FileError, unwritable
from hrgr_core.imaging.radiograph import Caveat, Radiograph, Window
from hrgr_core.imaging.reading import read_image
from hrgr_core.io.atomic import atomic_writer
from hrgr_core.translation import tr


def first_view(image: Radiograph) -> NDArray[np.uint8]:
    """Return the greys that the viewer starts with, one for each of the file's pixels."""
    return windowed(image, image.first_window)


def windowed(image: Radiograph, window: Window, *, inverted: bool = False) -> NDArray[np.uint8]:
    """Return the image's greys under a window, with the file's overlay drawn in."""
    return apply_table(grey_table(image, window, inverted=inverted), image.overlaid)


def grey_table(image: Radiograph, window: Window, *, inverted: bool = False) -> NDArray[np.uint8]:
    """Return the grey of each of the image's levels. With `inverted`, bone is black."""
    brightness = window.apply(image.origin + image.step * np.arange(len(image.histogram)))
    if (image.step < 0) != inverted:
        brightness = 1 - brightness
    # The extra millionth rounds ties alike for a picture and its MONOCHROME1 copy.
    table = (brightness * 255 + 0.500001).astype(np.uint8)
    if image.masked:
        table[0] = 0
    return table


def apply_table(table: NDArray[np.uint8], levels: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Return each level's grey. Resampling can overshoot the table, which gives its last grey."""
    greys = np.empty(levels.shape, np.uint8)
    # In strips, so that the indices that numpy widens to 8 bytes stay in the processor's cache.
    for top in range(0, len(levels), 32):
        table.take(levels[top : top + 32], out=greys[top : top + 32], mode="clip")
    return greys


def render_file(source: Path, out: Path, *, frame: int = 0) -> list[str]:
    """Write the file's first view as an 8-bit PNG at full size, upright and in square pixels.

    Return notes on where the picture departs from the file.
    """
    image = read_image(source, frame=frame)
    if out.exists() and out.samefile(source):
        raise FileError(out, tr("writing here would replace the original image"))
    picture = Image.fromarray(first_view(image))
    aspect = image.header.pixel_aspect
    size = round(picture.width * max(1 / aspect, 1)), round(picture.height * max(aspect, 1))
    upright = image.header.upright()
    greys = upright.apply(np.asarray(picture.resize(size, Image.Resampling.BILINEAR)))
    try:
        with atomic_writer(out) as file:
            Image.fromarray(greys).save(file, "PNG", compress_level=3)
    except OSError as error:
        raise unwritable(out, error) from error
    notes = {
        tr("The image is mirrored, as its header says."): upright.mirrored,
        tr("The image is turned upright, as its header says."): upright.quarter_turns,
        tr("The file's window misses the picture, so the window is taken from the pixels."): (
            Caveat.WINDOW_MISSES in image.caveats
        ),
    }
    return [note for note, holds in notes.items() if holds]
