"""The agent writing reports, a sentence at a time for a whole batch (Algorithm 1, lines 3-13)."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor

from hrgr_core.ml.agent.generation import Words, likeliest_sentences, sample_sentences
from hrgr_core.ml.agent.moves import Move, Trajectory
from hrgr_core.ml.agent.network import GENERATE, HrgrAgent
from hrgr_core.ml.agent.repertoire import Repertoire
from hrgr_core.ml.agent.rules import Brief, ReportSoFar
from hrgr_core.ml.agent.vocabulary import BOUNDARY


class _Report:
    """One row of the batch."""

    def __init__(self, brief: Brief, repertoire: Repertoire, limit: int, generates: bool) -> None:
        self.trajectory = Trajectory(brief.wanted)
        self.said = ReportSoFar(brief)
        self.finished = False
        self._repertoire = repertoire
        self._limit = limit
        self._generates = generates

    def options(
        self, has_said_enough: bool, wishes: Sequence[float] = ()
    ) -> tuple[tuple[bool, ...], bool]:
        """The actions that are open, and whether stopping is. With no action, the report ends.

        `wishes` are the chances of the actions, for an agent whose generator has no words. Where
        it would generate, a template describes the finding: else it pads the draft with normals.
        """
        moves, remaining = self.trajectory.moves, self.said.remaining
        readings = self._repertoire.readings
        fitting = {action for action, reading in readings.items() if self.said.admits(reading)}
        describing = {action for action in fitting if readings[action].stated & remaining}
        refused = bool(moves) and not moves[-1].text
        lacks_words = bool(wishes) and all(wishes[GENERATE] > wishes[each] for each in fitting)
        must_describe = refused or has_said_enough or lacks_words
        if len(moves) >= self._limit or (describing and must_describe):
            fitting = describing
        elif self._generates and not (refused and fitting):  # It would only try the same again.
            fitting.add(GENERATE)
        if not fitting:
            self.finished, self.trajectory.chose_to_stop = True, False
        allowed = tuple(action in fitting for action in range(self._repertoire.actions))
        return allowed, any(move.text for move in moves) and not remaining

    def first_acceptable(self, candidates: Sequence[Words]) -> tuple[str, Words]:
        """The text is empty if all are refused."""
        judged = ((self._accepted(words), words) for words in candidates)
        return next((pair for pair in judged if pair[0]), ("", candidates[0]))

    def _accepted(self, words: Words) -> str:
        """The sentence, or nothing if it is cut off, stutters, is a template, or breaks a rule."""
        language, library = self._repertoire.language, self._repertoire.library
        pairs = list(pairwise(words))
        stutters = len(set(pairs)) < len(pairs) or any(a == b for a, b in pairs)
        if len(words) < 2 or words[-1] != BOUNDARY or stutters:
            return ""
        text = language.sentence(self._repertoire.vocabulary.decode(words))
        # What a template says comes in the template's wording, or, once retired, not at all.
        if template := library.match(text):
            live = library.resolve(template.id)
            if live is None or live.id in self._repertoire.action_of:
                return ""
        return text if self.said.admits_generated(language.read(text)) else ""

    def add(self, move: Move) -> None:
        self.trajectory.moves.append(move)
        if move.action != GENERATE:
            self.said.add(self._repertoire.readings[move.action])
        elif move.text:
            self.said.add(self._repertoire.language.read(move.text))


def _has_words(agent: HrgrAgent, repertoire: Repertoire) -> bool:
    """In the library's language. Without runs to keep to, it would put them in any order."""
    vocabulary = repertoire.vocabulary
    learned = vocabulary.runs if agent.settings.known_runs_only else vocabulary.words
    return bool(learned) and not repertoire.is_foreign


@torch.no_grad()
def write_reports(
    agent: HrgrAgent,
    repertoire: Repertoire,
    maps: Tensor,
    briefs: Sequence[Brief],
    *,
    sample: bool = False,
    generates: bool = True,
) -> list[Trajectory]:
    """Takes the likeliest choice that the rules allow, or with `sample` draws among them."""
    is_mute = generates and not _has_words(agent, repertoire)
    device, generates = maps.device, generates and not is_mute
    reports = [_Report(b, repertoire, agent.settings.max_sentences, generates) for b in briefs]
    wanted = torch.tensor([repertoire.indicator(b.wanted) for b in briefs], device=device)
    pooled_into = torch.tensor(repertoire.pooled_into, device=device)
    closed = ((False,) * repertoire.actions, False)
    state, actions = agent.start(maps), torch.full((len(briefs),), -1, device=device)
    while not all(report.finished for report in reports):
        remaining = [repertoire.indicator(report.said.remaining) for report in reports]
        choice = agent(state, actions, wanted, torch.tensor(remaining, device=device))
        state = choice.state
        threshold = torch.rand_like(choice.stop) if sample else 0.5
        stops = (choice.stop.sigmoid() >= threshold).tolist()
        learned = choice.actions.float().softmax(1)
        pooled = torch.zeros_like(learned).index_add(1, pooled_into, learned)
        wishes = pooled.tolist() if is_mute and not sample else [[]] * len(reports)
        # A rollout is scored by its decisions, so a stop that was not open must not steer it.
        options = [
            closed if report.finished else report.options(stop and not sample, wished)
            for report, stop, wished in zip(reports, stops, wishes, strict=True)
        ]

        allowed = torch.tensor([mask for mask, _ in options], device=device)
        chances = (pooled + 1e-30) * allowed + ~allowed.any(1, keepdim=True)
        chances /= chances.sum(1, keepdim=True)
        actions = chances.multinomial(1)[:, 0] if sample else chances.argmax(1)  # (6)
        for report, stop, (_, could_stop) in zip(reports, stops, options, strict=True):
            report.finished |= stop and could_stop

        chosen = actions.tolist()
        going_on = [row for row, report in enumerate(reports) if not report.finished]
        rows = [row for row in going_on if chosen[row] == GENERATE]
        generate = sample_sentences if sample else likeliest_sentences
        inputs = (agent, repertoire.vocabulary, state.image[rows], choice.topic[rows])
        candidates = dict(zip(rows, generate(*inputs), strict=True)) if rows else {}
        for row in going_on:
            report, action = reports[row], chosen[row]
            if action == GENERATE:
                text, words = report.first_acceptable(candidates[row])
            else:
                text, words = repertoire.templates[action].text, ()
            ranking = () if sample else tuple(pooled[row].tolist())
            report.add(Move(action, text, report.said.remaining, words, *options[row], ranking))
    return [report.trajectory for report in reports]
