"""A place in a report that stays with its text while the report is edited."""

from collections.abc import Iterable

from rapidfuzz.distance import Postfix, Prefix

from hrgr_core.reports.editing import Edit
from hrgr_core.reports.report import Section


class Anchor:
    """A cursor or a selection. If a selection's text is changed, it becomes a cursor after it."""

    def __init__(self, section: Section, start: int, end: int, text: str) -> None:
        """`text` is the section's, in which `start` and `end` are counted."""
        self.section, self.start, self.end = section, start, end
        self._text = text

    @property
    def place(self) -> tuple[Section, int, int]:
        return self.section, self.start, self.end

    def move_to(self, section: Section, start: int, end: int, text: str) -> None:
        self.section, self.start, self.end, self._text = section, start, end, text

    def follow(self, edits: Iterable[Edit], text: str) -> None:
        """Follow the edits that have made the section's text what it now is."""
        if text != self._text:
            for edit in edits:
                self._follow(self._text[: edit.start] + edit.text.text + self._text[edit.end :])
            self._follow(text)

    def _follow(self, text: str) -> None:
        # An editor reports typing as a new whole text, so the change itself has to be found.
        old, self._text = self._text, text
        growth, start = len(text) - len(old), Prefix.similarity(old, text)
        if start >= self.end:
            return
        if text.endswith(old[self.start :]):
            self.start, self.end = self.start + growth, self.end + growth
        else:
            kept = Postfix.similarity(old[start:], text[start:])
            self.start = self.end = max(len(text) - kept, self.end + growth)
