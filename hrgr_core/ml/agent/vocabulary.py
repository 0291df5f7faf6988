"""The generator's words, and the runs of three that it may put them in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

BOUNDARY = 0
"""Both starts and ends a sentence."""
UNKNOWN = 1
"""Stands for a rare word in training, and is never generated."""
_SPECIAL = 2


@dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]
    trigrams: tuple[tuple[int, int, int], ...] = ()
    """Those of the training sentences. Held to them, a small generator stays grammatical."""

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]], min_frequency: int) -> "Vocabulary":
        """Numbers are left out: a measurement that the model made up would pass for a real one."""
        counts = Counter(token for tokens in sentences for token in tokens)
        common = (word for word, count in counts.items() if count >= min_frequency)
        return cls(tuple(sorted(word for word in common if not any(map(str.isdigit, word)))))

    def with_trigrams(self, sentences: Iterable[Sequence[str]]) -> "Vocabulary":
        """Only from sentences of known words, so that every beginning has an end."""
        padded = ((BOUNDARY, BOUNDARY, *self.encode(tokens)) for tokens in sentences)
        known = (ids for ids in padded if UNKNOWN not in ids)
        found = {run for ids in known for run in zip(ids, ids[1:], ids[2:], strict=False)}
        return replace(self, trigrams=tuple(sorted(found)))

    def __len__(self) -> int:
        return _SPECIAL + len(self.words)

    def encode(self, tokens: Iterable[str]) -> tuple[int, ...]:
        return (*(self._ids.get(token, UNKNOWN) for token in tokens), BOUNDARY)

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.words[index - _SPECIAL] for index in ids if index >= _SPECIAL]

    def may_follow(self, before_last: Tensor, last: Tensor) -> Tensor:
        """(..., words): true for each word that may come next."""
        row_of_pair, rows = self._followers(last.device)
        return rows[row_of_pair[before_last, last]]

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, _SPECIAL)}

    @cached_property
    def _tables(self) -> dict[torch.device, tuple[Tensor, Tensor]]:
        return {}

    def _followers(self, device: torch.device) -> tuple[Tensor, Tensor]:
        """Row 0 is for a pair that no trigram begins with, and allows any known word."""
        if device not in self._tables:
            runs = torch.tensor(self.trigrams, dtype=torch.long).view(-1, 3)
            pairs, numbers = torch.unique(runs[:, 0] * len(self) + runs[:, 1], return_inverse=True)
            row_of_pair = torch.zeros(len(self), len(self), dtype=torch.int32)
            row_of_pair.view(-1)[pairs] = torch.arange(1, len(pairs) + 1, dtype=torch.int32)
            rows = torch.zeros(1 + len(pairs), len(self), dtype=torch.bool)
            rows[0] = torch.arange(len(self)) != UNKNOWN
            rows[numbers + 1, runs[:, 2]] = True
            self._tables[device] = (row_of_pair.to(device), rows.to(device))
        return self._tables[device]
