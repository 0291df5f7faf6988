"""True reports as the decisions that the agent should have made."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from torch import Tensor

from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import GENERATE
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.settings import AgentSettings
from hrgr_core.model.trajectory import Action, Trajectory
from hrgr_core.nlp.languages import language_of
from hrgr_core.templates.library import Template, TemplateLibrary


@dataclass(frozen=True)
class AgentExample:
    maps: Tensor
    """(locations, 256)."""
    report: str
    """As its author wrote it, which is what rewards and scores compare with."""
    demonstration: Trajectory
    conditioning: Conditioning
    """As in use: from the classifier, not from the report."""


@dataclass(frozen=True)
class Unteachable:
    """A sentence of its author's own, whose findings can be learned but whose words cannot."""

    findings: frozenset[str]


def teachable_sentences(
    report: str, library: TemplateLibrary, settings: AgentSettings
) -> Iterator[Template | str | Unteachable]:
    """The report without what no draft may hold: redactions, comparisons, overlong sentences."""
    language = library.language
    for written in library.units(report):
        sentence = language.without_comparison(written)
        reading = language.read(sentence)
        fit = reading.meaning and not (reading.redacted or reading.compares)
        template = library.match(sentence) if fit else None
        if template and (live := library.resolve(template.id)) and not live.manual:
            yield live
        elif (
            fit
            and len(language.tokens(sentence)) <= settings.max_tokens
            # In use, a conditioned agent's sentence on anything else would be refused.
            and (reading.stated or reading.is_normal or not settings.conditioned)
        ):
            yield sentence
        elif reading.stated:
            yield Unteachable(reading.stated)


def generator_lessons(
    reports: Iterable[str], library: TemplateLibrary, settings: AgentSettings
) -> list[list[str]]:
    """The tokens of each sentence that is no template, and has no word of another language."""
    language = library.language
    taught = (s for report in reports for s in teachable_sentences(report, library, settings))
    sentences = (language.tokens(sentence) for sentence in taught if isinstance(sentence, str))
    return [
        tokens
        for tokens in sentences
        if all(language_of(token, language) is language for token in tokens)
    ]


def demonstrate(report: str, action_space: ActionSpace, settings: AgentSettings) -> Trajectory:
    language = action_space.language
    sentences = list(dict.fromkeys(teachable_sentences(report, action_space.library, settings)))
    steps: list[tuple[Action, frozenset[str]]] = []
    for sentence in sentences[: settings.max_sentences]:
        if isinstance(sentence, Unteachable):
            steps.append((Action(GENERATE, "", frozenset()), sentence.findings))
            continue
        if isinstance(sentence, Template):
            action = Action(action_space.action_of[sentence.id], sentence.text, frozenset())
        else:
            words = action_space.vocabulary.encode(language.tokens(sentence))
            action = Action(GENERATE, sentence, frozenset(), words)
        steps.append((action, language.read(action.text).stated))
    remaining = frozenset[str]().union(*(stated for _, stated in steps))
    trajectory = Trajectory(remaining, chose_to_stop=len(steps) == len(sentences))
    for action, stated in steps:
        trajectory.actions.append(replace(action, remaining=remaining))
        remaining -= stated
    return trajectory
