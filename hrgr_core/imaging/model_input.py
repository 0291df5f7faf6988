"""The model's input: a film cropped to what was exposed, scaled, squared and upright.

Features are cached by these pixels and stored models were trained on them, so a change here changes
every draft.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.radiograph import Radiograph

Picture = NDArray[np.uint8]
"""A square of greys, with bone white."""
_Pixels = NDArray[np.float32]
_Box = tuple[int, int, int, int]

# The darkest and brightest of the film's middle get these greys, which leaves room for the rest.
_DARK, _BRIGHT = 20.0, 240.0
_SAMPLES = 192
# How much a line may vary, in shares of the film's contrast, and still lie outside the film.
_BORDER_SPREAD, _COLLIMATED_SPREAD = 0.03, 0.25
_COLLIMATOR_STEP = 0.1
_SMALLEST_SHARE = 0.3


@dataclass(frozen=True)
class Placement:
    """Where a picture lies in the image that it was made from."""

    box: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    """Left, top, right and bottom of the crop, in fractions of the stored image."""
    orientation: Orientation = field(default_factory=Orientation)

    def to_stored(self, x: float, y: float) -> tuple[float, float]:
        """Map a point of the picture to the stored image, both in fractions."""
        left, top, right, bottom = self.box
        x, y = self.orientation.to_stored(x, y)
        return left + x * (right - left), top + y * (bottom - top)

    def to_picture(self, x: float, y: float) -> tuple[float, float]:
        """Map a point of the stored image to the picture, both in fractions."""
        left, top, right, bottom = self.box
        return self.orientation.to_upright((x - left) / (right - left), (y - top) / (bottom - top))

    def turned(self, further: Orientation) -> "Placement":
        """Return the placement of the picture once it has been turned further."""
        return replace(self, orientation=self.orientation.then(further))


def model_input(radiograph: Radiograph, side: int) -> tuple[Picture, Placement]:
    """Return the film as a square of `side` pixels, turned by its header, and where that lies."""
    pixels = radiograph.bone_white()
    rows, columns = pixels.shape
    left, top, right, bottom = film_box(pixels, radiograph.exposed_box())
    orientation = radiograph.header.orientation or Orientation()
    picture = orientation.apply(to_picture(pixels[top:bottom, left:right], side))
    box = (left / columns, top / rows, right / columns, bottom / rows)
    return np.ascontiguousarray(picture), Placement(box, orientation)


def to_picture(pixels: _Pixels, side: int) -> Picture:
    """Resize to a square whatever the aspect ratio, and scale the greys by the film's middle.

    Markers and margins lie outside the middle, so they do not change the contrast.
    """
    image = Image.fromarray(np.ascontiguousarray(pixels))
    square = np.asarray(image.resize((side, side), Image.Resampling.LANCZOS, reducing_gap=3.0))
    low, high = _grey_range(square)
    scaled = (square - low) * ((_BRIGHT - _DARK) / (high - low) if high > low else 0.0) + _DARK
    return np.asarray(scaled.round().clip(0, 255), dtype=np.uint8)


def film_box(pixels: _Pixels, exposed: _Box | None = None) -> _Box:
    """Return the film's left, top, right and bottom, inside any border or collimated margin."""
    rows, columns = pixels.shape
    whole = exposed or (0, 0, columns, rows)
    box = _without_borders(pixels, whole)
    box = _without_borders(pixels, _trimmed(pixels, box, collimated=True))
    # A nearly blank image would be trimmed to nothing.
    kept = min((box[2] - box[0]) / (whole[2] - whole[0]), (box[3] - box[1]) / (whole[3] - whole[1]))
    return box if kept >= _SMALLEST_SHARE else whole


def _without_borders(pixels: _Pixels, box: _Box) -> _Box:
    # A white frame hides a black margin inside it, so one pass may not be enough.
    for _ in range(4):
        box, before = _trimmed(pixels, box, collimated=False), box
        if box == before:
            break
    return box


def _trimmed(pixels: _Pixels, box: _Box, *, collimated: bool) -> _Box:
    left, top, right, bottom = box
    inside = pixels[top:bottom, left:right]
    low, high = _grey_range(inside)
    if high <= low or min(inside.shape) < 16:
        return box
    rows, columns = (
        lines[:, :: max(lines.shape[1] // _SAMPLES, 1)] for lines in (inside, inside.T)
    )
    width = _collimated_width if collimated else _border_width
    margins = [width(lines, high - low) for lines in (columns, rows, columns[::-1], rows[::-1])]
    return left + margins[0], top + margins[1], right - margins[2], bottom - margins[3]


def _border_width(lines: _Pixels, contrast: float) -> int:
    return _even_lines(lines, _BORDER_SPREAD * contrast)


def _collimated_width(lines: _Pixels, contrast: float) -> int:
    """Count the faint lines before a straight edge. Scatter keeps such a margin from being flat."""
    faint, reach = _even_lines(lines, _COLLIMATED_SPREAD * contrast), max(len(lines) // 100, 2)
    if faint < reach:
        return 0
    steps = np.abs(lines[reach : faint + reach] - lines[:faint]).mean(axis=1)
    return faint if steps[-reach:].max() > _COLLIMATOR_STEP * contrast else 0


def _even_lines(lines: _Pixels, spread: float) -> int:
    """Count the leading lines whose greys, but for a marker's, lie within `spread`."""
    most, chunk = len(lines) * 2 // 5, 32
    for start in range(0, most, chunk):
        ordered = np.sort(lines[start : start + chunk], axis=1)
        skipped = ordered.shape[1] // 20
        uneven = ordered[:, -1 - skipped] - ordered[:, skipped] > spread
        if uneven.any():
            return min(start + int(uneven.argmax()), most)
    return most


def _grey_range(pixels: _Pixels) -> tuple[float, float]:
    rows, columns = pixels.shape
    middle = pixels[rows // 6 : rows - rows // 6, columns // 6 : columns - columns // 6]
    sample = middle[:: max(rows // _SAMPLES, 1), :: max(columns // _SAMPLES, 1)]
    low, high = np.percentile(sample, (0.5, 99.5))
    return float(low), float(high)
