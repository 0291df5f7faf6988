"""What dictation expects to hear: a language's spoken forms, and the words of a site's reports."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import msgspec

from hrgr_core.interop.deidentification.english import is_listed, listed_words
from hrgr_core.nlp import languages
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.lexicon import LEXICONS
from hrgr_core.nlp.ngrams import DocumentFrequencies
from hrgr_core.templates.library import TemplateLibrary
from hrgr_resources import RESOURCES, STARTER_MODEL

_WORD = re.compile(rf"[{HAN}]|[a-z]+|\d+")
_TERM = re.compile(rf"[A-Za-z]+|^[{HAN}]+$")
_CHINESE_SOURCES = ("zh-words.txt", "zh.toml")
# A derived word is a regular form of a listed one, which need not exist: "pneumothoraceless".
_UNUSUAL_PAIR, _RARE_WORD, _DERIVED_WORD, _UNKNOWN_WORD = 1.5, 4.0, 6.0, 7.0
_listed = cache(listed_words)


@dataclass(frozen=True)
class SpokenForms:
    """A language's file in resources/hrgr_resources/speech, which explains each part."""

    prompt: str
    unheard: str
    trusts_confidence: bool
    critical: dict[str, str]
    commands: dict[str, str]
    punctuation: dict[str, str]
    units: dict[str, str]
    patterns: dict[str, str]
    spellings: dict[str, str]


@cache
def spoken_forms(language: str) -> SpokenForms:
    """Load the spoken forms of the language that has this code."""
    text = (RESOURCES / "speech" / f"{language}.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), SpokenForms)


def site_texts(library: TemplateLibrary, own_words: Iterable[str] = ()) -> tuple[str, ...]:
    """Return the site's own words, and then its templates' wordings, the most used first."""
    templates = sorted(library.in_use, key=lambda template: -template.frequency)
    texts = (text for each in templates for text in (*each.wordings, each.shortcut))
    return tuple(filter(None, dict.fromkeys([*own_words, *texts])))


class Vocabulary:
    """The words that reports are made of, and which follows which.

    In Chinese, each character counts as a word.
    """

    def __init__(self, language: str, site: Sequence[str] = ()) -> None:
        """`site` is what `site_texts` returns."""
        self.language = language
        self.forms = forms = spoken_forms(language)
        self.site_terms = tuple(dict.fromkeys(t for text in site for t in _TERM.findall(text)))
        self._is_critical = re.compile("|".join([*forms.critical.values(), r"\d+"])).fullmatch
        spoken = (*forms.commands.values(), *forms.punctuation.values(), *forms.units.values())
        runs = [_words(text) for text in (forms.prompt, *spoken, *site, *_stock_texts(language))]
        self._pairs = {pair for run in runs for pair in pairwise(run)}
        self._usual = frozenset(word for run in runs for word in run)
        self._tiers = ((sorted(self._usual), 0.0), (sorted(listed_words()), _RARE_WORD))

    def unknown_spans(self, text: str) -> list[tuple[int, int]]:
        """Return where a text has words that no list of report language holds."""
        found = _WORD.finditer(text.lower())
        return [word.span() for word in found if self._word_cost(word[0]) > _RARE_WORD]

    def cost(self, text: str, *, is_whole: bool) -> float:
        """Return how unlike a report a text is, in units of log probability.

        A side, a negation or a number costs nothing wherever it stands, so that the sound alone
        decides them. Unless the text `is_whole`, its last word may yet go on.
        """
        words = _words(text)
        is_open = not is_whole and words and text[-1].isascii() and text[-1].isalpha()
        total = self._least_cost(words.pop()) if is_open else 0.0
        for before, word in zip(["", *words], words, strict=False):
            is_free = not before or self._is_critical(before) or self._is_critical(word)
            is_usual = is_free or (before, word) in self._pairs
            total += max(self._word_cost(word), 0 if is_usual else _UNUSUAL_PAIR)
        return total

    def _word_cost(self, word: str) -> float:
        if word in self._usual or self._is_critical(word):
            return 0
        if word in _listed():
            return _RARE_WORD
        return _DERIVED_WORD if is_listed(word) else _UNKNOWN_WORD

    def _least_cost(self, beginning: str) -> float:
        """Return the cost of the cheapest word that begins so."""
        costs = [self._word_cost(beginning)]
        for words, cost in self._tiers:
            at = bisect_left(words, beginning)
            costs += [cost for word in words[at : at + 1] if word.startswith(beginning)]
        return min(costs)


def _stock_texts(language: str) -> list[str]:
    """Return the lexicon's phrases, and in English the word pairs of the starter's reports."""
    if language == "zh":
        texts = ((LEXICONS / name).read_text(encoding="utf-8") for name in _CHINESE_SOURCES)
        return [run for text in texts for run in re.findall(f"[{HAN}]+", text)]
    stored = DocumentFrequencies.from_json((STARTER_MODEL / "frequencies.json").read_bytes())
    names = languages.language(language).phrasebook.finding_names.values()
    return [*names, *(" ".join(ngram) for ngram in stored.counts if len(ngram) <= 2)]


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
