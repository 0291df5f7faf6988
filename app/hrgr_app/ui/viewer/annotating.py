"""The annotations on one study's images, as the viewer holds them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from hrgr_app.ui.viewer.view_state import ViewState
from hrgr_core import annotations
from hrgr_core.annotations import (
    Annotation,
    AnnotationChange,
    AnnotationKind,
    Point,
    Proposal,
    UndoStack,
)


# MERGED sheet: The annotations on one study's images, as the viewer holds them.
class AnnotationModel(QObject):
    changed = Signal()
    """Something has to be painted again."""
    edited = Signal(object)
    """A `AnnotationChange` that is to be stored."""
    drawn = Signal()
    picked = Signal(object)
    """The reader selected this `Annotation`."""
    taken = Signal(object)
    """The reader made this `Proposal` an annotation."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.begin(is_fixed=False)

    def begin(self, *, is_fixed: bool) -> None:
        """Start empty. On a fixed sheet the stored ones are locked, and new ones are temporary."""
        self.is_fixed = is_fixed
        self.annotations: dict[str, Annotation] = {}
        self.credits: dict[str, str] = {}
        """By uid, who made it and when."""
        self.unsaved: set[str] = set()
        self.history = UndoStack()
        self._stored: set[str] = set()
        self._proposed: list[Proposal] = []
        self._selected = ""
        self.changed.emit()

    def load(self, stored: Iterable[Annotation]) -> None:
        for annotation in stored:
            self.annotations.setdefault(annotation.uid, annotation)
            self._stored.add(annotation.uid)
        self.changed.emit()

    def on_image(self, image_id: int) -> list[Annotation]:
        return [each for each in self.annotations.values() if each.image_id == image_id]

    def propose(self, proposals: Iterable[Proposal]) -> None:
        self._proposed = list(proposals)

    @property
    def proposals(self) -> list[Proposal]:
        """Return the model's marks, but for those that the reader has taken or measured anew."""
        measured = {
            a.image_id for a in self.annotations.values() if a.kind is AnnotationKind.CARDIOTHORACIC
        }
        return [
            each
            for each in self._proposed
            if each.annotation.uid not in self.annotations
            and (each.finding or each.annotation.image_id not in measured)
        ]

    def take(self, proposal: Proposal) -> None:
        self.add(proposal.annotation)
        self.taken.emit(proposal)

    @property
    def selected(self) -> Annotation | None:
        return self.annotations.get(self._selected)

    def select(self, annotation: Annotation | None) -> None:
        self._selected = annotation.uid if annotation else ""
        self.changed.emit()

    def pick(self, annotation: Annotation) -> None:
        self.select(annotation)
        self.picked.emit(annotation)

    def is_locked(self, annotation: Annotation) -> bool:
        return self.is_fixed and annotation.uid in self._stored

    def is_temporary(self, annotation: Annotation) -> bool:
        return (self.is_fixed and not self.is_locked(annotation)) or annotation.uid in self.unsaved

    def add(self, annotation: Annotation) -> None:
        self._do(AnnotationChange(None, annotation))
        self.drawn.emit()

    def revise(self, annotation: Annotation) -> None:
        before = self.annotations.get(annotation.uid)
        if before and before != annotation and not self.is_locked(before):
            self._do(AnnotationChange(before, annotation))

    def delete(self, annotation: Annotation) -> None:
        if not self.is_locked(annotation):
            self._do(AnnotationChange(annotation, None))

    def undo(self) -> None:
        self._apply(self.history.undo())

    def redo(self) -> None:
        self._apply(self.history.redo())

    def link(self, uid: str, sentence: str, reported: str) -> None:
        """It describes the report, which an undo here does not touch, so it stays out of undo."""

        def linked(each: Annotation) -> Annotation:
            return replace(each, sentence=sentence, reported=reported) if each.uid == uid else each

        self.history.rewrite(linked)
        before = self.annotations[uid]
        if not self.is_locked(before):
            self._store(AnnotationChange(before, linked(before)))

    def _do(self, change: AnnotationChange) -> None:
        self.history.record(change)
        self._apply(change)

    def _apply(self, change: AnnotationChange) -> None:
        self._selected = change.after.uid if change.after else ""
        self._store(change)

    def _store(self, change: AnnotationChange) -> None:
        if change.after:
            self.annotations[change.after.uid] = change.after
        elif change.before:
            del self.annotations[change.before.uid]
        if not self.is_fixed:
            self.edited.emit(change)
        self.changed.emit()


# MERGED sketch: Drawing and moving the annotations of one image. Points are the widget's unless said.
_HIT_RADIUS = 7


@dataclass(frozen=True)
class Grip:
    annotation: Annotation
    handle: int | None
    """None for the whole."""
    at: Point
    """On the image."""


class AnnotationTool:
    """A drag places two points and a click one, so that every tool works either way."""

    def __init__(self, sheet: AnnotationModel, image_id: int, viewport: ViewState) -> None:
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
            if any(math.dist(to_widget(handle), point) <= _HIT_RADIUS for handle in handles):
                return each
        return None

    def grip_at(self, point: Point) -> Grip | None:
        """The nearest in reach. A handle goes before a line, and the selected before the rest."""
        to_widget, at = self._viewport.transform.to_widget, self._on_image(point)
        found: list[tuple[tuple[bool, bool, float], Grip]] = []
        for each in self.sheet.on_image(self._image_id):
            is_other = each != self.sheet.selected
            for index, handle in enumerate(annotations.handles(each)):
                if (gap := math.dist(to_widget(handle), point)) <= _HIT_RADIUS:
                    found.append(((False, is_other, gap), Grip(each, index, at)))
            lines = [list(map(to_widget, line)) for line in annotations.strokes(each, self._header)]
            if (gap := annotations.distance_to_lines(lines, point)) <= _HIT_RADIUS:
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
        return math.dist(to_widget(one), to_widget(other)) < _HIT_RADIUS / 2
