"""Finds the words of a site's own findings among the phrases that a lexicon has matched.

A word adds its finding's concept to the lexicon's, and does not replace them. So "tension
pneumothorax" as a site's finding is still a pneumothorax, and still raises the alarm.
"""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache

from hrgr_core.nlp.findings import ABNORMALITIES, IMPLYING, Rule, SiteFinding, findings_implied
from hrgr_core.nlp.lexicon import CUES, LEXICONS, Phrase

_VAGUE_NOUNS = frozenset({"shadow", "density"})
"""In a lung these imply an opacity, but only for want of a better name."""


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
        self._by_first_stem: dict[str, list[_Word]] = defaultdict(list)
        taken: set[tuple[str, ...]] = set()
        for finding in findings:
            for text in finding.all_words:
                word = _word(phrases(text), finding.concept, vocabulary)
                if word.stems and word.stems not in taken:
                    taken.add(word.stems)
                    self._by_first_stem[word.stems[0]].append(word)

    def mark(self, phrases: list[Phrase]) -> list[Phrase]:
        """Return the phrases, with a finding's concept wherever one of its words ends."""
        if not self._by_first_stem:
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
        for start, stem in enumerate(stems):
            for word in self._by_first_stem.get(stem, ()):
                end = start + len(word.stems)
                if stems[start:end] != word.stems:
                    continue
                first, last = owners[start], owners[end - 1]
                # The "cavity" of "pleural cavity" is none.
                if first != last or word.known.issubset(phrases[first].concepts):
                    yield word, first, last


def _word(phrases: Sequence[Phrase], concept: str, vocabulary: Set[str]) -> _Word:
    concepts = frozenset(each for phrase in phrases for each in phrase.concepts)
    unknown = concepts - vocabulary - _words_of_rules()
    dropped = unknown | (concepts & _VAGUE_NOUNS if len(concepts) > 1 else frozenset())
    rest = concepts - dropped
    if not (findings_implied(rest - CUES) or rest & ABNORMALITIES):
        dropped |= concepts & CUES  # The "absent" of "absent breast shadow" denies nothing.
    stems = tuple(stem for phrase in phrases for stem in phrase.stems)
    return _Word(stems, concept, frozenset() if unknown else concepts, dropped)


@cache
def _words_of_rules() -> frozenset[str]:
    """Return the words that imply a finding or make one critical. Not all are in a lexicon."""
    critical = tomllib.loads((LEXICONS / "checks.toml").read_text(encoding="utf-8"))["critical"]
    return IMPLYING.union(*(Rule.parse(r).words for rules in critical.values() for r in rules))
