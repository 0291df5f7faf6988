"""A sentence's concepts, arranged into statements.

"No effusion or pneumothorax, but mild cardiomegaly" is three statements. Their set is the
sentence's meaning, whatever the order and the wording.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import takewhile

from hrgr_core.text.catalogue import ANATOMY, COMPARISONS, DEGREES, PLACES, QUALITIES, SIDES
from hrgr_core.text.items import Item, clauses
from hrgr_core.text.lexicon import Cue
from hrgr_core.text.pieces import in_pieces


class Status(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Statement:
    status: Status
    concepts: frozenset[str]


_LIST_CUES = (Cue.COMMA, Cue.AND, Cue.OR)
_DOUBTS = (Cue.MAYBE, Cue.PROBABLY, Cue.VERSUS)
_BESIDE_A_BARE_SIDE = SIDES | DEGREES | COMPARISONS | {"one"}
_OF_THE_LUNGS = frozenset({"lung", "expanded", "hyperinflated", "hypoinflated"})
_OPPOSITE_SIDES = ([{"left"}, {"right"}], [{"right"}, {"left"}])
# Nobody denies a mild or a stable finding in passing, as they do a large one.
_NEVER_DENIED = frozenset({"minimal", "mild", "small", "borderline", "stable", "improved"})


def statements(concepts: Sequence[str]) -> list[Statement]:
    found: list[Statement] = []
    pieces = in_pieces(concepts, lambda concept: (concept,))
    for items in (clause for piece in pieces for clause in clauses(piece)):
        statuses = _spread_cues_forwards(items)
        _spread_cues_backwards(items, statuses)
        _share_subjects_and_qualities(items, statuses)
        found += map(Statement, statuses, map(_essentials, items))
    _fill_in_the_other_side(found)
    if _OF_THE_LUNGS.intersection(concepts):  # "The lungs are hyperexpanded but clear"
        found = [replace(s, concepts=s.concepts | {"lung"}) if _only_clear(s) else s for s in found]
    if Cue.EXCEPT in concepts:
        found = [Statement(s.status, s.concepts | {"otherwise"}) for s in found if s.concepts]
    return [statement for statement in found if statement.concepts]


def _only_clear(statement: Statement) -> bool:
    return statement.concepts - {"otherwise"} == {"clear"}


def _fill_in_the_other_side(said: list[Statement]) -> None:
    """ "No effusion on the left, but one on the right" names the finding only to deny it."""
    for index, bare in enumerate(said):
        if bare.status == Status.ABSENT or not bare.concepts <= _BESIDE_A_BARE_SIDE:
            continue
        for denial in said[max(index - 1, 0) : index + 2]:
            sides = [each.concepts & SIDES for each in (bare, denial)]
            if denial.status == Status.ABSENT and sides in _OPPOSITE_SIDES:
                subject = denial.concepts - _BESIDE_A_BARE_SIDE
                said[index] = Statement(bare.status, bare.concepts | subject)


def _spread_cues_forwards(items: list[Item]) -> list[Status]:
    statuses: list[Status] = []
    status = Status.PRESENT
    for index, item in enumerate(items):
        # "No opacity to suggest pneumonia" denies both; "No effusion, possible pneumonia" one.
        still_denied = status == Status.ABSENT and not item.follows_a_pause
        if item.opener == Cue.NO:
            status = Status.ABSENT
        elif item.opener in _DOUBTS:
            if not still_denied or _NEVER_DENIED.intersection(item.concepts):
                status = Status.UNCERTAIN
        elif item.opener == Cue.MEANS:
            status = Status.ABSENT if still_denied else Status.PRESENT
        elif item.opener == Cue.WITH or _leaves_the_list(items[index:]):
            status = Status.PRESENT
        elif index and item.follows_a_pause and _names_a_prior(items[index - 1]):
            status = Status.PRESENT  # "Without a prior study, the fracture's age is unknown"
        statuses.append(status)
        if index and status != Status.ABSENT and _are_alternatives(items[index - 1], item):
            statuses[-2:] = [Status.UNCERTAIN] * 2
    return statuses


def _names_a_prior(item: Item) -> bool:
    named = set(item.concepts)
    return named & COMPARISONS == {"compared"} and not item.findings and "abnormality" not in named


def _are_alternatives(before: Item, item: Item) -> bool:
    """As in "atelectasis or scarring", but not in "no change in the edema or effusion"."""
    if item.opener != Cue.OR:
        return item.opener == Cue.VERSUS
    differ = before.findings and item.findings and before.findings != item.findings
    return bool(differ) and "stable" not in before.concepts


def _leaves_the_list(items: list[Item]) -> bool:
    """As "mild cardiomegaly" does after "No effusion,"."""
    item, named = items[0], set(items[0].concepts)
    if item.only_names_a_part and item.affirmed and len(items) == 1:
        return False  # "No abnormality of the heart and the lungs"
    stands_alone = item.affirmed or _is_described(item) or (named & PLACES and item.findings)
    if item.opener == Cue.OR or not stands_alone:
        return False
    located = named & SIDES and named & (PLACES - SIDES)
    return bool(named & _NEVER_DENIED or located) or not _or_follows(items[1:])


def _is_described(item: Item) -> bool:
    named = set(item.concepts)
    return bool(named & (DEGREES | SIDES | COMPARISONS) or (named & ANATOMY and named & QUALITIES))


def _or_follows(items: list[Item]) -> bool:
    for item in items:
        if Cue.OR in item.cues:
            return True
        if item.opener not in _LIST_CUES or {"normal", "clear"} & set(item.concepts):
            return False
    return False


def _spread_cues_backwards(items: list[Item], statuses: list[Status]) -> None:
    """ "Effusion and atelectasis have resolved" is about both."""
    for index, item in enumerate(items):
        if item.closer is None:
            continue
        statuses[index] = Status.UNCERTAIN if item.closer == Cue.MAYBE_AFTER else Status.ABSENT
        for earlier in range(index - 1, -1, -1):
            listed = items[earlier + 1].opener in _LIST_CUES and item.opener in (Cue.AND, Cue.OR)
            if not listed or (item.opener == Cue.AND and _is_described(items[earlier])):
                break
            statuses[earlier] = statuses[index]


def _share_subjects_and_qualities(items: list[Item], statuses: list[Status]) -> None:
    for index, item in enumerate(items):
        before = items[index - 1] if index else None
        listed = before is not None and item.opener in _LIST_CUES
        if item.only_names_a_part:
            later = _next_described(items, index)
            if before and listed and (leading := _leading_qualities(before)):
                item.concepts[:0] = leading  # "Normal heart and mediastinum"
            elif later is not None and set(items[later].concepts) & QUALITIES:
                # "The heart and mediastinum are normal"
                item.concepts += [c for c in items[later].concepts if c in QUALITIES | DEGREES]
                statuses[index] = statuses[later]
        elif before and listed and set(item.concepts) <= QUALITIES | DEGREES:
            # "The aorta is tortuous and calcified"
            item.concepts += [c for c in before.concepts if c in ANATOMY | PLACES]
        elif before and listed and "abnormality" in item.concepts and _is_acute_part(before):
            item.concepts.append("acute")  # "No acute cardiac or pulmonary disease"
            before.concepts.append("abnormality")
        elif before and item.opener == Cue.NO and before.only_names_a_part:
            # "The bones show no acute abnormality"
            parts = [c for other in _listed_parts(items[:index]) for c in other.concepts]
            item.concepts += [c for c in parts if c != "lung" or "abnormality" in item.concepts]
            for other in _listed_parts(items[:index]):
                other.concepts = []


def _is_acute_part(item: Item) -> bool:
    return "acute" in item.concepts and set(item.concepts) <= ANATOMY | {"acute"}


def _leading_qualities(item: Item) -> list[str]:
    leading = list(takewhile((QUALITIES | DEGREES).__contains__, item.concepts))
    return leading if set(leading) & QUALITIES else []


def _next_described(items: list[Item], index: int) -> int | None:
    for later in range(index + 1, len(items)):
        if items[later].opener not in _LIST_CUES:
            return None
        if not items[later].only_names_a_part:
            return later
    return None


def _listed_parts(items: list[Item]) -> list[Item]:
    """The bare parts that end the list."""
    count = next((n for n, item in enumerate(reversed(items)) if not item.only_names_a_part), None)
    return items[len(items) - count :] if count is not None else items


def _essentials(item: Item) -> frozenset[str]:
    concepts = frozenset(item.concepts)
    if concepts & {"clear", "expanded", "normal", "hyperinflated"}:
        concepts -= {"bilateral"}  # "Clear bilaterally" says no more than "clear".
    if concepts & {"expanded", "hyperinflated", "hypoinflated"} and "clear" not in concepts:
        concepts -= {"lung"}
    if {"left", "right"} <= concepts:  # "From left to right" is not "from right to left".
        concepts |= {f"{min('left', 'right', key=item.concepts.index)}_first"}
    return concepts
