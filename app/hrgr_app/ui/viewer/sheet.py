"""The annotations on one study's images, as the viewer holds them."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from hrgr_core.annotations import Annotation, AnnotationChange, AnnotationKind, Proposal, UndoStack


class Sheet(QObject):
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
