"""From a radiograph to the screen's greys: window, then invert once, through one table."""

import numpy as np
from numpy.typing import NDArray

from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.window import Window


def grey_table(image: Radiograph, window: Window, *, inverted: bool = False) -> NDArray[np.uint8]:
    """The grey of each of the image's levels. `inverted` is the user's choice of black bones."""
    brightness = window.apply(image.origin + image.step * np.arange(len(image.histogram)))
    if (image.step < 0) != inverted:
        brightness = 1 - brightness
    # The extra millionth rounds ties alike for a picture and its MONOCHROME1 copy.
    table = (brightness * 255 + 0.500001).astype(np.uint8)
    if image.masked:
        table[0] = 0
    return table


def look_up(table: NDArray[np.uint8], levels: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Levels past the table's end, which resampling can make, take its last grey."""
    greys = np.empty(levels.shape, np.uint8)
    # In strips, so that the indices that numpy widens to 8 bytes stay in the processor's cache.
    for top in range(0, len(levels), 32):
        table.take(levels[top : top + 32], out=greys[top : top + 32], mode="clip")
    return greys


def windowed(image: Radiograph, window: Window, *, inverted: bool = False) -> NDArray[np.uint8]:
    return look_up(grey_table(image, window, inverted=inverted), image.overlaid)


def first_view(image: Radiograph) -> NDArray[np.uint8]:
    """The greys that the viewer starts with, one for each of the file's pixels."""
    return windowed(image, image.first_window)
