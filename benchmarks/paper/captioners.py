"""CNN-RNN, LRCN, AdaAtt and Att2in, which write a report as one run of words.

Shapes: B reports, T words, L image locations, D the hidden size.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence

from hrgr_core.model.action_space import BOUNDARY, UNKNOWN
from hrgr_core.model.agent import Attention, image_encoder
from hrgr_core.model.settings import AgentSettings

State = tuple[Tensor, ...]
Sentences = list[list[int]]
"""A report as the ids of each sentence's words."""


class Lesson(NamedTuple):
    """A study as a baseline learns from it."""

    maps: Tensor
    sentences: Sentences
    tags: Tensor
    """Whether its coders gave it each of the collection's common terms."""


class Baseline(nn.Module):
    """A network that learns to write a report from feature maps, (B, L, 256)."""

    def __init__(self, settings: AgentSettings, words: int, tags: int) -> None:
        super().__init__()
        self.settings = settings
        size, dropout = settings.hidden, settings.dropout
        self.image = image_encoder(size, dropout)
        self.embedding = nn.Sequential(nn.Embedding(words, size), nn.Dropout(dropout))
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, words))

    def loss(self, batch: Sequence[Lesson]) -> Tensor:
        """Return the loss, summed over the reports."""
        raise NotImplementedError

    def write(self, maps: Tensor) -> list[Sentences]:
        """Write each study's report by greedy search."""
        raise NotImplementedError

    def likeliest_word(self, output: Tensor) -> Tensor:
        logits: Tensor = self.output(output)
        logits[:, UNKNOWN] = -torch.inf
        return logits.argmax(1)


def until(ids: list[int], end: int) -> list[int]:
    """Return the ids before the first `end`, or all of them."""
    return ids[: ids.index(end)] if end in ids else ids


class Captioner(Baseline):
    """What the four share. Each defines `build`, `start` and `step`."""

    def __init__(self, settings: AgentSettings, words: int, tags: int) -> None:
        super().__init__(settings, words + 1, tags)
        self._full_stop = words
        self.build(settings.hidden)

    def build(self, size: int) -> None:
        raise NotImplementedError

    def start(self, image: Tensor) -> State:
        """Return the first state, given `image` as (B, L, D)."""
        raise NotImplementedError

    def step(self, state: State, word: Tensor) -> tuple[State, Tensor]:
        """Turn the last word's embedding into the (B, D) vector that predicts the next."""
        raise NotImplementedError

    def loss(self, batch: Sequence[Lesson]) -> Tensor:
        texts = [[w for each in b.sentences for w in (*each, self._full_stop)] for b in batch]
        previous = pack_sequence([torch.tensor([BOUNDARY, *text]) for text in texts], False)
        following = pack_sequence([torch.tensor([*text, BOUNDARY]) for text in texts], False)
        maps = torch.stack([lesson.maps for lesson in batch])[previous.sorted_indices]
        state, outputs = self.start(self.image(maps)), []
        # The longest reports come first, so those that have ended fall off the batch's end.
        for word in self.embedding(previous.data).split(previous.batch_sizes.tolist()):
            if len(word) < len(state[0]):
                state = tuple(part[: len(word)] for part in state)
            state, output = self.step(state, word)
            outputs.append(output)
        logits = self.output(torch.cat(outputs))
        return functional.cross_entropy(logits, following.data, reduction="sum")

    def write(self, maps: Tensor) -> list[Sentences]:
        state, words = self.start(self.image(maps)), [torch.full((len(maps),), BOUNDARY)]
        for _ in range(self.settings.max_sentences * (self.settings.max_tokens + 1)):
            state, output = self.step(state, self.embedding(words[-1]))
            words.append(self.likeliest_word(output))
        texts = (until(row, BOUNDARY) for row in torch.stack(words[1:], 1).tolist())
        runs = (groupby(text, self._full_stop.__eq__) for text in texts)
        return [[list(run) for is_stop, run in own if not is_stop] for own in runs]


class CnnRnn(Captioner):
    """Vinyals et al., 2015: the image is shown once, before the first word."""

    def build(self, size: int) -> None:
        self.cell = nn.LSTMCell(size, size)

    def start(self, image: Tensor) -> State:
        return tuple(self.cell(image.mean(1)))

    def step(self, state: State, word: Tensor) -> tuple[State, Tensor]:
        hidden, memory = self.cell(word, state)
        return (hidden, memory), hidden


class Lrcn(Captioner):
    """Donahue et al., 2015, factored: a layer for words, and one that adds the image each step."""

    def build(self, size: int) -> None:
        self.words = nn.LSTMCell(size, size)
        self.joint = nn.LSTMCell(2 * size, size)

    def start(self, image: Tensor) -> State:
        return (image.mean(1), *[torch.zeros_like(image[:, 0])] * 4)

    def step(self, state: State, word: Tensor) -> tuple[State, Tensor]:
        lower = self.words(word, state[1:3])
        upper = self.joint(torch.cat([lower[0], state[0]], 1), state[3:])
        return (state[0], *lower, *upper), upper[0]


class AdaAtt(Captioner):
    """Lu et al., 2017: attention may turn from the image to a sentinel drawn from memory."""

    def build(self, size: int) -> None:
        self.cell = nn.LSTMCell(2 * size, size)
        self.sentinel_gate = nn.Linear(3 * size, size)
        self.attention = Attention(size, size)

    def start(self, image: Tensor) -> State:
        zeros = torch.zeros_like(image[:, 0])
        return image, self.attention.keys(image), image.mean(1), zeros, zeros

    def step(self, state: State, word: Tensor) -> tuple[State, Tensor]:
        image, keys, whole, before, memory = state
        inputs = torch.cat([word, whole], 1)
        hidden, memory = self.cell(inputs, (before, memory))
        gate = self.sentinel_gate(torch.cat([inputs, before], 1)).sigmoid()
        sentinel = (gate * memory.tanh())[:, None]
        all_keys = torch.cat([keys, self.attention.keys(sentinel)], 1)
        context = self.attention(torch.cat([image, sentinel], 1), all_keys, hidden)
        return (image, keys, whole, hidden, memory), context + hidden


class Att2in(Captioner):
    """Rennie et al., 2017: the attended image enters only the LSTM's cell input, a maxout."""

    def build(self, size: int) -> None:
        self.attention = Attention(size, size)
        self.gates = nn.Linear(2 * size, 5 * size)
        self.seen = nn.Linear(size, 2 * size)

    def start(self, image: Tensor) -> State:
        zeros = torch.zeros_like(image[:, 0])
        return image, self.attention.keys(image), zeros, zeros

    def step(self, state: State, word: Tensor) -> tuple[State, Tensor]:
        image, keys, hidden, memory = state
        take, keep, show, first, second = self.gates(torch.cat([word, hidden], 1)).chunk(5, 1)
        seen = self.seen(self.attention(image, keys, hidden)).chunk(2, 1)
        candidate = torch.maximum(first + seen[0], second + seen[1])
        memory = keep.sigmoid() * memory + take.sigmoid() * candidate
        hidden = show.sigmoid() * memory.tanh()
        return (image, keys, hidden, memory), hidden
