"""Turns a sentence's concepts into statements that are present, absent or uncertain.

"No effusion or pneumothorax, but mild cardiomegaly" is three statements. Their set is the
sentence's meaning, whatever the order and the wording. On the way, ellipsis and anaphora are
resolved: an item gets the subject, quality or finding that it leaves to another item.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise, takewhile

from hrgr_core.nlp.clauses import FINITE_VERBS, ListItem, split_clauses
from hrgr_core.nlp.devices import mark_misplaced
from hrgr_core.nlp.findings import (
    ABNORMALITIES,
    ANATOMY,
    CIRCUMSTANCES,
    COMPARISONS,
    DEGREES,
    OUTSIDE_THE_CHEST,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    infer_concepts,
)
from hrgr_core.nlp.lexicon import Cue, chunks
from hrgr_core.nlp.scope import LIST_CUES, resolve_scope

_OF_THE_LUNGS = frozenset({"lung", "expanded", "hyperinflated", "hypoinflated"})
_ATTRIBUTES = (
    QUALITIES | DEGREES | {"engorged", "ectatic", "dilated", "prominent", "deviated", "high"}
)
_OPPOSITE_SIDES = ([{"left"}, {"right"}], [{"right"}, {"left"}])
_CHANGES = COMPARISONS | {"increased", "low", "enlarged"}
_BARE_UNCERTAINTY = frozenset({"possible", "unlikely", "probable"})
_ANAPHORS = frozenset({"one", "component", "remnant", "amount", "rim"})
# What can be said of a finding without naming it again.
_DETAILS = _CHANGES | PLACES | DEGREES | _ANAPHORS
_DETAILS |= {"cm", "mm", "x", "about", "lung", "zone", "side", "study", "probable", "removed"}
_DETAILS |= {"subtle", "placed", "tension", "loculated", "hemithorax"}


class Assertion(StrEnum):
    """The assertion status of a statement or a mention."""

    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"


_ASSERTIONS: dict[str | None, Assertion] = {
    None: Assertion.PRESENT,
    Cue.NO: Assertion.ABSENT,
    Cue.MAYBE: Assertion.UNCERTAIN,
}


@dataclass(frozen=True)
class Statement:
    """The concepts that a sentence asserts, negates or suspects together."""

    status: Assertion
    concepts: frozenset[str]


def extract_statements(concepts: Sequence[str]) -> list[Statement]:
    """Return the statements of a sentence's concepts, in order."""
    pieces = chunks(concepts, lambda concept: (concept,))
    found = [statement for piece in pieces for statement in _chunk_statements(piece)]
    if _OF_THE_LUNGS.intersection(concepts):  # "The lungs are hyperexpanded but clear"
        found = [replace(s, concepts=s.concepts | {"lung"}) if _only_clear(s) else s for s in found]
    if Cue.EXCEPT in concepts:
        found = [Statement(s.status, s.concepts | {"otherwise"}) for s in found]
    return found


def _chunk_statements(concepts: Sequence[str]) -> Iterator[Statement]:
    items: list[ListItem] = []
    for clause in map(resolve_scope, split_clauses(concepts)):
        _share_subjects_and_qualities(clause)
        items += [item for item in clause if item.concepts]
    _share_subjects_across_clauses(items)
    _attach_uncertainty(items)
    _attach_details(items)
    mark_misplaced(items)
    context = frozenset(c for item in items if item.trigger != Cue.NO for c in item.concepts)
    for item in items:
        named, is_doubtful = infer_concepts(item.concepts, context)
        status = (
            Assertion.UNCERTAIN
            if is_doubtful and item.trigger is None
            else _ASSERTIONS[item.trigger]
        )
        if named:
            yield Statement(status, _canonical_concepts(named, item.concepts))


def _only_clear(statement: Statement) -> bool:
    return statement.concepts - {"otherwise"} == {"clear"}


