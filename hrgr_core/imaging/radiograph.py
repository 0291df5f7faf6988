"""A decoded image at full depth, in one form for every file format, and the windows on it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import dropwhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrgr_core.imaging.header import ImageHeader

_TOP_LEVEL = 2**16 - 1
_OUTLYING_SHARE = 0.001  # Burned-in markers and dead pixels, at either end.
_MIN_LEVELS_IN_WINDOW = 4
_MIN_UNCLIPPED = 0.2  # The share of an image's middle that its first window must not clip.
_MIN_CONTRAST = 0.125  # Of a first window, as a share of the automatic window's.
_MAX_CONTRAST_IN_SHADOW = 0.4  # As a share of the contrast inside the collimator's opening.
Box = tuple[int, int, int, int]
"""Left, top, right and bottom in stored pixels; the last two are exclusive, as in a slice."""


class WindowFunction(StrEnum):
    """DICOM's VOI LUT functions (PS3.3 C.11.2.1.2 and C.11.2.1.3)."""

    LINEAR = "LINEAR"
    LINEAR_EXACT = "LINEAR_EXACT"
    SIGMOID = "SIGMOID"


@dataclass(frozen=True)
class Window:
    """A range of pixel values that is spread over the screen's greys, along a curve.

    A VOI LUT is a window with a `curve`, so that it can be dragged like any other.
    """

    center: float
    width: float
    function: WindowFunction = WindowFunction.LINEAR
    name: str = ""
    curve: tuple[float, ...] = field(default=(), repr=False)  # From 0 to 1, across the width.

    @classmethod
    def between(cls, low: float, high: float) -> "Window":
        """Return the linear window from `low` to `high`."""
        return cls((low + high) / 2, (high - low) or 1.0, WindowFunction.LINEAR_EXACT)

    def apply(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each value's brightness from 0 to 1, before any inversion."""
        if self.function is WindowFunction.SIGMOID:
            return 0.5 + 0.5 * np.tanh(2 * (values - self.center) / self.width)
        # LINEAR is defined for whole numbers, and has no meaning at a width of 1 or less.
        if self.function is WindowFunction.LINEAR and self.width > 1:
            position = (values - (self.center - 0.5)) / (self.width - 1) + 0.5
        else:
            position = (values - self.center) / self.width + 0.5
        if self.curve:
            return np.interp(position, np.linspace(0, 1, len(self.curve)), self.curve)
        return position.clip(0, 1)


class Caveat(StrEnum):
    """Something in the file that the displayed image does not show, of which the viewer warns."""

    WINDOW_MISSES = "window_misses"
    BROKEN_VOI_LUT = "broken_voi_lut"
    OVERLAY = "overlay"
    COLOUR = "colour"


@dataclass(frozen=True, eq=False, kw_only=True)
class Radiograph:
    """One decoded frame, with its header.

    The pixels are kept as `levels`, which rise towards bone white in every file. A level stands for
    the value `origin + step * level` after the modality LUT, so `step` is negative where the file's
    low values are white. Two bytes a pixel halve the memory of floats, and let any window be a
    table look-up.
    """

    header: ImageHeader
    levels: NDArray[np.uint16] = field(repr=False)
    overlaid: NDArray[np.uint16] = field(repr=False)  # With the file's graphics; else `levels`.
    origin: float
    step: float
    masked: bool  # Whether level 0 marks padding and shuttered parts.
    histogram: NDArray[np.int64] = field(repr=False)  # By level, of the parts that are shown.
    windows: tuple[Window, ...]  # The file's own, if it has usable ones.
    pixel_hash: str  # Of the stored values, and of which end of them is white.
    collimator: Box | None = None  # As the header declares it, which may be wrong.
    frame: int = 0
    caveats: tuple[Caveat, ...] = ()

    @property
    def first_window(self) -> Window:
        """The window that the viewer starts with: the file's first, or else the automatic one."""
        return self.windows[0] if self.windows else self.automatic_window()

    def automatic_window(self) -> Window:
        """Return a window over the whole histogram, less its outliers."""
        # Whoever reduced a picture to 8 bits has already chosen what to clip.
        outlying = _OUTLYING_SHARE if len(self.histogram) > 256 + self.masked else 0.0
        return self.window_over(outlying, 1 - outlying)

    def window_over(self, darkest: float, brightest: float) -> Window:
        """Return the window between two quantiles of brightness, each from 0 to 1."""
        low, high = self._level_at(darkest), self._level_at(brightest)
        if low == high:
            low, high = self._level_at(0), self._level_at(1)
        return Window.between(*sorted(self.origin + self.step * level for level in (low, high)))

    def bone_white(self) -> NDArray[np.float32]:
        """Return the pixels for the model: rescaled, with bone white, and never windowed."""
        levels = self.levels
        if self.masked:
            levels = np.where(levels == 0, np.uint16(self._level_at(0.005)), levels)
        return levels.astype(np.float32) * np.float32(abs(self.step))

    def exposed_box(self) -> Box | None:
        """Return the bounds of what a shutter, padding and the collimator leave, if not everything.

        Some equipment declares its collimator in other units or before cropping. So that no
        anatomy is cut off, it counts only if the pixels outside it are nearly blank.
        """
        rows, columns = self.levels.shape
        left, top, right, bottom = whole = 0, 0, columns, rows
        if self.collimator and self._is_blank_outside(self.collimator):
            left, top, right, bottom = self.collimator
        if self.masked:
            opening = self.levels[top:bottom, left:right]
            xs, ys = (np.flatnonzero(opening.any(axis)).tolist() for axis in (0, 1))
            left, right = left + xs[0], left + xs[-1] + 1
            top, bottom = top + ys[0], top + ys[-1] + 1
        box = left, top, right, bottom
        return None if box == whole else box

    def _is_blank_outside(self, box: Box) -> bool:
        step = max(min(self.levels.shape) // 256, 1)
        sample = self.levels[::step, ::step]
        left, top, right, bottom = (-(-edge // step) for edge in box)
        inside = np.zeros(sample.shape, np.bool_)
        inside[top:bottom, left:right] = True
        shown = sample >= self.masked
        opening, shadow = sample[inside & shown], sample[~inside & shown]
        return _contrast(shadow) < _MAX_CONTRAST_IN_SHADOW * _contrast(opening)

    def _level_at(self, quantile: float) -> int:
        counts = self.histogram.cumsum()
        return int(np.searchsorted(counts, max(quantile * counts[-1], 1)))


def build_radiograph(
    header: ImageHeader,
    values: NDArray[Any],
    *,
    pixel_hash: str,
    slope: float = 1.0,
    intercept: float = 0.0,
    low_is_white: bool = False,
    hidden: NDArray[np.bool_] | None = None,
    collimator: Box | None = None,
    overlay: NDArray[np.bool_] | None = None,
    windows: Sequence[Window] = (),
    frame: int = 0,
    caveats: Sequence[Caveat] = (),
) -> Radiograph:
    """Make a Radiograph of grey `values`, which `slope` and `intercept` have yet to rescale."""
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, nan=0, posinf=0, neginf=0)
    # A mask that hides everything is a mistake in the header.
    if hidden is not None and (hidden.all() or not hidden.any()):
        hidden = None
    masked = hidden is not None
    shown = values if hidden is None else values[~hidden]
    low, high = shown.min().item(), shown.max().item()
    falling = low_is_white != (slope < 0)

    levels, unit = _to_levels(values, low, high, falling=falling, most=_TOP_LEVEL - masked)
    if hidden is not None:
        levels += 1
        levels[hidden] = 0
    step = slope * (-unit if falling else unit)
    overlaid = levels
    if overlay is not None and overlay.any():
        overlaid = np.where(overlay, levels.max(), levels)
    levels.flags.writeable = overlaid.flags.writeable = False  # Threads share them.

    image = Radiograph(
        header=header,
        levels=levels,
        overlaid=overlaid,
        origin=slope * (high if falling else low) + intercept - step * masked,
        step=step,
        masked=masked,
        histogram=_histogram(levels, masked),
        windows=(),
        pixel_hash=hash_of_negative(pixel_hash) if falling else pixel_hash,
        collimator=collimator,
        frame=frame,
        caveats=tuple(caveats),
    )
    return _with_windows(image, windows)


def _with_windows(image: Radiograph, windows: Sequence[Window]) -> Radiograph:
    """Give the image the file's windows, starting with the first that shows the picture."""
    stated = [w for w in windows if w.width >= _MIN_LEVELS_IN_WINDOW * abs(image.step)]
    usable = tuple(dropwhile(lambda window: not _shows_picture(window, image), stated))
    if stated and not usable:
        return replace(image, caveats=(*image.caveats, Caveat.WINDOW_MISSES))
    return replace(image, windows=usable)


def _shows_picture(window: Window, image: Radiograph) -> bool:
    """Return False for a window that leaves the anatomy nearly all white, black or one grey.

    Only the middle of the image is judged, since a window may well fit the air or a marker alone.
    """
    rows, columns = image.levels.shape
    middle = image.levels[
        rows // 4 : rows - rows // 4 : max(rows // 128, 1),
        columns // 4 : columns - columns // 4 : max(columns // 128, 1),
    ]
    levels = middle[middle >= image.masked]
    if not _contrast(levels):
        levels = np.flatnonzero(image.histogram).astype(np.uint16)
    values = image.origin + image.step * levels.astype(np.float64)
    greys, automatic = window.apply(values), image.automatic_window().apply(values)
    if _contrast(greys) < _MIN_CONTRAST * _contrast(automatic):
        return False
    return _unclipped(greys) >= _MIN_UNCLIPPED * _unclipped(automatic)


def _unclipped(greys: NDArray[np.float64]) -> float:
    """Return the share of the greys that are neither black nor white."""
    return float(np.mean(np.abs(greys - 0.5) < 0.49))


def hash_pixels(stored: NDArray[Any]) -> str:
    """Return a hash of the values, which does not depend on their byte order or integer type."""
    if stored.dtype.kind in "iu":
        low, high = int(stored.min()) if stored.dtype.kind == "i" else 0, int(stored.max())
        dtype = np.min_scalar_type(min(low, -high - 1) if low < 0 else high)
    else:
        dtype = stored.dtype
    dtype = dtype.newbyteorder("<")
    digest = hashlib.sha256(f"{stored.shape} {dtype.str}".encode())
    digest.update(np.ascontiguousarray(stored, dtype).data)
    return digest.hexdigest()


def to_grey(samples: NDArray[Any]) -> tuple[NDArray[Any], tuple[Caveat, ...]]:
    """Return the luminance of RGB samples, with a caveat if that loses visible colour."""
    red, green, blue = (samples[..., channel] for channel in range(3))
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return red, ()
    grey = red * np.float32(0.299) + green * np.float32(0.587) + blue * np.float32(0.114)
    tint = max(np.abs(red - grey).max(), np.abs(blue - grey).max())
    caveats = (Caveat.COLOUR,) if tint > 0.15 * grey.max() else ()
    wide = samples.dtype.kind == "f" or samples.itemsize > 2
    return (grey if wide else grey.round().astype(samples.dtype)), caveats


def hash_of_negative(pixel_hash: str) -> str:
    """Return the hash of the same stored pixels when their low values are white."""
    return hashlib.sha256(f"negative {pixel_hash}".encode()).hexdigest()


def _to_levels(
    values: NDArray[Any], low: float, high: float, *, falling: bool, most: int
) -> tuple[NDArray[np.uint16], float]:
    """Return each value's distance from the dark end, and the unit that it is counted in."""
    if values.dtype.kind in "iu" and high - low <= most:
        # Wrapping round in 16 bits cancels out, since every difference fits.
        wrapped = values.astype(np.uint16, order="C")
        if falling:
            return np.subtract(np.uint16(int(high) & _TOP_LEVEL), wrapped, out=wrapped), 1.0
        return np.subtract(wrapped, np.uint16(int(low) & _TOP_LEVEL), out=wrapped), 1.0
    unit = (high - low) / most or 1.0
    exact = values.astype(np.float64, order="C")
    distance = high - exact if falling else exact - low
    return (distance / unit).round().clip(0, most).astype(np.uint16), unit


def _contrast(values: NDArray[Any]) -> float:
    """Return the range of the values, less the extremes that markers and noise make."""
    if not values.size:
        return 0.0
    ordered, extremes = np.sort(values, axis=None), values.size // 20
    return float(ordered[-1 - extremes] - ordered[extremes])


def _histogram(levels: NDArray[np.uint16], masked: bool) -> NDArray[np.int64]:
    counts = np.zeros(int(levels.max()) + 1, np.int64)
    # In strips, since bincount widens its whole input to 8 bytes a pixel.
    for top in range(0, len(levels), 64):
        counts += np.bincount(levels[top : top + 64].ravel(), minlength=len(counts))
    if masked:
        counts[0] = 0
    return counts
