"""CIDEr (Vedantam et al., CVPR 2015) in the CIDEr-D form that pycocoevalcap computes.

For each n-gram order it is the cosine between the draft's and the reference's counts, weighted by
rarity, with the draft's counts clipped to the reference's. The mean over orders is multiplied by
ten, and by a Gaussian of the difference in length.
"""

import math
from collections.abc import Iterable

from hrgr_core.evaluation.frequencies import DocumentFrequencies
from hrgr_core.evaluation.ngrams import MAX_ORDER, Ngram, Tokens, ngram_counts

_SCALE = 10.0
_LENGTH_SIGMA = 6.0


class CiderReference:
    """A true report, prepared once to score any number of drafts."""

    def __init__(self, tokens: Tokens, frequencies: DocumentFrequencies) -> None:
        self._frequencies = frequencies
        self._length = len(tokens)
        self._counts: dict[Ngram, int] = {}
        self._squared_norms: list[float] = []
        weight_of, unseen = frequencies.squared_weights.get, frequencies.unseen_squared_weight
        for counts in ngram_counts(tokens):
            self._counts.update(counts)
            self._squared_norms.append(
                sum([count * count * weight_of(gram, unseen) for gram, count in counts.items()])
            )

    def score(self, draft: Tokens) -> float:
        return self.deltas([draft])[0]

    def deltas(self, pieces: Iterable[Tokens]) -> list[float]:
        """The rise in CIDEr from appending each piece in turn. They sum to the whole draft's score.

        A new token adds one n-gram of each order, so norms and products are kept as running sums,
        and the cost is that of scoring the whole draft once.
        """
        weight_of = self._frequencies.squared_weights.get
        unseen = self._frequencies.unseen_squared_weight
        reference_count = self._counts.get
        counts: dict[Ngram, int] = {}
        products, squared_norms = [0.0] * MAX_ORDER, [0.0] * MAX_ORDER
        tail: Ngram = ()
        length, before, deltas = 0, 0.0, []
        for piece in pieces:
            for token in piece:
                gram = (*tail, token)
                tail = gram[1 - MAX_ORDER :]
                order = len(gram)
                while gram:
                    order -= 1
                    count = counts[gram] = counts.get(gram, 0) + 1
                    weight = weight_of(gram, unseen)
                    squared_norms[order] += (2 * count - 1) * weight
                    wanted = reference_count(gram, 0)
                    if count <= wanted:
                        products[order] += wanted * weight
                    gram = gram[1:]
            length += len(piece)
            after = self._combine(products, squared_norms, length)
            deltas.append(after - before)
            before = after
        return deltas

    def _combine(self, products: list[float], squared_norms: list[float], length: int) -> float:
        cosines = 0.0
        for order, product in enumerate(products):
            if product:
                cosines += product / math.sqrt(squared_norms[order] * self._squared_norms[order])
        gap = (length - self._length) / _LENGTH_SIGMA
        return _SCALE * cosines / MAX_ORDER * math.exp(-gap * gap / 2)
