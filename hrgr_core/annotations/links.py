"""Keeping a link on its sentence while that sentence is edited."""

import re
from collections.abc import Collection

from rapidfuzz import fuzz, process

_LEAST_LIKENESS = 60


def names_figure(sentence: str, figure: str) -> tuple[int, int] | None:
    """Where the figure stands whole in the sentence: "12 mm" is not in "112 mm" or "3.12 mm"."""
    match = re.search(rf"(?<![\d.]){re.escape(figure)}(?!\d)", sentence) if figure else None
    return match.span() if match else None


def successor(sentence: str, before: Collection[str], after: Collection[str]) -> str | None:
    """What one edit of the report made of the sentence, if it changed and is still there.

    Only a sentence that the edit brought counts, so a link never jumps to a look-alike.
    """
    if sentence not in before or sentence in after:
        return None
    new = [each for each in after if each not in before]
    # Typing beside a sentence can join it to its neighbour, or split it, for a moment.
    best = process.extractOne(sentence, new, scorer=fuzz.WRatio, score_cutoff=_LEAST_LIKENESS)
    return best[0] if best else None
