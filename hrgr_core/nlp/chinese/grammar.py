"""A Chinese clause cut into the entries of its lists, each stated, denied or doubted."""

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
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    Rule,
    findings_named,
)
from hrgr_core.nlp.lexicon import Cue, Phrase, Phrasebook

# MERGED clauses: A Chinese clause cut into the entries of its lists, each stated, denied or doubted.
_LOCATIONS = ANATOMY | PLACES
_LESIONS = frozenset({"lesion", "lucent", "low_density", "cavity", "bulla", "malignancy"})
_SINGLE_PARTS = frozenset({"heart", "mediastinum", "trachea", "aorta"})
_UNCERTAINTY_CUES = (Cue.MAYBE, Cue.PROBABLY)
_CUES = frozenset(Cue)
_LISTING = (Cue.AND, Cue.OR, Cue.VERSUS)
_SLIGHT = frozenset({"minimal", "mild", "small"})
_OUTLINES = _LOCATIONS | {"marking", "border", "compared", "gone", "outer", "peripheral"}


@dataclass
class ListItem:
    link: str
    """The cue before it."""
    mood: str | None = None
    """`NO`, `MAYBE` or `PROBABLY`; None for what is stated."""
    concepts: list[str] = field(default_factory=list)
    is_denied_after: bool = False
    """By a cue that follows it: "积液已消失"."""

    @property
    def where(self) -> list[str]:
        return [concept for concept in self.concepts if concept in _LOCATIONS]

    @property
    def is_lesion(self) -> bool:
        """It names a thing that should not be there, rather than describing a part."""
        things = set(self.concepts) - ANATOMY - QUALITIES
        return bool(findings_named(things) or things & _LESIONS)

    @property
    def is_subject(self) -> bool:
        """It has yet to be described."""
        named = set(self.concepts) - {"otherwise"}
        return not (self.is_lesion or named & (QUALITIES - COMPARISONS) or findings_named(named))


def _split_clauses(concepts: Sequence[str]) -> Iterator[list[ListItem]]:
    """A denial or a doubt runs through a list, and ends at a comma, "伴" or "可见"."""
    entries, negates_next = [ListItem(Cue.BREAK)], False
    for concept in (*concepts, Cue.BREAK):
        last = entries[-1]
        if concept in (Cue.COMMA, Cue.BREAK, Cue.EXCEPT) or _is_run_on(last, concept):
            yield _finish_items(entries)
            is_cue = concept in _CUES
            entries = [ListItem(concept) if is_cue else ListItem(Cue.COMMA, None, [concept])]
            negates_next = False
        elif concept == Cue.NON:
            negates_next = True
        elif concept not in _CUES:
            # A stray "不" of an unknown word must never hide a finding.
            is_negated = negates_next and not findings_named({concept})
            last.concepts += (
                [f"not_{concept}"] if is_negated else ["not"] * negates_next + [concept]
            )
            negates_next = False
        else:
            entries.append(ListItem(concept, _trigger_after(concept, last)))


def _trigger_after(cue: str, last: ListItem) -> str | None:
    is_denied = last.mood == Cue.NO
    if cue in (Cue.NO, Cue.NO_AFTER):
        return Cue.NO
    if cue in (*_UNCERTAINTY_CUES, Cue.MAYBE_AFTER):
        if is_denied and not last.concepts:  # "未见可疑结节"
            return Cue.NO
        return Cue.PROBABLY if cue == Cue.PROBABLY else Cue.MAYBE
    if cue in _LISTING or not last.concepts:
        return last.mood
    return last.mood if cue == Cue.MEANS or (cue == Cue.WITH and not is_denied) else None


def _is_run_on(entry: ListItem, concept: str) -> bool:
    """Typing in haste drops commas: "未见气胸 心影增大"."""
    named = set(entry.concepts)
    if concept in SIDES or concept in _SINGLE_PARTS:
        is_described = named & ANATOMY and entry.concepts[-1] in QUALITIES - COMPARISONS
        is_denied = entry.mood == Cue.NO and (entry.is_lesion or "abnormality" in named)
        return bool(is_described or is_denied) and concept not in named
    return False


