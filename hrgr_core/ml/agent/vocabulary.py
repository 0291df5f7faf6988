"""The generator's words, and the runs of five that it may put them in."""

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
CONTEXT = 4
"""With three, "there is patchy airspace disease" can go on "is present in the right lung"."""


@dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]
    runs: tuple[tuple[int, ...], ...] = ()
    """Those of the training sentences. Held to them, a small generator stays grammatical."""

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]], min_frequency: int) -> "Vocabulary":
        """Numbers are left out: a measurement that the model made up would pass for a real one."""
        counts = Counter(token for tokens in sentences for token in tokens)
        common = (word for word, count in counts.items() if count >= min_frequency)
        return cls(tuple(sorted(word for word in common if not any(map(str.isdigit, word)))))

    def with_runs(self, sentences: Iterable[Sequence[str]]) -> "Vocabulary":
        """Only from sentences of known words, so that every beginning has an end."""
        padded = ((BOUNDARY,) * CONTEXT + self.encode(tokens) for tokens in sentences)
        known = (ids for ids in padded if UNKNOWN not in ids)
        found = {ids[at : at + CONTEXT + 1] for ids in known for at in range(len(ids) - CONTEXT)}
        return replace(self, runs=tuple(sorted(found)))

    def __len__(self) -> int:
        return _SPECIAL + len(self.words)

    def encode(self, tokens: Iterable[str]) -> tuple[int, ...]:
        return (*(self._ids.get(token, UNKNOWN) for token in tokens), BOUNDARY)

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.words[index - _SPECIAL] for index in ids if index >= _SPECIAL]

    def may_follow(self, context: Tensor) -> Tensor:
        """From the last words, (..., CONTEXT), true for each that may come next, (..., words)."""
        known, rows = self._followers(context.device)
        keys = self._keys(context)
        nearest = torch.searchsorted(known, keys)
        return rows[torch.where(known[nearest] == keys, nearest, -1)]

    def _keys(self, context: Tensor) -> Tensor:
        return (context * len(self) ** torch.arange(CONTEXT, device=context.device)).sum(-1)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, _SPECIAL)}

    @cached_property
    def _tables(self) -> dict[torch.device, tuple[Tensor, Tensor]]:
        return {}

    def _followers(self, device: torch.device) -> tuple[Tensor, Tensor]:
        """The last row is for a context that begins no run, and allows any known word."""
        if device not in self._tables:
            runs = torch.tensor(self.runs, dtype=torch.long).view(-1, CONTEXT + 1)
            known, numbers = torch.unique(self._keys(runs[:, :-1]), return_inverse=True)
            known = torch.cat([known, torch.tensor([len(self) ** CONTEXT])])
            rows = torch.zeros(len(known), len(self), dtype=torch.bool)
            rows[numbers, runs[:, -1]] = True
            rows[-1] = torch.arange(len(self)) != UNKNOWN
            self._tables[device] = (known.to(device), rows.to(device))
        return self._tables[device]
