"""A language's phrases, and the concepts that they stand for."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from hrgr_core.nlp.idioms import Idioms
from hrgr_resources import RESOURCES

LEXICONS = RESOURCES / "lexicons"
_PIECE = re.compile(r"[()|]|[^()|]+")


class Cue(StrEnum):
    """The concepts that shape a sentence rather than describe the patient."""

    NO = "@no"
    NOT = "@not"
    NON = "@non"
    NO_AFTER = "@no_after"
    UNSEEN = "@unseen"
    MAYBE = "@maybe"
    PROBABLY = "@probably"
    MAYBE_AFTER = "@maybe_after"
    VERSUS = "@versus"
    OR = "@or"
    AND = "@and"
    COMMA = "@comma"
    WITH = "@with"
    MEANS = "@means"
    ARTICLE = "@article"
    THE = "@the"
    IS = "@is"
    AFFIRMED = "@affirmed"
    BREAK = "@break"
    EXCEPT = "@except"
    INCLUDING = "@including"
    THERE = "@there"
    ARE = "@are"
    VERB = "@verb"
    SEEN = "@seen"
    OF = "@of"
    SINCE = "@since"
    WHICH = "@which"
    IT = "@it"
    COLON = "@colon"
    OPEN = "@open"
    CLOSE = "@close"
    UNKNOWN = "@unknown"
    """Follows a word that the lexicon lacks, and that may be a noun or a verb."""


class Phrase(NamedTuple):
    stems: tuple[str, ...]
    concepts: tuple[str, ...]
    """A filler has none. A stem that the lexicon lacks is its own concept."""


class Lexicon:
    def __init__(self, language: str, stems: Callable[[str], Sequence[str]]) -> None:
        """`stems` cuts a text into the units that phrases are matched by."""
        data = tomllib.loads((LEXICONS / f"{language}.toml").read_text(encoding="utf-8"))
        entries = {"": data["filler"], **data["concepts"]}
        entries |= {Cue(f"@{name}").value: patterns for name, patterns in data["cues"].items()}
        self._stems = stems
        self._phrases = {
            tuple(stems(phrase)): tuple(concepts.split())
            for concepts, patterns in entries.items()
            for pattern in patterns
            for phrase in _expand(pattern)
        }
        self._beginnings = {p[:length] for p in self._phrases for length in range(1, len(p) + 1)}
        self._often_misspelt: list[str] = data["often_misspelt"]
        self._known = {stem for phrase in self._phrases for stem in phrase}
        self._respelt = lru_cache(maxsize=50_000)(self._respelt_uncached)
        self.guess_choices: list[tuple[str, ...]] = list(map(tuple, data["guesses"]["choices"]))
        self.rewrites: list[tuple[str, str]] = list(data.get("rewrites", {}).items())
        """Concepts that mean something else together, and what to add or take away."""
        self.vocabulary: frozenset[str] = frozenset(data["plain_words"]).union(
            *self._phrases.values()
        )
        """The concepts, and the words that are known but stand only for themselves."""
        self._idioms = data["idioms"], data["idiom_classes"]

    @cached_property
    def idioms(self) -> Idioms:
        return Idioms(*self._idioms)

    def phrase_for(self, concept: str) -> tuple[str, ...]:
        """The stems of the first of the plainest phrases that stand for a concept, if any does."""
        fitting = (phrase for phrase, concepts in self._phrases.items() if concept in concepts)
        return min(fitting, key=lambda phrase: len(self._phrases[phrase]), default=())

    def concepts(self, text: str) -> list[str]:
        return [concept for phrase in self.phrases(text) for concept in phrase.concepts]

    def phrases(self, text: str) -> list[Phrase]:
        """From the left, the longest that fits."""
        stems = tuple(s if s in self._known else self._respelt(s) for s in self._stems(text))
        found: list[Phrase] = []
        start = 0
        while start < len(stems):
            end, concepts = start + 1, stems[start : start + 1]
            for stop in range(start + 1, len(stems) + 1):
                if stems[start:stop] not in self._beginnings:
                    break
                if stems[start:stop] in self._phrases:
                    end, concepts = stop, self._phrases[stems[start:stop]]
            found.append(Phrase(stems[start:end], concepts))
            start = end
        return found

    def _respelt_uncached(self, stem: str) -> str:
        return next((word for word in self._often_misspelt if OSA.distance(stem, word) < 2), stem)


def _expand(pattern: str) -> list[str]:
    """Every phrase that a pattern such as `(pleural|) effusion|hemothorax` stands for."""
    return _alternatives(iter(_PIECE.findall(pattern)))


def _alternatives(pieces: Iterator[str]) -> list[str]:
    """Up to the bracket that closes the present group."""
    finished: list[str] = []
    phrases = [""]
    for piece in pieces:
        if piece == ")":
            break
        if piece == "|":
            finished, phrases = finished + phrases, [""]
        else:
            endings = _alternatives(pieces) if piece == "(" else [piece]
            phrases = [phrase + ending for phrase in phrases for ending in endings]
    return finished + phrases
