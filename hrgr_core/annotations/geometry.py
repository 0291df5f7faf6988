"""An annotation's outline and handles, and moving them. All in image coordinates."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from hrgr_core.annotations.annotation import Annotation, Kind, Point
from hrgr_core.imaging.header import ImageHeader

_CORNERED = (Kind.ELLIPSE, Kind.BOX)
_ELLIPSE_STEPS = 96


def strokes(annotation: Annotation, header: ImageHeader) -> list[list[Point]]:
    """The lines that draw it, each through its points. An unfinished one has those so far."""
    points = list(annotation.points)
    if annotation.kind is Kind.CARDIOTHORACIC and annotation.is_complete:
        one, other = heart_width(points, header.pixel_aspect)
        return [points[:2], [points[2], one, other, points[3]]]
    if annotation.kind is Kind.CARDIOTHORACIC:
        return [points[:2]]
    if annotation.kind not in _CORNERED or not annotation.is_complete:
        return [points]
    if annotation.kind is Kind.BOX:
        return [[*handles(annotation), points[0]]]
    (x0, y0), (x1, y1) = points
    turns = (math.tau * step / _ELLIPSE_STEPS for step in range(_ELLIPSE_STEPS + 1))
    return [
        [
            ((x0 + x1 + (x1 - x0) * math.cos(turn)) / 2, (y0 + y1 + (y1 - y0) * math.sin(turn)) / 2)
            for turn in turns
        ]
    ]


def heart_width(points: Sequence[Point], pixel_aspect: float) -> tuple[Point, Point]:
    """The ends of the heart's transverse diameter, which runs parallel to the chest's.

    The heart's two borders are widest at different heights, so the line between them is too long.
    """
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = ((x, y * pixel_aspect) for x, y in points)
    direction = math.atan2(by - ay, bx - ax)
    ux, uy = math.cos(direction), math.sin(direction)
    half = ((dx - cx) * ux + (dy - cy) * uy) / 2
    x, y = (cx + dx) / 2, (cy + dy) / 2
    return (
        (x - half * ux, (y - half * uy) / pixel_aspect),
        (x + half * ux, (y + half * uy) / pixel_aspect),
    )


def handles(annotation: Annotation) -> list[Point]:
    if annotation.kind in _CORNERED and annotation.is_complete:
        (x0, y0), (x1, y1) = annotation.points
        return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    return list(annotation.points)


def with_handle_at(annotation: Annotation, handle: int, point: Point) -> Annotation:
    points = handles(annotation)
    if annotation.kind in _CORNERED:
        return replace(annotation, points=(points[(handle + 2) % 4], point))
    points[handle] = point
    return replace(annotation, points=tuple(points))


def moved(annotation: Annotation, dx: float, dy: float, header: ImageHeader) -> Annotation:
    """It stops at the image's edge, and keeps its size."""
    xs, ys = zip(*annotation.points, strict=True)
    dx = min(max(dx, -min(xs)), header.columns - max(xs))
    dy = min(max(dy, -min(ys)), header.rows - max(ys))
    return replace(annotation, points=tuple((x + dx, y + dy) for x, y in annotation.points))


def inside(point: Point, header: ImageHeader) -> Point:
    """The nearest point of the image."""
    return min(max(point[0], 0), header.columns), min(max(point[1], 0), header.rows)


def distance_to(lines: Iterable[Sequence[Point]], point: Point) -> float:
    return min(
        (_distance_to_segment(a, b, point) for line in lines for a, b in pairwise(line)),
        default=math.inf,
    )


def _distance_to_segment(start: Point, end: Point, point: Point) -> float:
    dx, dy = end[0] - start[0], end[1] - start[1]
    along = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx * dx + dy * dy or 1)
    along = min(max(along, 0), 1)
    return math.dist(point, (start[0] + along * dx, start[1] + along * dy))
