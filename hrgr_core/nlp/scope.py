"""The scope of negation, removal and uncertainty cues within a clause.

Each cue is tied to its own noun phrase. An item that may or may not be in the scope of a negation
is uncertain, never absent: a needless question costs a key, and a wrong negation a missed finding.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from hrgr_core.nlp.clauses import FINITE_VERBS, VERBS, ListItem, NounPhrase
from hrgr_core.nlp.findings import (
    ABNORMALITIES,
    ANATOMY,
    CARRIERS,
    CIRCUMSTANCES,
    COMPARISONS,
    DEGREES,
    DEVICES,
    FINDING_CONCEPTS,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    site_catalogue,
)
from hrgr_core.nlp.lexicon import Cue

LIST_CUES = (Cue.COMMA, Cue.AND, Cue.OR)
_UNCERTAINTY_CUES = (Cue.MAYBE, Cue.PROBABLY, Cue.VERSUS)
# Nobody denies a mild or a stable finding in passing, as they do a large one.
_NEVER_DENIED = frozenset({"minimal", "mild", "small", "borderline", "stable", "improved"})
_GONE = ("compared", "gone", "removed")
_CHANGES = frozenset({"improved", "worsened", "increased", "enlarged", "low"})
# Any other word after a denied finding may retract the negation.
_PLAIN_PREDICATES = (
    QUALIFIERS | PLACES | ANATOMY | CIRCUMSTANCES | {"compared", "new", "stable", "gone"}
)
# Any other word makes "no effusion, spiculated mass" more than a bare list.
_PLAIN_NAMES = FINDING_CONCEPTS | QUALIFIERS | ANATOMY | {"redacted", "air", "failure"}
_PLAIN_NAMES |= CARRIERS - {"patchy"}
_REMOVABLE = frozenset({"device", "surgical_changes", "mass", "nodule"})


def resolve_scope(items: list[ListItem]) -> list[ListItem]:
    """Set each item's `trigger`, and return the items, split where their noun phrases differ."""
    _scope_forwards(items)
    _scope_hypotheticals(items)
    _scope_backwards(items)
    parts = [
        last
        for item in items
        for part in _split_by_phrase(item)
        for last in _only_devices_removed(part)
    ]
    for part in parts:
        _limit_hypothetical(part)
    return parts


def _scope_forwards(items: list[ListItem]) -> None:
    """Extend each negation or uncertainty cue over the items that follow it."""
    trigger: str | None = None
    start = 0
    for index, item in enumerate(items):
        # "No opacity to suggest pneumonia" denies both; "No effusion, possible pneumonia" one.
        still_denied = (
            trigger == Cue.NO and not item.follows_a_pause and Cue.THE not in item.leading_cues
        )
        if item.connective == Cue.NO:
            trigger, start = Cue.NO, index
        elif item.connective in _UNCERTAINTY_CUES:
            if not still_denied or _NEVER_DENIED.intersection(item.concepts):
                trigger = Cue.MAYBE
        elif item.connective == Cue.MEANS:
            trigger = Cue.NO if still_denied else None
        elif item.connective == Cue.WITH:
            trigger = None
        elif item.connective != Cue.INCLUDING and trigger == Cue.NO:
            trigger = _negation_scope(items, start, index)
        elif item.connective != Cue.INCLUDING and _leaves_the_list(items[index:]):
            trigger = None
        item.trigger = trigger
        is_unchanged = "stable" in items[0].concepts and items[0].connective == Cue.WITH
        if (
            index
            and trigger != Cue.NO
            and not is_unchanged
            and _are_alternatives(items[index - 1], item)
        ):
            trigger = item.trigger = Cue.MAYBE
            before = items[index - 1]
            if before.post_cue is None and len(before.phrases) > 1:
                before.post_cue, before.post_cue_phrase = Cue.MAYBE_AFTER, len(before.phrases) - 1
            else:
                before.trigger = Cue.MAYBE


