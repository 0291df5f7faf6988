"""Decoding: the agent writes a batch of reports a sentence at a time (Algorithm 1, lines 3-13).

A report is a trajectory of decisions. True reports and sampled ones take the same form, so
cross-entropy and REINFORCE share one pass, `log_probabilities`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from hrgr_core.model.action_space import BOUNDARY, CONTEXT, ActionSpace, Vocabulary
from hrgr_core.model.agent import GENERATE, HrgrAgent
from hrgr_core.model.conditioning import Conditioning, ReportSoFar
from hrgr_core.model.devices import to_device
from hrgr_core.model.places import has_fixed_place

Words = tuple[int, ...]
"""A sentence's word ids, with the closing boundary unless the sentence was cut off."""
# Ranked by plain likelihood, the shortest sentences would always win.
_LENGTH_EXPONENT = 0.5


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
    """A report as the decisions that wrote it."""

    wanted: frozenset[str] | None
    actions: list[Action] = field(default_factory=list)
    chose_to_stop: bool = True
    """False where a limit ended the report, which is no decision of the agent's."""


class LogProbabilities(NamedTuple):
    """The agent's log-probabilities of some trajectories."""

    decisions: Tensor
    """(reports, sentences + 1): of going on and of the action, then of stopping; 0 as padding."""
    words: Tensor
    """(generated sentences, words), in the order of the reports and their actions; 0 as padding."""


def log_probabilities(
    agent: HrgrAgent, action_space: ActionSpace, maps: Tensor, trajectories: Sequence[Trajectory]
) -> LogProbabilities:
    """Score the trajectories' decisions and words under the agent, with gradients.

    Here and in `write_reports`, `maps` may be on the CPU, where a large site's are kept.
    """
    maps = to_device(maps, agent.locations.device)
    steps = 1 + max(len(t.actions) for t in trajectories)
    blank = Action(GENERATE, "", frozenset(), could_stop=False)
    table = [[*t.actions, *[blank] * (steps - len(t.actions))] for t in trajectories]
    anything = (True,) * action_space.actions

    def tensor(values: Sequence[object]) -> Tensor:
        return to_device(values, maps.device)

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
    last_actions = functional.pad(actions, (1, 0), value=-1)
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
    rows, columns = tensor([reports, sentences])
    topics = torch.stack([choice.topic for choice in choices], 1)[rows, columns]
    words = _word_log_probabilities(
        agent, action_space.vocabulary, state.image[rows], topics, taken
    )
    return LogProbabilities(decisions, words)


def _word_log_probabilities(
    agent: HrgrAgent, vocabulary: Vocabulary, image: Tensor, topics: Tensor, taken: Sequence[Action]
) -> Tensor:
    longest = max(len(action.words) for action in taken)
    padded = [[*action.words, *[-1] * (longest - len(action.words))] for action in taken]
    words = to_device(padded, image.device)
    is_word, words = words >= 0, words.clamp(min=BOUNDARY)
    previous = functional.pad(words, (1, 0), value=BOUNDARY)
    state, hidden = agent.generator.start(image, topics), []
    for position in range(longest):
        state = agent.generator(state, previous[:, position])
        hidden.append(state.hidden)
    logits = agent.generator.logits(torch.stack(hidden, 1))
    if any(sampled := [action.allowed is not None for action in taken]):
        were_sampled = to_device(sampled, image.device)[:, None, None]
        contexts = functional.pad(words, (CONTEXT, 0), value=BOUNDARY)[:, :-1].unfold(1, CONTEXT, 1)
        allowed = vocabulary.may_follow(contexts) | ~is_word[..., None]
        logits = torch.where(were_sampled, agent.generator.for_sampling(logits, allowed), logits)
    return logits.log_softmax(2).gather(2, words[..., None])[..., 0] * is_word