def _finish_items(entries: list[ListItem]) -> list[ListItem]:
    last_said = max((i for i, e in enumerate(entries) if set(e.concepts) - QUALIFIERS), default=-1)
    for index, entry in enumerate(entries):
        ends = index > last_said
        if entry.link in (Cue.NO_AFTER, Cue.MAYBE_AFTER) or (
            entry.link in (Cue.NO, *_UNCERTAINTY_CUES) and ends
        ):
            _attach_post_cue(entries[:index], entry)
        elif entry.link in _LISTING and index:
            _scope_listed(entries[index - 1], entry)
    kept: list[ListItem] = []
    for entry in entries:
        if kept and not kept[-1].concepts:  # Of several cues in a row the first links.
            entry.link = kept.pop().link if len(kept) == 1 else entry.link
        kept.append(entry)
    return [entry for entry in kept if entry.concepts] or kept[-1:]


def _attach_post_cue(earlier: list[ListItem], closer: ListItem) -> None:
    """ "积液及气胸已吸收" and "肺炎可能" end with their cue."""
    earlier = [entry for entry in earlier if entry.concepts]
    if closer.mood == Cue.NO and earlier and set(earlier[-1].concepts) <= _OUTLINES:
        named = set(earlier[-1].concepts)
        if named & ANATOMY:  # A diaphragm that is not seen is no reassurance.
            earlier[-1].concepts = [*(named - COMPARISONS), "unseen"]
            return
    for entry in reversed(earlier):
        if closer.mood == Cue.NO and entry is not earlier[-1] and "new" in entry.concepts:
            break
        if entry.mood is None or closer.mood == Cue.PROBABLY:
            entry.mood, entry.is_denied_after = closer.mood, closer.mood == Cue.NO
        # An entry with a side of its own starts a statement of its own.
        is_own = not SIDES.isdisjoint(entry.concepts) or DEGREES.intersection(entry.concepts)
        if entry.link not in _LISTING or (is_own and entry.link == Cue.AND):
            break


def _scope_listed(before: ListItem, entry: ListItem) -> None:
    named = set(entry.concepts)
    if entry.mood == Cue.NO:
        # Nobody denies "右侧少量积液" in passing.
        if entry.link == Cue.AND and named & _SLIGHT and named & SIDES:
            entry.mood = None
    elif entry.link == Cue.VERSUS or (entry.link == Cue.OR and before.is_lesion):
        before.mood, entry.mood = before.mood or Cue.MAYBE, entry.mood or Cue.MAYBE


# MERGED subjects: Chinese names a subject once and then leaves it out. Here each statement gets it back.
_VERBS = (Cue.NO, Cue.AFFIRMED, *_UNCERTAINTY_CUES)
_MOST_STATEMENTS = 40  # Of one clause. Beyond that its subjects count as one.
_AND_OR = (Cue.AND, Cue.OR)
_NORMAL_QUALITIES = frozenset({"normal", "clear", "expanded", "midline"})
_PAIRED = frozenset({"lung", "pleura", "diaphragm", "costophrenic_angle", "hilum", "rib"})
_SIDELESS = frozenset({"edema", "congestion", "hiatal_hernia", "scoliosis", "degenerative"})


def _with_subjects(clause: list[ListItem]) -> list[ListItem]:
    """ "左肺及右肺见结节及条索影" is four statements."""
    verb = next((i for i, entry in enumerate(clause) if i and entry.link in _VERBS), 0)
    if verb and all(entry.is_subject and entry.mood is None for entry in clause[:verb]):
        subjects = _share_predicates(clause[:verb])
        stop = next(
            (i for i in range(verb + 1, len(clause)) if _names_its_own(clause[i])), len(clause)
        )
        if len(subjects) * (stop - verb) > _MOST_STATEMENTS:
            subjects = [replace(subjects[0], concepts=[c for s in subjects for c in s.concepts])]
        said = [
            replace(entry, concepts=subject.concepts + entry.concepts)
            for entry in clause[verb:stop]
            for subject in subjects
        ]
        return said + _with_subjects(clause[stop:])
    entries = _share_predicates(clause)
    for before, entry in pairwise(entries):
        _inherit_subject(before, entry, may_praise=entry.link in _AND_OR)
    return entries


def _names_its_own(entry: ListItem) -> bool:
    named = set(entry.concepts)
    return bool(named & SIDES or named & (ANATOMY - {"lung", "lymph_node", "bone"}))


