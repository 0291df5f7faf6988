"""How one image is shown: its window, zoom, position and orientation. Nothing here uses Qt."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from hrgr_core.annotations import Point
from hrgr_core.imaging.header import Orientation, PixelSpacing, opposite
from hrgr_core.imaging.radiograph import Radiograph, Window
from hrgr_core.translation import tr

ZOOM_STEP = 1.2
_MAX_ZOOM = 32.0
_MIN_SHARE_OF_FIT = 0.25
_DRAG_FOR_A_WINDOW = 400  # Logical pixels that move the level by one window's width.


@dataclass(frozen=True)
class ImageTransform:
    """An affine map from image to widget coordinates.

    Widget x is xx * x + xy * y + dx, and widget y is yx * x + yy * y + dy. Image coordinates are
    columns and rows as stored, with (0, 0) at the first pixel's outer corner. Widget coordinates
    are Qt's logical pixels.
    """

    xx: float
    xy: float
    yx: float
    yy: float
    dx: float = 0.0
    dy: float = 0.0

    def to_widget(self, point: Point) -> Point:
        x, y = point
        return self.xx * x + self.xy * y + self.dx, self.yx * x + self.yy * y + self.dy

    def to_image(self, point: Point) -> Point:
        x, y = point[0] - self.dx, point[1] - self.dy
        determinant = self.xx * self.yy - self.xy * self.yx
        return (self.yy * x - self.xy * y) / determinant, (self.xx * y - self.yx * x) / determinant

    def pinned(self, image_point: Point, widget_point: Point) -> ImageTransform:
        """Return this transform, shifted so that `image_point` lands on `widget_point`."""
        x, y = self.to_widget(image_point)
        dx, dy = self.dx + widget_point[0] - x, self.dy + widget_point[1] - y
        return ImageTransform(self.xx, self.xy, self.yx, self.yy, dx, dy)


@dataclass(frozen=True)
class ViewSnapshot:
    """How an image was shown when the reader left its study."""

    window: Window
    inverted: bool
    upright: Orientation
    orientation: Orientation
    zoom: float | None
    centre: Point


class ViewState:
    """The window, zoom, position and orientation of one image.

    Points and distances are in the widget's logical pixels.
    """

    def __init__(self, image: Radiograph) -> None:
        self.image = image
        self.upright = image.header.upright()
        """The orientation until the reader rotates or flips the image, and after a reset."""
        self.size: Point = (1.0, 1.0)
        self.margin = 0.0
        """The height that fitting leaves free above the image and below it, for text."""
        self.pixel_ratio = 1.0
        self.linked: ViewState | None = None
        """The state that zooms and pans along with this one, keeping any offset between them."""
        self._zoom: float | None = None
        self._centre: Point = (0, 0)
        self.reset()

    def reset(self) -> None:
        self.window: Window = self.image.first_window
        self.inverted = False
        self.orientation = self.upright
        self.fit()

    def set_upright(self, by_model: Orientation | None) -> None:
        """Take the model's orientation as upright, and show it unless the reader has turned it."""
        upright = self.image.header.upright(by_model)
        if self.orientation == self.upright:
            self.orientation = upright
        self.upright = upright

    @property
    def is_flipped(self) -> bool:
        """Return whether the reader has mirrored the upright image."""
        return self.orientation.mirrored != self.upright.mirrored

    @property
    def rotation(self) -> int:
        """Return the degrees, clockwise, by which the reader has turned an unflipped image."""
        turns = self.orientation.quarter_turns - self.upright.quarter_turns
        return 90 * ((-turns if self.upright.mirrored else turns) % 4)

    def side_letters(self) -> tuple[str, str]:
        """Return DICOM's letters for the patient's sides at the left and right edges, if known."""
        right = self.image.header.direction_at_right(self.upright, self.orientation)
        return opposite(right), right

    def fit(self) -> None:
        """Show the whole image, and keep doing so as the widget changes size."""
        for state in filter(None, (self, self.linked)):
            rows, columns = state.image.levels.shape
            state._zoom = None
            state._centre = (columns / 2, rows / 2)

    def spare_room(self) -> Point:
        """Return the room on each side of the image, and above it, if it filled the widget."""
        width, height = self._extent()
        scale = min(self.size[0] / width, self.size[1] / height)
        return (self.size[0] - scale * width) / 2, (self.size[1] - scale * height) / 2

    def snapshot(self) -> ViewSnapshot:
        """Return how the image is shown, without holding on to its pixels."""
        turned = self.upright, self.orientation
        return ViewSnapshot(self.window, self.inverted, *turned, self._zoom, self._centre)

    def restore(self, saved: ViewSnapshot) -> None:
        """Show the image as it was when the snapshot was taken."""
        self.window, self.inverted = saved.window, saved.inverted
        self.upright, self.orientation = saved.upright, saved.orientation
        self._zoom, self._centre = saved.zoom, saved.centre

    def frame_like(self, other: ViewState) -> None:
        """Zoom and pan to the part that `other` shows, unless this image is already zoomed."""
        if self._zoom is None and other._zoom is not None:
            self.size, self.margin, self.pixel_ratio = other.size, other.margin, other.pixel_ratio
            self._set_zoom(self._zoom_to_fit() * other._zoom / other._zoom_to_fit())
            self._set_centre(self._in_own_pixels(other._centre, other))

    @property
    def zoom(self) -> float:
        """The number of screen pixels along the shorter side of an image pixel."""
        return self._zoom or self._zoom_to_fit()

    @property
    def transform(self) -> ImageTransform:
        across, down = (side * self.zoom / self.pixel_ratio for side in self._pixel_shape())
        xx, xy, yx, yy = across, 0.0, 0.0, down
        for _ in range(self.orientation.quarter_turns):
            xx, xy, yx, yy = -yx, -yy, xx, xy
        if self.orientation.mirrored:
            xx, xy = -xx, -xy
        return ImageTransform(xx, xy, yx, yy).pinned(self._centre, self._middle())

    def zoom_to(self, zoom: float, at: Point | None = None) -> None:
        """Zoom, keeping the anatomy under `at` where it is."""
        at = at or self._middle()
        anchor = self.transform.to_image(at)
        before = self.zoom
        self._set_zoom(zoom)
        if self.linked:
            self.linked._set_zoom(self.linked.zoom * self.zoom / before)
        self._centre_on(self.transform.pinned(anchor, at).to_image(self._middle()))

    def zoom_by(self, factor: float, at: Point | None = None) -> None:
        self.zoom_to(self.zoom * factor, at)

    def pan_by(self, dx: float, dy: float) -> None:
        x, y = self._middle()
        self._centre_on(self.transform.to_image((x - dx, y - dy)))

    def drag_window(self, dx: float, dy: float) -> None:
        """Change the window by a drag: right lowers the contrast, and down always darkens."""
        step = self.image.step
        span = step * len(self.image.histogram)
        width = self.window.width * math.exp(dx / _DRAG_FOR_A_WINDOW)
        width = min(max(width, 2 * abs(step)), max(8 * abs(span), self.window.width))
        darker = math.copysign(1, -step if self.inverted else step)
        center = self.window.center + darker * dy * self.window.width / _DRAG_FOR_A_WINDOW
        low, high = sorted((self.image.origin, self.image.origin + span))
        center = min(max(center, low - width / 2), high + width / 2)
        self.window = replace(self.window, center=center, width=width, name="")

    def next_preset(self) -> None:
        """Switch to the preset after the current window, or else to the first."""
        windows = list(dict.fromkeys(preset.window for preset in window_presets(self.image)))
        index = windows.index(self.window) + 1 if self.window in windows else 0
        self.window = windows[index % len(windows)]

    def invert(self) -> None:
        self.inverted = not self.inverted

    def rotate(self, quarter_turns: int) -> None:
        self.orientation = self.orientation.then(Orientation(quarter_turns % 4))

    def flip(self, *, vertically: bool = False) -> None:
        """Flip as seen on the screen, however the image is turned."""
        self.orientation = self.orientation.then(Orientation(2 * vertically, mirrored=True))

    def _set_zoom(self, zoom: float) -> None:
        fit = self._zoom_to_fit()
        self._zoom = min(max(zoom, min(fit * _MIN_SHARE_OF_FIT, 1)), max(_MAX_ZOOM, fit))

    def _centre_on(self, point: Point) -> None:
        before = self._centre
        self._set_centre(point)
        if other := self.linked:
            (x0, y0), (x1, y1) = (other._in_own_pixels(p, self) for p in (before, self._centre))
            other._set_centre((other._centre[0] + x1 - x0, other._centre[1] + y1 - y0))

    def _in_own_pixels(self, point: Point, source: ViewState) -> Point:
        """Return the point that lies in this image, as shown, where `point` lies in the other."""
        rows, columns = self.image.levels.shape
        source_rows, source_columns = source.image.levels.shape
        shown = source.orientation.to_upright(point[0] / source_columns, point[1] / source_rows)
        x, y = self.orientation.to_stored(*shown)
        return x * columns, y * rows

    def _set_centre(self, point: Point) -> None:
        # The image can never be lost off the edge.
        rows, columns = self.image.levels.shape
        self._centre = min(max(point[0], 0), columns), min(max(point[1], 0), rows)

    def _middle(self) -> Point:
        return self.size[0] / 2, self.size[1] / 2

    def _pixel_shape(self) -> Point:
        aspect = self.image.header.pixel_aspect
        return max(1 / aspect, 1), max(aspect, 1)

    def _extent(self) -> Point:
        """Return the image's width and height as it is shown, at a zoom of 1."""
        rows, columns = self.image.levels.shape
        across, down = self._pixel_shape()
        width, height = int(columns) * across, int(rows) * down
        return (height, width) if self.orientation.quarter_turns % 2 else (width, height)

    def _zoom_to_fit(self) -> float:
        (width, height), room = self._extent(), self.size[1] - 2 * self.margin
        return min(self.size[0] / width, room / height) * self.pixel_ratio


