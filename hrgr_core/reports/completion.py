"""Templates to offer while writing: completions of typed words, and replacements for a sentence."""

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

_WORD = re.compile(rf"\d+(?:\.\d+)?|[{HAN}]+|[^\W\d_{HAN}]+")
_UNSPACED = re.compile(f"[{HAN}]")
_MAX_COMPLETIONS = 6
_MAX_CANDIDATES = 40
_SHORTEST_STEM = 3
_MAX_REPLACEMENTS = 5


@dataclass(frozen=True)
class Completion:
    """A template that fits what is being typed."""

    template: Template
    wording: str
    """The template's wording, with the fields filled that the typed words chose."""
    opposes: bool
    """Whether it denies what the typed words state, or states what they deny."""


class Completer:
    """An index of a library's templates, by their words and shortcuts."""

    def __init__(self, library: TemplateLibrary) -> None:
        self._library = library
        commonest_first = sorted(library.in_use, key=lambda template: -template.frequency)
        self._index = [(_spaced(template.wording), template) for template in commonest_first]
        self._shortcuts = {t.shortcut.casefold(): t for t in library.in_use if t.shortcut}

    def expansion(self, word: str) -> Template | None:
        """Return the template whose shortcut this word is, if any."""
        return self._shortcuts.get(word.casefold())

    def complete(self, typed: str, probabilities: Mapping[str, float]) -> list[Completion]:
        """Return the templates that have each typed word: likeliest first, opposing ones last."""
        words = _WORD.findall(typed.casefold())
        found = self._index
        for position, word in enumerate(words, 1):
            if _UNSPACED.match(word):
                found = [entry for entry in found if _contains_run(entry, word)]
                continue
            # A short word that is finished is whole: "no" is not the start of "nodule".
            is_open = position == len(words) and typed[-1].isalnum()
            stem = f" {word}" if is_open or len(word) >= _SHORTEST_STEM else f" {word} "
            found = [entry for entry in found if stem in entry[0]]
        ranked = sorted(
            (t for _, t in found if t.id in probabilities), key=lambda t: -probabilities[t.id]
        )
        best = islice(
            chain(ranked, (t for _, t in found if t.id not in probabilities)), _MAX_CANDIDATES
        )
        said = self._library.language.parse(typed)

        def opposes(template: Template) -> bool:
            parsed = self._library.parse(template)
            return bool(said.stated & parsed.denied or said.denied & parsed.stated)

        return [
            Completion(t, _prefilled(t.wording, typed, self._library.language), opposes(t))
            for t in sorted(best, key=opposes)[:_MAX_COMPLETIONS]
        ]


@dataclass(frozen=True)
class Replacement:
    """A sentence that can be put in place of another."""

    wording: str
    origin: Origin
    probability: float | None = None
    is_as_drafted: bool = False


def replacements_for(
    sentence: Sentence, drafts: Drafts, library: TemplateLibrary, probabilities: Mapping[str, float]
) -> list[Replacement]:
    """Return the model's alternatives to a drafted sentence, or else templates on its subject."""
    found = [] if sentence.origin.sentence is None else list(_offered(sentence, drafts, library))
    if all(swap.is_as_drafted for swap in found):
        found += _on_same_subject(sentence, library, probabilities)
    return [swap for swap in found if swap.wording != sentence.text]


def _spaced(wording: str) -> str:
    return f" {' '.join(_WORD.findall(wording.casefold()))} "


def _contains_run(entry: tuple[str, Template], run: str) -> bool:
    """Return whether each Chinese character is in the wording with a neighbour, or in a choice."""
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
    """Fill each field that a whole typed word fits alone. "le" may be the start of anything."""
    fields = fields_in(wording)
    offered = [choice.casefold() for field in fields for choice in field.choices]
    for field in reversed(fields):
        chosen = [c for c in field.choices if _is_chosen(c, typed, language)]
        if len(chosen) == 1 and offered.count(chosen[0].casefold()) == 1:
            wording = wording[: field.start] + chosen[0] + wording[field.end :]
    return wording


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
    sentence: Sentence, library: TemplateLibrary, probabilities: Mapping[str, float]
) -> list[Replacement]:
    said = sentence.parsed
    named = said.stated | said.denied
    fitting = (
        template
        for template in library.in_use
        for parsed in [library.parse(template)]
        if template.id != sentence.origin.template
        and (parsed.topics & said.topics or (parsed.stated | parsed.denied) & named)
    )
    best = heapq.nlargest(
        _MAX_REPLACEMENTS, fitting, key=lambda t: (probabilities.get(t.id, 0), t.frequency)
    )
    return [
        Replacement(t.wording, Origin(Source.USER, t.id), probabilities.get(t.id)) for t in best
    ]
