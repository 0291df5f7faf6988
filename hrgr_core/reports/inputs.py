"""The sources of text that is on its way to a report, and not yet in it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from hrgr_core.reports.problems import Place, Problem, ProblemKind
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr


class TextInput(Protocol):
    """A source of text that can hold some back, as an input method does while it composes."""

    def composition(self) -> str:
        """Return the text that is on its way, and not yet in the document."""

    def commit_composition(self) -> None:
        """Enter that text in the document now."""


class SlowInput(Protocol):
    """A source whose text cannot be entered on demand, as speech cannot until it is transcribed."""

    def awaited_places(self) -> Sequence[Place]:
        """Return the places that it has text on its way to."""

    def finish(self, then: Callable[[], object]) -> None:
        """Take no more, and call `then` once its text is in. Of several calls, the last counts."""


class Inputs:
    """A document's sources of text."""

    def __init__(self) -> None:
        self.slow: SlowInput | None = None
        self._sources: list[tuple[Section | None, TextInput]] = []

    def add(self, source: TextInput, section: Section | None) -> None:
        self._sources.append((section, source))

    @property
    def awaited(self) -> Sequence[Place]:
        """Return the places whose text is still to come even after `commit`."""
        return self.slow.awaited_places() if self.slow else ()

    def has_text_for(self, section: Section) -> bool:
        is_composing = any(each.composition() for at, each in self._sources if at is section)
        return is_composing or any(place.section == section for place in self.awaited)

    def commit(self, only: Section | None = None) -> None:
        """Enter all the text that can be entered now, or only that of one section."""
        for section, source in self._sources:
            if only in (None, section):
                source.commit_composition()

    def puts_off(self, action: Callable[[], object]) -> bool:
        """Return whether text is awaited. If so, `action` is called once that has been entered."""
        if not (self.slow and self.awaited):
            return False
        self.slow.finish(action)
        return True

    def signing_problems(self) -> list[Problem]:
        """Return the problem that blocks signing while text is awaited, if any is."""
        text = tr("Your dictation is still being written. Read it before you sign.")
        kind = ProblemKind.UNFILLED_FIELD
        return [Problem(kind, at.section, at.start, at.end, text) for at in self.awaited[:1]]
