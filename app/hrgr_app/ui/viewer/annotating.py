"""Editing annotations in the viewer: the model that holds them, and the tool that draws them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from hrgr_app.ui.viewer.view_state import ViewState
from hrgr_core.annotations import (
    POINTING_KINDS,
    Annotation,
    AnnotationChange,
    AnnotationKind,
    Point,
    Proposal,
    UndoStack,
    clamp_to_image,
    distance_to_lines,
    handles,
    moved_by,
    strokes,
    with_handle_at,
)
from hrgr_core.nlp.languages import language

_HIT_RADIUS = 7


class AnnotationModel(QObject):
    """The annotations on one study's images, with their selection, undo history and proposals."""

    changed = Signal()
    """Emitted when the images must be painted again."""
    edited = Signal(object)
    """Emitted with each `AnnotationChange` that is to be stored."""
    drawn = Signal()
    """Emitted when the reader has added an annotation."""
    picked = Signal(object)
    """Emitted with the `Annotation` that the reader selected."""
    accepted = Signal(object)
    """Emitted with the `Proposal` that the reader accepted."""
    finding_changed = Signal(object, str)
    """Emitted with an `Annotation` that now marks another finding or none, and its former one."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.language = language("en")
        """That of the report, in which a finding's name becomes a label."""
        self.likely_findings: tuple[str, ...] = ()
        """The findings to offer first for a new annotation."""
        self.begin(is_read_only=False)

    def begin(self, *, is_read_only: bool, is_signed: bool = False) -> None:
        """Empty the model for another study.

        If it is read-only, as a signed study is, stored annotations are locked and new ones are
        temporary. But if it `is_signed`, one that marks a finding is stored for training.
        """
        self.is_read_only, self._is_signed = is_read_only, is_signed
        self.finding_to_mark = ""
        """The finding that each new box marks without being labelled."""
        self.by_uid: dict[str, Annotation] = {}
        self.authorship: dict[str, str] = {}
        """Who made each annotation and when, by uid."""
        self.unsaved: set[str] = set()
        self.history = UndoStack()
        self._stored: set[str] = set()
        self._proposed: list[Proposal] = []
        self._selected = ""
        self.changed.emit()

    def load(self, stored: Iterable[Annotation]) -> None:
        """Add stored annotations, without replacing those that have been edited meanwhile."""
        for annotation in stored:
            self.by_uid.setdefault(annotation.uid, annotation)
            if not self._teaches(annotation):
                self._stored.add(annotation.uid)
        self.changed.emit()

    def on_image(self, image_id: int) -> list[Annotation]:
        return [each for each in self.by_uid.values() if each.image_id == image_id]

    def propose(self, proposals: Iterable[Proposal]) -> None:
        self._proposed = list(proposals)

    @property
    def proposals(self) -> list[Proposal]:
        """The proposals that the reader has neither accepted nor measured anew."""
        measured = {
            a.image_id for a in self.by_uid.values() if a.kind is AnnotationKind.CARDIOTHORACIC
        }
        return [
            each
            for each in self._proposed
            if each.annotation.uid not in self.by_uid
            and (each.finding or each.annotation.image_id not in measured)
        ]

    def accept(self, proposal: Proposal) -> None:
        self.add(replace(proposal.annotation, for_training=self._is_signed))
        self.accepted.emit(proposal)

    @property
    def selected(self) -> Annotation | None:
        return self.by_uid.get(self._selected)

    def select(self, annotation: Annotation | None) -> None:
        self._selected = annotation.uid if annotation else ""
        self.changed.emit()

    def pick(self, annotation: Annotation) -> None:
        """Select an annotation at the reader's own request, which listeners may follow."""
        self.select(annotation)
        self.picked.emit(annotation)

    def is_locked(self, annotation: Annotation) -> bool:
        return self.is_read_only and annotation.uid in self._stored

    def is_temporary(self, annotation: Annotation) -> bool:
        """Return whether an annotation is not stored, because it cannot be or its save failed."""
        is_stored = not self.is_read_only or self.is_locked(annotation) or self._teaches(annotation)
        return not is_stored or annotation.uid in self.unsaved

    def add_drawn(self, annotation: Annotation) -> Annotation:
        """Add what the reader has drawn, and return it with any `finding_to_mark`."""
        if (finding := self.finding_to_mark) and annotation.kind in POINTING_KINDS:
            annotation = self._labelled(annotation, self.language.finding_name(finding), finding)
        self.add(annotation)
        return annotation

    def label(self, uid: str, label: str, finding: str = "") -> None:
        """Give an annotation a label, and the finding that it marks or none."""
        if annotation := self.by_uid.get(uid):
            self.revise(self._labelled(annotation, label, finding))

    def mark_finding(self, uid: str, finding: str) -> None:
        """Tie an annotation to a finding, whose name becomes its label."""
        self.label(uid, self.language.finding_name(finding), finding)

    def add(self, annotation: Annotation) -> None:
        self._do(AnnotationChange(None, annotation))
        self.drawn.emit()

    def revise(self, annotation: Annotation) -> None:
        before = self.by_uid.get(annotation.uid)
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
        """Link an annotation to a sentence, and to the figure that it gave there.

        A link describes the report, which an undo here does not touch, so it cannot be undone.
        """

        def linked(each: Annotation) -> Annotation:
            return replace(each, sentence=sentence, reported=reported) if each.uid == uid else each

        self.history.rewrite(linked)
        before = self.by_uid[uid]
        if not self.is_locked(before):
            self._store(AnnotationChange(before, linked(before)))

    def _labelled(self, annotation: Annotation, label: str, finding: str) -> Annotation:
        teaches = self._is_signed and bool(finding)
        return replace(annotation, label=label, finding=finding, for_training=teaches)

    def _teaches(self, annotation: Annotation | None) -> bool:
        """Return whether it is one of those that can change although the study is signed."""
        return bool(
            self._is_signed and annotation and annotation.for_training and annotation.finding
        )

    def _do(self, change: AnnotationChange) -> None:
        self.history.record(change)
        self._apply(change)

    def _apply(self, change: AnnotationChange) -> None:
        self._selected = change.after.uid if change.after else ""
        self._store(change)
        if change.before and change.after and change.before.finding != change.after.finding:
            self.finding_changed.emit(change.after, change.before.finding)

    def _store(self, change: AnnotationChange) -> None:
        if change.after:
            self.by_uid[change.after.uid] = change.after
        elif change.before:
            del self.by_uid[change.before.uid]
        if not self.is_read_only or self._teaches(change.after):
            self.edited.emit(change)
        elif self._teaches(change.before):
            self.edited.emit(AnnotationChange(change.before, None))
        self.changed.emit()


