"""A site's films as training takes them: upright and cropped, with their annotations drawn in."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from hrgr_core.annotations import AnnotationKind, Point
from hrgr_core.datasets.collection import Outline
from hrgr_core.imaging.views import View
from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.image_model import ImageModel
from hrgr_core.training.data import PLANE_SIDE, Film, Plane, drawn_regions
from hrgr_core.training.tuning.snapshot import Mark
from hrgr_core.training.tuning.studies import ExaminedStudy, ExaminedView

_LEAST_RADIUS, _ARROW_RADIUS = 0.01, 0.04
"""In shares of the image's width. An arrow stops short of what it points at."""
_ELLIPSE_CORNERS = 24
_PLAUSIBLE_RATIOS = (0.25, 0.85)
Calipers = tuple[tuple[float, float], tuple[float, float]]
"""Where the chest begins and ends across the upright picture, and where the heart does."""


def site_films(
    studies: Sequence[ExaminedStudy], model: ImageModel, on_study: Callable[[], None]
) -> list[tuple[Film, ...]]:
    """Return each study's films, with a region for each marked finding.

    A film with calipers has the model's masks, stretched to fit them.
    """
    films = []
    for study in studies:
        own = []
        for view in study.views:
            turn = view.correction.apply
            planes = drawn_regions(_outlines(view), view.prepared.placement)
            # An outline in a margin that was cropped away marks nothing.
            regions = {name: turn(plane) for name, plane in planes.items() if plane.any()}
            film = Film(turn(view.prepared.picture), view.view, regions=regions)
            own.append(replace(film, masks=_corrected_masks(film, view, model)))
        films.append(tuple(own))
        on_study()
    return films


def calipers_of(view: ExaminedView) -> Calipers | None:
    """Return the reader's latest plausible calipers of the cardiothoracic ratio on a view."""
    marks = [mark for mark in view.marks if mark.kind is AnnotationKind.CARDIOTHORACIC]
    if not marks or view.view == View.LATERAL:
        return None
    columns, rows = view.size
    across = [view.placement.to_picture(x / columns, y / rows)[0] for x, y in marks[-1].points]
    (left, right), (start, end) = sorted(across[:2]), sorted(across[2:])
    least, most = (ratio * (right - left) for ratio in _PLAUSIBLE_RATIOS)
    return ((left, right), (start, end)) if least < end - start < most else None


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


def _corrected_masks(film: Film, view: ExaminedView, model: ImageModel) -> Plane | None:
    """Return the model's masks, stretched sideways until their widths are the calipers'.

    Calipers give four points and no outline, so the shapes stay the model's own.
    """
    if not (model.has_anatomy and (calipers := calipers_of(view))):
        return None
    logits = model.encode([film.picture]).masks[0].cpu()
    if (anatomy := Anatomy.from_masks(logits)) is None:
        return None
    heart, chest = ((left[0], right[0]) for left, right in anatomy.widths)
    moves = ((chest, calipers[0]), (chest, calipers[0]), (heart, calipers[1]))
    planes = []
    for plane, ((left, right), (start, end)) in zip(logits.numpy(), moves, strict=True):
        side, scale = len(plane), (right - left) / (end - start)
        source = (left - start * scale) * side, 0, (left + (1 - start) * scale) * side, side
        stretched = Image.fromarray(plane).transform(
            (PLANE_SIDE, PLANE_SIDE),
            Image.Transform.EXTENT,
            source,
            Image.Resampling.BILINEAR,
            fillcolor=float(plane.min()),
        )
        planes.append(1 / (1 + np.exp(-np.asarray(stretched).clip(-30, 30))))
    masks = np.stack(planes)
    masks[:2] = np.minimum(masks[:2], 1 - masks[2])
    return np.asarray((masks * 255).round(), np.uint8)