def _share_predicates(entries: list[ListItem]) -> list[ListItem]:
    """Bare places share what follows: "左上肺及右下肺炎症", "气管、纵隔居中"."""
    for entry, following in reversed(list(pairwise(entries))):
        named = set(entry.concepts) - {"otherwise"}
        if named and named <= _LOCATIONS and following.link in _AND_OR:
            shared = _LOCATIONS if named & ANATOMY else PLACES
            entry.concepts += [c for c in following.concepts if c not in shared]
            entry.mood = following.mood
    for entry, following in pairwise(entries):
        named = set(following.concepts)
        if named & PLACES and not named & SIDES and following.link in _AND_OR:
            following.concepts[:0] = [c for c in entry.concepts if c in SIDES]  # "右上叶及中叶"
    return entries


def _inherit_subject(before: ListItem, entry: ListItem, *, may_praise: bool) -> None:
    named = set(entry.concepts)
    if named & SIDES or named & _SIDELESS or named & (ANATOMY - _PAIRED):
        return
    if named == {"calcified"} and "lung" in before.concepts and entry.mood is None:
        entry.concepts[:0] = before.where  # "两上肺纤维、钙化灶"
    elif named & ANATOMY or entry.is_lesion:
        entry.concepts[:0] = [c for c in before.concepts if c in SIDES]
    elif not before.is_lesion and (may_praise or not named & _NORMAL_QUALITIES):
        # "主动脉迂曲、钙化". But a heart that is "增大，形态正常" is not normal.
        entry.concepts[:0] = before.where + ["marking"] * (
            "marking" in before.concepts and "abnormality" not in named
        )


def _carry_over_subject(before: ListItem, entries: list[ListItem]) -> None:
    """What a clause without a subject takes from the one before its comma."""
    if any(not _LOCATIONS.isdisjoint(entry.concepts) for entry in entries):
        return
    is_bare = all(e.is_lesion and DEGREES.isdisjoint(e.concepts) for e in entries)
    is_a_list = entries[0].link == Cue.COMMA and entries[-1].link == Cue.OR
    if is_bare and is_a_list and before.mood == Cue.NO and before.is_lesion:
        for entry in entries:  # "未见实变，积液或气胸"
            entry.mood = Cue.NO
    for entry in entries:
        is_one_sided = "bilateral" not in before.concepts
        if not entry.is_lesion or (entry.mood == Cue.NO and is_one_sided and not before.is_lesion):
            _inherit_subject(
                before, entry, may_praise=not _NORMAL_QUALITIES.isdisjoint(before.concepts)
            )


# MERGED attributes: A "无" may deny only an attribute of what follows: "无蒂结节" is a nodule without a stalk.
# MERGED
# MERGED The lexicon lists the common ones. With any other the finding is never taken to be absent: it is
# MERGED present after "见" or "一枚", and otherwise uncertain, since "无蒂结节" may also mean "no ...".
_JOINING = frozenset({Cue.AND, Cue.OR, Cue.NO})
_FEATURES = frozenset(
    {"enhancement", "spiculated", "calcified", "cavity", "wall", "margin", "fluid_level"}
    | {"air_bronchogram", "mass_effect", "displaced", "shift", "destruction", "adhesion"}
)
_LONGEST_ATTRIBUTE = 20
_WITHOUT = re.compile("无|没有|不伴")
_INTRODUCES = re.compile(".*(?:见|见有|发现|探及|可及)|一[个枚处]?")
_UNKNOWN = re.compile(f"[{HAN}]")


def resolve_attributes(phrases: Sequence[Phrase], phrasebook: Phrasebook) -> list[str]:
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
            found.append("not_" + "".join(c for c in attribute if c not in _CUES))
        else:
            found += phrase.concepts
        index = start + length
    return found


