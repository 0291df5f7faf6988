"""A language's lexicon and phrasebook, loaded from resources/hrgr_resources/lexicons.

The lexicon (en.toml) maps phrases to concepts and cues, which are the same in every language. The
phrasebook (en-phrases.toml) holds the names of findings, stock wordings, headings and patterns.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import OSA

from hrgr_resources import RESOURCES

_IDIOM_TOKEN = re.compile(r"\{[\d,]+\}|\(\?[=!:]|[\w@]+|\S")
_IDIOM_CLASSES = {
    "_": r"(?:\S+ )",
    "WORD": r"(?:[^@\s]\S* )",
    "CUE": r"(?:@\S+ )",
    "NUMBER": r"(?:\d[\d.]* )",
    "ADVERB": r"(?:[a-z]+ly )",
    "^": r"(?<=^ )",
    "*": "{0,8}",  # Bounded, so that the work on an endless sentence stays in proportion.
}
LEXICONS = RESOURCES / "lexicons"
_PATTERN_TOKEN = re.compile(r"[()|]|[^()|]+")
MAX_CHUNK_LENGTH = 200
"""The most words or phrases that are parsed together, and so the longest scope of a cue."""
_Word = TypeVar("_Word")


class Cue(StrEnum):
    """A concept that gives a sentence its structure: a negation, an uncertainty, a conjunction.

    All other concepts describe the patient. The `[cues]` table of a lexicon lists the phrases of
    each.
    """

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
    """Marks the word before it as missing from the lexicon, and possibly a noun or a verb."""


# Best first. A cut before one of these separates no negation from its scope or its retraction.
_CHUNK_BOUNDARIES = (Cue.BREAK, Cue.NO, Cue.COMMA, Cue.AND)
CUES = frozenset(Cue)


class Phrase(NamedTuple):
    """A run of stems that the lexicon matched, with the concepts that it stands for."""

    stems: tuple[str, ...]
    concepts: tuple[str, ...]
    """Empty for a filler word. A stem that the lexicon lacks is its own concept."""


class _Idioms:
    """Rewrites runs of concepts that mean something else together: "do not think that there is".

    A lexicon's phrases are fixed strings. An idiom is a regular expression over whole concepts, so
    it still matches when words come between its parts or one is exchanged for a synonym.
    """

    def __init__(self, idioms: Mapping[str, str], classes: Mapping[str, str]) -> None:
        """Compile `idioms`, from pattern to replacement. `classes` names parts of patterns."""
        self._classes = dict(_IDIOM_CLASSES)
        for name, pattern in classes.items():
            self._classes[name] = f"(?:{self._expression(pattern)})"
        self._idioms = [
            (re.compile(f"(?<= )(?:{self._expression(pattern)})"), f"{replacement} ")
            for pattern, replacement in idioms.items()
        ]

    def apply(self, concepts: Sequence[str]) -> list[str]:
        """Return the concepts with each idiom replaced, in the order of the idioms."""
        text = f" {' '.join(concepts)} " if concepts else " "
        for pattern, replacement in self._idioms:
            text, count = pattern.subn(replacement, text)
            if count:
                text = re.sub("  +", " ", text)
        return text.split()

    def _expression(self, pattern: str) -> str:
        return "".join(map(self._part, _IDIOM_TOKEN.findall(pattern)))

    def _part(self, token: str) -> str:
        if token in self._classes:
            return self._classes[token]
        return f"(?:{token} )" if token[0].isalnum() or token[0] == "@" else token


class Lexicon:
    """A dictionary matcher from one language's phrases to concepts."""

    def __init__(
        self,
        language: str,
        stems: Callable[[str], Sequence[str]],
        with_site_findings: Callable[[list[Phrase]], list[Phrase]],
    ) -> None:
        """Load the language's lexicon. `stems` splits a text into the units that are matched."""
        self._with_site_findings = with_site_findings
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
        self._prefixes = {p[:length] for p in self._phrases for length in range(1, len(p) + 1)}
        self._often_misspelt: list[str] = data["often_misspelt"]
        self._known = {stem for phrase in self._phrases for stem in phrase}
        self._correct_spelling = lru_cache(maxsize=50_000)(self._correct_spelling_uncached)
        self.guess_choices: list[tuple[str, ...]] = list(map(tuple, data["guesses"]["choices"]))
        self.rewrites: list[tuple[str, str]] = list(data.get("rewrites", {}).items())
        """Rules for concepts that mean something else together, each with what to add or remove."""
        self.vocabulary: frozenset[str] = frozenset(data["plain_words"]).union(
            *self._phrases.values()
        )
        """The concepts, and the words that are known but stand only for themselves."""
        self._idioms = data["idioms"], data["idiom_classes"]

    @cached_property
    def idioms(self) -> _Idioms:
        return _Idioms(*self._idioms)

    def phrase_for(self, concept: str) -> tuple[str, ...]:
        """Return the stems of the first of the simplest phrases for a concept, if there is one."""
        fitting = (phrase for phrase, concepts in self._phrases.items() if concept in concepts)
        return min(fitting, key=lambda phrase: len(self._phrases[phrase]), default=())

    def concepts(self, text: str) -> list[str]:
        """Return the concepts and cues of the text, in order."""
        return [concept for phrase in self.phrases(text) for concept in phrase.concepts]

    def phrases(self, text: str) -> list[Phrase]:
        """Split the text into phrases, with the concepts of a site's findings among them."""
        return self._with_site_findings(self.built_in_phrases(text))

    def built_in_phrases(self, text: str) -> list[Phrase]:
        """Split the text into phrases, taking the longest match from the left."""
        stems = self.stems(text)
        found: list[Phrase] = []
        start = 0
        while start < len(stems):
            end, concepts = start + 1, stems[start : start + 1]
            for stop in range(start + 1, len(stems) + 1):
                if stems[start:stop] not in self._prefixes:
                    break
                if stems[start:stop] in self._phrases:
                    end, concepts = stop, self._phrases[stems[start:stop]]
            found.append(Phrase(stems[start:end], concepts))
            start = end
        return found

    def stems(self, text: str) -> tuple[str, ...]:
        """Return the units by which the text is matched, with slips in key words corrected."""
        return tuple(
            s if s in self._known else self._correct_spelling(s) for s in self._stems(text)
        )

    def _correct_spelling_uncached(self, stem: str) -> str:
        return next((word for word in self._often_misspelt if OSA.distance(stem, word) < 2), stem)