@dataclass(frozen=True)
class Grip:
    """The part of an annotation that the mouse has taken hold of."""

    annotation: Annotation
    handle: int | None
    """The index of the handle, or None for the whole annotation."""
    at: Point
    """Where it was taken, in image coordinates."""


class AnnotationTool:
    """Draws, moves and reshapes the annotations of one image.

    A drag places two points and a click one, so that every shape can be drawn either way. Its
    methods take points in widget coordinates.
    """

    def __init__(self, annotations: AnnotationModel, image_id: int, state: ViewState) -> None:
        self.annotations = annotations
        self.kind: AnnotationKind | None = None
        self.placed: list[Point] = []
        """The points placed so far. These and the two below are in image coordinates."""
        self._pressed: Point | None = None
        self._cursor: Point = (0, 0)
        self._grip: Grip | None = None
        self._image_id = image_id
        self._state = state
        self._header = state.image.header

    @property
    def is_holding(self) -> bool:
        return self._grip is not None

    def shown(self) -> list[Annotation]:
        """Return the image's annotations, including one that is being drawn or dragged."""
        in_progress = self._in_progress()
        shown = {each.uid: each for each in self.annotations.on_image(self._image_id)}
        return list((shown | {in_progress.uid: in_progress} if in_progress else shown).values())

    def proposals(self) -> list[Proposal]:
        return [
            each
            for each in self.annotations.proposals
            if each.annotation.image_id == self._image_id
        ]

    def proposal_at(self, point: Point) -> Proposal | None:
        """Return the proposal with a handle at the point. A drag on its lines only windows."""
        to_widget = self._state.transform.to_widget
        for each in self.proposals():
            if any(
                math.dist(to_widget(handle), point) <= _HIT_RADIUS
                for handle in handles(each.annotation)
            ):
                return each
        return None

    def grip_at(self, point: Point) -> Grip | None:
        """Return the nearest grip, preferring handles to lines and the selection to the rest."""
        to_widget, at = self._state.transform.to_widget, self._on_image(point)
        found: list[tuple[tuple[bool, bool, float], Grip]] = []
        for each in self.annotations.on_image(self._image_id):
            is_other = each != self.annotations.selected
            for index, handle in enumerate(handles(each)):
                if (gap := math.dist(to_widget(handle), point)) <= _HIT_RADIUS:
                    found.append(((False, is_other, gap), Grip(each, index, at)))
            lines = [list(map(to_widget, line)) for line in strokes(each, self._header)]
            if (gap := distance_to_lines(lines, point)) <= _HIT_RADIUS:
                found.append(((True, is_other, gap), Grip(each, None, at)))
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def press(self, point: Point) -> bool:
        """Handle a press, and return whether the drag that follows belongs to an annotation."""
        self.move(point)
        if self.kind:
            self._pressed = self._cursor
            return True
        if not self.grip_at(point) and (proposal := self.proposal_at(point)):
            self.annotations.accept(proposal)
        if grip := self.grip_at(point):
            self.annotations.pick(grip.annotation)
            self._grip = None if self.annotations.is_locked(grip.annotation) else grip
        return self.is_holding

    def move(self, point: Point) -> None:
        self._cursor = self._on_image(point)

    def release(self) -> Annotation | None:
        """Handle a release, and return the annotation that it finished, if any."""
        in_progress, was_held, was_pressed = (
            self._in_progress(),
            self.is_holding,
            self._pressed is not None,
        )
        self._grip = self._pressed = None
        if in_progress and was_held:
            self.annotations.revise(in_progress)
        elif in_progress and was_pressed:
            self.placed = list(in_progress.points)
            if in_progress.is_complete:
                self.placed = []
                return self.annotations.add_drawn(in_progress)
        return None

    def cancel(self) -> None:
        self.placed, self._pressed, self._grip = [], None, None

    def _in_progress(self) -> Annotation | None:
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
        if self.annotations.by_uid.get(held.uid) != held:
            return None  # A key deleted it or undid it during the drag.
        dx, dy = self._cursor[0] - grip.at[0], self._cursor[1] - grip.at[1]
        if not (dx or dy):
            return held
        if grip.handle is None:
            return moved_by(held, dx, dy, self._header)
        x, y = handles(held)[grip.handle]
        return with_handle_at(held, grip.handle, clamp_to_image((x + dx, y + dy), self._header))

    def _on_image(self, point: Point) -> Point:
        return clamp_to_image(self._state.transform.to_image(point), self._header)

    def _is_beside(self, one: Point, other: Point) -> bool:
        to_widget = self._state.transform.to_widget
        return math.dist(to_widget(one), to_widget(other)) < _HIT_RADIUS / 2
