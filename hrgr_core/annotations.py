"""Annotations on an image: their shapes, their undo history, and those that a draft proposes.

All points are in the stored image's pixels, so no annotation depends on how the image is shown.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import pairwise
from statistics import fmean
from uuid import NAMESPACE_OID, uuid4, uuid5

from hrgr_core.drafts import Draft, LungExtent, WarningKind, zone_at
from hrgr_core.imaging.header import ImageHeader, Orientation
from hrgr_core.imaging.views import View
from hrgr_core.nlp.language import Language

Point = tuple[float, float]
"""A column and a row of the image as stored, with (0, 0) at the first pixel's outer corner."""

MAX_LABEL_LENGTH = 80

_ELLIPSE_STEPS = 96
_MIDLINE_MARGIN = 0.1
"""In fractions of the width. A patient is seldom quite in the middle of the image."""
_MEASURED_MIDLINE_MARGIN = 0.15
"""In widths of one half of the chest, where the model has found the midline."""
_TALLEST_IN_A_ZONE = 0.55
"""In shares of the lungs' height."""


class AnnotationKind(StrEnum):
    """The shape of an annotation, which says what its points mean."""

    LENGTH = "length"
    ANGLE = "angle"
    """One arm's end, the vertex, the other arm's end."""
    ARROW = "arrow"
    """The tail, then the tip."""
    ELLIPSE = "ellipse"
    """Opposite corners of the box around it."""
    BOX = "box"
    CARDIOTHORACIC = "cardiothoracic"
    """The two sides of the chest, then the two borders of the heart."""

    @property
    def point_count(self) -> int:
        return {AnnotationKind.ANGLE: 3, AnnotationKind.CARDIOTHORACIC: 4}.get(self, 2)


@dataclass(frozen=True)
class Annotation:
    """A mark that a reader drew on one image, or accepted from the model."""

    image_id: int
    kind: AnnotationKind
    points: tuple[Point, ...]
    label: str = ""
    sentence: str = ""
    """The sentence of the report that it is linked to."""
    reported: str = ""
    """The figure that it put in that sentence, such as "12 mm"."""
    uid: str = field(default_factory=lambda: uuid4().hex)
    finding: str = ""
    """The key of the finding that it marks. Fine-tuning learns that finding's place from it."""
    for_training: bool = False
    """Whether it was drawn after signing. It is then no part of the report or of its exports."""

    @property
    def is_complete(self) -> bool:
        """Whether it has all its points. It has fewer while it is being drawn."""
        return len(self.points) == self.kind.point_count


_HAS_CORNERS = (AnnotationKind.ELLIPSE, AnnotationKind.BOX)
POINTING_KINDS = (*_HAS_CORNERS, AnnotationKind.ARROW)
"""The kinds that point a finding out, and do not just measure."""


def strokes(annotation: Annotation, header: ImageHeader) -> list[list[Point]]:
    """Return the polylines that draw an annotation, as far as it has been drawn."""
    points = list(annotation.points)
    if annotation.kind is AnnotationKind.CARDIOTHORACIC and annotation.is_complete:
        one, other = heart_width(points, header.pixel_aspect)
        return [points[:2], [points[2], one, other, points[3]]]
    if annotation.kind is AnnotationKind.CARDIOTHORACIC:
        return [points[:2]]
    if annotation.kind not in _HAS_CORNERS or not annotation.is_complete:
        return [points]
    if annotation.kind is AnnotationKind.BOX:
        return [[*handles(annotation), points[0]]]
    (x0, y0), (x1, y1) = points
    turns = (math.tau * step / _ELLIPSE_STEPS for step in range(_ELLIPSE_STEPS + 1))
    return [
        [
            ((x0 + x1 + (x1 - x0) * math.cos(turn)) / 2, (y0 + y1 + (y1 - y0) * math.sin(turn)) / 2)
            for turn in turns
        ]
    ]