def _attribute_length(following: Sequence[Phrase], is_there: bool, phrasebook: Phrasebook) -> int:
    """How many phrases describe the finding that comes next; 0 if none does."""
    length, unknown, has_feature, is_list = 0, "", False, False
    for index, phrase in enumerate(following):
        concepts = set(phrase.concepts)
        if concepts and (concepts <= _FEATURES or "history" in concepts):
            length, has_feature = index + 1, True
        elif len(concepts) == 1 and _UNKNOWN.fullmatch(phrase.concepts[0]):
            length, unknown = index + 1, unknown + phrase.concepts[0]
        elif concepts and concepts <= _JOINING and length:
            is_list = True
        elif concepts & _CUES:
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
    """How many phrases a "的" makes into an attribute: "未见纵隔移位的气胸" is a pneumothorax."""
    clause = list(takewhile(lambda phrase: _CUES.isdisjoint(phrase.concepts), following))
    end = next((at for at, phrase in enumerate(clause, 1) if _text(phrase).endswith("的")), 0)
    before, after = ({c for p in part for c in p.concepts} for part in (clause[:end], clause[end:]))
    is_an_event = (
        before & ABNORMALITIES and before & ANATOMY and not before & {"lung", "lymph_node"}
    )
    return end if findings_named(after) and (is_an_event or (before and after & SIDES)) else 0


def _introduces(phrase: Phrase) -> bool:
    """Not "示" or "所见", after which a whole statement follows: "胸片示无气胸"."""
    is_verb_or_count = phrase.concepts == (Cue.AFFIRMED,) or phrase.stems[0] == "一"
    return is_verb_or_count and bool(_INTRODUCES.fullmatch(_text(phrase)))


def _text(phrase: Phrase) -> str:
    return "".join(phrase.stems)


# MERGED grammar: A Chinese sentence's concepts, rearranged so that the common parse can read them.
# MERGED
# MERGED Chinese names a subject once and leaves it out afterwards, and puts many cues last. Here each
# MERGED statement gets its subject back, and its cue in front.
_GROWTH = frozenset({"worsened", "improved", "increased", "low"})
_PARTS_OF_A_FINDING = _FEATURES | {
    "marking",
    "costophrenic_angle",
    "diaphragm",
    "around",
    "tension",
}
_PARTS_OF_A_FINDING |= {"half", "%"}
# Words outside the lexicon that leave a denial with the finding before them.
_CARRIERS = frozenset(
    {"回声", "信号", "线", "点", "片", "条", "块", "复查", "依据", "证据", "迹象", "诊断"}
)
_CARRIERS |= {"发生", "产生", "现象", "情况", "生成", "影响"}
_SHOULD_BE_SEEN = frozenset({"marking", "diaphragm", "costophrenic_angle", "border"})
_REGIONS = PLACES | {"lung", "heart", "pleura", "peripheral", "focal"}
_AFTERTHOUGHT = COMPARISONS | DEGREES | {"increased", "low", "cm", "mm", "x"}


class Grammar:
    def __init__(self, rewrites: Iterable[tuple[str, str]]) -> None:
        self._rewrites = [(Rule.parse(rule), change.split()) for rule, change in rewrites]

    def arranged(self, concepts: Sequence[str]) -> list[str]:
        said: list[ListItem] = []
        before: list[ListItem] = []
        waiting: list[str] = []
        for clause in _split_clauses(_with_unknown_words(concepts)):
            entries = _with_subjects(clause)
            if before and clause[0].link == Cue.COMMA and _adds_to(before, entries):
                continue
            if not said and not waiting and all(set(e.concepts) == {"compared"} for e in entries):
                waiting = ["compared"]  # "与前片比较，"
                continue
            if before and clause[0].link == Cue.COMMA:
                _carry_over_subject(before[-1], entries)
            before = [entry for entry in entries if entry.concepts]
            said += before
        if waiting:
            said = said or [ListItem(Cue.BREAK)]
            said[0].concepts += waiting
        if any(_clears_the_chest(entry, is_alone=len(said) == 1) for entry in said):
            said.append(ListItem(Cue.BREAK, Cue.NO, ["lung", "abnormality"]))
        parts = (part for entry in said for part in _limit_negation(entry))
        stream = [concept for part in parts for concept in self._spelt_out(part)]
        return stream + [Cue.EXCEPT] * (Cue.EXCEPT in concepts)

    def _spelt_out(self, entry: ListItem) -> list[str]:
        entry = _without_false_normal(entry)
        concepts = list(dict.fromkeys(entry.concepts))
        named = set(concepts)
        for rule, change in self._rewrites:
            if rule.fits(named):
                concepts = [c for c in concepts if f"-{c}" not in change]
                concepts += [c for c in change if not c.startswith("-")]
                named = set(concepts)
        # The common parse takes these for the start of a new statement if they come late.
        first = DEGREES | {"otherwise", "hyperinflated", "hypoinflated"}
        concepts.sort(key=lambda concept: (concept != "otherwise", concept not in first))
        return [Cue.BREAK, *filter(None, [entry.mood]), *concepts]


