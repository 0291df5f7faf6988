"""N-grams and their document frequencies, which a model stores and CIDEr weighs by."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Self

import msgspec

MAX_ORDER = 4
Tokens = Sequence[str]
Ngram = tuple[str, ...]
_Natural = Annotated[int, msgspec.Meta(ge=0)]


class _StoredFrequencies(msgspec.Struct):
    documents: Annotated[int, msgspec.Meta(ge=1)]
    tokens: list[str]
    ngrams: list[Annotated[list[_Natural], msgspec.Meta(min_length=2, max_length=MAX_ORDER + 1)]]
    """Each is a count, then the n-gram as positions in `tokens`."""


@dataclass(frozen=True)
class DocumentFrequencies:
    """The number of a corpus's reports in which each n-gram occurs, by which CIDEr weighs it."""

    documents: int
    counts: Mapping[Ngram, int] = field(repr=False)
    """Only n-grams of two reports or more: CIDEr weighs those of one like those of none."""

    @classmethod
    def from_corpus(cls, reports: Iterable[Tokens]) -> Self:
        """Count the n-grams of tokenised reports."""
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
        """Load what `to_json` wrote, and raise ValueError for anything else."""
        try:
            stored = msgspec.json.decode(text, type=_StoredFrequencies)
            counts = {tuple(stored.tokens[i] for i in row[1:]): row[0] for row in stored.ngrams}
        except (msgspec.DecodeError, IndexError) as error:
            raise ValueError(f"the document frequencies are damaged ({error})") from error
        if not all(1 < count <= stored.documents for count in counts.values()):
            raise ValueError("the document frequencies are damaged (a count is out of range)")
        return cls(stored.documents, counts)

    def to_json(self) -> str:
        """Return the form that is stored in a model's folder."""
        tokens = sorted({token for ngram in self.counts for token in ngram})
        position = {token: i for i, token in enumerate(tokens)}
        rows = [
            [count, *(position[token] for token in ngram)]
            for ngram, count in sorted(self.counts.items())
        ]
        return msgspec.json.encode(_StoredFrequencies(self.documents, tokens, rows)).decode()

    @cached_property
    def squared_weights(self) -> dict[Ngram, float]:
        """The square of each inverse document frequency, which is all that a cosine needs."""
        return {gram: math.log(self.documents / count) ** 2 for gram, count in self.counts.items()}

    @cached_property
    def unseen_squared_weight(self) -> float:
        return math.log(self.documents) ** 2


def ngrams(tokens: Tokens, order: int) -> Iterator[Ngram]:
    """Yield every run of `order` tokens."""
    return zip(*[tokens[start:] for start in range(order)], strict=False)
