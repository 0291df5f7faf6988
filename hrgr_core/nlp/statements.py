"""A sentence's concepts, arranged into statements.

"No effusion or pneumothorax, but mild cardiomegaly" is three statements. Their set is the
sentence's meaning, whatever the order and the wording.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise, takewhile

from hrgr_core.nlp.catalogue import (
    ANATOMY,
    COMPARISONS,
    DEGREES,
    OUTSIDE_THE_CHEST,
    PLACES,
    QUALITIES,
    SIDES,
)
from hrgr_core.nlp.inference import inferred
from hrgr_core.nlp.items import Item, clauses
from hrgr_core.nlp.lexicon import Cue
from hrgr_core.nlp.pieces import in_pieces
from hrgr_core.nlp.placement import mark_misplaced
from hrgr_core.nlp.references import resolve_references
from hrgr_core.nlp.scope import LIST_CUES, with_moods


class Status(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Statement:
    status: Status
    concepts: frozenset[str]


_STATUSES: dict[str | None, Status] = {
    None: Status.PRESENT,
    Cue.NO: Status.ABSENT,
    Cue.MAYBE: Status.UNCERTAIN,
}
_OF_THE_LUNGS = frozenset({"lung", "expanded", "hyperinflated", "hypoinflated"})
_ATTRIBUTES = (
    QUALITIES | DEGREES | {"engorged", "ectatic", "dilated", "prominent", "deviated", "high"}
)


def statements(concepts: Sequence[str]) -> list[Statement]:
    pieces = in_pieces(concepts, lambda concept: (concept,))
    found = [statement for piece in pieces for statement in _statements(piece)]
    if _OF_THE_LUNGS.intersection(concepts):  # "The lungs are hyperexpanded but clear"
        found = [replace(s, concepts=s.concepts | {"lung"}) if _only_clear(s) else s for s in found]
    if Cue.EXCEPT in concepts:
        found = [Statement(s.status, s.concepts | {"otherwise"}) for s in found]
    return found


def _statements(concepts: Sequence[str]) -> Iterator[Statement]:
    items: list[Item] = []
    for clause in map(with_moods, clauses(concepts)):
        _share_subjects_and_qualities(clause)
        items += [item for item in clause if item.concepts]
    _share_subjects_across_clauses(items)
    resolve_references(items)
    mark_misplaced(items)
    context = frozenset(c for item in items if item.mood != Cue.NO for c in item.concepts)
    for item in items:
        named, is_doubtful = inferred(item.concepts, context)
        status = Status.UNCERTAIN if is_doubtful and item.mood is None else _STATUSES[item.mood]
        if named:
            yield Statement(status, _essentials(named, item.concepts))


def _only_clear(statement: Statement) -> bool:
    return statement.concepts - {"otherwise"} == {"clear"}


def _share_subjects_across_clauses(items: list[Item]) -> None:
    """ "The heart is hard to assess, but is probably enlarged" is about the heart throughout."""
    for before, item in pairwise(items):
        named = set(item.concepts) - COMPARISONS
        is_bare = named and named <= _ATTRIBUTES | {"probable"}
        if (
            is_bare
            and item.opener != Cue.WITH
            and Cue.THERE not in item.cues
            and not before.findings
        ):
            item.concepts += [concept for concept in before.concepts if concept in ANATOMY]


def _share_subjects_and_qualities(items: list[Item]) -> None:
    for index, item in enumerate(items):
        before = items[index - 1] if index else None
        listed = before is not None and item.opener in LIST_CUES
        if item.only_names_a_part:
            later = _next_described(items[index + 1 :])
            if before and listed and (leading := _leading_qualities(before)):
                item.concepts[:0] = leading  # "Normal heart and mediastinum"
            elif later and set(later.concepts) & QUALITIES:
                # "The heart and mediastinum are normal"
                item.concepts += [c for c in later.concepts if c in QUALITIES | DEGREES]
                item.mood = later.mood
        elif before and listed and set(item.concepts) <= _ATTRIBUTES:
            # "The aorta is tortuous and calcified". A change is about the whole finding.
            if not (before.findings and set(item.concepts) <= COMPARISONS | DEGREES):
                item.concepts += [c for c in before.concepts if c in ANATOMY | PLACES]
        elif before and listed and "abnormality" in item.concepts and _is_acute_part(before):
            item.concepts.append("acute")  # "No acute cardiac or pulmonary disease"
            before.concepts.append("abnormality")
        elif before and item.opener == Cue.NO and _is_heading(before):
            _share_heading(_listed_parts(items[:index]), items[index:])
        elif before and before.only_names_a_part and _is_doubted_quality(item):
            # "The heart may be enlarged"
            item.concepts, before.concepts = before.concepts + item.concepts, []


def _is_doubted_quality(item: Item) -> bool:
    is_doubted = item.opener in (Cue.MAYBE, Cue.PROBABLY)
    return is_doubted and set(item.concepts) <= QUALITIES | DEGREES | {"probable"}


def _is_heading(item: Item) -> bool:
    named = set(item.concepts)
    if named & OUTSIDE_THE_CHEST:
        return named <= OUTSIDE_THE_CHEST | PLACES | {"radiograph", "view", "joint"}
    return item.only_names_a_part or (named <= SIDES and Cue.COLON in item.joints)


def _share_heading(parts: list[Item], items: list[Item]) -> None:
    """ "The bones show no acute abnormality", "Left shoulder: no fracture or dislocation"."""
    named = [concept for part in parts for concept in part.concepts]
    items[0].concepts += [c for c in named if c != "lung" or "abnormality" in items[0].concepts]
    for item in takewhile(lambda each: each.mood == Cue.NO and each.opener != Cue.NO, items[1:]):
        if SIDES.isdisjoint(item.concepts):
            item.concepts += [c for c in named if c in OUTSIDE_THE_CHEST or c in ("left", "right")]
    for part in parts:
        part.concepts = []


def _is_acute_part(item: Item) -> bool:
    return "acute" in item.concepts and set(item.concepts) <= ANATOMY | {"acute"}


def _leading_qualities(item: Item) -> list[str]:
    leading = list(takewhile((QUALITIES | DEGREES).__contains__, item.concepts))
    return leading if set(leading) & QUALITIES else []


def _next_described(items: list[Item]) -> Item | None:
    listed = takewhile(lambda item: item.opener in LIST_CUES, items)
    return next((item for item in listed if not item.only_names_a_part), None)


def _listed_parts(items: list[Item]) -> list[Item]:
    """The bare parts that end the list."""
    return list(takewhile(_is_heading, reversed(items)))[::-1]


def _essentials(concepts: frozenset[str], in_order: list[str]) -> frozenset[str]:
    concepts -= {"removed"}
    if concepts & {"clear", "expanded", "normal", "hyperinflated"}:
        concepts -= {"bilateral"}  # "Clear bilaterally" says no more than "clear".
    if concepts & {"expanded", "hyperinflated", "hypoinflated"} and "clear" not in concepts:
        concepts -= {"lung"}
    if {"left", "right"} <= concepts:  # "From left to right" is not "from right to left".
        concepts |= {f"{min('left', 'right', key=in_order.index)}_first"}
    return concepts
