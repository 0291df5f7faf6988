"""Rearranges a Chinese sentence's concepts into the English order that the shared parser expects.

Chinese names a subject once and leaves it out afterwards, and puts many cues last. Here the
sentence is split into list items, the scope of each cue is resolved, and each item gets its subject
back and its cue in front.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise, takewhile

from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.findings import (
    ABNORMALITIES,
    ANATOMY,
    COMPARISONS,
    DEGREES,
    NORMAL_QUALITIES,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    Rule,
    findings_named,
)
from hrgr_core.nlp.lexicon import CUES, Cue, Phrase, Phrasebook

_LOCATIONS = ANATOMY | PLACES
_LESIONS = frozenset({"lesion", "lucent", "low_density", "cavity", "bulla", "malignancy"})
_SINGLE_PARTS = frozenset({"heart", "mediastinum", "trachea", "aorta"})
_UNCERTAINTY_CUES = (Cue.MAYBE, Cue.PROBABLY)
_LISTING = (Cue.AND, Cue.OR, Cue.VERSUS)
_SLIGHT = frozenset({"minimal", "mild", "small"})
_OUTLINES = _LOCATIONS | {"marking", "border", "compared", "gone", "outer", "peripheral"}
_VERBS = (Cue.NO, Cue.AFFIRMED, *_UNCERTAINTY_CUES)
_MOST_STATEMENTS = 40  # Of one clause. Beyond that its subjects count as one.
_AND_OR = (Cue.AND, Cue.OR)
_PAIRED = frozenset({"lung", "pleura", "diaphragm", "costophrenic_angle", "hilum", "rib"})
_SIDELESS = frozenset({"edema", "congestion", "hiatal_hernia", "scoliosis", "degenerative"})
_JOINING = frozenset({Cue.AND, Cue.OR, Cue.NO})
_FEATURES = frozenset(
    {"enhancement", "spiculated", "calcified", "cavity", "wall", "margin", "fluid_level"}
    | {"air_bronchogram", "mass_effect", "displaced", "shift", "destruction", "adhesion"}
)
_LONGEST_ATTRIBUTE = 20
_WITHOUT = re.compile("无|没有|不伴")
_INTRODUCES = re.compile(".*(?:见|见有|发现|探及|可及)|一[个枚处]?")
_UNKNOWN = re.compile(f"[{HAN}]")
_GROWTH = frozenset({"worsened", "improved", "increased", "low"})
_PARTS_OF_A_FINDING = _FEATURES | {"marking", "costophrenic_angle", "diaphragm", "around"}
_PARTS_OF_A_FINDING |= {"tension", "half", "%"}
# Words outside the lexicon that leave a negation with the finding before them.
_CARRIERS = frozenset(
    {"回声", "信号", "线", "点", "片", "条", "块", "复查", "依据", "证据", "迹象", "诊断"}
)
_CARRIERS |= {"发生", "产生", "现象", "情况", "生成", "影响"}
_SHOULD_BE_SEEN = frozenset({"marking", "diaphragm", "costophrenic_angle", "border"})
_REGIONS = PLACES | {"lung", "heart", "pleura", "peripheral", "focal"}
_AFTERTHOUGHT = COMPARISONS | DEGREES | {"increased", "low", "cm", "mm", "x"}


@dataclass
class ListItem:
    """One item of a list in a Chinese clause."""

    connective: str
    """The cue before the item."""
    trigger: str | None = None
    """The cue in whose scope the item is: `NO`, `MAYBE`, `PROBABLY`, or None if it is asserted."""
    concepts: list[str] = field(default_factory=list)
    has_post_negation: bool = False
    """Whether it is negated by a cue that follows it: "积液已消失"."""

    @property
    def locations(self) -> list[str]:
        return [concept for concept in self.concepts if concept in _LOCATIONS]

    @property
    def is_lesion(self) -> bool:
        """Whether it names a thing that should not be there, rather than describing a part."""
        things = set(self.concepts) - ANATOMY - QUALITIES
        return bool(findings_named(things) or things & _LESIONS)

    @property
    def is_subject(self) -> bool:
        """Whether it only names something, which a later item describes."""
        named = set(self.concepts) - {"otherwise"}
        return not (self.is_lesion or named & (QUALITIES - COMPARISONS) or findings_named(named))


class Grammar:
    """Rearranges concepts, and applies the lexicon's rewrite rules to each item."""

    def __init__(self, rewrites: Iterable[tuple[str, str]]) -> None:
        self._rewrites = [(Rule.parse(rule), change.split()) for rule, change in rewrites]

    def rearrange(self, concepts: Sequence[str]) -> list[str]:
        """Return the concepts as one clause an item, each with its subject and its cue first."""
        said: list[ListItem] = []
        before: list[ListItem] = []
        waiting: list[str] = []
        for clause in _split_clauses(_with_unknown_words(concepts)):
            items = _with_subjects(clause)
            if before and clause[0].connective == Cue.COMMA and _adds_to(before, items):
                continue
            if not said and not waiting and all(set(e.concepts) == {"compared"} for e in items):
                waiting = ["compared"]  # "与前片比较，"
                continue
            if before and clause[0].connective == Cue.COMMA:
                _carry_over_subject(before[-1], items)
            before = [item for item in items if item.concepts]
            said += before
        if waiting:
            said = said or [ListItem(Cue.BREAK)]
            said[0].concepts += waiting
        if any(_clears_the_chest(item, is_alone=len(said) == 1) for item in said):
            said.append(ListItem(Cue.BREAK, Cue.NO, ["lung", "abnormality"]))
        parts = (part for item in said for part in _limit_negation(item))
        stream = [concept for part in parts for concept in self._item_concepts(part)]
        return stream + [Cue.EXCEPT] * (Cue.EXCEPT in concepts)

    def _item_concepts(self, item: ListItem) -> list[str]:
        item = _without_false_normal(item)
        concepts = list(dict.fromkeys(item.concepts))
        named = set(concepts)
        for rule, change in self._rewrites:
            if rule.fits(named):
                concepts = [c for c in concepts if f"-{c}" not in change]
                concepts += [c for c in change if not c.startswith("-")]
                named = set(concepts)
        # The shared parser takes these for the start of a new statement if they come late.
        first = DEGREES | {"otherwise", "hyperinflated", "hypoinflated"}
        concepts.sort(key=lambda concept: (concept != "otherwise", concept not in first))
        return [Cue.BREAK, *filter(None, [item.trigger]), *concepts]


