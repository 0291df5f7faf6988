"""The interface of a report language, and a site's own words for its tokeniser."""

import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Self

from hrgr_core.drafts import Guess
from hrgr_core.io.text_files import read_text_file
from hrgr_core.nlp.finding_words import FindingWords
from hrgr_core.nlp.findings import PLACES, SiteCatalogue, SiteFinding, site_catalogue
from hrgr_core.nlp.headings import without_idle_heading
from hrgr_core.nlp.lexicon import Lexicon, Phrase, Phrasebook
from hrgr_core.nlp.mentions import ParsedSentence, parse_concepts

_INNER_STOP = re.compile(r"[.!?。！？\n].")
_MOST_JOINED = 30  # Units after the first, in one template.
_ALSO_MEANS = {"upper": "apex", "lower": "base"}
WORD_FILE = "words.txt"
MAX_WORD_FILE_BYTES = 16 * 2**20


class Language(ABC):
    """Splits, tokenises and parses the reports of one language.

    A new language is one subclass, listed in `languages`, with a lexicon and a phrasebook.
    """

    code: str
    name: str
    """Its name in English, marked for translation."""

    def __init__(self) -> None:
        # Reports repeat their sentences, and training parses each of them again and again.
        self._parse = lru_cache(maxsize=50_000)(self._parse_uncached)
        self._finding_words = lru_cache(maxsize=2)(self._finding_words_uncached)

    @abstractmethod
    def sentence_spans(self, text: str) -> list[tuple[int, int]]:
        """Return where each sentence starts and ends, in code points, without list numbers."""

    @abstractmethod
    def join(self, sentences: Iterable[str]) -> str:
        """Join sentences into running text."""

    @abstractmethod
    def tokenise(self, sentence: str) -> list[str]:
        """Return the generator's tokens: words and inner punctuation, without the closing mark."""

    @abstractmethod
    def detokenise(self, tokens: Sequence[str]) -> str:
        """Return the sentence that the tokens spell."""

    @abstractmethod
    def normalise(self, sentence: str) -> str:
        """Return the sentence with plain spacing and one closing mark."""

    @abstractmethod
    def words(self, text: str) -> list[str]:
        """Return the words that text metrics count."""

    @abstractmethod
    def without_comparison(self, sentence: str) -> str:
        """Return the sentence without those words of comparison that can simply be dropped."""

    @abstractmethod
    def _stems(self, text: str) -> list[str]:
        """Split the text into the units by which the lexicon's phrases are matched."""

    @abstractmethod
    def _concepts(self, sentence: str) -> list[str]:
        """Return the sentence's concepts and cues in the English order that the parser expects."""

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.code, self._stems, self._with_site_findings)

    @cached_property
    def phrasebook(self) -> Phrasebook:
        return Phrasebook(self.code)

    def finding_name(self, finding: str) -> str:
        """Return a finding's name, capitalised for a label or a list.

        Another site's model may know findings that have no name here, which go by their keys.
        """
        own = site_catalogue().by_key.get(finding)
        name = self.phrasebook.finding_names.get(finding) or (
            self.name_of(own) if own else finding.replace("_", " ")
        )
        return name[:1].upper() + name[1:]

    def name_of(self, finding: SiteFinding) -> str:
        """Return the first of a site finding's words that is in this language, or else its name."""
        return next(filter(self.is_language_of, finding.all_words), finding.all_words[0])

    def is_language_of(self, word: str) -> bool:
        """Return whether a word is in this language's script."""
        return self.word_count(word) > 0

    def word_count(self, text: str) -> float:
        """Estimate how many words of the text are in this language. It is 0 if none can be told."""
        return 0

    def is_modifier(self, word: str) -> bool:
        """Return whether a word that the lexicon lacks can only describe the word after it."""
        return word[0].isdigit()

    def concept_name(self, concept: str) -> str:
        """Return a word for the concept that a user can read."""
        own = (each for each in site_catalogue().in_use if each.concept == concept)
        return next(map(self.name_of, own), concept.replace("_", " "))

    def sentences(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.sentence_spans(text)]

    def unit_spans(self, text: str) -> list[tuple[int, int]]:
        """Return the spans of the units: the smallest pieces of text that can stand alone.

        Units are what is mined and what the agent writes. In English they are sentences, and in
        Chinese often clauses.
        """
        return self.sentence_spans(text)

    def units(self, text: str, known: Callable[[str], bool] | None = None) -> list[str]:
        """Split the text into units.

        Neighbours in one sentence stay together where `known` accepts their normalised text.
        """
        found, waiting = [], deque(self.unit_spans(text))
        for _, stop in self.sentence_spans(text):
            while waiting and waiting[0][1] <= stop:
                start, end = waiting.popleft()
                if known:
                    ends = [b for _, b in islice(waiting, _MOST_JOINED) if b <= stop]
                    end = next(
                        (b for b in reversed(ends) if known(self.normalise(text[start:b]))), end
                    )
                found.append(text[start:end])
                while waiting and waiting[0][0] < end:
                    waiting.popleft()
        return found

    def with_words(self, words: Iterable[str]) -> Self:
        """Return the language with a site's own words, which `tokenise` then keeps whole."""
        return self

    def scored_tokens(self, text: str) -> list[str]:
        """Return a report's tokens for text metrics: its words, and a full stop after each unit."""
        return [word for unit in self.units(text) for word in (*self.words(unit), ".")]

    def parse(self, sentence: str) -> ParsedSentence:
        """Return what the sentence says. The result is cached."""
        return self._parse(sentence, site_catalogue())

    def guesses(self, sentence: str) -> tuple[Guess, ...]:
        """Return the sides, lobes and sizes in a sentence that states a finding."""
        if not self.parse(sentence).stated:
            return ()
        return tuple(Guess(*each) for each in self.choice_words(sentence))

    def choice_words(self, sentence: str) -> list[tuple[int, int, tuple[str, ...]]]:
        """Return where each side, lobe and size starts and ends, and what it could be instead."""
        choices = {o: options for options in self.lexicon.guess_choices for o in options}
        fixed = self.phrasebook.spans("never_guessed", sentence)
        for word in (word for each in site_catalogue().in_use for word in each.all_words):
            # The "right" of a site's "right aortic arch" is no side to be chosen.
            fixed += [match.span() for match in re.finditer(re.escape(word), sentence, re.I)]
        return [
            (match.start(), match.end(), choices[match[0].lower()])
            for match in self._guess_pattern.finditer(sentence)
            if not any(start <= match.start() < end for start, end in fixed)
        ]

    def place_choice(self, choices: Iterable[str], side: str | None, zone: str | None) -> str:
        """Return the first of a field's choices that names just this side or zone, or else ""."""
        known = {side, zone, _ALSO_MEANS.get(zone or "")}
        places = ((each, PLACES.intersection(self.lexicon.concepts(each))) for each in choices)
        return next((choice for choice, said in places if said and said <= known), "")

    @cached_property
    def _guess_pattern(self) -> re.Pattern[str]:
        words = {option for options in self.lexicon.guess_choices for option in options}
        longest_first = "|".join(map(re.escape, sorted(words, key=lambda w: (-len(w), w))))
        return re.compile(f"(?<![a-z])(?:{longest_first})(?![a-z])", re.IGNORECASE)

    def _with_site_findings(self, phrases: list[Phrase]) -> list[Phrase]:
        return self._finding_words(site_catalogue()).mark(phrases)

    def _finding_words_uncached(self, site: SiteCatalogue) -> FindingWords:
        return FindingWords(site.in_use, self.lexicon.built_in_phrases, self.lexicon.vocabulary)

    def _parse_uncached(self, sentence: str, _site: SiteCatalogue) -> ParsedSentence:
        sentence = without_idle_heading(sentence, self.lexicon.concepts)
        # A template may hold several sentences, and a negation ends with its own.
        if _INNER_STOP.search(sentence):
            sentence = "; ".join(self.sentences(sentence))
        return parse_concepts(self._concepts(sentence))


def load_site_words(workspace: Path) -> tuple[str, ...]:
    """Load the words that a workspace wants the tokeniser to keep whole.

    They are the first word of each line, so a jieba dictionary will do. `#` starts a comment.
    """
    path = workspace / WORD_FILE
    if not path.exists():
        return ()
    text = read_text_file(path, most_bytes=MAX_WORD_FILE_BYTES)
    lines = (line.partition("#")[0].split() for line in text.splitlines())
    return tuple(dict.fromkeys(words[0] for words in lines if words))
