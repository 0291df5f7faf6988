"""Spelling of English words, by the same list of report language that de-identification uses.

That list is far smaller than a dictionary. A word that it lacks therefore counts as misspelt only
if it is close to one that it has. Chinese is typed by choosing whole words, and is not checked.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hrgr_core.interop.deidentification.english import is_listed, listed_words
from hrgr_core.nlp.findings import site_catalogue

# Shorter words are mostly abbreviations. One beside a digit or an accent is a code or foreign.
_WORD = re.compile(r"(?<![\dA-Za-zÀ-ɏ'’])[A-Za-z]{3,30}(?![\dA-Za-zÀ-ɏ]|['’]t)")
_STARTS_SENTENCE = re.compile(r"(?:^|(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)[.!?:。：\n]) *\Z")
_LONG_WORD = 8
"""From this length on, a word may have two typing errors."""
_MAX_SUGGESTIONS = 5


def misspelt_spans(text: str, own_words: Collection[str] = ()) -> Iterator[tuple[int, int]]:
    """Yield where a text's misspelt words are. `own_words` are the reader's, in lower case."""
    of_findings = " ".join(word for each in site_catalogue().in_use for word in each.all_words)
    singular = _WORD.findall(of_findings.lower())
    known = {*own_words, *singular, *(f"{word}s" for word in singular)}
    for match in _WORD.finditer(text):
        word = match[0].lower()
        if _is_checked(match) and word not in known and _near_words(word):
            yield match.span()


def suggestions(word: str) -> list[str]:
    """Return the words that a misspelt one may stand for, the likeliest first, in its case."""
    near = _near_words(word.lower())
    if word.isupper():
        return [each.upper() for each in near]
    return [each.capitalize() if word[0].isupper() else each for each in near]


def _is_checked(match: re.Match[str]) -> bool:
    """Return whether a word's capitals leave it an ordinary one, and not a name or an acronym."""
    word = match[0]
    if word.isupper():
        return len(word) >= _LONG_WORD
    if word.istitle():
        return bool(
            _STARTS_SENTENCE.search(match.string[max(match.start() - 9, 0) : match.start()])
        )
    return word.islower()


@lru_cache(maxsize=20_000)
def _near_words(word: str) -> tuple[str, ...]:
    """Return what an unlisted word may have been meant as. A listed word has none."""
    if is_listed(word):
        return ()
    most = 1 + (len(word) >= _LONG_WORD)
    found = process.extract(word, _choices(), scorer=OSA.distance, score_cutoff=most, limit=None)
    found.sort(key=lambda each: (each[1], sorted(each[0]) != sorted(word), each[0][0] != word[0]))
    near = [each for each, _, _ in found]
    if not near and word.endswith("s"):
        near = [f"{each}s" for each in _near_words(word[:-1]) if is_listed(f"{each}s")]
    splits = ((word[:at], word[at:]) for at in range(2, len(word) - 3))
    near += [f"{a} {b}" for a, b in splits if a in ("no", "the", "is", "of") and is_listed(b)]
    return tuple(near[:_MAX_SUGGESTIONS])


@cache
def _choices() -> list[str]:
    return sorted(listed_words())
