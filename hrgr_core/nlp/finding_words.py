"""Finds the words of a site's own findings among the phrases that a lexicon has matched.

A word adds its finding's concept to the lexicon's, and does not replace them. So "tension
pneumothorax" as a site's finding is still a pneumothorax, and still raises the alarm.

Words are matched by their letters, so "skin fold", "skin-fold" and "skinfold" are one word.
"""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache, lru_cache

from hrgr_core.nlp.findings import ABNORMALITIES, IMPLYING, Rule, SiteFinding, findings_implied
from hrgr_core.nlp.lexicon import CUES, LEXICONS, Phrase

_VAGUE_NOUNS = frozenset({"shadow", "density"})
"""In a lung these imply an opacity, but only for want of a better name."""
_ENDINGS = (
    *(("a", "ae"), ("ma", "mata"), ("us", "i"), ("um", "a"), ("sis", "se")),
    *(("ax", "ace"), ("ex", "ice"), ("ix", "ice")),
    *(("s", "se"), ("x", "xe"), ("ch", "che"), ("sh", "she")),
)
"""The plurals that stemming does not undo, each after its singular and without its last "s"."""
_JOINERS = frozenset("-–/")
_BRITISH = re.compile(r"[ao](?=e)|(?<=o)u(?=r$)")
"""The letters that "haematoma", "oedema" and "tumour" lack in American spelling."""


@dataclass(frozen=True)
class _Word:
    stems: tuple[str, ...]
    concept: str
    known: frozenset[str]
    """Its concepts, if the lexicon knows all of it."""
    dropped: frozenset[str]
    """What the finding's concept stands in for, which would only confuse the parser."""


class FindingWords:
    """A matcher of the words of some site findings, for one language's lexicon."""

    def __init__(
        self,
        findings: Iterable[SiteFinding],
        phrases: Callable[[str], Sequence[Phrase]],
        vocabulary: Set[str],
    ) -> None:
        """`phrases` and `vocabulary` are the lexicon's, without any site's words."""
        self._vocabulary = vocabulary
        self._by_spelling: dict[str, _Word] = {}
        for finding in findings:
            for text in finding.all_words:
                word = _word(phrases(text), finding.concept, vocabulary)
                for spelling in spellings(word.stems):
                    self._by_spelling.setdefault(spelling, word)
        self._beginnings = {
            each[: end + 1] for each in self._by_spelling for end in range(len(each))
        }

    def mark(self, phrases: list[Phrase]) -> list[Phrase]:
        """Return the phrases, with a finding's concept wherever one of its words ends."""
        if not self._by_spelling:
            return phrases
        marked = list(phrases)
        for word, first, last in self._matches(phrases):
            for at in range(first, last + 1):
                kept = tuple(each for each in marked[at].concepts if each not in word.dropped)
                marked[at] = marked[at]._replace(concepts=kept)
            if word.concept not in marked[last].concepts:
                marked[last] = marked[last]._replace(
                    concepts=(*marked[last].concepts, word.concept)
                )
        return marked

    def _matches(self, phrases: Sequence[Phrase]) -> Iterator[tuple[_Word, int, int]]:
        """Yield each word that occurs, with the indices of its first and last phrase."""
        stems = tuple(stem for phrase in phrases for stem in phrase.stems)
        owners = [index for index, phrase in enumerate(phrases) for _ in phrase.stems]
        for start in range(len(stems)):
            for word, end in self._words_from(stems, start):
                first, last = owners[start], owners[end - 1]
                written = phrases[first : last + 1]
                if (
                    stems[start:end] != word.stems
                    and sum(len(p.stems) for p in written) == end - start
                ):
                    # The "non" of "non-union" for "nonunion" is a cue that must be dropped too.
                    yield _word(written, word.concept, self._vocabulary), first, last
                # The "cavity" of "pleural cavity" is none.
                elif first != last or word.known.issubset(phrases[first].concepts):
                    yield word, first, last

    def _words_from(self, stems: Sequence[str], start: int) -> Iterator[tuple[_Word, int]]:
        """Yield each word that begins at this stem, with the index after its last stem."""
        spelt = ""
        for at in range(start, len(stems)):
            spelt += (own := _letters_of(stems[at]))
            if spelt not in self._beginnings:
                return
            if own and spelt in self._by_spelling:
                yield self._by_spelling[spelt], at + 1


def spellings(stems: Sequence[str]) -> frozenset[str]:
    """Return the `letters` of a word as it is, and with any one part in its other number."""
    swapped = (
        (*stems[:at], stem.removesuffix(old) + new, *stems[at + 1 :])
        for at, stem in enumerate(stems)
        for pair in _ENDINGS
        for old, new in (pair, pair[::-1])
        if stem.endswith(old) and len(stem) > len(old) + 1
    )
    return frozenset(map(letters, (stems, *swapped))) - {""}


def letters(stems: Iterable[str]) -> str:
    """Return the stems run together, without dashes, and in American spelling."""
    return "".join(map(_letters_of, stems))


@lru_cache(maxsize=20_000)
def _letters_of(stem: str) -> str:
    return "" if stem in _JOINERS else _BRITISH.sub("", stem)


def _word(phrases: Sequence[Phrase], concept: str, vocabulary: Set[str]) -> _Word:
    concepts = frozenset(each for phrase in phrases for each in phrase.concepts)
    unknown = concepts - vocabulary - _words_of_rules()
    dropped = unknown | (concepts & _VAGUE_NOUNS if len(concepts) > 1 else frozenset())
    rest = concepts - dropped
    if not (findings_implied(rest - CUES) or rest & ABNORMALITIES):
        dropped |= concepts & CUES  # The "absent" of "absent breast shadow" denies nothing.
    dropped |= {cue for each in phrases if _JOINERS.issuperset(each.stems) for cue in each.concepts}
    stems = tuple(stem for phrase in phrases for stem in phrase.stems)
    return _Word(stems, concept, frozenset() if unknown else concepts, dropped)


@cache
def _words_of_rules() -> frozenset[str]:
    """Return the words that imply a finding or make one critical. Not all are in a lexicon."""
    critical = tomllib.loads((LEXICONS / "checks.toml").read_text(encoding="utf-8"))["critical"]
    return IMPLYING.union(*(Rule.parse(r).words for rules in critical.values() for r in rules))