def resolve_attributes(phrases: Sequence[Phrase], phrasebook: Phrasebook) -> list[str]:
    """Return the phrases' concepts, where a "无" may negate only an attribute of what
    follows.

    "无蒂结节" is a nodule without a stalk. The lexicon lists the common attributes. With any
    other the finding is never taken to be absent: it is present after "见" or "一枚", and
    otherwise uncertain, since the words may also negate the finding.
    """
    found: list[str] = []
    index = 0
    while index < len(phrases):
        phrase, start = phrases[index], index + 1
        is_there = index > 0 and _introduces(phrases[index - 1])
        may_describe = phrase.concepts == (Cue.NO,) and (is_there or _WITHOUT.match(_text(phrase)))
        following = phrases[start : start + _LONGEST_ATTRIBUTE]
        length = _attribute_length(following, is_there, phrasebook) if may_describe else 0
        if not length and phrase.concepts == (Cue.NO,):
            length = _clause_length(following)
            is_there = is_there or any(
                SIDES.intersection(p.concepts) for p in following[length:][:2]
            )
        if length:
            attribute = (c for each in following[:length] for c in each.concepts)
            found += [] if is_there else [Cue.MAYBE]
            found.append("not_" + "".join(c for c in attribute if c not in CUES))
        else:
            found += phrase.concepts
        index = start + length
    return found


def _split_clauses(concepts: Sequence[str]) -> Iterator[list[ListItem]]:
    """Yield each clause's items. A cue's scope is a list, and ends at a comma, "伴" or "可见"."""
    items, negates_next = [ListItem(Cue.BREAK)], False
    for concept in (*concepts, Cue.BREAK):
        last = items[-1]
        if concept in (Cue.COMMA, Cue.BREAK, Cue.EXCEPT) or _is_run_on(last, concept):
            yield _finish_items(items)
            is_cue = concept in CUES
            items = [ListItem(concept) if is_cue else ListItem(Cue.COMMA, None, [concept])]
            negates_next = False
        elif concept == Cue.NON:
            negates_next = True
        elif concept not in CUES:
            # A stray "不" of an unknown word must never hide a finding.
            is_negated = negates_next and not findings_named({concept})
            last.concepts += (
                [f"not_{concept}"] if is_negated else ["not"] * negates_next + [concept]
            )
            negates_next = False
        else:
            items.append(ListItem(concept, _trigger_after(concept, last)))


