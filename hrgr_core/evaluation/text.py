"""Text metrics with one reference for each study: BLEU, ROUGE-L, CIDEr and word edits."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Levenshtein

from hrgr_core.evaluation.bootstrap import ALL, Sample
from hrgr_core.nlp.ngrams import MAX_ORDER, DocumentFrequencies, Ngram, Tokens, ngrams

_CIDER_SCALE = 10.0
_CIDER_LENGTH_SIGMA = 6.0
# pycocoevalcap's constants, which published scores depend on.
_ROUGE_BETA = 1.2
_BLEU_NUMERATOR_FLOOR = 1e-15
_BLEU_DENOMINATOR_FLOOR = 1e-9


class CiderReference:
    """A true report, prepared once to score any number of drafts by CIDEr.

    This is CIDEr-D (Vedantam et al., CVPR 2015) as pycocoevalcap computes it. For each n-gram order
    it is the cosine between the draft's and the reference's counts, weighted by rarity, with the
    draft's counts clipped to the reference's. The mean over orders is multiplied by ten, and by a
    Gaussian of the difference in length.
    """

    def __init__(self, tokens: Tokens, frequencies: DocumentFrequencies) -> None:
        self._frequencies = frequencies
        self._length = len(tokens)
        self._counts: dict[Ngram, int] = {}
        self._squared_norms: list[float] = []
        weight_of, unseen = frequencies.squared_weights.get, frequencies.unseen_squared_weight
        for counts in _ngram_counts(tokens):
            self._counts.update(counts)
            self._squared_norms.append(
                sum([count * count * weight_of(gram, unseen) for gram, count in counts.items()])
            )

    def score(self, draft: Tokens) -> float:
        """Return the CIDEr of a whole draft."""
        return self.deltas([draft])[0]

    def deltas(self, pieces: Iterable[Tokens]) -> list[float]:
        """Return the rise in CIDEr from appending each piece in turn. They sum to the score.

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
        gap = (length - self._length) / _CIDER_LENGTH_SIGMA
        return _CIDER_SCALE * cosines / MAX_ORDER * math.exp(-gap * gap / 2)


class TextStatistics:
    """Scores `bleu1` to `bleu4`, `rouge_l`, `cider`, and `word_edits` per word of the references.

    Without `frequencies`, CIDEr takes them from the references, as published scores do. That needs
    many studies; for a few, pass those of the training corpus.
    """

    def __init__(
        self,
        drafts: Sequence[Tokens],
        references: Sequence[Tokens],
        frequencies: DocumentFrequencies | None = None,
    ) -> None:
        pairs = list(zip(drafts, references, strict=True))
        if not pairs:
            raise ValueError("there are no studies to score")
        frequencies = frequencies or DocumentFrequencies.from_corpus(references)
        lengths = np.array([len(draft) for draft in drafts])
        self._drafted = np.maximum(lengths[:, None] - np.arange(MAX_ORDER), 0)
        self._matched = np.array([_matched_ngrams(*pair) for pair in pairs])
        self._reference_lengths = np.array([len(reference) for reference in references])
        self._edits = np.array([word_edits(*pair) for pair in pairs])
        self._rouge_l = np.array([rouge_l(*pair) for pair in pairs])
        self._cider = np.array([CiderReference(r, frequencies).score(d) for d, r in pairs])

    def __len__(self) -> int:
        return len(self._cider)

    def scores(self, sample: Sample = ALL) -> dict[str, float]:
        """Return the scores of a sample of the studies, by name."""
        words = int(self._reference_lengths[sample].sum())
        bleu = _bleu(self._matched[sample].sum(axis=0), self._drafted[sample].sum(axis=0), words)
        return {
            **{f"bleu{order}": score for order, score in enumerate(bleu, 1)},
            "rouge_l": float(self._rouge_l[sample].mean()),
            "cider": float(self._cider[sample].mean()),
            "word_edits": int(self._edits[sample].sum()) / max(words, 1),
        }


def word_edits(draft: Tokens, reference: Tokens) -> int:
    """Return the Levenshtein distance in words between a draft and its reference."""
    return Levenshtein.distance(draft, reference)


def rouge_l(draft: Tokens, reference: Tokens) -> float:
    """Return the F-measure of the longest common subsequence (Lin, 2004)."""
    common = LCSseq.similarity(draft, reference)
    weight = _ROUGE_BETA**2
    return (1 + weight) * common / (len(draft) + weight * len(reference)) if common else 0.0


def bleu_1(draft: Tokens, reference: Tokens) -> float:
    """Return the BLEU-1 of a single draft."""
    matched = (Counter(draft) & Counter(reference)).total()
    return matched and matched / len(draft) * math.exp(min(0, 1 - len(reference) / len(draft)))


def _ngram_counts(tokens: Tokens) -> list[Counter[Ngram]]:
    """Count the n-grams of each order, single tokens first."""
    return [Counter(ngrams(tokens, order)) for order in range(1, MAX_ORDER + 1)]


def _matched_ngrams(draft: Tokens, reference: Tokens) -> list[int]:
    orders = zip(_ngram_counts(draft), _ngram_counts(reference), strict=True)
    return [(drafted & true).total() for drafted, true in orders]


def _bleu(
    matched: NDArray[np.int_], drafted: NDArray[np.int_], reference_words: int
) -> list[float]:
    """Return BLEU up to each order (Papineni et al., 2002), from n-gram totals over the corpus."""
    precisions = (matched + _BLEU_NUMERATOR_FLOOR) / (drafted + _BLEU_DENOMINATOR_FLOOR)
    geometric_means = np.cumprod(precisions) ** (1 / np.arange(1, MAX_ORDER + 1))
    brevity = math.exp(min(0, 1 - reference_words / drafted[0])) if drafted[0] else 0.0
    return [float(mean) * brevity for mean in geometric_means]
