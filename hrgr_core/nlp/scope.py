"""How far a denial, a removal or a doubt reaches in a clause.

Each is tied to its own noun phrase. What it might or might not reach is uncertain, never absent.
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
)
from hrgr_core.nlp.lexicon import Cue

LIST_CUES = (Cue.COMMA, Cue.AND, Cue.OR)
_UNCERTAINTY_CUES = (Cue.MAYBE, Cue.PROBABLY, Cue.VERSUS)
# Nobody denies a mild or a stable finding in passing, as they do a large one.
_NEVER_DENIED = frozenset({"minimal", "mild", "small", "borderline", "stable", "improved"})
_GONE = ("compared", "gone", "removed")
_CHANGES = frozenset({"improved", "worsened", "increased", "enlarged", "low"})
# Any other word after a denied finding may take the denial back.
_PLAIN_PREDICATES = (
    QUALIFIERS | PLACES | ANATOMY | CIRCUMSTANCES | {"compared", "new", "stable", "gone"}
)
# Any other word makes "no effusion, spiculated mass" more than a bare list.
_PLAIN_NAMES = FINDING_CONCEPTS | QUALIFIERS | ANATOMY | {"redacted", "air", "failure"}
_PLAIN_NAMES |= CARRIERS - {"patchy"}
_REMOVABLE = frozenset({"device", "surgical_changes", "mass", "nodule"})


def resolve_scope(items: list[ListItem]) -> list[ListItem]:
    """Return the items, each stated, denied or doubted, and split where its phrases differ."""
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
    mood: str | None = None
    start = 0
    for index, item in enumerate(items):
        # "No opacity to suggest pneumonia" denies both; "No effusion, possible pneumonia" one.
        still_denied = mood == Cue.NO and not item.follows_a_pause and Cue.THE not in item.lead
        if item.opener == Cue.NO:
            mood, start = Cue.NO, index
        elif item.opener in _UNCERTAINTY_CUES:
            if not still_denied or _NEVER_DENIED.intersection(item.concepts):
                mood = Cue.MAYBE
        elif item.opener == Cue.MEANS:
            mood = Cue.NO if still_denied else None
        elif item.opener == Cue.WITH:
            mood = None
        elif item.opener != Cue.INCLUDING and mood == Cue.NO:
            mood = _negation_scope(items, start, index)
        elif item.opener != Cue.INCLUDING and _leaves_the_list(items[index:]):
            mood = None
        item.mood = mood
        is_unchanged = "stable" in items[0].concepts and items[0].opener == Cue.WITH
        if (
            index
            and mood != Cue.NO
            and not is_unchanged
            and _are_alternatives(items[index - 1], item)
        ):
            mood = item.mood = Cue.MAYBE
            before = items[index - 1]
            if before.closer is None and len(before.phrases) > 1:
                before.closer, before.closed_phrase = Cue.MAYBE_AFTER, len(before.phrases) - 1
            else:
                before.mood = Cue.MAYBE


def _negation_scope(items: list[ListItem], start: int, index: int) -> str | None:
    """Return the mood of an entry in a list whose denial began at `start`."""
    first, before, item = items[start], items[index - 1], items[index]
    if "gone" in first.concepts:
        return _removal_scope(first, items[index:])
    if _leaves_the_list(items[index:]) or (item.follows_a_pause and _names_a_prior(before)):
        return None  # "Without a prior study, the fracture's age is unknown"
    if not (item.findings or ABNORMALITIES.intersection(item.concepts)):
        return Cue.NO
    if len(before.phrases) > 1 and "device" not in before.findings and len(before.findings) < 2:
        return Cue.MAYBE  # "No cavity in the mass or consolidation"
    if item.opener == Cue.OR or _or_follows(items[index + 1 :]):
        return Cue.NO
    has_verb = bool(item.joints & VERBS)
    if has_verb and Cue.SEEN not in item.joints and item.closer is None:
        return None
    listed = items[start:index]
    if before.joints & VERBS or any(a.findings and b.opener == Cue.OR for a, b in pairwise(listed)):
        return None if has_verb else Cue.MAYBE  # The list had ended.
    is_second = len(listed) == 1 and not set(first.concepts) <= QUALIFIERS | DEGREES
    # "Consolidation without cavitation and effusion"
    is_aside = start > 0 and Cue.WITH in first.cues and bool(items[start - 1].findings)
    is_unsure = (
        (has_verb and is_second and (item.opener == Cue.COMMA or Cue.IS in item.joints))
        or (is_aside and is_second and (item.opener == Cue.AND or not first.findings))
        or (is_second and item.opener == Cue.COMMA and not set(item.concepts) <= _PLAIN_NAMES)
        or (item.opener == Cue.COMMA and (Cue.COLON in item.lead or Cue.NOT in first.cues))
        or Cue.UNKNOWN in item.joints
        or (Cue.UNKNOWN in first.joints and not first.findings)
    )
    return Cue.MAYBE if is_unsure and item.findings else Cue.NO


def _removal_scope(first: ListItem, rest: list[ListItem]) -> str | None:
    """ "Removal of" runs on through devices alone, and "resolution of" through all else."""
    item, is_device = rest[0], "device" in rest[0].findings
    if is_device != ("removed" in first.concepts) or item.joints & VERBS:
        return None
    if is_device:
        is_own = item.joints or Cue.ARTICLE in item.lead or Cue.AFFIRMED in item.lead
        if is_own or not {*COMPARISONS, "placed"}.isdisjoint(item.concepts):
            return None
    elif _is_described(item) or item.lead & {Cue.ARTICLE, Cue.AFFIRMED}:
        return None
    item.concepts += [concept for concept in _GONE if concept in first.concepts]
    return Cue.NO


def _names_a_prior(item: ListItem) -> bool:
    named = set(item.concepts)
    return named & COMPARISONS == {"compared"} and not item.findings and "abnormality" not in named


def _are_alternatives(before: ListItem, item: ListItem) -> bool:
    """As in "atelectasis or scarring", but not in "no change in the edema or effusion"."""
    if item.opener != Cue.OR:
        return item.opener == Cue.VERSUS
    differ = before.findings and item.findings and before.findings != item.findings
    return bool(differ) and "stable" not in before.concepts and before.mood != Cue.NO


def _leaves_the_list(items: list[ListItem]) -> bool:
    """As "mild cardiomegaly" does after "No effusion,"."""
    item, named = items[0], set(items[0].concepts)
    if item.only_names_a_part and item.affirmed and len(items) == 1:
        return False  # "No abnormality of the heart and the lungs"
    stands_alone = item.affirmed or _is_described(item) or (named & PLACES and item.findings)
    if item.opener == Cue.OR or not stands_alone:
        return False
    located = named & SIDES and named & (PLACES - SIDES)
    return bool(named & _NEVER_DENIED or located) or not _or_follows(items[1:])


def _is_described(item: ListItem) -> bool:
    named = set(item.concepts)
    details = DEGREES | SIDES | COMPARISONS | {"cm", "mm"}
    return bool(named & details or (named & ANATOMY and named & QUALITIES))


def _or_follows(items: list[ListItem]) -> bool:
    for item in items:
        if Cue.OR in item.cues:
            return True
        if item.opener not in LIST_CUES or {"normal", "clear"} & set(item.concepts):
            return False
    return False


def _scope_hypotheticals(items: list[ListItem]) -> None:
    """ "CT to look for a nodule or a mass" speaks of both, and states neither."""
    for index, (before, item) in enumerate(pairwise(items), 1):
        is_bare = not (_is_described(item) or item.joints & VERBS or Cue.THE in item.lead)
        is_listed = item.opener == Cue.AND or _or_follows(items[index:])
        continues = item.opener in (Cue.OR, Cue.INCLUDING) or (is_bare and is_listed)
        if "hypothetical" in before.concepts and continues:
            item.concepts.append("hypothetical")


def _limit_hypothetical(item: ListItem) -> None:
    """Only a finding in general can be merely spoken of, not "the" or "a large left" one."""
    named = set(item.concepts)
    if "hypothetical" not in named or item.mood == Cue.NO or not item.findings - {"device"}:
        return
    if Cue.THE in item.lead or named & (SIDES | {"large", "moderate", "severe"}):
        item.concepts = [concept for concept in item.concepts if concept != "hypothetical"]
        item.mood = item.mood if Cue.THE in item.lead else Cue.MAYBE


def _scope_backwards(items: list[ListItem]) -> None:
    """ "Effusion and atelectasis have resolved" is about both."""
    for index, item in enumerate(items):
        if item.closer is None or item.closed_phrase or not index:
            continue
        if item.opener in (Cue.WITH, Cue.MEANS):
            _attach_to_subject(items[index - 1], item)
        for later, earlier in pairwise(reversed(items[: index + 1])):
            if later.opener not in LIST_CUES or not _shares_post_cue(earlier, item):
                break
            _copy_post_cue(item, earlier)


def _shares_post_cue(earlier: ListItem, item: ListItem) -> bool:
    if earlier.closer or earlier.joints & VERBS or Cue.THERE in earlier.cues:
        return False
    if earlier.opener == Cue.WITH:
        return False
    if item.opener == Cue.OR:
        return True
    if Cue.ARTICLE in item.lead and Cue.ARTICLE not in earlier.lead:
        return False
    are_devices = {"device" in each.findings for each in (earlier, item)}
    if len(are_devices) > 1 or not set(item.concepts) - COMPARISONS or Cue.IS in item.joints:
        return False
    if Cue.ARE in item.joints and Cue.THE in earlier.lead and item.opener == Cue.AND:
        return True
    is_listed = item.opener == Cue.AND or Cue.COLON in item.joints
    is_listed &= Cue.ARTICLE not in earlier.lead and Cue.COLON not in earlier.joints
    return is_listed and not _is_described(earlier)


def _attach_to_subject(subject: ListItem, item: ListItem) -> None:
    """In "the opacity due to the mass has resolved" the verb is about the opacity."""
    is_gone = "gone" in item.concepts and "removed" not in item.concepts
    has_verb = bool(item.joints & FINITE_VERBS) and not subject.joints & FINITE_VERBS
    if not has_verb or subject.closer or item.closer == Cue.MAYBE_AFTER:
        return
    is_device = is_gone and "device" in item.findings and bool(subject.findings)
    is_subject = Cue.THE in subject.lead and Cue.SINCE not in item.lead
    if "removed" in item.concepts or not (is_device or is_subject):
        return
    _copy_post_cue(item, subject)
    if is_device or Cue.THE in item.lead:
        item.closer, item.concepts = None, [c for c in item.concepts if c != "gone"]
        item.phrases = item.phrases[:1]


def _copy_post_cue(source: ListItem, item: ListItem) -> None:
    item.closer, item.closed_phrase = source.closer, 0
    if "gone" in source.concepts:
        item.concepts += [concept for concept in _GONE if concept in source.concepts]


def _split_by_phrase(item: ListItem) -> list[ListItem]:
    """Give each noun phrase its own mood, and join again those that need not be apart."""
    closing = item.closer and (Cue.MAYBE if item.closer == Cue.MAYBE_AFTER else Cue.NO)
    if len(item.phrases) == 1:
        item.mood = Cue.MAYBE if _is_doubtful_negation(item) else closing or item.mood
        return [item]
    parts = _phrase_items(item)
    closed = _post_cue_target(item, parts)
    for index, (part, phrase) in enumerate(zip(parts, item.phrases, strict=True)):
        part.mood = _object_trigger(parts[index - 1], part, phrase) if index else item.mood
        if closing and index == closed:
            part.mood = closing
    if parts[0].mood == Cue.NO and parts[0].findings - {"device"} and _is_doubtful_negation(item):
        parts[0].mood = Cue.MAYBE
    joined = parts[:1]
    for part in parts[1:]:
        head = joined[-1]
        whole = ListItem(head.cues, head.concepts + part.concepts, head.phrases, mood=head.mood)
        are_two = head.findings and whole.findings == head.findings | part.findings
        if head.mood == part.mood and not are_two and "hypothetical" not in head.concepts:
            joined[-1] = whole
        else:
            joined.append(part)
    if len(joined) == 1 and len(joined[0].concepts) == len(item.concepts):
        item.mood = joined[0].mood
        return [item]  # With its words in their order.
    return joined


def _is_doubtful_negation(item: ListItem) -> bool:
    """Whether a denied finding stands among words that could turn the denial round.

    So it does in "resolution of the effusion is incomplete" and "no effusion drainage".
    """
    is_closed = item.closer not in (None, Cue.MAYBE_AFTER) and not item.closed_phrase
    if not (item.mood == Cue.NO or is_closed) or not item.findings:
        return False
    if item.is_compound and not any(Cue.UNKNOWN in phrase.lead for phrase in item.phrases):
        return True
    is_governed = item.opener in (Cue.NO, *_UNCERTAINTY_CUES) or (item.mood, item.opener) == (
        Cue.NO,
        Cue.OR,
    )
    if is_closed and is_governed and Cue.COLON not in item.joints:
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
        ListItem({Cue.OF} if index else item.cues, phrases=[NounPhrase(phrase.lead)])
        for index, phrase in enumerate(item.phrases)
    ]
    for position, concept in enumerate(item.concepts):
        parts[owners.get(position, 0)].concepts.append(concept)
    return parts


def _post_cue_target(item: ListItem, parts: Sequence[ListItem]) -> int:
    """A removal is the device's, wherever that stands."""
    closed = parts[item.closed_phrase]
    devices = [index for index, part in enumerate(parts) if "device" in part.findings]
    if "removed" not in closed.concepts or "device" in closed.findings or not devices:
        return item.closed_phrase
    closed.concepts = [concept for concept in closed.concepts if concept not in _GONE]
    parts[devices[-1]].concepts += _GONE
    return devices[-1]


