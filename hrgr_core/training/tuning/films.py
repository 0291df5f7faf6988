"""A site's films as training takes them: upright and cropped, with their annotations drawn in."""

import math
from collections.abc import Callable, Sequence

from hrgr_core.annotations import AnnotationKind, Point
from hrgr_core.datasets.collection import Outline
from hrgr_core.training.data import Film, drawn_regions
from hrgr_core.training.tuning.snapshot import Mark
from hrgr_core.training.tuning.studies import ExaminedStudy, ExaminedView

_LEAST_RADIUS, _ARROW_RADIUS = 0.01, 0.04
"""In shares of the image's width. An arrow stops short of what it points at."""
_ELLIPSE_CORNERS = 24


def site_films(
    studies: Sequence[ExaminedStudy], on_study: Callable[[], None]
) -> list[tuple[Film, ...]]:
    """Return each study's films, with a region for each marked finding."""
    films = []
    for study in studies:
        films.append(tuple(map(_film, study.views)))
        on_study()
    return films


def _film(view: ExaminedView) -> Film:
    planes = drawn_regions(_outlines(view), view.prepared.placement)
    # An outline in a margin that was cropped away marks nothing.
    regions = {name: view.correction.apply(plane) for name, plane in planes.items() if plane.any()}
    return Film(view.upright, view.view, regions=regions)


def _outlines(view: ExaminedView) -> tuple[Outline, ...]:
    columns, rows = view.size
    return tuple(
        Outline(mark.finding, tuple((x / columns, y / rows) for x, y in _polygon(mark, columns)))
        for mark in view.marks
        if mark.finding and mark.kind is not AnnotationKind.CARDIOTHORACIC
    )


def _polygon(mark: Mark, columns: int) -> list[Point]:
    """Return the area that a mark stands for, in stored pixels. A length is a diameter."""
    (x0, y0), (x1, y1) = mark.points[:2]
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    if mark.kind in (AnnotationKind.BOX, AnnotationKind.ELLIPSE):
        radii = abs(x1 - x0) / 2, abs(y1 - y0) / 2
    elif mark.kind is AnnotationKind.LENGTH:
        radii = (math.dist((x0, y0), (x1, y1)) / 2,) * 2
    else:  # The second point is an arrow's tip, or an angle's vertex.
        x, y, radii = x1, y1, (_ARROW_RADIUS * columns,) * 2
    wide, high = (max(radius, _LEAST_RADIUS * columns) for radius in radii)
    if mark.kind is AnnotationKind.BOX:
        return [(x + wide * i, y + high * j) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    turns = (math.tau * step / _ELLIPSE_CORNERS for step in range(_ELLIPSE_CORNERS))
    return [(x + wide * math.cos(turn), y + high * math.sin(turn)) for turn in turns]
