"""What a sentence can be swapped for."""

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from hrgr_core.drafts import Source
from hrgr_core.editing.sentences import Sentence
from hrgr_core.provenance import Drafts, Origin, offered_sentence, offered_wording
from hrgr_core.templates.library import TemplateLibrary

_MOST = 5


@dataclass(frozen=True)
class Swap:
    wording: str
    origin: Origin
    chance: float | None = None
    is_as_drafted: bool = False


def swaps_for(
    sentence: Sentence, drafts: Drafts, library: TemplateLibrary, chances: Mapping[str, float]
) -> list[Swap]:
    """The policy's next-best for a draft's sentence; for any other, templates on its subject."""
    found = [] if sentence.origin.sentence is None else list(_offered(sentence, drafts, library))
    if all(swap.is_as_drafted for swap in found):
        found += _on_same_subject(sentence, library, chances)
    return [swap for swap in found if swap.wording != sentence.text]


def _offered(sentence: Sentence, drafts: Drafts, library: TemplateLibrary) -> Iterator[Swap]:
    origin = sentence.origin
    offered = offered_sentence(drafts[origin.redraft], origin)
    first = replace(origin, source=offered.source, template=offered.template, alternative=None)
    yield Swap(offered_wording(drafts, first), first, is_as_drafted=True)
    for index, each in enumerate(offered.alternatives):
        if library.resolve(each.template):
            other = replace(
                origin, source=Source.TEMPLATE, template=each.template, alternative=index
            )
            yield Swap(each.text, other, each.probability)


def _on_same_subject(
    sentence: Sentence, library: TemplateLibrary, chances: Mapping[str, float]
) -> list[Swap]:
    said = sentence.reading
    named = said.stated | said.denied
    fitting = (
        template
        for template in library.in_use
        for reading in [library.reading(template)]
        if template.id != sentence.origin.template
        and (reading.topics & said.topics or (reading.stated | reading.denied) & named)
    )
    best = heapq.nlargest(_MOST, fitting, key=lambda t: (chances.get(t.id, 0), t.frequency))
    return [Swap(t.wording, Origin(Source.USER, t.id), chances.get(t.id)) for t in best]