def _negation_scope(items: list[ListItem], start: int, index: int) -> str | None:
    """Return the trigger of the item at `index`, in a list whose negation began at `start`."""
    first, before, item = items[start], items[index - 1], items[index]
    if "gone" in first.concepts:
        return _removal_scope(first, items[index:])
    if _leaves_the_list(items[index:]) or (item.follows_a_pause and _names_a_prior(before)):
        return None  # "Without a prior study, the fracture's age is unknown"
    if not (item.findings or ABNORMALITIES.intersection(item.concepts)):
        return Cue.NO
    if len(before.phrases) > 1 and "device" not in before.findings and len(before.findings) < 2:
        return Cue.MAYBE  # "No cavity in the mass or consolidation"
    if item.connective == Cue.OR or _or_follows(items[index + 1 :]):
        return Cue.NO
    has_verb = bool(item.inner_cues & VERBS)
    if has_verb and Cue.SEEN not in item.inner_cues and item.post_cue is None:
        return None
    listed = items[start:index]
    if before.inner_cues & VERBS or any(
        a.findings and b.connective == Cue.OR for a, b in pairwise(listed)
    ):
        return None if has_verb else Cue.MAYBE  # The list had ended.
    is_second = len(listed) == 1 and not set(first.concepts) <= QUALIFIERS | DEGREES
    # "Consolidation without cavitation and effusion"
    is_aside = start > 0 and Cue.WITH in first.cues and bool(items[start - 1].findings)
    is_plain = set(item.concepts) - site_catalogue().concepts <= _PLAIN_NAMES
    is_unsure = (
        (has_verb and is_second and (item.connective == Cue.COMMA or Cue.IS in item.inner_cues))
        or (is_aside and is_second and (item.connective == Cue.AND or not first.findings))
        or (is_second and item.connective == Cue.COMMA and not is_plain)
        or (
            item.connective == Cue.COMMA
            and (Cue.COLON in item.leading_cues or Cue.NOT in first.cues)
        )
        or Cue.UNKNOWN in item.inner_cues
        or (Cue.UNKNOWN in first.inner_cues and not first.findings)
    )
    return Cue.MAYBE if is_unsure and item.findings else Cue.NO


def _removal_scope(first: ListItem, rest: list[ListItem]) -> str | None:
    """Return the trigger of the next item after "removal of" or "resolution of".

    A removal extends over devices alone, and a resolution over everything else.
    """
    item, is_device = rest[0], "device" in rest[0].findings
    if is_device != ("removed" in first.concepts) or item.inner_cues & VERBS:
        return None
    if is_device:
        is_own = (
            item.inner_cues or Cue.ARTICLE in item.leading_cues or Cue.AFFIRMED in item.leading_cues
        )
        if is_own or not {*COMPARISONS, "placed"}.isdisjoint(item.concepts):
            return None
    elif _is_described(item) or item.leading_cues & {Cue.ARTICLE, Cue.AFFIRMED}:
        return None
    item.concepts += [concept for concept in _GONE if concept in first.concepts]
    return Cue.NO


def _names_a_prior(item: ListItem) -> bool:
    named = set(item.concepts)
    return named & COMPARISONS == {"compared"} and not item.findings and "abnormality" not in named


def _are_alternatives(before: ListItem, item: ListItem) -> bool:
    """Return whether the items are a differential diagnosis, which makes both uncertain.

    They are in "atelectasis or scarring", but not in "no change in the edema or effusion".
    """
    if item.connective != Cue.OR:
        return item.connective == Cue.VERSUS
    differ = before.findings and item.findings and before.findings != item.findings
    return bool(differ) and "stable" not in before.concepts and before.trigger != Cue.NO


def _leaves_the_list(items: list[ListItem]) -> bool:
    """Return whether the first item ends the scope, as in "No effusion, *mild cardiomegaly*"."""
    item, named = items[0], set(items[0].concepts)
    if item.only_names_a_part and item.affirmed and len(items) == 1:
        return False  # "No abnormality of the heart and the lungs"
    stands_alone = item.affirmed or _is_described(item) or (named & PLACES and item.findings)
    if item.connective == Cue.OR or not stands_alone:
        return False
    located = named & SIDES and named & (PLACES - SIDES)
    return bool(named & _NEVER_DENIED or located) or not _or_follows(items[1:])


def _is_described(item: ListItem) -> bool:
    """Return whether the item has a degree, side, size or other detail."""
    named = set(item.concepts)
    details = DEGREES | SIDES | COMPARISONS | {"cm", "mm"}
    return bool(named & details or (named & ANATOMY and named & QUALITIES))


def _or_follows(items: list[ListItem]) -> bool:
    for item in items:
        if Cue.OR in item.cues:
            return True
        if item.connective not in LIST_CUES or {"normal", "clear"} & set(item.concepts):
            return False
    return False


def _scope_hypotheticals(items: list[ListItem]) -> None:
    """Extend a hypothetical over a list: "CT to look for a nodule or a mass" asserts neither."""
    for index, (before, item) in enumerate(pairwise(items), 1):
        is_bare = not (
            _is_described(item) or item.inner_cues & VERBS or Cue.THE in item.leading_cues
        )
        is_listed = item.connective == Cue.AND or _or_follows(items[index:])
        continues = item.connective in (Cue.OR, Cue.INCLUDING) or (is_bare and is_listed)
        if "hypothetical" in before.concepts and continues:
            item.concepts.append("hypothetical")


