"""A report as the decisions that write it, and their probabilities under the agent.

True reports and sampled ones take the same form, so cross-entropy and REINFORCE share one pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from hrgr_core.model.action_space import BOUNDARY, CONTEXT, ActionSpace, Vocabulary
from hrgr_core.model.agent import GENERATE, HrgrAgent


@dataclass(frozen=True)
class Action:
    """The decision that wrote one sentence."""

    index: int
    """In the action space: 0 generates, and any other retrieves a template."""
    text: str
    """Empty where the rules refused what the generator wrote."""
    remaining: frozenset[str]
    """The findings that were still to be described before it."""
    words: tuple[int, ...] = ()
    """What the generator wrote, with the closing boundary."""
    allowed: tuple[bool, ...] | None = None
    """The actions that the rules left open; None for all."""
    could_stop: bool = True
    probabilities: tuple[float, ...] = ()
    """Of every action, before the rules closed any; only where none was sampled."""


@dataclass
class Trajectory:
    wanted: frozenset[str] | None
    actions: list[Action] = field(default_factory=list)
    chose_to_stop: bool = True
    """False where a limit ended the report, which is no decision of the agent's."""


class LogProbabilities(NamedTuple):
    decisions: Tensor
    """(reports, sentences + 1): of going on and of the action, then of stopping; 0 as padding."""
    words: Tensor
    """(generated sentences, words), in the order of the reports and their actions; 0 as padding."""


def log_probabilities(
    agent: HrgrAgent, action_space: ActionSpace, maps: Tensor, trajectories: Sequence[Trajectory]
) -> LogProbabilities:
    steps = 1 + max(len(t.actions) for t in trajectories)
    blank = Action(GENERATE, "", frozenset(), could_stop=False)
    table = [[*t.actions, *[blank] * (steps - len(t.actions))] for t in trajectories]
    anything = (True,) * action_space.actions

    def tensor(values: Sequence[object]) -> Tensor:
        return torch.tensor(values, device=maps.device)

    actions = tensor([[action.index for action in row] for row in table])
    wanted = tensor([action_space.indicator(t.wanted) for t in trajectories])
    remaining = tensor(
        [[action_space.indicator(action.remaining) for action in row] for row in table]
    )
    allowed = tensor([[action.allowed or anything for action in row] for row in table])
    could_stop = tensor([[action.could_stop for action in row] for row in table])
    lengths = tensor([len(t.actions) for t in trajectories])[:, None]
    position = torch.arange(steps, device=maps.device)
    stops = (position == lengths) & tensor([t.chose_to_stop for t in trajectories])[:, None]

    state, choices = agent.start(maps), []
    last_actions = functional.pad(actions, (1, -1), value=-1)
    for step in range(steps):
        choices.append(agent(state, last_actions[:, step], wanted, remaining[:, step]))
        state = choices[-1].state
    stop = torch.stack([choice.stop for choice in choices], 1)
    logits = torch.stack([choice.actions for choice in choices], 1)
    of_actions = logits.masked_fill(~allowed, -torch.inf).log_softmax(2)
    decisions = (
        of_actions.gather(2, actions[..., None])[..., 0] * (position < lengths)
        + functional.logsigmoid(-stop) * could_stop
        + functional.logsigmoid(stop) * stops
    )

    generated = [(r, s, m) for r, row in enumerate(table) for s, m in enumerate(row) if m.words]
    if not generated:
        return LogProbabilities(decisions, maps.new_zeros(0, 0))
    reports, sentences, taken = zip(*generated, strict=True)
    topics = torch.stack([choice.topic for choice in choices], 1)[reports, sentences]
    words = _of_words(agent, action_space.vocabulary, state.image[list(reports)], topics, taken)
    return LogProbabilities(decisions, words)


def _of_words(
    agent: HrgrAgent, vocabulary: Vocabulary, image: Tensor, topics: Tensor, taken: Sequence[Action]
) -> Tensor:
    longest = max(len(action.words) for action in taken)
    padded = [[*action.words, *[-1] * (longest - len(action.words))] for action in taken]
    words = torch.tensor(padded, device=image.device)
    is_word, words = words >= 0, words.clamp(min=BOUNDARY)
    previous = functional.pad(words, (1, -1), value=BOUNDARY)
    state, hidden = agent.generator.start(image, topics), []
    for position in range(longest):
        state = agent.generator(state, previous[:, position])
        hidden.append(state.hidden)
    logits = agent.generator.logits(torch.stack(hidden, 1))
    if any(sampled := [action.allowed is not None for action in taken]):
        were_sampled = torch.tensor(sampled, device=image.device)[:, None, None]
        contexts = functional.pad(words, (CONTEXT, -1), value=BOUNDARY).unfold(1, CONTEXT, 1)
        allowed = vocabulary.may_follow(contexts) | ~is_word[..., None]
        logits = torch.where(were_sampled, agent.generator.for_sampling(logits, allowed), logits)
    return logits.log_softmax(2).gather(2, words[..., None])[..., 0] * is_word