def patient_side(annotation: Annotation, header: ImageHeader, upright: Orientation) -> str | None:
    """Return the side of a frontal image that an annotation is on, or None near the midline."""
    is_arrow = annotation.kind is AnnotationKind.ARROW
    points = annotation.points[-1:] if is_arrow else annotation.points
    across = [upright.to_upright(x / header.columns, y / header.rows)[0] for x, y in points]
    offset = sum(across) / len(across) - 0.5
    spans_both = min(across) < 0.5 - _MIDLINE_MARGIN and max(across) > 0.5 + _MIDLINE_MARGIN
    if spans_both or abs(offset) < _MIDLINE_MARGIN:
        return None
    return "left" if offset > 0 else "right"


def marked_place(
    annotation: Annotation, header: ImageHeader, upright: Orientation, draft: Draft | None
) -> tuple[str | None, str | None]:
    """Return the patient's side and the zone that an annotation marks on a frontal image.

    Either is None where it is not sure. Only the lungs that a draft has found give a zone.
    """
    image_ids = draft.image_ids if draft else ()
    position = image_ids.index(annotation.image_id) if annotation.image_id in image_ids else None
    lungs = next((each for each in draft.lungs if each.image == position), None) if draft else None
    side, zone = patient_side(annotation, header, upright), None
    if lungs:
        side, zone = _place_in_lungs(annotation, header, lungs)
    # A film that looks mirrored may be dextrocardia, so which side is which is not known.
    if draft and any(each.kind is WarningKind.LOOKS_MIRRORED for each in draft.warnings):
        side = None
    return side, zone


def _place_in_lungs(
    annotation: Annotation, header: ImageHeader, lungs: LungExtent
) -> tuple[str | None, str | None]:
    is_arrow = annotation.kind is AnnotationKind.ARROW
    points = annotation.points[-1:] if is_arrow else annotation.points
    origin = complex(*lungs.top)
    offsets = [complex(x / header.columns, y / header.rows) - origin for x, y in points]
    # The two axes are at right angles, so a quotient's real part is the share along one of them.
    across, down = (
        [(offset / (complex(*end) - origin)).real for offset in offsets]
        for end in (lungs.left, lungs.bottom)
    )
    middle, margin = fmean(across), _MEASURED_MIDLINE_MARGIN
    is_unsure = abs(middle) < margin or (min(across) < -margin and max(across) > margin)
    is_in_a_zone = max(down) - min(down) <= _TALLEST_IN_A_ZONE and 0 <= fmean(down) <= 1
    return (
        None if is_unsure else "left" if middle > 0 else "right",
        zone_at(fmean(down)) if is_in_a_zone else None,
    )


def heart_width(points: Sequence[Point], pixel_aspect: float) -> tuple[Point, Point]:
    """Return the ends of the heart's transverse diameter, which runs parallel to the chest's.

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
    """Return the points by which an annotation can be reshaped."""
    if annotation.kind in _HAS_CORNERS and annotation.is_complete:
        (x0, y0), (x1, y1) = annotation.points
        return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    return list(annotation.points)


def with_handle_at(annotation: Annotation, handle: int, point: Point) -> Annotation:
    """Return the annotation with one handle moved to `point`."""
    points = handles(annotation)
    if annotation.kind in _HAS_CORNERS:
        return replace(annotation, points=(points[(handle + 2) % 4], point))
    points[handle] = point
    return replace(annotation, points=tuple(points))


def moved_by(annotation: Annotation, dx: float, dy: float, header: ImageHeader) -> Annotation:
    """Return the annotation moved as a whole. It stops at the image's edge, and keeps its size."""
    xs, ys = zip(*annotation.points, strict=True)
    dx = min(max(dx, -min(xs)), header.columns - max(xs))
    dy = min(max(dy, -min(ys)), header.rows - max(ys))
    return replace(annotation, points=tuple((x + dx, y + dy) for x, y in annotation.points))


def clamp_to_image(point: Point, header: ImageHeader) -> Point:
    """Return the nearest point of the image."""
    return min(max(point[0], 0), header.columns), min(max(point[1], 0), header.rows)