def _share_subjects_across_clauses(items: list[ListItem]) -> None:
    """Give a bare attribute the anatomy of the item before it.

    "The heart is hard to assess, but is probably enlarged" is about the heart throughout.
    """
    for before, item in pairwise(items):
        named = set(item.concepts) - COMPARISONS
        is_bare = named and named <= _ATTRIBUTES | {"probable"}
        if (
            is_bare
            and item.connective != Cue.WITH
            and Cue.THERE not in item.cues
            and not before.findings
        ):
            item.concepts += [concept for concept in before.concepts if concept in ANATOMY]


def _share_subjects_and_qualities(items: list[ListItem]) -> None:
    """Complete the items of a list that leave their anatomy or their quality to a neighbour."""
    for index, item in enumerate(items):
        before = items[index - 1] if index else None
        listed = before is not None and item.connective in LIST_CUES
        if item.only_names_a_part:
            later = _next_described(items[index + 1 :])
            if before and listed and (leading := _leading_qualities(before)):
                item.concepts[:0] = leading  # "Normal heart and mediastinum"
            elif later and set(later.concepts) & QUALITIES:
                # "The heart and mediastinum are normal"
                item.concepts += [c for c in later.concepts if c in QUALITIES | DEGREES]
                item.trigger = later.trigger
        elif before and listed and set(item.concepts) <= _ATTRIBUTES:
            # "The aorta is tortuous and calcified". A change is about the whole finding.
            if not (before.findings and set(item.concepts) <= COMPARISONS | DEGREES):
                item.concepts += [c for c in before.concepts if c in ANATOMY | PLACES]
        elif before and listed and "abnormality" in item.concepts and _is_acute_part(before):
            item.concepts.append("acute")  # "No acute cardiac or pulmonary disease"
            before.concepts.append("abnormality")
        elif before and item.connective == Cue.NO and _is_heading(before):
            _share_heading(_listed_parts(items[:index]), items[index:])
        elif before and before.only_names_a_part and _is_doubted_quality(item):
            # "The heart may be enlarged"
            item.concepts, before.concepts = before.concepts + item.concepts, []


def _is_doubted_quality(item: ListItem) -> bool:
    is_doubted = item.connective in (Cue.MAYBE, Cue.PROBABLY)
    return is_doubted and set(item.concepts) <= QUALITIES | DEGREES | {"probable"}


def _is_heading(item: ListItem) -> bool:
    named = set(item.concepts)
    if named & OUTSIDE_THE_CHEST:
        return named <= OUTSIDE_THE_CHEST | PLACES | {"radiograph", "view", "joint"}
    return item.only_names_a_part or (named <= SIDES and Cue.COLON in item.inner_cues)


def _share_heading(parts: list[ListItem], items: list[ListItem]) -> None:
    """Give negated items their heading: "Left shoulder: no fracture or dislocation"."""
    named = [concept for part in parts for concept in part.concepts]
    items[0].concepts += [c for c in named if c != "lung" or "abnormality" in items[0].concepts]
    for item in takewhile(
        lambda each: each.trigger == Cue.NO and each.connective != Cue.NO, items[1:]
    ):
        if SIDES.isdisjoint(item.concepts):
            item.concepts += [c for c in named if c in OUTSIDE_THE_CHEST or c in ("left", "right")]
    for part in parts:
        part.concepts = []


def _is_acute_part(item: ListItem) -> bool:
    return "acute" in item.concepts and set(item.concepts) <= ANATOMY | {"acute"}


def _leading_qualities(item: ListItem) -> list[str]:
    leading = list(takewhile((QUALITIES | DEGREES).__contains__, item.concepts))
    return leading if set(leading) & QUALITIES else []


def _next_described(items: list[ListItem]) -> ListItem | None:
    listed = takewhile(lambda item: item.connective in LIST_CUES, items)
    return next((item for item in listed if not item.only_names_a_part), None)


def _listed_parts(items: list[ListItem]) -> list[ListItem]:
    """Return the bare anatomical parts that end the list."""
    return list(takewhile(_is_heading, reversed(items)))[::-1]


