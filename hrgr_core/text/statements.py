"""A sentence's concepts as statements: what is said, and whether it is affirmed.

"No effusion or pneumothorax, but the heart is enlarged" is three statements. Their set is the
sentence's meaning, whatever the order and the wording.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import takewhile

from hrgr_core.text.catalogue import ANATOMY, DEGREES, PLACES, QUALITIES, SIDES
from hrgr_core.text.lexicon import Cue


class Status(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Statement:
    status: Status
    concepts: frozenset[str]


@dataclass
class _Item:
    """One entry of a list, with the cue that came before it."""

    opener: str
    concepts: list[str] = field(default_factory=list)
    status: Status = Status.PRESENT
    closer: Status | None = None
    """From a cue inside or after the item: "is not seen", "cannot be excluded"."""

    @property
    def only_names_a_part(self) -> bool:
        named = set(self.concepts)
        return bool(named & ANATOMY) and named <= ANATOMY | PLACES


_LIST_CUES = (Cue.COMMA, Cue.AND, Cue.OR)
_CLOSERS = {Cue.NOT: Status.ABSENT, Cue.NO_AFTER: Status.ABSENT, Cue.MAYBE_AFTER: Status.UNCERTAIN}
_CUES = frozenset(Cue)


def statements(concepts: Sequence[str]) -> list[Statement]:
    found: list[Statement] = []
    for clause in _clauses(concepts):
        items = _items(clause)
        _spread_cues_forwards(items)
        _spread_cues_backwards(items)
        _share_subjects_and_qualities(items)
        found += [Statement(item.status, _essentials(item)) for item in items]
    if Cue.EXCEPT in concepts:
        found = [Statement(s.status, s.concepts | {"otherwise"}) for s in found if s.concepts]
    return [statement for statement in found if statement.concepts]


def _clauses(concepts: Sequence[str]) -> Iterator[list[str]]:
    clause: list[str] = []
    for concept in concepts:
        if concept in (Cue.BREAK, Cue.EXCEPT):
            yield clause
            clause = []
        else:
            clause.append(concept)
    yield clause


def _items(clause: list[str]) -> list[_Item]:
    if clause[-1:] == [Cue.NO]:  # "Pneumothorax: no"
        clause = [*clause[:-1], Cue.NO_AFTER]
    items = [_Item(Cue.BREAK)]
    for concept in clause:
        last = items[-1]
        if concept in _CLOSERS:
            last.closer = _CLOSERS[Cue(concept)]
        elif concept not in _CUES:
            last.concepts.append(concept)
        elif last.concepts:
            items.append(_Item(concept))
        elif _outranks(concept, last.opener):
            last.opener = concept
    if len(items) > 1 and not items[-1].concepts:
        # "Effusion, not seen" and "Pneumonia likely" end with a cue that looks back.
        empty = items.pop()
        looks_back = Status.UNCERTAIN if empty.opener == Cue.MAYBE else None
        items[-1].closer = empty.closer or looks_back or items[-1].closer
    return [item for item in items if item.concepts]


def _outranks(cue: str, earlier: str) -> bool:
    """Which of two cues in a row counts: ", or" is `or`, and "may represent" is `maybe`."""
    ranks = (Cue.BREAK, Cue.COMMA, Cue.AND, Cue.WITH, Cue.OR, Cue.VERSUS, Cue.MAYBE, Cue.NO)
    return ranks.index(Cue(cue)) > ranks.index(Cue(earlier))


def _spread_cues_forwards(items: list[_Item]) -> None:
    status = Status.PRESENT
    for index, item in enumerate(items):
        if item.opener == Cue.NO:
            status = Status.ABSENT
        elif item.opener in (Cue.MAYBE, Cue.VERSUS):
            # "No opacity to suggest pneumonia" denies both.
            if status != Status.ABSENT or _stands_alone(item):
                status = Status.UNCERTAIN
            if item.opener == Cue.VERSUS and index:
                items[index - 1].status = status
        elif item.opener == Cue.WITH or (_stands_alone(item) and not _or_follows(items[index:])):
            status = Status.PRESENT
        item.status = status


def _stands_alone(item: _Item) -> bool:
    """As "mild cardiomegaly" does after "No effusion,"."""
    named = set(item.concepts)
    return bool(named & (DEGREES | SIDES) or (named & ANATOMY and named & QUALITIES))


def _or_follows(items: list[_Item]) -> bool:
    for item in items:
        if item.opener == Cue.OR:
            return True
        if item.opener not in _LIST_CUES or {"normal", "clear"} & set(item.concepts):
            return False
    return False


def _spread_cues_backwards(items: list[_Item]) -> None:
    """ "Effusion and atelectasis have resolved" is about both."""
    for index, item in enumerate(items):
        if item.closer is None:
            continue
        item.status = item.closer
        for earlier in range(index - 1, -1, -1):
            listed = items[earlier + 1].opener in _LIST_CUES and item.opener in (Cue.AND, Cue.OR)
            if not listed or _stands_alone(items[earlier]):
                break
            items[earlier].status = item.closer


def _share_subjects_and_qualities(items: list[_Item]) -> None:
    for index, item in enumerate(items):
        before = items[index - 1] if index else None
        listed = before is not None and item.opener in _LIST_CUES
        if item.only_names_a_part:
            if before and listed and (leading := _leading_qualities(before)):
                item.concepts[:0] = leading  # "Normal heart and mediastinum"
            elif (later := _next_described(items[index + 1 :])) and set(later.concepts) & QUALITIES:
                # "The heart and mediastinum are normal"
                item.concepts += [c for c in later.concepts if c in QUALITIES | DEGREES]
                item.status = later.status
        elif before and listed and set(item.concepts) <= QUALITIES | DEGREES:
            # "The aorta is tortuous and calcified"
            item.concepts += [c for c in before.concepts if c in ANATOMY | PLACES]
        elif before and item.opener == Cue.NO and before.only_names_a_part:
            # "The bones show no acute abnormality"
            parts = [c for other in _listed_parts(items[:index]) for c in other.concepts]
            item.concepts += [c for c in parts if c != "lung" or "abnormality" in item.concepts]
            for other in _listed_parts(items[:index]):
                other.concepts = []


def _leading_qualities(item: _Item) -> list[str]:
    leading = list(takewhile((QUALITIES | DEGREES).__contains__, item.concepts))
    return leading if set(leading) & QUALITIES else []


def _next_described(items: list[_Item]) -> _Item | None:
    for item in items:
        if item.opener not in _LIST_CUES:
            return None
        if not item.only_names_a_part:
            return item
    return None


def _listed_parts(items: list[_Item]) -> list[_Item]:
    """The bare parts that end the list."""
    count = next((n for n, item in enumerate(reversed(items)) if not item.only_names_a_part), None)
    return items[len(items) - count :] if count is not None else items


def _essentials(item: _Item) -> frozenset[str]:
    concepts = frozenset(item.concepts)
    if concepts & {"clear", "expanded"}:  # "Clear bilaterally" says no more than "clear".
        concepts -= {"bilateral"}
    if concepts & {"expanded", "hyperinflated", "hypoinflated"} and "clear" not in concepts:
        concepts -= {"lung"}
    return concepts
