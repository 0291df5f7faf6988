"""The generator writing one sentence for each of a batch of topics."""

import torch
from torch import Tensor

from hrgr_core.ml.agent.network import HrgrAgent
from hrgr_core.ml.agent.vocabulary import BOUNDARY, CONTEXT, Vocabulary

Words = tuple[int, ...]
"""With the closing boundary, unless the sentence was cut off."""

# Ranked by plain likelihood, the shortest sentences would always win.
_LENGTH_EXPONENT = 0.5


def sample_sentences(
    agent: HrgrAgent, vocabulary: Vocabulary, image: Tensor, topic: Tensor
) -> list[list[Words]]:
    """One candidate for each topic."""
    generator = agent.generator
    state = generator.start(image, topic)
    words = torch.full((len(topic), CONTEXT), BOUNDARY, device=topic.device)
    for _ in range(agent.settings.max_tokens + 1):
        state = generator(state, words[:, -1])
        allowed = vocabulary.may_follow(words[:, -CONTEXT:])
        logits = generator.for_sampling(generator.logits(state.hidden), allowed)
        words = torch.cat([words, logits.softmax(1).multinomial(1)], 1)
        if _known_to_have_ended(words):
            break
    return [[_until_boundary(row)] for row in words[:, CONTEXT:].tolist()]


def likeliest_sentences(
    agent: HrgrAgent, vocabulary: Vocabulary, image: Tensor, topic: Tensor
) -> list[list[Words]]:
    """By beam search, the best first. A width of 1 is the paper's greedy search (equation 10)."""
    generator, width, device = agent.generator, agent.settings.beam_width, topic.device
    state = generator.start(image.repeat_interleave(width, 0), topic.repeat_interleave(width, 0))
    words = torch.full((len(topic) * width, CONTEXT), BOUNDARY, device=device)
    scores = torch.full((len(topic), width), -torch.inf, device=device)
    scores[:, 0] = 0
    first_beams = torch.arange(len(topic), device=device)[:, None] * width
    stay_ended = torch.where(
        torch.arange(len(vocabulary), device=device) == BOUNDARY, 0, -torch.inf
    )
    for _ in range(agent.settings.max_tokens + 1):
        state = generator(state, words[:, -1])
        allowed = vocabulary.may_follow(words[:, -CONTEXT:])
        rises = generator.logits(state.hidden).log_softmax(1).masked_fill(~allowed, -torch.inf)
        rises = torch.where(_ended(words)[:, None], stay_ended, rises)
        scores, best = (scores.view(-1, 1) + rises).view(len(topic), -1).topk(width)
        beams = (first_beams + best // len(vocabulary)).flatten()
        words = torch.cat([words[beams], (best % len(vocabulary)).view(-1, 1)], 1)
        state = state._replace(hidden=state.hidden[beams])
        if _known_to_have_ended(words):
            break
    rows = words[:, CONTEXT:].view(len(topic), width, -1).tolist()
    return [_ranked(*pair) for pair in zip(rows, scores.tolist(), strict=True)]


def _ranked(rows: list[list[int]], scores: list[float]) -> list[Words]:
    found = {_until_boundary(r): s for r, s in zip(rows, scores, strict=True) if s > -torch.inf}
    return sorted(found, key=lambda words: -found[words] / len(words) ** _LENGTH_EXPONENT)


def _ended(words: Tensor) -> Tensor:
    return (words[:, CONTEXT:] == BOUNDARY).any(1)


def _known_to_have_ended(words: Tensor) -> bool:
    """On a GPU, waiting for the answer would cost more than the remaining steps."""
    return words.is_cpu and bool(_ended(words).all())


def _until_boundary(row: list[int]) -> Words:
    return tuple(row[: row.index(BOUNDARY) + 1] if BOUNDARY in row else row)
