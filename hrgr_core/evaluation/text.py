"""How near the drafts' words are to those of the true reports, one reference a study."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Levenshtein

from hrgr_core.evaluation.bootstrap import ALL, Sample
from hrgr_core.evaluation.cider import CiderReference
from hrgr_core.evaluation.frequencies import DocumentFrequencies
from hrgr_core.evaluation.ngrams import MAX_ORDER, Tokens, ngram_counts

# pycocoevalcap's constants, which published scores depend on.
_ROUGE_BETA = 1.2
_BLEU_NUMERATOR_FLOOR = 1e-15
_BLEU_DENOMINATOR_FLOOR = 1e-9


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
        words = int(self._reference_lengths[sample].sum())
        bleu = _bleu(self._matched[sample].sum(axis=0), self._drafted[sample].sum(axis=0), words)
        return {
            **{f"bleu{order}": score for order, score in enumerate(bleu, 1)},
            "rouge_l": float(self._rouge_l[sample].mean()),
            "cider": float(self._cider[sample].mean()),
            "word_edits": int(self._edits[sample].sum()) / max(words, 1),
        }


def word_edits(draft: Tokens, reference: Tokens) -> int:
    """The fewest insertions, deletions and replacements that turn the draft into the reference."""
    return Levenshtein.distance(draft, reference)


def rouge_l(draft: Tokens, reference: Tokens) -> float:
    """The F-measure of the longest common subsequence (Lin, 2004)."""
    common = LCSseq.similarity(draft, reference)
    weight = _ROUGE_BETA**2
    return (1 + weight) * common / (len(draft) + weight * len(reference)) if common else 0.0


def bleu_1(draft: Tokens, reference: Tokens) -> float:
    """Of one draft alone."""
    matched = (Counter(draft) & Counter(reference)).total()
    return matched and matched / len(draft) * math.exp(min(0, 1 - len(reference) / len(draft)))


def _matched_ngrams(draft: Tokens, reference: Tokens) -> list[int]:
    orders = zip(ngram_counts(draft), ngram_counts(reference), strict=True)
    return [(drafted & true).total() for drafted, true in orders]


def _bleu(
    matched: NDArray[np.int_], drafted: NDArray[np.int_], reference_words: int
) -> list[float]:
    """BLEU up to each order (Papineni et al., 2002), from n-gram totals over the corpus."""
    precisions = (matched + _BLEU_NUMERATOR_FLOOR) / (drafted + _BLEU_DENOMINATOR_FLOOR)
    geometric_means = np.cumprod(precisions) ** (1 / np.arange(1, MAX_ORDER + 1))
    brevity = math.exp(min(0, 1 - reference_words / drafted[0])) if drafted[0] else 0.0
    return [float(mean) * brevity for mean in geometric_means]
