"""Training and decoding for a captioner, with the agent's data, sizes and schedule."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from benchmarks.captioners.networks import Captioner
from hrgr_core.model.action_space import BOUNDARY, UNKNOWN, Vocabulary
from hrgr_core.model.settings import Settings
from hrgr_core.nlp.languages import language
from hrgr_core.progress import OnProgress
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.training.agent_training import ReportedStudy
from hrgr_core.training.cross_entropy import minimise, teachable_sentences

_FULL_STOP = "."
_PADDING = -100


def captioner_drafts(
    kind: type[Captioner],
    train: Sequence[ReportedStudy],
    val: Sequence[ReportedStudy],
    test: Sequence[ReportedStudy],
    settings: Settings,
    checkpoint_path: Path,
    on_progress: OnProgress,
) -> list[str]:
    tongue, shape = language(settings.language), settings.agent
    no_templates = TemplateLibrary([], tongue)

    def tokens(study: ReportedStudy) -> list[str]:
        sentences = [
            s for s in teachable_sentences(study.report, no_templates, shape) if isinstance(s, str)
        ]
        kept = (tongue.tokenise(sentence) for sentence in sentences[: shape.max_sentences])
        return [token for sentence in kept for token in (*sentence, _FULL_STOP)]

    vocabulary = Vocabulary.from_sentences(map(tokens, train), shape.min_word_frequency)
    torch.manual_seed(settings.seed)
    network = kind(len(vocabulary), shape.hidden, shape.dropout)

    def pairs(studies: Sequence[ReportedStudy]) -> list[tuple[Tensor, Tensor]]:
        return [(s.maps, torch.tensor(vocabulary.encode(t))) for s in studies if (t := tokens(s))]

    def loss(batch: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        words = pad_sequence([words for _, words in batch], True, _PADDING)
        previous = functional.pad(words.clamp(min=0), (1, -1), value=BOUNDARY)
        outputs = network(torch.stack([maps for maps, _ in batch]), previous)
        present = words != _PADDING
        logits = network.output(outputs[present])
        return functional.cross_entropy(logits, words[present], reduction="sum")

    minimise(
        network,
        loss,
        pairs(train),
        pairs(val),
        settings.cross_entropy,
        seed=settings.seed,
        checkpoint_path=checkpoint_path,
        on_progress=on_progress,
    )
    limit = shape.max_sentences * (shape.max_tokens + 1)
    drafts = []
    for ids in _greedy(network, torch.stack([study.maps for study in test]), limit):
        runs = groupby(vocabulary.decode(ids), key=lambda token: token == _FULL_STOP)
        sentences = [tongue.detokenise(list(run)) for is_stop, run in runs if not is_stop]
        drafts.append(tongue.join(sentences[: shape.max_sentences]))
    return drafts


@torch.no_grad()
def _greedy(network: Captioner, maps: Tensor, limit: int) -> list[list[int]]:
    state = network.start(network.image(maps))
    word, words = torch.full((len(maps),), BOUNDARY), []
    for _ in range(limit):
        state, output = network.step(state, network.embedding(word))
        logits = network.output(output)
        logits[:, UNKNOWN] = -torch.inf
        word = logits.argmax(1)
        words.append(word)
    rows = torch.stack([*words, torch.full_like(word, BOUNDARY)], 1).tolist()
    return [row[: row.index(BOUNDARY)] for row in rows]
