"""CNN-RNN, LRCN, AdaAtt and Att2in, on the agent's feature maps.

Shapes: B reports, T words, L image locations, D the hidden size.
"""

import torch
from torch import Tensor, nn

from hrgr_core.model.agent import Attention, image_encoder

State = tuple[Tensor, ...]


class Captioner(nn.Module):
    """What the four share. Each defines `start` and `step`."""

    def __init__(self, words: int, size: int, dropout: float) -> None:
        super().__init__()
        self.image = image_encoder(size, dropout)
        self.embedding = nn.Sequential(nn.Embedding(words, size), nn.Dropout(dropout))
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, words))
        self.build(size)

    def build(self, size: int) -> None:
        raise NotImplementedError

    def start(self, image: Tensor) -> State:
        """Return the first state, given `image` as (B, L, D)."""
        raise NotImplementedError

    def step(self, state: State, word: Tensor) -> tuple[State, Tensor]:
        """Turn the last word's embedding into the (B, D) vector that predicts the next."""
        raise NotImplementedError

    def forward(self, maps: Tensor, previous_words: Tensor) -> Tensor:
        """Return the outputs, (B, T, D), given the true words."""
        state, outputs = self.start(self.image(maps)), []
        for word in self.embedding(previous_words).unbind(1):
            state, output = self.step(state, word)
            outputs.append(output)
        return torch.stack(outputs, 1)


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


CAPTIONERS: dict[str, type[Captioner]] = {
    "CNN-RNN": CnnRnn,
    "LRCN": Lrcn,
    "AdaAtt": AdaAtt,
    "Att2in": Att2in,
}