def _canonical_concepts(concepts: frozenset[str], in_order: list[str]) -> frozenset[str]:
    """Drop the concepts that add no meaning, so that equivalent sentences compare equal."""
    concepts -= {"removed"}
    if concepts & {"clear", "expanded", "normal", "hyperinflated"}:
        concepts -= {"bilateral"}  # "Clear bilaterally" says no more than "clear".
    if concepts & {"expanded", "hyperinflated", "hypoinflated"} and "clear" not in concepts:
        concepts -= {"lung"}
    if {"left", "right"} <= concepts:  # "From left to right" is not "from right to left".
        concepts |= {f"{min('left', 'right', key=in_order.index)}_first"}
    return concepts


def _attach_uncertainty(items: list[ListItem]) -> None:
    """Attach a bare uncertainty to the nearest finding: "but it remains possible"."""
    for index, item in enumerate(items):
        if (
            item.trigger != Cue.MAYBE
            or not item.concepts
            or not set(item.concepts) <= _BARE_UNCERTAINTY
        ):
            continue
        nearest_first = [*reversed(items[:index]), *items[index + 1 :]]
        subject = next((e for e in nearest_first if not set(e.concepts) <= _BARE_UNCERTAINTY), None)
        if subject and subject.findings - {"device"}:
            subject.concepts += [concept for concept in item.concepts if concept != "possible"]
            subject.trigger, item.concepts = Cue.MAYBE, []


def _attach_details(items: list[ListItem]) -> None:
    """Give a subject to each item that only adds details: "it is on the left", "now larger"."""
    subject: ListItem | None = None
    refers = False
    for index, item in enumerate(items):
        only_details = all(each in _DETAILS or each[0].isdigit() for each in item.concepts)
        if not only_details and not (subject and _is_what_remains(item, subject)):
            if subject and (_may_retract(item, subject) or _may_be_elsewhere(item, subject)):
                subject.trigger = Cue.MAYBE
            # "A pneumothorax without shift, which is new" is still about the pneumothorax.
            if item.findings or item.trigger != Cue.NO:
                subject, refers = item if item.findings else None, False
            continue
        refers = (
            refers
            or not item.leading_cues.isdisjoint((Cue.IT, Cue.WHICH))
            or "one" in item.concepts
        )
        if item.trigger == Cue.NO and "removed" in item.concepts:
            subject = _only_device(items[:index])
        if subject is None:
            following = items[index + 1 : index + 2]
            if following and following[0].trigger == Cue.NO and _is_other_side(item, following[0]):
                _fill_in(item, following[0])
        elif subject.trigger == Cue.NO:
            if _contrasts(item, subject):
                _fill_in(item, subject)
                subject = item
        elif item.trigger != Cue.NO:
            _add_details(item, subject, refers=refers)
        elif "gone" in item.concepts and _is_all_that_is_stated(subject, item, items[:index]):
            subject.concepts += item.concepts
            subject.trigger, item.concepts = Cue.NO, []


def _is_what_remains(item: ListItem, subject: ListItem) -> bool:
    """Return whether the item is a remnant: "the effusion has resolved, except for a pocket"."""
    named = set(item.concepts)
    if subject.trigger != Cue.NO or item.findings or named & (ANATOMY | ABNORMALITIES):
        return False
    is_left_over = "gone" in subject.concepts and named & {"residual", "stable"} and named & DEGREES
    is_another = "one" in named and named & (DEGREES | COMPARISONS | {"old"})
    return Cue.EXCEPT in item.cues or bool(is_left_over or is_another)


def _may_retract(item: ListItem, negated: ListItem) -> bool:
    """Return whether unknown words may retract a negation: "but it is obvious today"."""
    if negated.trigger != Cue.NO or item.trigger == Cue.NO or item.findings:
        return False
    is_subject = negated.post_cue or "gone" in negated.concepts
    if Cue.IT in item.leading_cues:
        goes_on = not (DEGREES | {"definite", "clear", "worsened"}).isdisjoint(item.concepts)
    else:
        goes_on = bool(
            is_subject and item.leading_cues & FINITE_VERBS and Cue.WHICH not in item.leading_cues
        )
    is_about_another = not (ANATOMY | ABNORMALITIES | {"normal"}).isdisjoint(item.concepts)
    return goes_on and not is_about_another and item.cues.isdisjoint({Cue.THERE})


