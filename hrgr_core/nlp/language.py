"""What every language provides. A language is one subclass and one lexicon."""

import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Self

from hrgr_core.drafts import Guess
from hrgr_core.nlp.lexicon import Lexicon, Phrasebook
from hrgr_core.nlp.mentions import ParsedSentence, parse_concepts
from hrgr_core.text_files import read_text_file

# MERGED language: What every language provides. A language is one subclass and one lexicon.
_INNER_STOP = re.compile(r"[.!?。！？\n].")
_MOST_JOINED = 30  # Units after the first, in one template.


class Language(ABC):
    code: str
    name: str
    """In English, and marked for translation."""

    def __init__(self) -> None:
        # Reports repeat their sentences, and training reads each of them again and again.
        self._read = lru_cache(maxsize=50_000)(self._read_uncached)

    @abstractmethod
    def sentence_spans(self, text: str) -> list[tuple[int, int]]:
        """Where each sentence starts and ends, in code points, without list numbers."""

    @abstractmethod
    def join(self, sentences: Iterable[str]) -> str: ...

    @abstractmethod
    def tokens(self, sentence: str) -> list[str]:
        """The generator's words and inner punctuation, without the closing mark."""

    @abstractmethod
    def sentence(self, tokens: Sequence[str]) -> str:
        """The reverse of `tokens`."""

    @abstractmethod
    def tidy(self, sentence: str) -> str:
        """The sentence with plain spacing and one closing mark."""

    @abstractmethod
    def words(self, text: str) -> list[str]:
        """The units that text scores count."""

    @abstractmethod
    def without_comparison(self, sentence: str) -> str:
        """The sentence without the words of comparison that can be dropped as they stand."""

    @abstractmethod
    def _stems(self, text: str) -> list[str]:
        """The units by which the lexicon's phrases are matched."""

    @abstractmethod
    def _concepts(self, sentence: str) -> list[str]:
        """In the order that `statements` reads them, which is that of English."""

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.code, self._stems)

    @cached_property
    def phrasebook(self) -> Phrasebook:
        return Phrasebook(self.code)

    def finding_name(self, finding: str) -> str:
        """For a label or a list. Another site's model may know findings that have no name here."""
        name = self.phrasebook.finding_names.get(finding, finding.replace("_", " "))
        return name[:1].upper() + name[1:]

    def weight_in(self, text: str) -> float:
        """About how many words of the text are in this language; 0 if it cannot tell."""
        return 0

    def is_modifier(self, word: str) -> bool:
        """Whether a word that the lexicon lacks can only describe the word after it."""
        return word[0].isdigit()

    def concept_name(self, concept: str) -> str:
        return concept.replace("_", " ")

    def sentences(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.sentence_spans(text)]

    def unit_spans(self, text: str) -> list[tuple[int, int]]:
        """The smallest pieces that can stand alone: what is mined, and what the agent writes."""
        return self.sentence_spans(text)

    def units(self, text: str, known: Callable[[str], bool] | None = None) -> list[str]:
        """Neighbours in one sentence stay together where `known` accepts them, tidied."""
        found, waiting = [], deque(self.unit_spans(text))
        for _, stop in self.sentence_spans(text):
            while waiting and waiting[0][1] <= stop:
                start, end = waiting.popleft()
                if known:
                    ends = [b for _, b in islice(waiting, _MOST_JOINED) if b <= stop]
                    end = next((b for b in reversed(ends) if known(self.tidy(text[start:b]))), end)
                found.append(text[start:end])
                while waiting and waiting[0][0] < end:
                    waiting.popleft()
        return found

    def with_words(self, words: Iterable[str]) -> Self:
        """The language with a site's own words, which `tokens` then keeps whole."""
        return self

    def scored_tokens(self, text: str) -> list[str]:
        """A report as text scores see it: words, and a full stop after each unit."""
        return [word for unit in self.units(text) for word in (*self.words(unit), ".")]

    def read(self, sentence: str) -> ParsedSentence:
        return self._read(sentence)

    def guesses(self, sentence: str) -> tuple[Guess, ...]:
        """The sides, lobes and sizes in a sentence that states a finding."""
        if not self.read(sentence).stated:
            return ()
        choices = {o: options for options in self.lexicon.guess_choices for o in options}
        fixed = self.phrasebook.spans("never_guessed", sentence)
        return tuple(
            Guess(match.start(), match.end(), choices[match[0].lower()])
            for match in self._guess_pattern.finditer(sentence)
            if not any(start <= match.start() < end for start, end in fixed)
        )

    @cached_property
    def _guess_pattern(self) -> re.Pattern[str]:
        words = {option for options in self.lexicon.guess_choices for option in options}
        longest_first = "|".join(map(re.escape, sorted(words, key=lambda w: (-len(w), w))))
        return re.compile(f"(?<![a-z])(?:{longest_first})(?![a-z])", re.IGNORECASE)

    def _read_uncached(self, sentence: str) -> ParsedSentence:
        # A template may hold several sentences, and a denial ends with its own.
        if _INNER_STOP.search(sentence):
            sentence = "; ".join(self.sentences(sentence))
        return parse_concepts(self._concepts(sentence))


# MERGED site_words: A site's own words, which the tokeniser is to keep whole.
WORD_FILE = "words.txt"
MAX_WORD_FILE_BYTES = 16 * 2**20


def load_site_words(workspace: Path) -> tuple[str, ...]:
    """The first word of each line, so a jieba dictionary will do; `#` starts a comment."""
    path = workspace / WORD_FILE
    if not path.exists():
        return ()
    text = read_text_file(path, most_bytes=MAX_WORD_FILE_BYTES)
    lines = (line.partition("#")[0].split() for line in text.splitlines())
    return tuple(dict.fromkeys(words[0] for words in lines if words))