class Phrasebook:
    """A language's names of findings, stock wordings, section headings and named patterns."""

    def __init__(self, language: str) -> None:
        data = tomllib.loads((LEXICONS / f"{language}-phrases.toml").read_text(encoding="utf-8"))
        self.finding_names: dict[str, str] = data["finding_names"]
        """The name of each finding, as it is written inside a sentence."""
        self.wordings: dict[str, str] = data["wordings"]
        self.ordinary_words: frozenset[str] = frozenset(data["ordinary_words"])
        """Words that add nothing to a normal or incidental statement."""
        self.headings: dict[str, str] = {
            heading: section for section, each in data["headings"].items() for heading in each
        }
        self.heading_likeness: int = data["heading_likeness"]
        """The similarity, out of 100, from which an unknown line counts as a misspelt heading."""
        # Compiled on first use: all at once they would hold up the window's start.
        self._patterns = cache(
            lambda name: [re.compile(each, re.IGNORECASE) for each in data["patterns"][name]]
        )

    def search(self, pattern: str, text: str) -> re.Match[str] | None:
        """Return the first match in the text of any expression of the named pattern."""
        return next(filter(None, (each.search(text) for each in self._patterns(pattern))), None)

    def spans(self, pattern: str, text: str) -> list[tuple[int, int]]:
        """Return where the named pattern matches, in order."""
        return sorted(m.span() for each in self._patterns(pattern) for m in each.finditer(text))

    def remove(self, pattern: str, text: str) -> str:
        """Return the text without the matches of the named pattern."""
        for each in self._patterns(pattern):
            text = each.sub("", text)
        return text

    def listed(self, items: Sequence[str]) -> str:
        """Join the items as in "a, b and c"."""
        leading = self.wordings["list_separator"].join(items[:-1])
        return self.wordings["list_last_separator"].join(filter(None, [leading, *items[-1:]]))


def chunks(
    words: Sequence[_Word], concepts_of: Callable[[_Word], Sequence[str]]
) -> Iterator[Sequence[_Word]]:
    """Split a sentence far longer than any real one into chunks, so that parsing stays quick."""
    start = 0
    while len(words) - start > MAX_CHUNK_LENGTH:
        latest_first = range(start + MAX_CHUNK_LENGTH, start + MAX_CHUNK_LENGTH // 2, -1)
        cuts = (
            i for cue in _CHUNK_BOUNDARIES for i in latest_first if cue in concepts_of(words[i])[:1]
        )
        end = next(cuts, latest_first[0])
        yield words[start:end]
        start = end
    yield words[start:]


def _expand(pattern: str) -> list[str]:
    """Return every phrase that a pattern such as `(pleural|) effusion|hemothorax` stands for."""
    return _alternatives(iter(_PATTERN_TOKEN.findall(pattern)))


def _alternatives(pieces: Iterator[str]) -> list[str]:
    """Expand the pattern up to the bracket that closes the current group."""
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
