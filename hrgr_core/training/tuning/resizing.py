"""A copy of an agent with room for new templates and words, that knows all that it knew."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from hrgr_core.model.action_space import ActionSpace, Vocabulary
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.settings import AgentSettings, Settings, for_language
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.training.cross_entropy import generator_sentences

_MOST_SENTENCES = 18
_NEWCOMER_HANDICAP = 3.0
_BY_WORD = ("generator.embedding", "generator.output")


def resized_settings(settings: Settings, parent: ActionSpace, reports: Sequence[str]) -> Settings:
    if parent.is_foreign:
        settings = for_language(settings, parent.language.code)
    lengths = sorted(len(parent.library.units(report)) for report in reports) or [0]
    longest = min(lengths[len(lengths) * 9 // 10], _MOST_SENTENCES)
    shape = replace(
        settings.agent,
        # The order of the sentences is now the site's own, which the agent learns.
        by_anatomy=False,
        max_sentences=max(settings.agent.max_sentences, longest),
        # One site's reports are too few to teach a new language's grammar.
        known_runs_only=settings.agent.known_runs_only or parent.is_foreign,
    )
    return replace(settings, agent=shape)


def resized_action_space(
    parent: ActionSpace, library: TemplateLibrary, reports: Sequence[str], settings: AgentSettings
) -> ActionSpace:
    """Whatever is new comes last, so that every old output keeps its meaning.

    In another language than the parent's, none of its words is kept.
    """
    # A template that others were merged into is chosen through their outputs.
    known = parent.with_library(library)
    new_ids = [t.id for t in library.retrievable if t.id not in known.action_of]
    generated = generator_sentences(reports, library, settings)
    old = Vocabulary(()) if known.is_foreign else parent.vocabulary
    seen = Vocabulary.from_sentences(generated, settings.min_word_frequency).words
    vocabulary = Vocabulary(tuple(Counter((*old.words, *seen))))
    if old.runs or settings.known_runs_only:
        runs = {*old.runs, *vocabulary.with_runs(generated).runs}
        vocabulary = replace(vocabulary, runs=tuple(sorted(runs)))
    return ActionSpace([*parent.template_ids, *new_ids], vocabulary, parent.findings, library)


@torch.no_grad()
def resized_agent(
    parent: HrgrAgent, before: ActionSpace, after: ActionSpace, settings: AgentSettings
) -> HrgrAgent:
    """A new template starts as a less likely twin of the old one that is closest in topic."""
    device = parent.locations.device
    agent = HrgrAgent(settings, len(after.template_ids), len(after.vocabulary), len(after.findings))
    weights, old = agent.to(device).state_dict(), parent.state_dict()
    for name, value in old.items():
        if not (before.is_foreign and name.startswith(_BY_WORD)):
            weights[name][: len(value)] = value
    if not before.is_foreign:
        words, output = len(before.vocabulary), agent.generator.output
        output.weight[words:] = 0
        output.bias[words:] = old["generator.output.bias"].min() - _NEWCOMER_HANDICAP
    for action in range(before.actions, after.actions):
        twin = _closest_action(after.templates[action], after, before.actions)
        _copy_row(agent.policy.weight, twin, action)
        agent.policy.bias[action] = agent.policy.bias[twin] - _NEWCOMER_HANDICAP
        if agent.conditioning is not None:
            _copy_row(agent.conditioning.last_action.weight, twin + 1, action + 1)
    return agent.eval()


def _copy_row(matrix: Tensor, source: int, target: int) -> None:
    matrix[target] = matrix[source]


def _closest_action(template: Template, action_space: ActionSpace, old_actions: int) -> int:
    """The generator's, where no old template shares a topic."""
    reading = action_space.library.parse(template)

    def likeness(action: int) -> float:
        other = action_space.readings.get(action)
        if other is None or other.stated != reading.stated:
            return 0.0
        return len(reading.topics & other.topics) / max(len(reading.topics | other.topics), 1)

    return max(range(old_actions), key=likeness)