def _may_be_elsewhere(item: ListItem, negated: ListItem) -> bool:
    """Return whether the item may assert the negated finding on another side or view."""
    named = set(item.concepts)
    if negated.trigger != Cue.NO or item.trigger == Cue.NO or item.findings:
        return False
    is_other_view = named <= CIRCUMSTANCES | _DETAILS and "view" in named & set(negated.concepts)
    is_about_another = not (ANATOMY | ABNORMALITIES | {"normal", "clear"}).isdisjoint(named)
    return not is_about_another and (is_other_view or _is_other_side(item, negated))


def _only_device(items: Sequence[ListItem]) -> ListItem | None:
    devices = [item for item in items if "device" in item.findings]
    return devices[0] if len(devices) == 1 else None


def _is_other_side(item: ListItem, other: ListItem) -> bool:
    return [SIDES.intersection(each.concepts) for each in (item, other)] in _OPPOSITE_SIDES


def _contrasts(item: ListItem, negated: ListItem) -> bool:
    """Return whether the item asserts what was just negated: "but there is one on the right"."""
    named = set(item.concepts)
    if item.trigger == Cue.NO:
        return False
    was_gone = "gone" in negated.concepts
    return _is_other_side(item, negated) or bool(
        named & _ANAPHORS
        or (Cue.IT in item.leading_cues and "new" in named)
        or (was_gone and named & {"new", "worsened", "residual"})
        or (was_gone and "stable" in named and named & PLACES)  # "..., but not the lower"
        or ("compared" in negated.concepts and named & DEGREES)  # "None before; now large"
        or (Cue.EXCEPT in item.cues and named & (PLACES | DEGREES))
    )


def _fill_in(item: ListItem, negated: ListItem) -> None:
    """Give the item the finding of the negated item that it contrasts with."""
    if item.trigger != Cue.NO:
        left_out = _DETAILS | QUALIFIERS | CIRCUMSTANCES | {"hypothetical"}
        kept = {"enlarged", "low"} if ANATOMY.intersection(negated.concepts) else set()
        item.concepts += [c for c in negated.concepts if c not in left_out or c in kept]


def _add_details(item: ListItem, subject: ListItem, *, refers: bool) -> None:
    named = set(item.concepts)
    only_compares = named <= _CHANGES | DEGREES | {"study"} and named & COMPARISONS
    has_two_sides = named & SIDES and SIDES.intersection(subject.concepts)
    if item.trigger is None and (refers or only_compares) and not has_two_sides:
        # What has changed is there: "history of pneumothorax, now recurrent".
        kept = [c for c in subject.concepts if c != "hypothetical" or not named & COMPARISONS]
        subject.concepts, item.concepts = kept + item.concepts, []
    elif "gone" in named:  # "It may have resolved"
        subject.trigger, item.concepts = item.trigger, []


def _is_all_that_is_stated(subject: ListItem, item: ListItem, earlier: Sequence[ListItem]) -> bool:
    """Return whether "it has resolved" can only be about the subject, and no other finding."""
    if "removed" in item.concepts:
        return subject.findings == {"device"} and set(item.concepts) <= COMPARISONS | {"removed"}
    if not set(item.concepts) <= COMPARISONS | {"study"} or len(subject.findings) > 1:
        return False
    is_adjacent = item.connective == Cue.COMMA and not item.leading_cues & (FINITE_VERBS | {Cue.IT})
    is_adjacent |= Cue.WHICH in item.leading_cues
    return is_adjacent or sum(bool(e.findings) and e.trigger != Cue.NO for e in earlier) == 1
