"""A Chinese sentence's concepts, rearranged so that the common parse can read them.

Chinese names a subject once and leaves it out afterwards, and puts many cues last. Here each
statement gets its subject back, and its cue in front.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from hrgr_core.nlp.catalogue import ANATOMY, COMPARISONS, DEGREES, PLACES, Rule, findings_named
from hrgr_core.nlp.chinese.attributes import FEATURES
from hrgr_core.nlp.chinese.clauses import Entry, clauses
from hrgr_core.nlp.chinese.script import HAN
from hrgr_core.nlp.chinese.subjects import PRAISE, carry_over, with_subjects
from hrgr_core.nlp.lexicon import Cue

_UNKNOWN = re.compile(f"[{HAN}]")
_GROWTH = frozenset({"worsened", "improved", "increased", "low"})
_PARTS_OF_A_FINDING = FEATURES | {"marking", "costophrenic_angle", "diaphragm", "around", "tension"}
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
        said: list[Entry] = []
        before: list[Entry] = []
        waiting: list[str] = []
        for clause in clauses(_with_unknown_words(concepts)):
            entries = with_subjects(clause)
            if before and clause[0].link == Cue.COMMA and _adds_to(before, entries):
                continue
            if not said and not waiting and all(set(e.concepts) == {"compared"} for e in entries):
                waiting = ["compared"]  # "与前片比较，"
                continue
            if before and clause[0].link == Cue.COMMA:
                carry_over(before[-1], entries)
            before = [entry for entry in entries if entry.concepts]
            said += before
        if waiting:
            said = said or [Entry(Cue.BREAK)]
            said[0].concepts += waiting
        if any(_clears_the_chest(entry, is_alone=len(said) == 1) for entry in said):
            said.append(Entry(Cue.BREAK, Cue.NO, ["lung", "abnormality"]))
        parts = (part for entry in said for part in _with_denial_tied(entry))
        stream = [concept for part in parts for concept in self._spelt_out(part)]
        return stream + [Cue.EXCEPT] * (Cue.EXCEPT in concepts)

    def _spelt_out(self, entry: Entry) -> list[str]:
        entry = _without_false_comfort(entry)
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


def _with_denial_tied(entry: Entry) -> list[Entry]:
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
    return [Entry(entry.link, mood, finding), Entry(Cue.COMMA, Cue.NO, concepts[cut:])]


def _is_another_noun(concept: str) -> bool:
    is_unknown = bool(_UNKNOWN.match(concept)) and concept not in _CARRIERS
    return is_unknown or concept in _PARTS_OF_A_FINDING


def _without_false_comfort(entry: Entry) -> Entry:
    """Not every "未见" or "规则" is good news."""
    named = set(entry.concepts)
    is_doubly_denied = "gone" in named and "removed" not in named and not entry.is_denied_after
    if entry.mood == Cue.NO and entry.is_lesion and (named & _GROWTH or is_doubly_denied):
        # "未见积液增多", "未见积液消失"
        kept = [concept for concept in entry.concepts if concept not in _GROWTH | {"gone"}]
        return Entry(entry.link, None, [*kept, "compared", "stable"])
    if entry.mood == Cue.NO and {"fracture", "healed"} <= named:  # "未见骨折愈合"
        return Entry(
            entry.link, None, ["not_healed" if c == "healed" else c for c in entry.concepts]
        )
    if entry.mood == Cue.NO and named & _SHOULD_BE_SEEN and named <= _SHOULD_BE_SEEN | _REGIONS:
        return Entry(entry.link, None, [*entry.concepts, "unseen"])  # "未见肺纹理"
    if entry.is_lesion and named & ANATOMY and "interstitial" not in named:  # "右肺形态规则的结节"
        return replace(entry, concepts=["regular" if c in PRAISE else c for c in entry.concepts])
    return entry


def _clears_the_chest(entry: Entry, *, is_alone: bool) -> bool:
    """ "心肺膈未见异常", the stock impression of a normal film, denies any shadow in the lungs."""
    named = set(entry.concepts)
    if entry.mood == Cue.NO:
        return named == {"chest", "abnormality"} or (is_alone and named == {"abnormality"})
    return entry.mood is None and named == {"chest", "normal"}


def _with_unknown_words(concepts: Sequence[str]) -> list[str]:
    """Neighbouring characters that the lexicon lacks are one word, in their order."""
    runs = groupby(concepts, key=lambda concept: bool(_UNKNOWN.fullmatch(concept)))
    return [word for unknown, run in runs for word in (["".join(run)] if unknown else run)]


def _adds_to(before: list[Entry], entries: list[Entry]) -> bool:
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
