"""The generator's words."""

from collections import Counter
from collections.abc import Iterable, Sequence

BOUNDARY = 0
"""Both starts and ends a sentence."""
UNKNOWN = 1
"""Stands for a rare word in training, and is never generated."""
_SPECIAL = 2


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = tuple(words)
        self._ids = {word: index for index, word in enumerate(self.words, _SPECIAL)}

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]], min_frequency: int) -> "Vocabulary":
        """Numbers are left out: a measurement that the model made up would pass for a real one."""
        counts = Counter(token for tokens in sentences for token in tokens)
        common = (word for word, count in counts.items() if count >= min_frequency)
        return cls(sorted(word for word in common if not any(map(str.isdigit, word))))

    def __len__(self) -> int:
        return _SPECIAL + len(self.words)

    def encode(self, tokens: Iterable[str]) -> tuple[int, ...]:
        return (*(self._ids.get(token, UNKNOWN) for token in tokens), BOUNDARY)

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.words[index - _SPECIAL] for index in ids if index >= _SPECIAL]