def _limit_negation(entry: ListItem) -> list[ListItem]:
    """The last noun is the one denied: "肿块内空洞已消失" leaves the mass."""
    concepts = entry.concepts
    named_at = next((at for at, word in enumerate(concepts) if findings_named({word})), None)
    if entry.mood != Cue.NO or named_at is None or "removed" in concepts:
        return [entry]
    is_other = map(_is_another_noun, concepts[named_at + 1 :])
    cut = next((at for at, found in enumerate(is_other, named_at + 1) if found), None)
    if cut is None:
        return [entry]
    finding = [concept for concept in concepts[:cut] if concept != "gone"]
    mood = None if entry.is_denied_after else Cue.MAYBE
    return [ListItem(entry.link, mood, finding), ListItem(Cue.COMMA, Cue.NO, concepts[cut:])]


def _is_another_noun(concept: str) -> bool:
    is_unknown = bool(_UNKNOWN.match(concept)) and concept not in _CARRIERS
    return is_unknown or concept in _PARTS_OF_A_FINDING


def _without_false_normal(entry: ListItem) -> ListItem:
    """Not every "未见" or "规则" is good news."""
    named = set(entry.concepts)
    is_doubly_denied = "gone" in named and "removed" not in named and not entry.is_denied_after
    if entry.mood == Cue.NO and entry.is_lesion and (named & _GROWTH or is_doubly_denied):
        # "未见积液增多", "未见积液消失"
        kept = [concept for concept in entry.concepts if concept not in _GROWTH | {"gone"}]
        return ListItem(entry.link, None, [*kept, "compared", "stable"])
    if entry.mood == Cue.NO and {"fracture", "healed"} <= named:  # "未见骨折愈合"
        return ListItem(
            entry.link, None, ["not_healed" if c == "healed" else c for c in entry.concepts]
        )
    if entry.mood == Cue.NO and named & _SHOULD_BE_SEEN and named <= _SHOULD_BE_SEEN | _REGIONS:
        return ListItem(entry.link, None, [*entry.concepts, "unseen"])  # "未见肺纹理"
    if entry.is_lesion and named & ANATOMY and "interstitial" not in named:  # "右肺形态规则的结节"
        return replace(
            entry, concepts=["regular" if c in _NORMAL_QUALITIES else c for c in entry.concepts]
        )
    return entry


def _clears_the_chest(entry: ListItem, *, is_alone: bool) -> bool:
    """ "心肺膈未见异常", the stock impression of a normal film, denies any shadow in the lungs."""
    named = set(entry.concepts)
    if entry.mood == Cue.NO:
        return named == {"chest", "abnormality"} or (is_alone and named == {"abnormality"})
    return entry.mood is None and named == {"chest", "normal"}


def _with_unknown_words(concepts: Sequence[str]) -> list[str]:
    """Neighbouring characters that the lexicon lacks are one word, in their order."""
    runs = groupby(concepts, key=lambda concept: bool(_UNKNOWN.fullmatch(concept)))
    return [word for unknown, run in runs for word in (["".join(run)] if unknown else run)]


def _adds_to(before: list[ListItem], entries: list[ListItem]) -> bool:
    """Whether the clause only finishes the one before it, as "，较前增多" and "，待排" do."""
    words = [concept for entry in entries for concept in entry.concepts]
    if len(entries) > 1 or not all(word in _AFTERTHOUGHT or word[0].isdigit() for word in words):
        return False
    mood = entries[0].mood
    if mood == Cue.NO and words and "gone" not in words:
        return False  # "，未见增多" denies the growth alone.
    if before[-1].mood == Cue.NO and mood is None and DEGREES.intersection(words):
        return False  # "前片无积液，本次少量"
    for entry in before if mood is None else before[-1:]:
        entry.concepts += words
        entry.is_denied_after |= mood == Cue.NO
        entry.mood = mood or entry.mood
    return True