def _object_trigger(head: ListItem, part: ListItem, phrase: NounPhrase) -> str | None:
    """ "No kink in the tube" takes the tube for granted. "No shift from effusion" may not."""
    is_given = Cue.THE in phrase.lead or not COMPARISONS.isdisjoint(part.concepts)
    if "hypothetical" in head.concepts and not (is_given or head.findings or phrase.lead & VERBS):
        part.concepts.append("hypothetical")
    if head.mood == Cue.NO and not head.findings and _CHANGES.intersection(head.concepts):
        part.concepts += ["compared", "stable"]  # "No enlargement of the mass"
        return None
    if part.findings == head.findings and not is_given:
        return head.mood  # "No pleural line of pneumothorax"
    if head.mood == Cue.MAYBE and not (head.findings or is_given):
        return Cue.MAYBE  # "There may well be an effusion"
    is_own = phrase.follows_closer or not phrase.lead.isdisjoint({Cue.IS, Cue.ARE, Cue.SINCE})
    is_own |= Cue.ARTICLE in phrase.lead and ("gone" in head.concepts or Cue.OF not in phrase.lead)
    if head.mood is None or is_given or is_own or "device" in part.findings:
        return None
    return Cue.MAYBE


def _only_devices_removed(item: ListItem) -> Iterator[ListItem]:
    """In "pneumothorax post drain removal" only the drain is gone."""
    findings = item.findings
    is_device = "device" in findings
    staying = findings - ({"device"} if is_device else _REMOVABLE)
    if item.mood != Cue.NO or "removed" not in item.concepts or not staying:
        yield item
        return
    if is_device:
        taken = [c for c in item.concepts if c in DEVICES or c in _GONE]
        yield ListItem(item.cues, taken, mood=Cue.NO)
    yield ListItem({Cue.WITH}, [c for c in item.concepts if c not in DEVICES and c not in _GONE])
