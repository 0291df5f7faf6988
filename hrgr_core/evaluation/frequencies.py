"""In how many reports of a corpus each n-gram occurs: what CIDEr takes for its rarity."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Self

import msgspec

from hrgr_core.evaluation.ngrams import MAX_ORDER, Ngram, Tokens, ngrams

_Natural = Annotated[int, msgspec.Meta(ge=0)]


class _Stored(msgspec.Struct):
    documents: Annotated[int, msgspec.Meta(ge=1)]
    tokens: list[str]
    ngrams: list[Annotated[list[_Natural], msgspec.Meta(min_length=2, max_length=MAX_ORDER + 1)]]
    """Each is a count, then the n-gram as positions in `tokens`."""


@dataclass(frozen=True)
class DocumentFrequencies:
    documents: int
    counts: Mapping[Ngram, int] = field(repr=False)
    """Only n-grams of two reports or more: CIDEr weighs those of one like those of none."""

    @classmethod
    def from_corpus(cls, reports: Iterable[Tokens]) -> Self:
        documents = 0
        counts: Counter[Ngram] = Counter()
        for report in reports:
            documents += 1
            for order in range(1, MAX_ORDER + 1):
                counts.update(set(ngrams(report, order)))
        if not documents:
            raise ValueError("document frequencies need at least one report")
        return cls(documents, {ngram: count for ngram, count in counts.items() if count > 1})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Raises ValueError for anything that `to_json` could not have written."""
        try:
            stored = msgspec.json.decode(text, type=_Stored)
            counts = {tuple(stored.tokens[i] for i in row[1:]): row[0] for row in stored.ngrams}
        except (msgspec.DecodeError, IndexError) as error:
            raise ValueError(f"the document frequencies are damaged ({error})") from error
        if not all(1 < count <= stored.documents for count in counts.values()):
            raise ValueError("the document frequencies are damaged (a count is out of range)")
        return cls(stored.documents, counts)

    def to_json(self) -> str:
        tokens = sorted({token for ngram in self.counts for token in ngram})
        position = {token: i for i, token in enumerate(tokens)}
        rows = [
            [count, *(position[token] for token in ngram)]
            for ngram, count in sorted(self.counts.items())
        ]
        return msgspec.json.encode(_Stored(self.documents, tokens, rows)).decode()

    @cached_property
    def squared_weights(self) -> dict[Ngram, float]:
        """The square of each inverse document frequency, which is all that a cosine needs."""
        return {gram: math.log(self.documents / count) ** 2 for gram, count in self.counts.items()}

    @cached_property
    def unseen_squared_weight(self) -> float:
        return math.log(self.documents) ** 2
