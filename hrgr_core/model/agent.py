"""HRGR-Agent's networks (section 3.1 of the paper; the numbers are its equations).

Shapes: B reports or sentences, L image locations, D the hidden size, F findings, V words, and
A actions, of which action 0 is "generate" and the others retrieve a template.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hrgr_core.model.image_model import MAP_CHANNELS
from hrgr_core.model.settings import AgentSettings

GENERATE = 0


def study_maps(view_maps: Tensor, grid: int) -> Tensor:
    """Average a study's views, (views, 256, side, side), into the agent's input, (L, 256)."""
    mean = view_maps.mean(0)
    # MPS cannot pool to a size that does not divide the side.
    pooled = functional.adaptive_avg_pool2d(mean.cpu() if mean.is_mps else mean, grid)
    return pooled.to(mean.device).flatten(1).T


def image_encoder(hidden: int, dropout: float) -> nn.Module:
    """Return the paper's fully connected layer over the image features.

    It is normalised, since its output would otherwise grow until the RNNs saturate.
    """
    norm = nn.LayerNorm(hidden, elementwise_affine=False)
    return nn.Sequential(nn.Linear(MAP_CHANNELS, hidden), nn.ReLU(), norm, nn.Dropout(dropout))


class Attention(nn.Module):
    """Additive attention over image locations."""

    def __init__(self, hidden: int, query: int) -> None:
        super().__init__()
        self.keys = nn.Linear(hidden, hidden // 2)
        self.query = nn.Linear(query, hidden // 2, bias=False)
        self.score = nn.Linear(hidden // 2, 1, bias=False)

    def forward(self, image: Tensor, keys: Tensor, query: Tensor) -> Tensor:
        """Return the attended image. `keys` is `self.keys(image)`, computed once for all steps."""
        weights: Tensor = self.score((keys + self.query(query)[:, None]).tanh()).softmax(1)
        return (weights * image).sum(1)


class SentenceState(NamedTuple):
    """The sentence decoder's state between two sentences."""

    image: Tensor  # (B, L, D)
    keys: list[Tensor]
    hidden: list[Tensor]


class SentenceDecoder(nn.Module):
    """Stacked attentive RNNs that give each sentence's topic, and say when to stop."""

    def __init__(self, settings: AgentSettings) -> None:
        super().__init__()
        size, layers = settings.hidden, range(settings.sentence_layers)
        self.attentions = nn.ModuleList(Attention(size, size) for _ in layers)
        self.cells = nn.ModuleList(nn.GRUCell(2 * size, size) for _ in layers)
        self.dropout = nn.Dropout(settings.dropout)
        self.topic = nn.Linear(size, size)
        self.stop = nn.Linear(size, 1)

    def start(self, image: Tensor) -> SentenceState:
        keys = [layer.get_submodule("keys")(image) for layer in self.attentions]
        return SentenceState(image, keys, [torch.zeros_like(image[:, 0]) for _ in keys])

    def forward(self, state: SentenceState, cue: Tensor) -> tuple[SentenceState, Tensor, Tensor]:
        """Return the next state, the topic (B, D), and the logit (B,) of stopping here."""
        below, hidden = cue, []
        layers = zip(self.attentions, self.cells, state.keys, state.hidden, strict=True)
        for attention, cell, keys, previous in layers:
            context = attention(state.image, keys, previous)  # (1)
            hidden.append(cell(torch.cat([context, below], 1), previous))  # (2)
            below = self.dropout(hidden[-1])
        topic, stop = self.topic(below).tanh(), self.stop(below)[:, 0]  # (3), (4)
        return state._replace(hidden=hidden), topic, stop


class WordState(NamedTuple):
    """The generator's state between two words."""

    image: Tensor  # (B, L, D)
    keys: Tensor
    topic: Tensor
    hidden: Tensor