def _limit_hypothetical(item: ListItem) -> None:
    """Stop a specific finding, such as "the" or "a large left" one, from being hypothetical."""
    named = set(item.concepts)
    if "hypothetical" not in named or item.trigger == Cue.NO or not item.findings - {"device"}:
        return
    if Cue.THE in item.leading_cues or named & (SIDES | {"large", "moderate", "severe"}):
        item.concepts = [concept for concept in item.concepts if concept != "hypothetical"]
        item.trigger = item.trigger if Cue.THE in item.leading_cues else Cue.MAYBE


def _scope_backwards(items: list[ListItem]) -> None:
    """Extend each post-cue over the items before it: "Effusion and atelectasis have resolved"."""
    for index, item in enumerate(items):
        if item.post_cue is None or item.post_cue_phrase or not index:
            continue
        if item.connective in (Cue.WITH, Cue.MEANS):
            _attach_to_subject(items[index - 1], item)
        for later, earlier in pairwise(reversed(items[: index + 1])):
            if later.connective not in LIST_CUES or not _shares_post_cue(earlier, item):
                break
            _copy_post_cue(item, earlier)


def _shares_post_cue(earlier: ListItem, item: ListItem) -> bool:
    if earlier.post_cue or earlier.inner_cues & VERBS or Cue.THERE in earlier.cues:
        return False
    if earlier.connective == Cue.WITH:
        return False
    if item.connective == Cue.OR:
        return True
    if Cue.ARTICLE in item.leading_cues and Cue.ARTICLE not in earlier.leading_cues:
        return False
    are_devices = {"device" in each.findings for each in (earlier, item)}
    if len(are_devices) > 1 or not set(item.concepts) - COMPARISONS or Cue.IS in item.inner_cues:
        return False
    if (
        Cue.ARE in item.inner_cues
        and Cue.THE in earlier.leading_cues
        and item.connective == Cue.AND
    ):
        return True
    is_listed = item.connective == Cue.AND or Cue.COLON in item.inner_cues
    is_listed &= Cue.ARTICLE not in earlier.leading_cues and Cue.COLON not in earlier.inner_cues
    return is_listed and not _is_described(earlier)


def _attach_to_subject(subject: ListItem, item: ListItem) -> None:
    """Give a post-cue to the clause's subject: "the *opacity* due to the mass has resolved"."""
    is_gone = "gone" in item.concepts and "removed" not in item.concepts
    has_verb = bool(item.inner_cues & FINITE_VERBS) and not subject.inner_cues & FINITE_VERBS
    if not has_verb or subject.post_cue or item.post_cue == Cue.MAYBE_AFTER:
        return
    is_device = is_gone and "device" in item.findings and bool(subject.findings)
    is_subject = Cue.THE in subject.leading_cues and Cue.SINCE not in item.leading_cues
    if "removed" in item.concepts or not (is_device or is_subject):
        return
    _copy_post_cue(item, subject)
    if is_device or Cue.THE in item.leading_cues:
        item.post_cue, item.concepts = None, [c for c in item.concepts if c != "gone"]
        item.phrases = item.phrases[:1]


def _copy_post_cue(source: ListItem, item: ListItem) -> None:
    item.post_cue, item.post_cue_phrase = source.post_cue, 0
    if "gone" in source.concepts:
        item.concepts += [concept for concept in _GONE if concept in source.concepts]


def _split_by_phrase(item: ListItem) -> list[ListItem]:
    """Give each noun phrase its own trigger, and join again those that need not be apart."""
    post_trigger = item.post_cue and (Cue.MAYBE if item.post_cue == Cue.MAYBE_AFTER else Cue.NO)
    if len(item.phrases) == 1:
        item.trigger = Cue.MAYBE if _is_doubtful_negation(item) else post_trigger or item.trigger
        return [item]
    parts = _phrase_items(item)
    closed = _post_cue_target(item, parts)
    for index, (part, phrase) in enumerate(zip(parts, item.phrases, strict=True)):
        part.trigger = _object_trigger(parts[index - 1], part, phrase) if index else item.trigger
        if post_trigger and index == closed:
            part.trigger = post_trigger
    if (
        parts[0].trigger == Cue.NO
        and parts[0].findings - {"device"}
        and _is_doubtful_negation(item)
    ):
        parts[0].trigger = Cue.MAYBE
    joined = parts[:1]
    for part in parts[1:]:
        head = joined[-1]
        whole = ListItem(
            head.cues, head.concepts + part.concepts, head.phrases, trigger=head.trigger
        )
        are_two = head.findings and whole.findings == head.findings | part.findings
        if head.trigger == part.trigger and not are_two and "hypothetical" not in head.concepts:
            joined[-1] = whole
        else:
            joined.append(part)
    if len(joined) == 1 and len(joined[0].concepts) == len(item.concepts):
        item.trigger = joined[0].trigger
        return [item]  # With its words in their order.
    return joined


