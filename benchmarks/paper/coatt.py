"""CoAtt: Jing, Xie and Xing, "On the Automatic Generation of Medical Imaging Reports", 2018.

It predicts a study's tags, attends both to the image and to the likeliest tags, and writes with one
LSTM for the sentences' topics and another for their words.

Shapes: B reports, S sentences, L image locations, M tags, D the hidden size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from benchmarks.paper.captioners import Baseline, Lesson, Sentences, until
from hrgr_core.model.action_space import BOUNDARY
from hrgr_core.model.agent import Attention
from hrgr_core.model.image_model import MAP_CHANNELS
from hrgr_core.model.settings import AgentSettings

_ATTENDED_TAGS = 10
_PADDING = -100


class Outline(NamedTuple):
    """What the sentence LSTM makes of some studies."""

    topics: Tensor
    """(B, S, D)"""
    stops: Tensor
    """(B, S): the logit that a sentence is the report's last."""
    tag_logits: Tensor


class CoAtt(Baseline):
    """The hierarchical LSTM with co-attention.

    Unlike the original, it has frozen features, takes its tags from the coders' terms, and has no
    penalty on uneven attention.
    """

    def __init__(self, settings: AgentSettings, words: int, tags: int) -> None:
        super().__init__(settings, words, tags)
        size = settings.hidden
        self.tagger = nn.Linear(MAP_CHANNELS, tags)
        self.tag_embedding = nn.Embedding(tags, size)
        self.visual, self.semantic = Attention(size, size), Attention(size, size)
        self.joint = nn.Linear(2 * size, size)
        self.sentence_cell = nn.LSTMCell(size, size)
        self.topic = nn.Sequential(nn.Linear(2 * size, size), nn.Tanh())
        self.stop = nn.Sequential(nn.Linear(2 * size, size), nn.Tanh(), nn.Linear(size, 1))
        self.word_lstm = nn.LSTM(size, size, batch_first=True)

    def outline(self, maps: Tensor, sentences: int) -> Outline:
        """Return the topics of so many sentences for each study."""
        image, tag_logits = self.image(maps), self.tagger(maps.mean(1))
        likeliest = tag_logits.topk(min(_ATTENDED_TAGS, tag_logits.shape[1])).indices
        tags = self.tag_embedding(likeliest)
        image_keys, tag_keys = self.visual.keys(image), self.semantic.keys(tags)
        hidden = memory = torch.zeros_like(image[:, 0])
        topics, stops = [], []
        for _ in range(sentences):
            attended = self.visual(image, image_keys, hidden), self.semantic(tags, tag_keys, hidden)
            context, before = self.joint(torch.cat(attended, 1)), hidden
            hidden, memory = self.sentence_cell(context, (before, memory))
            topics.append(self.topic(torch.cat([hidden, context], 1)))
            stops.append(self.stop(torch.cat([before, hidden], 1)))
        return Outline(torch.stack(topics, 1), torch.cat(stops, 1), tag_logits)

    def loss(self, batch: Sequence[Lesson]) -> Tensor:
        counts = torch.tensor([[len(lesson.sentences)] for lesson in batch])
        outline = self.outline(torch.stack([lesson.maps for lesson in batch]), int(counts.max()))
        numbers = torch.arange(1, outline.stops.shape[1] + 1)
        is_written, is_last = numbers <= counts, (numbers == counts).float()
        of_stops = functional.binary_cross_entropy_with_logits(
            outline.stops[is_written], is_last[is_written], reduction="sum"
        )
        tags = functional.normalize(torch.stack([lesson.tags for lesson in batch]).float(), p=1)
        of_tags = functional.cross_entropy(outline.tag_logits, tags, reduction="sum")

        sentences = [torch.tensor([*each, BOUNDARY]) for b in batch for each in b.sentences]
        words = pad_sequence(sentences, True, _PADDING)
        previous = functional.pad(words.clamp(min=0), (1, -1), value=BOUNDARY)
        # The word LSTM is given the topic first, and then the start of the sentence.
        inputs = torch.cat([outline.topics[is_written][:, None], self.embedding(previous)], 1)
        outputs, is_word = self.word_lstm(inputs)[0][:, 1:], words != _PADDING
        logits = self.output(outputs[is_word])
        return (
            of_tags + of_stops + functional.cross_entropy(logits, words[is_word], reduction="sum")
        )

    def write(self, maps: Tensor) -> list[Sentences]:
        outline = self.outline(maps, self.settings.max_sentences)
        topics = outline.topics.flatten(0, 1)
        state, words = self.word_lstm(topics[:, None])[1], [torch.full((len(topics),), BOUNDARY)]
        for _ in range(self.settings.max_tokens):
            output, state = self.word_lstm(self.embedding(words[-1])[:, None], state)
            words.append(self.likeliest_word(output[:, 0]))
        reports = torch.stack(words[1:], 1).unflatten(0, outline.stops.shape).tolist()
        return [
            [until(sentence, BOUNDARY) for sentence in report[: len(until(stops, True)) + 1]]
            for report, stops in zip(reports, (outline.stops > 0).tolist(), strict=True)
        ]