def _trigger_after(cue: str, last: ListItem) -> str | None:
    is_denied = last.trigger == Cue.NO
    if cue in (Cue.NO, Cue.NO_AFTER):
        return Cue.NO
    if cue in (*_UNCERTAINTY_CUES, Cue.MAYBE_AFTER):
        if is_denied and not last.concepts:  # "未见可疑结节"
            return Cue.NO
        return Cue.PROBABLY if cue == Cue.PROBABLY else Cue.MAYBE
    if cue in _LISTING or not last.concepts:
        return last.trigger
    return last.trigger if cue == Cue.MEANS or (cue == Cue.WITH and not is_denied) else None


def _is_run_on(item: ListItem, concept: str) -> bool:
    """Return whether the concept begins a clause whose comma was dropped: "未见气胸 心影增大"."""
    named = set(item.concepts)
    if concept in SIDES or concept in _SINGLE_PARTS:
        is_described = named & ANATOMY and item.concepts[-1] in QUALITIES - COMPARISONS
        is_denied = item.trigger == Cue.NO and (item.is_lesion or "abnormality" in named)
        return bool(is_described or is_denied) and concept not in named
    return False


def _finish_items(items: list[ListItem]) -> list[ListItem]:
    last_said = max((i for i, e in enumerate(items) if set(e.concepts) - QUALIFIERS), default=-1)
    for index, item in enumerate(items):
        ends = index > last_said
        if item.connective in (Cue.NO_AFTER, Cue.MAYBE_AFTER) or (
            item.connective in (Cue.NO, *_UNCERTAINTY_CUES) and ends
        ):
            _attach_post_cue(items[:index], item)
        elif item.connective in _LISTING and index:
            _scope_listed(items[index - 1], item)
    kept: list[ListItem] = []
    for item in items:
        if kept and not kept[-1].concepts:  # Of several cues in a row the first links.
            item.connective = kept.pop().connective if len(kept) == 1 else item.connective
        kept.append(item)
    return [item for item in kept if item.concepts] or kept[-1:]


def _attach_post_cue(earlier: list[ListItem], post_cue: ListItem) -> None:
    """Extend a final cue over the items before it, as in "积液及气胸已吸收" and "肺炎可能"."""
    earlier = [item for item in earlier if item.concepts]
    if post_cue.trigger == Cue.NO and earlier and set(earlier[-1].concepts) <= _OUTLINES:
        named = set(earlier[-1].concepts)
        if named & ANATOMY:  # A diaphragm that is not seen is abnormal.
            earlier[-1].concepts = [*(named - COMPARISONS), "unseen"]
            return
    for item in reversed(earlier):
        if post_cue.trigger == Cue.NO and item is not earlier[-1] and "new" in item.concepts:
            break
        if item.trigger is None or post_cue.trigger == Cue.PROBABLY:
            item.trigger, item.has_post_negation = post_cue.trigger, post_cue.trigger == Cue.NO
        # An entry with a side of its own starts a statement of its own.
        is_own = not SIDES.isdisjoint(item.concepts) or DEGREES.intersection(item.concepts)
        if item.connective not in _LISTING or (is_own and item.connective == Cue.AND):
            break


def _scope_listed(before: ListItem, item: ListItem) -> None:
    """End a negation before a specific finding, and make alternatives uncertain."""
    named = set(item.concepts)
    if item.trigger == Cue.NO:
        # Nobody denies "右侧少量积液" in passing.
        if item.connective == Cue.AND and named & _SLIGHT and named & SIDES:
            item.trigger = None
    elif item.connective == Cue.VERSUS or (item.connective == Cue.OR and before.is_lesion):
        before.trigger, item.trigger = before.trigger or Cue.MAYBE, item.trigger or Cue.MAYBE


def _with_subjects(clause: list[ListItem]) -> list[ListItem]:
    """Pair each subject with each predicate: "左肺及右肺见结节及条索影" is four statements."""
    verb = next((i for i, item in enumerate(clause) if i and item.connective in _VERBS), 0)
    if verb and all(item.is_subject and item.trigger is None for item in clause[:verb]):
        subjects = _share_predicates(clause[:verb])
        stop = next(
            (i for i in range(verb + 1, len(clause)) if _names_its_own(clause[i])), len(clause)
        )
        if len(subjects) * (stop - verb) > _MOST_STATEMENTS:
            subjects = [replace(subjects[0], concepts=[c for s in subjects for c in s.concepts])]
        said = [
            replace(item, concepts=subject.concepts + item.concepts)
            for item in clause[verb:stop]
            for subject in subjects
        ]
        return said + _with_subjects(clause[stop:])
    items = _share_predicates(clause)
    for before, item in pairwise(items):
        _inherit_subject(before, item, may_call_normal=item.connective in _AND_OR)
    return items


