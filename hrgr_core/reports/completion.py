"""Templates to offer while writing: completions of typed words, and replacements for a sentence."""

import heapq
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

from hrgr_core.drafts import Source
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.language import Language
from hrgr_core.reports.editing import Sentence, sentences_of
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.provenance import (
    Drafts,
    Origin,
    SourcedText,
    offered_sentence,
    offered_wording,
)
from hrgr_core.templates.library import Template, TemplateLibrary

_WORD = re.compile(rf"\d+(?:\.\d+)?|[{HAN}]+|[^\W\d_{HAN}]+")
_UNSPACED = re.compile(f"[{HAN}]")
_MAX_COMPLETIONS = 6
_MAX_CANDIDATES = 40
_MAX_NAMED = 3
"""The places in the list that names may take when they are only partly typed."""
_MACRO_WORD = re.compile(r"^\s*(?:macro\s|宏)\s*", re.IGNORECASE)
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
        # A macro has so many words that it would fit anything typed, so its name stands for it.
        self._index = [
            (_spaced(t.wording), t) for t in commonest_first if not (t.is_macro and t.shortcut)
        ]
        names = ((_spaced(t.shortcut), t) for t in library.in_use if t.has_name)
        self._names = sorted(names, key=lambda entry: entry[0])
        self._shortcuts = {
            t.shortcut.casefold(): t for t in library.in_use if t.shortcut and not t.has_name
        }

    def expansion(self, word: str) -> Template | None:
        """Return the template whose shortcut this word is, if any."""
        return self._shortcuts.get(word.casefold())

    def complete(self, typed: str, probabilities: Mapping[str, float]) -> list[Completion]:
        """Return the templates that have each typed word: likeliest first, opposing ones last.

        One whose whole name was typed comes first. After the word "macro" only names are searched.
        """
        name = _MACRO_WORD.sub("", typed)
        named = _having_words(self._names, name)
        exact = [t for t in named if _spaced(t.shortcut) == _spaced(name)]
        partly = [t for t in named if t not in exact]
        found = [t for t in _having_words(self._index, typed) if t not in named]
        ranked = sorted(
            (t for t in found if t.id in probabilities), key=lambda t: -probabilities[t.id]
        )
        best = islice(
            chain(ranked, (t for t in found if t.id not in probabilities)), _MAX_CANDIDATES
        )
        language = self._library.language
        said = language.parse(name)

        def opposes(template: Template) -> bool:
            if template.is_macro:
                sentences = sentences_of(SourcedText.typed(template.wording), language)
                parsed = [each.parsed for each in sentences]
            else:
                parsed = [self._library.parse(template)]
            return any(said.stated & each.denied or said.denied & each.stated for each in parsed)

        room = _MAX_COMPLETIONS - len(exact) - len(partly[:_MAX_NAMED])
        listed = [*exact, *sorted(best, key=opposes)[: max(room, 0)], *partly][:_MAX_COMPLETIONS]
        completions = (
            Completion(
                t, t.wording if t.is_macro else _prefilled(t.wording, typed, language), opposes(t)
            )
            for t in listed
        )
        return sorted(completions, key=lambda each: each.opposes and each.template not in exact)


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


def _having_words(index: list[tuple[str, Template]], typed: str) -> list[Template]:
    """Return the templates of an index whose entries have each typed word."""
    words = _WORD.findall(typed.casefold())
    for position, word in enumerate(words, 1):
        if _UNSPACED.match(word):
            index = [entry for entry in index if _contains_run(entry, word)]
            continue
        # A short word that is finished is whole: "no" is not the start of "nodule".
        is_open = position == len(words) and typed[-1].isalnum()
        stem = f" {word}" if is_open or len(word) >= _SHORTEST_STEM else f" {word} "
        index = [entry for entry in index if stem in entry[0]]
    return [template for _, template in index]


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
        if not template.is_macro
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