def sample_sentences(
    agent: HrgrAgent, vocabulary: Vocabulary, image: Tensor, topic: Tensor
) -> list[list[Words]]:
    """Sample one candidate sentence for each topic."""
    generator = agent.generator
    state = generator.start(image, topic)
    words = torch.full((len(topic), CONTEXT), BOUNDARY, device=topic.device)
    for _ in range(agent.settings.max_tokens + 1):
        state = generator(state, words[:, -1])
        allowed = vocabulary.may_follow(words[:, -CONTEXT:])
        logits = generator.for_sampling(generator.logits(state.hidden), allowed)
        words = torch.cat([words, logits.softmax(1).multinomial(1)], 1)
        if _ended(words).all():
            break
    return [[_until_boundary(row)] for row in words[:, CONTEXT:].tolist()]


def beam_search(
    agent: HrgrAgent, vocabulary: Vocabulary, image: Tensor, topic: Tensor
) -> list[list[Words]]:
    """Return each topic's likeliest sentences, the best first.

    A beam width of 1 is the paper's greedy search (equation 10).
    """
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
        gains = generator.logits(state.hidden).log_softmax(1).masked_fill(~allowed, -torch.inf)
        gains = torch.where(_ended(words)[:, None], stay_ended, gains)
        scores, best = (scores.view(-1, 1) + gains).view(len(topic), -1).topk(width)
        beams = (first_beams + best // len(vocabulary)).flatten()
        words = torch.cat([words[beams], (best % len(vocabulary)).view(-1, 1)], 1)
        state = state._replace(hidden=state.hidden[beams])
        if _ended(words).all():
            break
    rows = words[:, CONTEXT:].view(len(topic), width, -1).tolist()
    return [_ranked(*pair) for pair in zip(rows, scores.tolist(), strict=True)]


def _ranked(rows: list[list[int]], scores: list[float]) -> list[Words]:
    found = {_until_boundary(r): s for r, s in zip(rows, scores, strict=True) if s > -torch.inf}
    return sorted(found, key=lambda words: -found[words] / len(words) ** _LENGTH_EXPONENT)


def _ended(words: Tensor) -> Tensor:
    return (words[:, CONTEXT:] == BOUNDARY).any(1)


def _until_boundary(row: list[int]) -> Words:
    return tuple(row[: row.index(BOUNDARY) + 1] if BOUNDARY in row else row)


class _PartialReport:
    """One report of the batch while it is being written."""

    def __init__(
        self, conditioning: Conditioning, action_space: ActionSpace, limit: int, generates: bool
    ) -> None:
        self.trajectory = Trajectory(conditioning.wanted)
        self.said = ReportSoFar(conditioning)
        self.finished = False
        self._action_space = action_space
        self._limit = limit
        self._generates = generates

    def options(
        self, has_said_enough: bool, preferences: Sequence[float] = ()
    ) -> tuple[tuple[bool, ...], bool]:
        """Return the allowed actions, and whether it may stop. With no action, the report ends.

        `preferences` are the actions' probabilities, for an agent whose generator has no words.
        Where it would generate, a template describes the finding; otherwise it would pad the draft
        with normal sentences.
        """
        taken, remaining = self.trajectory.actions, self.said.remaining
        parses = self._action_space.parses
        fitting = {action for action, parsed in parses.items() if self.said.admits(parsed)}
        fitting -= self._action_space.with_fixed_places
        describing = {action for action in fitting if parses[action].stated & remaining}
        refused = bool(taken) and not taken[-1].text
        lacks_words = bool(preferences) and all(
            preferences[GENERATE] > preferences[each] for each in fitting
        )
        must_describe = refused or has_said_enough or lacks_words
        if len(taken) >= self._limit or (describing and must_describe):
            fitting = describing
        elif self._generates and not (refused and fitting):  # It would only try the same again.
            fitting.add(GENERATE)
        if not fitting:
            self.finished, self.trajectory.chose_to_stop = True, False
        allowed = tuple(action in fitting for action in range(self._action_space.actions))
        return allowed, any(each.text for each in taken) and not remaining

    def first_acceptable(self, candidates: Sequence[Words]) -> tuple[str, Words]:
        """Return the first candidate that the rules accept. The text is empty if none is."""
        judged = ((self._accepted(words), words) for words in candidates)
        return next((pair for pair in judged if pair[0]), ("", candidates[0]))

    def _accepted(self, words: Words) -> str:
        """Return the sentence, unless it is cut off, stutters, is a template or breaks a rule."""
        language, library = self._action_space.language, self._action_space.library
        pairs = list(pairwise(words))
        stutters = len(set(pairs)) < len(pairs) or any(a == b for a, b in pairs)
        if len(words) < 2 or words[-1] != BOUNDARY or stutters:
            return ""
        text = language.detokenise(self._action_space.vocabulary.decode(words))
        # What a template says comes in the template's wording, or, once retired, not at all.
        if template := library.match(text):
            live = library.resolve(template.id)
            if live is None or live.id in self._action_space.action_of:
                return ""
        is_fit = self.said.admits_generated(language.parse(text))
        return text if is_fit and not has_fixed_place(text, language) else ""

    def add(self, action: Action) -> None:
        self.trajectory.actions.append(action)
        if action.index != GENERATE:
            self.said.add(self._action_space.parses[action.index])
        elif action.text:
            self.said.add(self._action_space.language.parse(action.text))


def _has_words(agent: HrgrAgent, action_space: ActionSpace) -> bool:
    """Return whether the generator has learned sentences in the library's language."""
    vocabulary = action_space.vocabulary
    learned = vocabulary.runs if agent.settings.known_runs_only else vocabulary.words
    return bool(learned) and not action_space.is_foreign


@torch.no_grad()
def write_reports(
    agent: HrgrAgent,
    action_space: ActionSpace,
    maps: Tensor,
    conditionings: Sequence[Conditioning],
    *,
    sample: bool = False,
    generates: bool = True,
) -> list[Trajectory]:
    """Write a report for each study, by the likeliest allowed choices or else by `sample`."""
    maps = to_device(maps, agent.locations.device)
    is_wordless = generates and not _has_words(agent, action_space)
    device, generates = maps.device, generates and not is_wordless
    reports = [
        _PartialReport(b, action_space, agent.settings.max_sentences, generates)
        for b in conditionings
    ]
    wanted = to_device([action_space.indicator(b.wanted) for b in conditionings], device)
    pooled_into = to_device(action_space.pooled_into, device)
    closed = ((False,) * action_space.actions, False)
    state, actions = agent.start(maps), torch.full((len(conditionings),), -1, device=device)
    while not all(report.finished for report in reports):
        remaining = [action_space.indicator(report.said.remaining) for report in reports]
        choice = agent(state, actions, wanted, to_device(remaining, device))
        state = choice.state
        threshold = torch.rand_like(choice.stop) if sample else 0.5
        stops = (choice.stop.sigmoid() >= threshold).tolist()
        learned = choice.actions.float().softmax(1)
        pooled = torch.zeros_like(learned).index_add(1, pooled_into, learned)
        rankings = [[]] * len(reports) if sample else pooled.tolist()
        preferences = rankings if is_wordless else [[]] * len(reports)
        # A rollout is scored by its decisions, so a stop that was not open must not steer it.
        options = [
            closed if report.finished else report.options(stop and not sample, preferred)
            for report, stop, preferred in zip(reports, stops, preferences, strict=True)
        ]

        allowed = to_device([mask for mask, _ in options], device)
        probabilities = (pooled + 1e-30) * allowed + ~allowed.any(1, keepdim=True)
        probabilities /= probabilities.sum(1, keepdim=True)
        actions = probabilities.multinomial(1)[:, 0] if sample else probabilities.argmax(1)  # (6)
        for report, stop, (_, could_stop) in zip(reports, stops, options, strict=True):
            report.finished |= stop and could_stop

        chosen = actions.tolist()
        going_on = [row for row, report in enumerate(reports) if not report.finished]
        rows = [row for row in going_on if chosen[row] == GENERATE]
        candidates = {}
        if rows:
            generate, at = sample_sentences if sample else beam_search, to_device(rows, device)
            generated = generate(agent, action_space.vocabulary, state.image[at], choice.topic[at])
            candidates = dict(zip(rows, generated, strict=True))
        for row in going_on:
            report, action = reports[row], chosen[row]
            if action == GENERATE:
                text, words = report.first_acceptable(candidates[row])
            else:
                text, words = action_space.templates[action].text, ()
            ranking = tuple(rankings[row])
            report.add(Action(action, text, report.said.remaining, words, *options[row], ranking))
    return [report.trajectory for report in reports]