def _names_its_own(item: ListItem) -> bool:
    named = set(item.concepts)
    return bool(named & SIDES or named & (ANATOMY - {"lung", "lymph_node", "bone"}))


def _share_predicates(items: list[ListItem]) -> list[ListItem]:
    """Give bare locations what follows them: "左上肺及右下肺炎症", "气管、纵隔居中"."""
    for item, following in reversed(list(pairwise(items))):
        named = set(item.concepts) - {"otherwise"}
        if named and named <= _LOCATIONS and following.connective in _AND_OR:
            shared = _LOCATIONS if named & ANATOMY else PLACES
            item.concepts += [c for c in following.concepts if c not in shared]
            item.trigger = following.trigger
    for item, following in pairwise(items):
        named = set(following.concepts)
        if named & PLACES and not named & SIDES and following.connective in _AND_OR:
            following.concepts[:0] = [c for c in item.concepts if c in SIDES]  # "右上叶及中叶"
    return items


def _inherit_subject(before: ListItem, item: ListItem, *, may_call_normal: bool) -> None:
    """Give the item the side or the anatomy that it leaves to the one before."""
    named = set(item.concepts)
    if named & SIDES or named & _SIDELESS or named & (ANATOMY - _PAIRED):
        return
    if named == {"calcified"} and "lung" in before.concepts and item.trigger is None:
        item.concepts[:0] = before.locations  # "两上肺纤维、钙化灶"
    elif named & ANATOMY or item.is_lesion:
        item.concepts[:0] = [c for c in before.concepts if c in SIDES]
    elif not before.is_lesion and (may_call_normal or not named & NORMAL_QUALITIES):
        # "主动脉迂曲、钙化". But a heart that is "增大，形态正常" is not normal.
        item.concepts[:0] = before.locations + ["marking"] * (
            "marking" in before.concepts and "abnormality" not in named
        )


def _carry_over_subject(before: ListItem, items: list[ListItem]) -> None:
    """Complete a clause that has no subject from the item before its comma."""
    if any(not _LOCATIONS.isdisjoint(item.concepts) for item in items):
        return
    is_bare = all(e.is_lesion and DEGREES.isdisjoint(e.concepts) for e in items)
    is_a_list = items[0].connective == Cue.COMMA and items[-1].connective == Cue.OR
    if is_bare and is_a_list and before.trigger == Cue.NO and before.is_lesion:
        for item in items:  # "未见实变，积液或气胸"
            item.trigger = Cue.NO
    for item in items:
        is_one_sided = "bilateral" not in before.concepts
        if not item.is_lesion or (item.trigger == Cue.NO and is_one_sided and not before.is_lesion):
            _inherit_subject(
                before, item, may_call_normal=not NORMAL_QUALITIES.isdisjoint(before.concepts)
            )


def _attribute_length(following: Sequence[Phrase], is_there: bool, phrasebook: Phrasebook) -> int:
    """Return how many phrases describe the finding that comes next, or 0 if none does."""
    length, unknown, has_feature, is_list = 0, "", False, False
    for index, phrase in enumerate(following):
        concepts = set(phrase.concepts)
        if concepts and (concepts <= _FEATURES or "history" in concepts):
            length, has_feature = index + 1, True
        elif len(concepts) == 1 and _UNKNOWN.fullmatch(phrase.concepts[0]):
            length, unknown = index + 1, unknown + phrase.concepts[0]
        elif concepts and concepts <= _JOINING and length:
            is_list = True
        elif concepts & CUES:
            return 0
        elif findings_named(concepts) or concepts & (_LESIONS | SIDES | _SINGLE_PARTS):
            # "胸廓无畸形及骨折" denies both, unless something shows that a new thing is named.
            is_named = is_there or concepts & SIDES or _text(following[index - 1]) == "的"
            if is_list and not is_named:
                return 0
            between = "".join(map(_text, following[:index]))
            rest = phrasebook.remove("narrows_a_denial", between)  # "无外伤性骨折" is a denial.
            if not (has_feature or any(character in rest for character in unknown)):
                return 0
            return index if is_list else length
    return 0


def _clause_length(following: Sequence[Phrase]) -> int:
    """Return how many phrases a "的" makes into an attribute.

    "未见纵隔移位的气胸" asserts a pneumothorax.
    """
    clause = list(takewhile(lambda phrase: CUES.isdisjoint(phrase.concepts), following))
    end = next((at for at, phrase in enumerate(clause, 1) if _text(phrase).endswith("的")), 0)
    before, after = ({c for p in part for c in p.concepts} for part in (clause[:end], clause[end:]))
    is_an_event = (
        before & ABNORMALITIES and before & ANATOMY and not before & {"lung", "lymph_node"}
    )
    return end if findings_named(after) and (is_an_event or (before and after & SIDES)) else 0


