"""Groups that say the same, or that look as if they did."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from hrgr_core.nlp import catalogue
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.reading import Meaning
from hrgr_core.templates.library import Template
from hrgr_core.templates.survey import meanings_in

_LEAST_LIKENESS = 80
_TELLING = (
    catalogue.ANATOMY
    | catalogue.PLACES
    | catalogue.SIDES
    | catalogue.DEGREES
    | catalogue.QUALITIES
    | catalogue.QUALIFIERS
)


def duplicates(groups: Sequence[Template], language: Language) -> list[tuple[Template, Template]]:
    """Each with its elder in the library, which models are likelier to know."""
    eldest: dict[frozenset[Meaning], int] = {}
    elders: dict[int, int] = {}
    for place, group in enumerate(groups):
        meanings = frozenset(meanings_in([group.wording], language))
        if all(meanings) and eldest.setdefault(meanings, place) != place:
            elders[place] = eldest[meanings]
    for one, other in _one_word_apart(eldest):
        wordings = groups[one].wording, groups[other].wording
        if fuzz.token_set_ratio(*wordings, processor=default_process) >= _LEAST_LIKENESS:
            elders.setdefault(max(one, other), min(one, other))
    return [(groups[place], groups[elder]) for place, elder in elders.items()]


def _one_word_apart(places: Mapping[frozenset[Meaning], int]) -> Iterator[tuple[int, int]]:
    """By a word that is no negation, certainty, side, severity, anatomy, number or finding."""
    index = {_outline(meanings): place for meanings, place in places.items()}
    for (outline, others), place in index.items():
        for word in sorted(others):
            if (plainer := index.get((outline, others - {word}))) is not None:
                yield place, plainer


def _outline(meanings: frozenset[Meaning]) -> tuple[Hashable, frozenset[str]]:
    """What tells one meaning from another for certain, and the other words."""
    outline, others = set(), set[str]()
    for statement in chain.from_iterable(meanings):
        telling = frozenset(c for c in statement.concepts if c in _TELLING or c[0].isdigit())
        outline.add((statement.status, catalogue.findings_named(statement.concepts), telling))
        others |= statement.concepts - telling
    return frozenset(outline), frozenset(others)
