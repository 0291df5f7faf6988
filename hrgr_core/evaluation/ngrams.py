"""The runs of one to four tokens that BLEU and CIDEr count."""

from collections import Counter
from collections.abc import Iterator, Sequence

MAX_ORDER = 4

Tokens = Sequence[str]
Ngram = tuple[str, ...]


def ngrams(tokens: Tokens, order: int) -> Iterator[Ngram]:
    return zip(*[tokens[start:] for start in range(order)], strict=False)


def ngram_counts(tokens: Tokens) -> list[Counter[Ngram]]:
    """The counts of each order, single tokens first."""
    return [Counter(ngrams(tokens, order)) for order in range(1, MAX_ORDER + 1)]
