"""Parts of a sentence that name no finding, and lean on one that was named elsewhere in it."""

from collections.abc import Sequence

from hrgr_core.nlp.catalogue import (
    ABNORMALITIES,
    ANATOMY,
    CIRCUMSTANCES,
    COMPARISONS,
    DEGREES,
    PLACES,
    QUALIFIERS,
    SIDES,
)
from hrgr_core.nlp.items import FINITE_VERBS, Item
from hrgr_core.nlp.lexicon import Cue

_OPPOSITE_SIDES = ([{"left"}, {"right"}], [{"right"}, {"left"}])
_CHANGES = COMPARISONS | {"increased", "low", "enlarged"}
_BARE_DOUBT = frozenset({"possible", "unlikely", "probable"})
_STAND_INS = frozenset({"one", "component", "remnant", "amount", "rim"})
# What can be said of a finding without naming it again.
_DETAILS = _CHANGES | PLACES | DEGREES | _STAND_INS
_DETAILS |= {"cm", "mm", "x", "about", "lung", "zone", "side", "study", "probable", "removed"}
_DETAILS |= {"subtle", "placed", "tension", "loculated", "hemithorax"}


def resolve_references(items: list[Item]) -> None:
    """Merge each such item into its finding, or give it the finding that it leaves out."""
    _attach_doubts(items)
    _attach_details(items)


def _attach_doubts(items: list[Item]) -> None:
    """A doubt that names nothing is about the nearest finding: "..., but it remains possible"."""
    for index, item in enumerate(items):
        if item.mood != Cue.MAYBE or not item.concepts or not set(item.concepts) <= _BARE_DOUBT:
            continue
        nearest_first = [*reversed(items[:index]), *items[index + 1 :]]
        subject = next((e for e in nearest_first if not set(e.concepts) <= _BARE_DOUBT), None)
        if subject and subject.findings - {"device"}:
            subject.concepts += [concept for concept in item.concepts if concept != "possible"]
            subject.mood, item.concepts = Cue.MAYBE, []


def _attach_details(items: list[Item]) -> None:
    """Give a subject to each item that only adds details: "it is on the left", "now larger"."""
    subject: Item | None = None
    refers = False
    for index, item in enumerate(items):
        only_details = all(each in _DETAILS or each[0].isdigit() for each in item.concepts)
        if not only_details and not (subject and _is_what_remains(item, subject)):
            if subject and (_may_take_back(item, subject) or _may_be_elsewhere(item, subject)):
                subject.mood = Cue.MAYBE
            # "A pneumothorax without shift, which is new" is still about the pneumothorax.
            if item.findings or item.mood != Cue.NO:
                subject, refers = item if item.findings else None, False
            continue
        refers = refers or not item.lead.isdisjoint((Cue.IT, Cue.WHICH)) or "one" in item.concepts
        if item.mood == Cue.NO and "removed" in item.concepts:
            subject = _only_device(items[:index])
        if subject is None:
            following = items[index + 1 : index + 2]
            if following and following[0].mood == Cue.NO and _is_other_side(item, following[0]):
                _fill_in(item, following[0])
        elif subject.mood == Cue.NO:
            if _contrasts(item, subject):
                _fill_in(item, subject)
                subject = item
        elif item.mood != Cue.NO:
            _add_details(item, subject, refers=refers)
        elif "gone" in item.concepts and _is_all_that_is_stated(subject, item, items[:index]):
            subject.concepts += item.concepts
            subject.mood, item.concepts = Cue.NO, []


def _is_what_remains(item: Item, subject: Item) -> bool:
    """As in "the effusion has resolved, except for a small pocket"."""
    named = set(item.concepts)
    if subject.mood != Cue.NO or item.findings or named & (ANATOMY | ABNORMALITIES):
        return False
    is_left_over = "gone" in subject.concepts and named & {"residual", "stable"} and named & DEGREES
    is_another = "one" in named and named & (DEGREES | COMPARISONS | {"old"})
    return Cue.EXCEPT in item.cues or bool(is_left_over or is_another)


