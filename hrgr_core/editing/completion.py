"""Templates that fit what is being typed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from hrgr_core.editing.fields import fields_in
from hrgr_core.templates.library import Template, TemplateLibrary

_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_SHOWN = 6
_WEIGHED = 40
_SHORTEST_STEM = 3


@dataclass(frozen=True)
class Completion:
    template: Template
    wording: str
    """With the fields filled that the typed words chose."""
    opposes: bool
    """It denies what the typed words state, or states what they deny."""


class Completer:
    def __init__(self, library: TemplateLibrary) -> None:
        self._library = library
        commonest_first = sorted(library.in_use, key=lambda template: -template.frequency)
        self._index = [(_spaced(template.wording), template) for template in commonest_first]
        self._shortcuts = {t.shortcut.casefold(): t for t in library.in_use if t.shortcut}

    def expansion(self, word: str) -> Template | None:
        return self._shortcuts.get(word.casefold())

    def complete(self, typed: str, chances: Mapping[str, float]) -> list[Completion]:
        """Templates with a word for each typed one, the policy's likeliest first, opposing last."""
        words = _WORD.findall(typed.casefold())
        found = self._index
        for position, word in enumerate(words, 1):
            # A short word that is finished is whole: "no" is not the start of "nodule".
            is_open = position == len(words) and typed[-1].isalnum()
            stem = f" {word}" if is_open or len(word) >= _SHORTEST_STEM else f" {word} "
            found = [entry for entry in found if stem in entry[0]]
        ranked = sorted((t for _, t in found if t.id in chances), key=lambda t: -chances[t.id])
        best = islice(chain(ranked, (t for _, t in found if t.id not in chances)), _WEIGHED)
        said = self._library.language.read(typed)

        def opposes(template: Template) -> bool:
            reading = self._library.reading(template)
            return bool(said.stated & reading.denied or said.denied & reading.stated)

        return [
            Completion(t, _prefilled(t.wording, words), opposes(t))
            for t in sorted(best, key=opposes)[:_SHOWN]
        ]


def _spaced(wording: str) -> str:
    return f" {' '.join(_WORD.findall(wording.casefold()))} "


def _prefilled(wording: str, words: Sequence[str]) -> str:
    """Only by a whole word that fits one field, as "le" may be the start of anything."""
    fields = fields_in(wording)
    offered = [choice.casefold() for field in fields for choice in field.choices]
    for field in reversed(fields):
        chosen = [c for c in field.choices if c.casefold() in words]
        if len(chosen) == 1 and offered.count(chosen[0].casefold()) == 1:
            wording = wording[: field.start] + chosen[0] + wording[field.end :]
    return wording
