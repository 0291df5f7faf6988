"""A language's stock wordings, names of findings, headings and patterns."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache

from hrgr_core.nlp.lexicon import LEXICONS


class Phrasebook:
    def __init__(self, language: str) -> None:
        data = tomllib.loads((LEXICONS / f"{language}-phrases.toml").read_text(encoding="utf-8"))
        self.finding_names: dict[str, str] = data["finding_names"]
        """As they stand inside a sentence."""
        self.wordings: dict[str, str] = data["wordings"]
        self.ordinary_words: frozenset[str] = frozenset(data["ordinary_words"])
        """They add nothing to a normal or incidental statement."""
        self.headings: dict[str, str] = {
            heading: section for section, each in data["headings"].items() for heading in each
        }
        self.heading_likeness: int = data["heading_likeness"]
        """From this score of 100 up, an unknown line is taken for a misspelt heading."""
        # Compiled on first use: all at once they would hold up the window's start.
        self._patterns = cache(
            lambda name: [re.compile(each, re.IGNORECASE) for each in data["patterns"][name]]
        )

    def search(self, pattern: str, text: str) -> re.Match[str] | None:
        return next(filter(None, (each.search(text) for each in self._patterns(pattern))), None)

    def spans(self, pattern: str, text: str) -> list[tuple[int, int]]:
        return sorted(m.span() for each in self._patterns(pattern) for m in each.finditer(text))

    def remove(self, pattern: str, text: str) -> str:
        for each in self._patterns(pattern):
            text = each.sub("", text)
        return text

    def listed(self, items: Sequence[str]) -> str:
        """As in "a, b and c"."""
        leading = self.wordings["list_separator"].join(items[:-1])
        return self.wordings["list_last_separator"].join(filter(None, [leading, *items[-1:]]))