def _may_take_back(item: Item, denial: Item) -> bool:
    """Whether words that are not understood go on about a denial: "but it is obvious today"."""
    if denial.mood != Cue.NO or item.mood == Cue.NO or item.findings:
        return False
    is_subject = denial.closer or "gone" in denial.concepts
    if Cue.IT in item.lead:
        goes_on = not (DEGREES | {"definite", "clear", "worsened"}).isdisjoint(item.concepts)
    else:
        goes_on = bool(is_subject and item.lead & FINITE_VERBS and Cue.WHICH not in item.lead)
    is_about_another = not (ANATOMY | ABNORMALITIES | {"normal"}).isdisjoint(item.concepts)
    return goes_on and not is_about_another and item.cues.isdisjoint({Cue.THERE})


def _may_be_elsewhere(item: Item, denial: Item) -> bool:
    """Whether the item may find what was denied on the other side, or in another view."""
    named = set(item.concepts)
    if denial.mood != Cue.NO or item.mood == Cue.NO or item.findings:
        return False
    is_other_view = named <= CIRCUMSTANCES | _DETAILS and "view" in named & set(denial.concepts)
    is_about_another = not (ANATOMY | ABNORMALITIES | {"normal", "clear"}).isdisjoint(named)
    return not is_about_another and (is_other_view or _is_other_side(item, denial))


def _only_device(items: Sequence[Item]) -> Item | None:
    devices = [item for item in items if "device" in item.findings]
    return devices[0] if len(devices) == 1 else None


def _is_other_side(item: Item, other: Item) -> bool:
    return [SIDES.intersection(each.concepts) for each in (item, other)] in _OPPOSITE_SIDES


def _contrasts(item: Item, denial: Item) -> bool:
    """Whether the item states what was just denied: "but there is one on the right"."""
    named = set(item.concepts)
    if item.mood == Cue.NO:
        return False
    was_gone = "gone" in denial.concepts
    return _is_other_side(item, denial) or bool(
        named & _STAND_INS
        or (Cue.IT in item.lead and "new" in named)
        or (was_gone and named & {"new", "worsened", "residual"})
        or (was_gone and "stable" in named and named & PLACES)  # "..., but not the lower"
        or ("compared" in denial.concepts and named & DEGREES)  # "None before; now large"
        or (Cue.EXCEPT in item.cues and named & (PLACES | DEGREES))
    )


def _fill_in(item: Item, denial: Item) -> None:
    if item.mood != Cue.NO:
        left_out = _DETAILS | QUALIFIERS | CIRCUMSTANCES | {"hypothetical"}
        kept = {"enlarged", "low"} if ANATOMY.intersection(denial.concepts) else set()
        item.concepts += [c for c in denial.concepts if c not in left_out or c in kept]


def _add_details(item: Item, subject: Item, *, refers: bool) -> None:
    named = set(item.concepts)
    only_compares = named <= _CHANGES | DEGREES | {"study"} and named & COMPARISONS
    has_two_sides = named & SIDES and SIDES.intersection(subject.concepts)
    if item.mood is None and (refers or only_compares) and not has_two_sides:
        # What has changed is there: "history of pneumothorax, now recurrent".
        kept = [c for c in subject.concepts if c != "hypothetical" or not named & COMPARISONS]
        subject.concepts, item.concepts = kept + item.concepts, []
    elif "gone" in named:  # "It may have resolved"
        subject.mood, item.concepts = item.mood, []


def _is_all_that_is_stated(subject: Item, item: Item, earlier: Sequence[Item]) -> bool:
    """After two findings, "it has resolved" could be about either."""
    if "removed" in item.concepts:
        return subject.findings == {"device"} and set(item.concepts) <= COMPARISONS | {"removed"}
    if not set(item.concepts) <= COMPARISONS | {"study"} or len(subject.findings) > 1:
        return False
    is_adjacent = item.opener == Cue.COMMA and not item.lead & (FINITE_VERBS | {Cue.IT})
    is_adjacent |= Cue.WHICH in item.lead
    return is_adjacent or sum(bool(e.findings) and e.mood != Cue.NO for e in earlier) == 1