@dataclass(frozen=True)
class ScaleBar:
    """The size of a scale bar."""

    amount: float  # Millimetres, or image pixels where there is no spacing.
    length: float  # On the widget.


def scale_bar(transform: ImageTransform, spacing: PixelSpacing | None, longest: float) -> ScaleBar:
    """Return the longest horizontal bar of a round amount that fits in `longest`."""
    (x0, y0), (x1, y1) = transform.to_image((0, 0)), transform.to_image((longest, 0))
    across, down = (spacing.across, spacing.down) if spacing else (1, 1)
    most = math.hypot((x1 - x0) * across, (y1 - y0) * down)
    decade = 10.0 ** math.floor(math.log10(most))
    amount = decade * next((digit for digit in (5, 2) if digit * decade <= most), 1)
    return ScaleBar(amount, longest * amount / most)


@dataclass(frozen=True)
class Preset:
    """A window that the presets menu offers."""

    title: str
    window: Window


def window_presets(image: Radiograph) -> list[Preset]:
    """Return the file's windows, then some from its histogram: a radiograph has no fixed unit."""
    presets = [
        Preset(tr("From the file: {}").format(window.name or number), window)
        for number, window in enumerate(image.windows, start=1)
    ]
    named = {
        tr("Lungs"): image.window_over(0.005, 0.7),
        tr("Mediastinum and lines"): image.window_over(0.3, 0.999),
        tr("Full range"): image.window_over(0, 1),
    }
    return [
        *presets,
        Preset(tr("Automatic"), image.automatic_window()),
        *(Preset(name, replace(window, name=name)) for name, window in named.items()),
    ]
