"""True reports as the decisions that the agent should have made."""

from collections.abc import Iterator
from dataclasses import dataclass

from torch import Tensor

from hrgr_core.ml.agent.moves import Move, Trajectory
from hrgr_core.ml.agent.network import GENERATE
from hrgr_core.ml.agent.repertoire import Repertoire
from hrgr_core.ml.agent.rules import Brief
from hrgr_core.ml.settings import AgentSettings
from hrgr_core.templates.library import Template, TemplateLibrary


@dataclass(frozen=True)
class Example:
    maps: Tensor
    """(locations, 256)."""
    report: str
    """As its author wrote it, which is what rewards and scores compare with."""
    demonstration: Trajectory
    brief: Brief
    """As in use: from the classifier, not from the report."""


def teachable_sentences(
    report: str, library: TemplateLibrary, settings: AgentSettings
) -> Iterator[Template | str]:
    """The report without what no draft may hold: redactions, comparisons, overlong sentences.

    Where such a sentence states findings, their templates take its place.
    """
    language = library.language
    for written in language.sentences(report):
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
        else:
            yield from filter(None, map(library.describing, sorted(reading.stated)))


def demonstrate(report: str, repertoire: Repertoire, settings: AgentSettings) -> Trajectory:
    language = repertoire.language
    sentences = list(dict.fromkeys(teachable_sentences(report, repertoire.library, settings)))
    texts = [each.text if isinstance(each, Template) else each for each in sentences]
    texts = texts[: settings.max_sentences]
    remaining = frozenset[str]().union(*(language.read(text).stated for text in texts))
    trajectory = Trajectory(remaining, chose_to_stop=len(texts) == len(sentences))
    for sentence, text in zip(sentences, texts, strict=False):
        if isinstance(sentence, Template):
            move = Move(repertoire.action_of[sentence.id], text, remaining)
        else:
            words = repertoire.vocabulary.encode(language.tokens(text))
            move = Move(GENERATE, text, remaining, words)
        trajectory.moves.append(move)
        remaining -= language.read(text).stated
    return trajectory