def _is_doubtful_negation(item: ListItem) -> bool:
    """Return whether a negated finding stands among words that could reverse the negation.

    It does in "resolution of the effusion is incomplete" and "no effusion drainage".
    """
    is_closed = item.post_cue not in (None, Cue.MAYBE_AFTER) and not item.post_cue_phrase
    if not (item.trigger == Cue.NO or is_closed) or not item.findings:
        return False
    if item.is_compound and not any(Cue.UNKNOWN in phrase.leading_cues for phrase in item.phrases):
        return True
    is_governed = item.connective in (Cue.NO, *_UNCERTAINTY_CUES) or (
        item.trigger,
        item.connective,
    ) == (Cue.NO, Cue.OR)
    if is_closed and is_governed and Cue.COLON not in item.inner_cues:
        return True  # "It is unclear whether the effusion has resolved"
    if is_closed and {"gone", "stable"} <= set(item.concepts):
        return True  # "The resolved effusion is seen again"
    if "partly" in item.concepts:
        return item.findings != {"device"}
    is_plain = all(word in _PLAIN_PREDICATES or word.endswith("ly") for word in item.predicate)
    return not is_plain and item.findings != {"device"}


def _phrase_items(item: ListItem) -> list[ListItem]:
    owners = {at: index for index, phrase in enumerate(item.phrases) for at in phrase.positions}
    parts = [
        ListItem({Cue.OF} if index else item.cues, phrases=[NounPhrase(phrase.leading_cues)])
        for index, phrase in enumerate(item.phrases)
    ]
    for position, concept in enumerate(item.concepts):
        parts[owners.get(position, 0)].concepts.append(concept)
    return parts


def _post_cue_target(item: ListItem, parts: Sequence[ListItem]) -> int:
    """Return the index of the part that the post-cue is about. A removal is always the device's."""
    closed = parts[item.post_cue_phrase]
    devices = [index for index, part in enumerate(parts) if "device" in part.findings]
    if "removed" not in closed.concepts or "device" in closed.findings or not devices:
        return item.post_cue_phrase
    closed.concepts = [concept for concept in closed.concepts if concept not in _GONE]
    parts[devices[-1]].concepts += _GONE
    return devices[-1]


def _object_trigger(head: ListItem, part: ListItem, phrase: NounPhrase) -> str | None:
    """Return the trigger of a noun phrase that is the object of `head`.

    "No kink in the tube" takes the tube for granted, while "No shift from effusion" may not.
    """
    is_given = Cue.THE in phrase.leading_cues or not COMPARISONS.isdisjoint(part.concepts)
    if "hypothetical" in head.concepts and not (
        is_given or head.findings or phrase.leading_cues & VERBS
    ):
        part.concepts.append("hypothetical")
    if head.trigger == Cue.NO and not head.findings and _CHANGES.intersection(head.concepts):
        part.concepts += ["compared", "stable"]  # "No enlargement of the mass"
        return None
    if part.findings == head.findings and not is_given:
        return head.trigger  # "No pleural line of pneumothorax"
    if head.trigger == Cue.MAYBE and not (head.findings or is_given):
        return Cue.MAYBE  # "There may well be an effusion"
    is_own = phrase.follows_post_cue or not phrase.leading_cues.isdisjoint(
        {Cue.IS, Cue.ARE, Cue.SINCE}
    )
    is_own |= Cue.ARTICLE in phrase.leading_cues and (
        "gone" in head.concepts or Cue.OF not in phrase.leading_cues
    )
    if head.trigger is None or is_given or is_own or "device" in part.findings:
        return None
    return Cue.MAYBE


def _only_devices_removed(item: ListItem) -> Iterator[ListItem]:
    """Limit a removal to the device, as in "pneumothorax post drain removal"."""
    findings = item.findings
    is_device = "device" in findings
    own = [f for f in site_catalogue().in_use if f.anatomy == "devices" or not is_device]
    staying = findings - ({"device"} if is_device else _REMOVABLE) - {f.key for f in own}
    if item.trigger != Cue.NO or "removed" not in item.concepts or not staying:
        yield item
        return
    gone = DEVICES.union(_GONE, (f.concept for f in own if is_device))
    if is_device:
        yield ListItem(item.cues, [c for c in item.concepts if c in gone], trigger=Cue.NO)
    yield ListItem({Cue.WITH}, [c for c in item.concepts if c not in gone])
