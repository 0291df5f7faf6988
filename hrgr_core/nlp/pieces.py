"""A sentence far longer than any real one, cut up so that parsing it stays quick."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from hrgr_core.nlp.lexicon import Cue

LONGEST_PIECE = 200
"""Words or phrases. A denial or a doubt reaches no further."""
# A cut in front of one of these parts no denial from what it denies, or from what undoes it.
_BEST_FIRST = (Cue.BREAK, Cue.NO, Cue.COMMA, Cue.AND)

_Word = TypeVar("_Word")


def in_pieces(
    words: Sequence[_Word], concepts_of: Callable[[_Word], Sequence[str]]
) -> Iterator[Sequence[_Word]]:
    start = 0
    while len(words) - start > LONGEST_PIECE:
        latest_first = range(start + LONGEST_PIECE, start + LONGEST_PIECE // 2, -1)
        cuts = (i for cue in _BEST_FIRST for i in latest_first if cue in concepts_of(words[i])[:1])
        end = next(cuts, latest_first[0])
        yield words[start:end]
        start = end
    yield words[start:]