class WordGenerator(nn.Module):
    """The generation module: an attentive RNN that writes a sentence from its topic."""

    def __init__(self, settings: AgentSettings, words: int) -> None:
        super().__init__()
        size = settings.hidden
        self.embedding = nn.Embedding(words, size)
        nn.init.uniform_(self.embedding.weight, -0.5, 0.5)
        self.attention = Attention(size, 3 * size)
        self.cell = nn.GRUCell(3 * size, size)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(size, words)
        self.temperature = settings.word_temperature

    def start(self, image: Tensor, topic: Tensor) -> WordState:
        return WordState(image, self.attention.keys(image), topic, torch.zeros_like(topic))

    def forward(self, state: WordState, previous_word: Tensor) -> WordState:
        word = self.dropout(self.embedding(previous_word))  # (11)
        query = torch.cat([word, state.topic, state.hidden], 1)
        context = self.attention(state.image, state.keys, query)  # (7)
        hidden = self.cell(torch.cat([context, word, state.topic], 1), state.hidden)  # (8)
        return state._replace(hidden=hidden)

    def logits(self, hidden: Tensor) -> Tensor:
        logits: Tensor = self.output(self.dropout(hidden))  # (9)
        return logits

    def for_sampling(self, logits: Tensor, allowed: Tensor) -> Tensor:
        """Return the logits that words are sampled from."""
        return (logits / self.temperature).masked_fill(~allowed, -torch.inf)


class ConditioningEmbedding(nn.Module):
    """Embeds what the report is to say, and what it has said. The paper has no such input."""

    def __init__(self, hidden: int, actions: int, findings: int) -> None:
        super().__init__()
        self.wanted = nn.Linear(findings, hidden, bias=False)
        self.remaining = nn.Linear(findings, hidden, bias=False)
        # Row 0 starts a report, so that templates can be added at the end.
        self.last_action = nn.Embedding(1 + actions, hidden)
        nn.init.normal_(self.wanted.weight, std=0.3)
        nn.init.normal_(self.remaining.weight, std=0.7)
        nn.init.normal_(self.last_action.weight, std=0.7)


class SentenceChoice(NamedTuple):
    """The agent's outputs for one sentence."""

    state: SentenceState
    stop: Tensor  # (B,) logits
    actions: Tensor  # (B, A) logits
    topic: Tensor  # (B, D), for the generator


class HrgrAgent(nn.Module):
    """The sentence decoder, the retrieval policy and the generator, together."""

    def __init__(self, settings: AgentSettings, templates: int, words: int, findings: int) -> None:
        super().__init__()
        self.settings = settings
        size, actions = settings.hidden, 1 + templates
        self.image_encoder = image_encoder(size, settings.dropout)
        self.locations = nn.Parameter(0.1 * torch.randn(settings.grid**2, size))
        self.conditioning = (
            ConditioningEmbedding(size, actions, findings) if settings.conditioned else None
        )
        self.sentence_decoder = SentenceDecoder(settings)
        self.policy = nn.Linear(size, actions)
        self.generator = WordGenerator(settings, words)

    def start(self, maps: Tensor) -> SentenceState:
        """Return the first state for `maps`, (B, L, 256), which come from `study_maps`."""
        return self.sentence_decoder.start(self.image_encoder(maps) + self.locations)

    def forward(
        self, state: SentenceState, last_action: Tensor, wanted: Tensor, remaining: Tensor
    ) -> SentenceChoice:
        """Score the choices for the next sentence.

        `last_action` (B,) is -1 at the start; `wanted` and `remaining` are (B, F).
        """
        if self.conditioning is None:
            state, topic, stop = self.sentence_decoder(state, state.image.mean(1))
            return SentenceChoice(state, stop, self.policy(topic), topic)  # (5)
        to_say = self.conditioning.remaining(remaining)
        cue = to_say + self.conditioning.wanted(wanted)
        cue = cue + self.conditioning.last_action(last_action + 1)
        state, topic, stop = self.sentence_decoder(state, cue)
        return SentenceChoice(state, stop, self.policy(topic), topic + to_say)