def distance_to_lines(lines: Iterable[Sequence[Point]], point: Point) -> float:
    """Return the distance from a point to the nearest of the polylines."""
    return min(
        (_distance_to_segment(a, b, point) for line in lines for a, b in pairwise(line)),
        default=math.inf,
    )


def _distance_to_segment(start: Point, end: Point, point: Point) -> float:
    dx, dy = end[0] - start[0], end[1] - start[1]
    along = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx * dx + dy * dy or 1)
    along = min(max(along, 0), 1)
    return math.dist(point, (start[0] + along * dx, start[1] + along * dy))


@dataclass(frozen=True)
class AnnotationChange:
    """One change to an annotation. `before` is None for a new one, and `after` for a deletion."""

    before: Annotation | None
    after: Annotation | None


class UndoStack:
    """The changes that can be undone and redone."""

    def __init__(self) -> None:
        self.done: list[AnnotationChange] = []
        self.undone: list[AnnotationChange] = []

    def record(self, change: AnnotationChange) -> None:
        self.done.append(change)
        self.undone.clear()

    def undo(self) -> AnnotationChange:
        """Return the change that reverses the last one."""
        self.undone.append(self.done.pop())
        return AnnotationChange(self.undone[-1].after, self.undone[-1].before)

    def redo(self) -> AnnotationChange:
        """Return the last change that was undone."""
        self.done.append(self.undone.pop())
        return self.done[-1]

    def rewrite(self, amend: Callable[[Annotation], Annotation]) -> None:
        """Apply `amend` to every recorded state, for a change that no undo should reverse."""
        for changes in (self.done, self.undone):
            changes[:] = [
                AnnotationChange(
                    each.before and amend(each.before), each.after and amend(each.after)
                )
                for each in changes
            ]


@dataclass(frozen=True)
class Proposal:
    """A region or calipers of the model's, neither stored nor exported until it is accepted."""

    annotation: Annotation
    finding: str = ""
    """Empty for the calipers of the cardiothoracic ratio."""
    is_open: bool = False
    """Whether the draft neither states nor rules out the finding."""


def proposals_for_image(
    draft: Draft, image_id: int, header: ImageHeader, language: Language
) -> list[Proposal]:
    """Return what the draft marks on one image. `language` is that of the report."""
    if image_id not in draft.image_ids:
        return []
    position = draft.image_ids.index(image_id)

    def annotation(
        name: str, kind: AnnotationKind, fractions: list[Point], label: str = ""
    ) -> Annotation:
        points = tuple(
            clamp_to_image((x * header.columns, y * header.rows), header) for x, y in fractions
        )
        # The id is the same in every draft, so that an accepted one is not offered again.
        uid = uuid5(NAMESPACE_OID, f"{image_id} {kind} {name}").hex
        return Annotation(image_id, kind, points, label[:MAX_LABEL_LENGTH], uid=uid)

    found = []
    for region in draft.regions:
        if region.image == position:
            left, top, right, bottom = region.box
            label = language.finding_name(region.finding)
            name = f"{region.finding} {region.side}"
            box = annotation(name, AnnotationKind.BOX, [(left, top), (right, bottom)], label)
            box = replace(box, finding=region.finding)
            found.append(Proposal(box, region.finding, region.finding in draft.open))
    if (ratio := draft.cardiothoracic_ratio) and ratio.image == position:
        found.append(
            Proposal(annotation("", AnnotationKind.CARDIOTHORACIC, [*ratio.thorax, *ratio.heart]))
        )
    return found


def model_orientations(draft: Draft) -> dict[int, Orientation]:
    """Return how the model oriented each image, by image id.

    An image that the model did not use is left out, since it may not have read that one's header.
    """
    turns = zip(draft.image_ids, draft.orientations, draft.views, strict=False)
    return {image_id: turn for image_id, turn, view in turns if view is not View.UNKNOWN}
