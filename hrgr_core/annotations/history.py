"""Undo and redo of changes to annotations."""

from collections.abc import Callable
from dataclasses import dataclass

from hrgr_core.annotations.annotation import Annotation


@dataclass(frozen=True)
class Change:
    """Nothing before is a new annotation; nothing after is a deletion."""

    before: Annotation | None
    after: Annotation | None


class History:
    def __init__(self) -> None:
        self.done: list[Change] = []
        self.undone: list[Change] = []

    def record(self, change: Change) -> None:
        self.done.append(change)
        self.undone.clear()

    def undo(self) -> Change:
        """Returns the change that takes the last one back."""
        self.undone.append(self.done.pop())
        return Change(self.undone[-1].after, self.undone[-1].before)

    def redo(self) -> Change:
        self.done.append(self.undone.pop())
        return self.done[-1]

    def rewrite(self, amend: Callable[[Annotation], Annotation]) -> None:
        """For a change that no undo should take back."""
        for changes in (self.done, self.undone):
            changes[:] = [
                Change(each.before and amend(each.before), each.after and amend(each.after))
                for each in changes
            ]
