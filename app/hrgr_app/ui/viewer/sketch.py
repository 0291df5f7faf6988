"""Drawing and moving the annotations of one image. Points are the widget's unless said."""

import math
from dataclasses import dataclass

from hrgr_app.ui.viewer.sheet import Sheet
from hrgr_app.ui.viewer.viewport import Viewport
from hrgr_core import annotations
from hrgr_core.annotations import Annotation, AnnotationKind, Point, Proposal

_REACH = 7


@dataclass(frozen=True)
class Grip:
    annotation: Annotation
    handle: int | None
    """None for the whole."""
    at: Point
    """On the image."""


class Sketch:
    """A drag places two points and a click one, so that every tool works either way."""

    def __init__(self, sheet: Sheet, image_id: int, viewport: Viewport) -> None:
        self.sheet = sheet
        self.kind: AnnotationKind | None = None
        self.placed: list[Point] = []
        """On the image, as are the two below."""
        self._pressed: Point | None = None
        self._cursor: Point = (0, 0)
        self._grip: Grip | None = None
        self._image_id = image_id
        self._viewport = viewport
        self._header = viewport.image.header

    @property
    def is_holding(self) -> bool:
        return self._grip is not None

    def shown(self) -> list[Annotation]:
        """With the one in hand where the hand has it."""
        in_hand = self._in_hand()
        shown = {each.uid: each for each in self.sheet.on_image(self._image_id)}
        return list((shown | {in_hand.uid: in_hand} if in_hand else shown).values())

    def proposals(self) -> list[Proposal]:
        return [each for each in self.sheet.proposals if each.annotation.image_id == self._image_id]

    def proposal_at(self, point: Point) -> Proposal | None:
        """Return the one with a handle in reach. Its lines leave a drag to set the window."""
        to_widget = self._viewport.transform.to_widget
        for each in self.proposals():
            handles = annotations.handles(each.annotation)
            if any(math.dist(to_widget(handle), point) <= _REACH for handle in handles):
                return each
        return None

    def grip_at(self, point: Point) -> Grip | None:
        """The nearest in reach. A handle goes before a line, and the selected before the rest."""
        to_widget, at = self._viewport.transform.to_widget, self._on_image(point)
        found: list[tuple[tuple[bool, bool, float], Grip]] = []
        for each in self.sheet.on_image(self._image_id):
            is_other = each != self.sheet.selected
            for index, handle in enumerate(annotations.handles(each)):
                if (gap := math.dist(to_widget(handle), point)) <= _REACH:
                    found.append(((False, is_other, gap), Grip(each, index, at)))
            lines = [list(map(to_widget, line)) for line in annotations.strokes(each, self._header)]
            if (gap := annotations.distance_to_lines(lines, point)) <= _REACH:
                found.append(((True, is_other, gap), Grip(each, None, at)))
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def press(self, point: Point) -> bool:
        """Whether the drag that follows belongs to an annotation."""
        self.move(point)
        if self.kind:
            self._pressed = self._cursor
            return True
        if not self.grip_at(point) and (proposal := self.proposal_at(point)):
            self.sheet.take(proposal)
        if grip := self.grip_at(point):
            self.sheet.pick(grip.annotation)
            self._grip = None if self.sheet.is_locked(grip.annotation) else grip
        return self.is_holding

    def move(self, point: Point) -> None:
        self._cursor = self._on_image(point)

    def release(self) -> Annotation | None:
        """Returns the annotation that this has finished drawing."""
        in_hand, was_held, was_pressed = self._in_hand(), self.is_holding, self._pressed is not None
        self._grip = self._pressed = None
        if in_hand and was_held:
            self.sheet.revise(in_hand)
        elif in_hand and was_pressed:
            self.placed = list(in_hand.points)
            if in_hand.is_complete:
                self.placed = []
                self.sheet.add(in_hand)
                return in_hand
        return None

    def cancel(self) -> None:
        self.placed, self._pressed, self._grip = [], None, None

    def _in_hand(self) -> Annotation | None:
        if self._grip:
            return self._dragged(self._grip)
        if self.kind is None or not (self.placed or self._pressed):
            return None
        points = list(self.placed)
        starts_a_line = len(points) % 2 == 0 and len(points) + 2 <= self.kind.point_count
        for point in (self._pressed if starts_a_line else None, self._cursor):
            if point and not (points and self._is_beside(point, points[-1])):
                points.append(point)
        return Annotation(self._image_id, self.kind, tuple(points))

    def _dragged(self, grip: Grip) -> Annotation | None:
        held = grip.annotation
        if self.sheet.annotations.get(held.uid) != held:
            return None  # A key deleted it or undid it under the hand.
        dx, dy = self._cursor[0] - grip.at[0], self._cursor[1] - grip.at[1]
        if not (dx or dy):
            return held
        if grip.handle is None:
            return annotations.moved_by(held, dx, dy, self._header)
        x, y = annotations.handles(held)[grip.handle]
        return annotations.with_handle_at(
            held, grip.handle, annotations.clamp_to_image((x + dx, y + dy), self._header)
        )

    def _on_image(self, point: Point) -> Point:
        return annotations.clamp_to_image(self._viewport.transform.to_image(point), self._header)

    def _is_beside(self, one: Point, other: Point) -> bool:
        to_widget = self._viewport.transform.to_widget
        return math.dist(to_widget(one), to_widget(other)) < _REACH / 2