def _introduces(phrase: Phrase) -> bool:
    """Return whether the phrase introduces something that is there.

    "示" and "所见" do not, since a whole statement follows them: "胸片示无气胸".
    """
    is_verb_or_count = phrase.concepts == (Cue.AFFIRMED,) or phrase.stems[0] == "一"
    return is_verb_or_count and bool(_INTRODUCES.fullmatch(_text(phrase)))


def _text(phrase: Phrase) -> str:
    return "".join(phrase.stems)


def _limit_negation(item: ListItem) -> list[ListItem]:
    """Limit a negation to the last noun: "肿块内空洞已消失" leaves the mass."""
    concepts = item.concepts
    named_at = next((at for at, word in enumerate(concepts) if findings_named({word})), None)
    if item.trigger != Cue.NO or named_at is None or "removed" in concepts:
        return [item]
    is_other = map(_is_another_noun, concepts[named_at + 1 :])
    cut = next((at for at, found in enumerate(is_other, named_at + 1) if found), None)
    if cut is None:
        return [item]
    finding = [concept for concept in concepts[:cut] if concept != "gone"]
    trigger = None if item.has_post_negation else Cue.MAYBE
    return [
        ListItem(item.connective, trigger, finding),
        ListItem(Cue.COMMA, Cue.NO, concepts[cut:]),
    ]


def _is_another_noun(concept: str) -> bool:
    is_unknown = bool(_UNKNOWN.match(concept)) and concept not in _CARRIERS
    return is_unknown or concept in _PARTS_OF_A_FINDING


def _without_false_normal(item: ListItem) -> ListItem:
    """Rewrite an item whose "未见" or "规则" does not mean that all is normal."""
    named = set(item.concepts)
    is_doubly_denied = "gone" in named and "removed" not in named and not item.has_post_negation
    if item.trigger == Cue.NO and item.is_lesion and (named & _GROWTH or is_doubly_denied):
        # "未见积液增多", "未见积液消失"
        kept = [concept for concept in item.concepts if concept not in _GROWTH | {"gone"}]
        return ListItem(item.connective, None, [*kept, "compared", "stable"])
    if item.trigger == Cue.NO and {"fracture", "healed"} <= named:  # "未见骨折愈合"
        return ListItem(
            item.connective, None, ["not_healed" if c == "healed" else c for c in item.concepts]
        )
    if item.trigger == Cue.NO and named & _SHOULD_BE_SEEN and named <= _SHOULD_BE_SEEN | _REGIONS:
        return ListItem(item.connective, None, [*item.concepts, "unseen"])  # "未见肺纹理"
    if item.is_lesion and named & ANATOMY and "interstitial" not in named:  # "右肺形态规则的结节"
        return replace(
            item, concepts=["regular" if c in NORMAL_QUALITIES else c for c in item.concepts]
        )
    return item


def _clears_the_chest(item: ListItem, *, is_alone: bool) -> bool:
    """Return whether the item is the stock impression of a normal film, "心肺膈未见异常".

    It negates any opacity in the lungs.
    """
    named = set(item.concepts)
    if item.trigger == Cue.NO:
        return named == {"chest", "abnormality"} or (is_alone and named == {"abnormality"})
    return item.trigger is None and named == {"chest", "normal"}


def _with_unknown_words(concepts: Sequence[str]) -> list[str]:
    """Join neighbouring characters that the lexicon lacks into one word."""
    runs = groupby(concepts, key=lambda concept: bool(_UNKNOWN.fullmatch(concept)))
    return [word for unknown, run in runs for word in (["".join(run)] if unknown else run)]


def _adds_to(before: list[ListItem], items: list[ListItem]) -> bool:
    """Merge a clause that only finishes the one before, and return whether it was one.

    "，较前增多" and "，待排" are such clauses.
    """
    words = [concept for item in items for concept in item.concepts]
    if len(items) > 1 or not all(word in _AFTERTHOUGHT or word[0].isdigit() for word in words):
        return False
    trigger = items[0].trigger
    if trigger == Cue.NO and words and "gone" not in words:
        return False  # "，未见增多" denies the growth alone.
    if before[-1].trigger == Cue.NO and trigger is None and DEGREES.intersection(words):
        return False  # "前片无积液，本次少量"
    for item in before if trigger is None else before[-1:]:
        item.concepts += words
        item.has_post_negation |= trigger == Cue.NO
        item.trigger = trigger or item.trigger
    return True
