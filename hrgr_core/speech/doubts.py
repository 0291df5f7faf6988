"""Which words of a transcript the reader must confirm: unsure sides, negations and numbers."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from hrgr_core.speech.numbers import NUMBER, in_digits
from hrgr_core.speech.protocol import Piece
from hrgr_core.speech.vocabulary import Vocabulary

_SURE = 0.8
"""A side, a negation or a number that is less likely than this is doubtful."""
_LIKELY_RIVAL = 0.05
"""Any word is doubtful if a side or a negation was this likely in its place."""
_SURE_OF_UNKNOWN = 0.5
"""A word that reports do not use may have swallowed a "no", so it too must be sure enough."""
_Range = tuple[int, int]


def doubtful_ranges(pieces: Sequence[Piece], vocabulary: Vocabulary) -> list[_Range]:
    """Return the ranges of the pieces' joined text that must be confirmed."""
    text, forms = "".join(piece.text for piece in pieces), vocabulary.forms
    ends = list(accumulate(len(piece.text) for piece in pieces))
    placed = [(end - len(p.text.lstrip()), end, p) for end, p in zip(ends, pieces, strict=True)]

    def confidence(start: int, end: int) -> float:
        return math.prod(_confidence(piece) for a, b, piece in placed if a < end and start < b)

    def spans(*patterns: str) -> Iterator[_Range]:
        return (m.span() for each in patterns for m in re.finditer(each, text, re.IGNORECASE))

    found = list(spans(forms.patterns["sound_alike"], forms.unheard))
    found += [s for s in spans(*forms.critical.values(), NUMBER) if confidence(*s) < _SURE]
    found += [s for s in vocabulary.unknown_spans(text) if confidence(*s) < _SURE_OF_UNKNOWN]
    for (start, end, piece), following in zip(placed, [*pieces[1:], Piece("")], strict=False):
        is_inside_word = bool(re.fullmatch("[A-Za-z]{2}", text[max(start - 1, 0) : start + 1]))
        # The rival of a comma is often just the word after it.
        word = following.text if _is_punctuation(piece.text) else piece.text
        if not is_inside_word and _critical_rivals(piece, word, forms.critical) >= _LIKELY_RIVAL:
            found.append((start, end))
    return sorted(set(found))


def _confidence(piece: Piece) -> float:
    """Return a piece's probability, with its other spellings and without rival punctuation."""
    same = sum(p for rival, p in piece.rivals.items() if _folded(rival) == _folded(piece.text))
    marks = sum(p for rival, p in piece.rivals.items() if _is_punctuation(rival))
    total = 1 if _is_punctuation(piece.text) else max(1 - marks, 1e-6)
    return min((piece.probability + same) / total, 1)


def _critical_rivals(piece: Piece, word: str, critical: dict[str, str]) -> float:
    """Return how likely it is that the piece was a side or a negation other than `word`."""
    others = [each for each in critical.values() if not re.fullmatch(each, _folded(word))]
    return sum(
        probability
        for rival, probability in piece.rivals.items()
        if any(re.fullmatch(each, _folded(rival)) for each in others)
    )


def _is_punctuation(text: str) -> bool:
    return bool(re.fullmatch(r"[,.;:，。、；： -]+", text))


def _folded(text: str) -> str:
    return in_digits(text.strip().lower())
