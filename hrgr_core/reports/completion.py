"""Templates that fit what is being typed."""

import heapq
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

from hrgr_core.drafts import Source
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.language import Language
from hrgr_core.reports.editing import Sentence
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.provenance import Drafts, Origin, offered_sentence, offered_wording
from hrgr_core.templates.library import Template, TemplateLibrary

# MERGED completion: Templates that fit what is being typed.
_WORD = re.compile(rf"\d+(?:\.\d+)?|[{HAN}]+|[^\W\d_{HAN}]+")
_UNSPACED = re.compile(f"[{HAN}]")
_SHOWN = 6
_WEIGHED = 40
_SHORTEST_STEM = 3


@dataclass(frozen=True)
class Completion:
    template: Template
    wording: str
    """With the fields filled that the typed words chose."""
    opposes: bool
    """It denies what the typed words state, or states what they deny."""


class Completer:
    def __init__(self, library: TemplateLibrary) -> None:
        self._library = library
        commonest_first = sorted(library.in_use, key=lambda template: -template.frequency)
        self._index = [(_spaced(template.wording), template) for template in commonest_first]
        self._shortcuts = {t.shortcut.casefold(): t for t in library.in_use if t.shortcut}

    def expansion(self, word: str) -> Template | None:
        return self._shortcuts.get(word.casefold())

    def complete(self, typed: str, chances: Mapping[str, float]) -> list[Completion]:
        """Templates with a word for each typed one, the policy's likeliest first, opposing last."""
        words = _WORD.findall(typed.casefold())
        found = self._index
        for position, word in enumerate(words, 1):
            if _UNSPACED.match(word):
                found = [entry for entry in found if _holds_run(entry, word)]
                continue
            # A short word that is finished is whole: "no" is not the start of "nodule".
            is_open = position == len(words) and typed[-1].isalnum()
            stem = f" {word}" if is_open or len(word) >= _SHORTEST_STEM else f" {word} "
            found = [entry for entry in found if stem in entry[0]]
        ranked = sorted((t for _, t in found if t.id in chances), key=lambda t: -chances[t.id])
        best = islice(chain(ranked, (t for _, t in found if t.id not in chances)), _WEIGHED)
        said = self._library.language.parse(typed)

        def opposes(template: Template) -> bool:
            reading = self._library.parse(template)
            return bool(said.stated & reading.denied or said.denied & reading.stated)

        return [
            Completion(t, _prefilled(t.wording, typed, self._library.language), opposes(t))
            for t in sorted(best, key=opposes)[:_SHOWN]
        ]


def _spaced(wording: str) -> str:
    return f" {' '.join(_WORD.findall(wording.casefold()))} "


def _holds_run(entry: tuple[str, Template], run: str) -> bool:
    """Without spaces, a character counts if it has a neighbour with it, or chooses in a field."""
    spaced, template = entry
    if not all(character in spaced for character in run):
        return False
    choices = "".join(choice for field in fields_in(template.wording) for choice in field.choices)
    pairs = [run[index : index + 2] in spaced for index in range(len(run) - 1)] or [True]
    return all(any(pairs[max(i - 1, 0) : i + 1]) or c in choices for i, c in enumerate(run))


def _is_chosen(choice: str, typed: str, language: Language) -> bool:
    if not _UNSPACED.match(choice):
        return choice.casefold() in _WORD.findall(typed.casefold())
    # By meaning: "右" chooses "右侧", and the "中" of "中等量" does not choose a lobe.
    meant = set(language.lexicon.concepts(choice))
    return bool(meant) and meant <= set(language.lexicon.concepts(typed))


def _prefilled(wording: str, typed: str, language: Language) -> str:
    """Only by a whole word that fits one field, as "le" may be the start of anything."""
    fields = fields_in(wording)
    offered = [choice.casefold() for field in fields for choice in field.choices]
    for field in reversed(fields):
        chosen = [c for c in field.choices if _is_chosen(c, typed, language)]
        if len(chosen) == 1 and offered.count(chosen[0].casefold()) == 1:
            wording = wording[: field.start] + chosen[0] + wording[field.end :]
    return wording


# MERGED swaps: What a sentence can be swapped for.
_MAX_REPLACEMENTS = 5


@dataclass(frozen=True)
class Replacement:
    wording: str
    origin: Origin
    chance: float | None = None
    is_as_drafted: bool = False


def replacements_for(
    sentence: Sentence, drafts: Drafts, library: TemplateLibrary, chances: Mapping[str, float]
) -> list[Replacement]:
    """The policy's next-best for a draft's sentence; for any other, templates on its subject."""
    found = [] if sentence.origin.sentence is None else list(_offered(sentence, drafts, library))
    if all(swap.is_as_drafted for swap in found):
        found += _on_same_subject(sentence, library, chances)
    return [swap for swap in found if swap.wording != sentence.text]


def _offered(sentence: Sentence, drafts: Drafts, library: TemplateLibrary) -> Iterator[Replacement]:
    origin = sentence.origin
    offered = offered_sentence(drafts[origin.redraft], origin)
    first = replace(origin, source=offered.source, template=offered.template, alternative=None)
    yield Replacement(offered_wording(drafts, first), first, is_as_drafted=True)
    for index, each in enumerate(offered.alternatives):
        if library.resolve(each.template):
            other = replace(
                origin, source=Source.TEMPLATE, template=each.template, alternative=index
            )
            yield Replacement(each.text, other, each.probability)


def _on_same_subject(
    sentence: Sentence, library: TemplateLibrary, chances: Mapping[str, float]
) -> list[Replacement]:
    said = sentence.reading
    named = said.stated | said.denied
    fitting = (
        template
        for template in library.in_use
        for reading in [library.parse(template)]
        if template.id != sentence.origin.template
        and (reading.topics & said.topics or (reading.stated | reading.denied) & named)
    )
    best = heapq.nlargest(
        _MAX_REPLACEMENTS, fitting, key=lambda t: (chances.get(t.id, 0), t.frequency)
    )
    return [Replacement(t.wording, Origin(Source.USER, t.id), chances.get(t.id)) for t in best]
