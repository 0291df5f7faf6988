"""Between an image's coordinates and a widget's. No Qt."""

import math
from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class ImageTransform:
    """An affine map: widget x = xx * x + xy * y + dx, and widget y = yx * x + yy * y + dy.

    Image coordinates are columns and rows as stored, with (0, 0) at the first pixel's outer
    corner. Widget coordinates are Qt's logical pixels.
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

    @property
    def scales(self) -> Point:
        """The length on the widget of one column's width, and of one row's height."""
        return math.hypot(self.xx, self.yx), math.hypot(self.xy, self.yy)

    def pinned(self, image_point: Point, widget_point: Point) -> "ImageTransform":
        """This transform, shifted so that the one point lands on the other."""
        x, y = self.to_widget(image_point)
        dx, dy = self.dx + widget_point[0] - x, self.dy + widget_point[1] - y
        return ImageTransform(self.xx, self.xy, self.yx, self.yy, dx, dy)
