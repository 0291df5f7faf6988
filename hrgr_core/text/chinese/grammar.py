"""A Chinese sentence's concepts, rearranged so that the common parse can read them.

Chinese names a subject once and leaves it out afterwards, and puts many cues last. Here each
statement gets its subject back, and its cue in front.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from hrgr_core.text.catalogue import ANATOMY, COMPARISONS, DEGREES, PLACES, SIDES, Rule
from hrgr_core.text.chinese.clauses import DOUBTS, WHERE, Entry, clauses
from hrgr_core.text.chinese.script import HAN
from hrgr_core.text.lexicon import Cue

_UNKNOWN = re.compile(f"[{HAN}]")
_VERBS = (Cue.NO, Cue.AFFIRMED, *DOUBTS)
_LISTING = (Cue.AND, Cue.OR)
_PRAISE = frozenset({"normal", "clear", "expanded", "midline"})
_PAIRED = frozenset({"lung", "pleura", "diaphragm", "costophrenic_angle", "hilum", "rib"})
_SIDELESS = frozenset({"edema", "congestion", "hiatal_hernia", "scoliosis", "degenerative"})
_GROWTH = frozenset({"worsened", "improved", "increased"})
_AFTERTHOUGHT = COMPARISONS | DEGREES | {"increased", "low", "cm", "mm", "x"}


class Grammar:
    def __init__(self, rewrites: Iterable[tuple[str, str]]) -> None:
        self._rewrites = [(Rule.parse(rule), change.split()) for rule, change in rewrites]

    def arranged(self, concepts: Sequence[str]) -> list[str]:
        said: list[Entry] = []
        before: list[Entry] = []
        waiting: list[str] = []
        for clause in clauses(_with_unknown_words(concepts)):
            entries = _with_subjects(clause)
            if before and clause[0].link == Cue.COMMA and _adds_to(before, entries):
                continue
            if not said and not waiting and all(set(e.concepts) == {"compared"} for e in entries):
                waiting = ["compared"]  # "与前片比较，"
                continue
            if before and clause[0].link == Cue.COMMA:
                _carry_over(before[-1], entries)
            before = [entry for entry in entries if entry.concepts]
            said += before
        if waiting:
            said = said or [Entry(Cue.BREAK)]
            said[0].concepts += waiting
        stream = [concept for entry in said for concept in self._spelt_out(entry)]
        return stream + [Cue.EXCEPT] * (Cue.EXCEPT in concepts)

    def _spelt_out(self, entry: Entry) -> list[str]:
        concepts = list(dict.fromkeys(entry.concepts))
        for rule, change in self._rewrites:
            if rule.fits(set(concepts)):
                concepts = [c for c in concepts if f"-{c}" not in change]
                concepts += [c for c in change if not c.startswith("-")]
        mood = entry.mood
        if mood == Cue.NO and entry.is_lesion and not _GROWTH.isdisjoint(concepts):
            # "未见积液增多" takes the effusion for granted.
            mood, concepts = (
                None,
                [*(c for c in concepts if c not in _GROWTH), "compared", "stable"],
            )
        # The common parse takes these for the start of a new statement if they come late.
        first = DEGREES | {"otherwise", "hyperinflated", "hypoinflated"}
        concepts.sort(key=lambda concept: (concept != "otherwise", concept not in first))
        return [Cue.BREAK, *filter(None, [mood]), *concepts]


def _with_unknown_words(concepts: Sequence[str]) -> list[str]:
    """Neighbouring characters that the lexicon lacks are one word, in their order."""
    runs = groupby(concepts, key=lambda concept: bool(_UNKNOWN.fullmatch(concept)))
    return [word for unknown, run in runs for word in (["".join(run)] if unknown else run)]


def _with_subjects(clause: list[Entry]) -> list[Entry]:
    """ "左肺及右肺见结节及条索影" is four statements."""
    verb = next((i for i, entry in enumerate(clause) if i and entry.link in _VERBS), 0)
    if verb and all(entry.is_subject and entry.mood is None for entry in clause[:verb]):
        subjects = _completed(clause[:verb])
        stop = next(
            (i for i in range(verb + 1, len(clause)) if _names_its_own(clause[i])), len(clause)
        )
        said = [
            replace(entry, concepts=subject.concepts + entry.concepts)
            for entry in clause[verb:stop]
            for subject in subjects
        ]
        return said + _with_subjects(clause[stop:])
    entries = _completed(clause)
    for before, entry in pairwise(entries):
        _inherit(before, entry, may_praise=entry.link in _LISTING)
    return entries


def _names_its_own(entry: Entry) -> bool:
    named = set(entry.concepts)
    return bool(named & SIDES or named & (ANATOMY - {"lung", "lymph_node", "bone"}))


def _completed(entries: list[Entry]) -> list[Entry]:
    """Bare places share what follows: "左上肺及右下肺炎症", "气管、纵隔居中"."""
    for entry, following in reversed(list(pairwise(entries))):
        named = set(entry.concepts) - {"otherwise"}
        if named and named <= WHERE and following.link in _LISTING:
            shared = WHERE if named & ANATOMY else PLACES
            entry.concepts += [c for c in following.concepts if c not in shared]
            entry.mood = following.mood
    for entry, following in pairwise(entries):
        named = set(following.concepts)
        if named & PLACES and not named & SIDES and following.link in _LISTING:
            following.concepts[:0] = [c for c in entry.concepts if c in SIDES]  # "右上叶及中叶"
    return entries


def _inherit(before: Entry, entry: Entry, *, may_praise: bool) -> None:
    named = set(entry.concepts)
    if named & SIDES or named & _SIDELESS or named & (ANATOMY - _PAIRED):
        return
    if named == {"calcified"} and "lung" in before.concepts and entry.mood is None:
        entry.concepts[:0] = before.where  # "两上肺纤维、钙化灶"
    elif named & ANATOMY or entry.is_lesion:
        entry.concepts[:0] = [c for c in before.concepts if c in SIDES]
    elif not before.is_lesion and (may_praise or not named & _PRAISE):
        # "主动脉迂曲、钙化". But a heart that is "增大，形态正常" is not normal.
        entry.concepts[:0] = before.where + ["marking"] * (
            "marking" in before.concepts and "abnormality" not in named
        )


def _carry_over(before: Entry, entries: list[Entry]) -> None:
    """What a clause without a subject takes from the one before its comma."""
    if any(not WHERE.isdisjoint(entry.concepts) for entry in entries):
        return
    is_bare = all(e.is_lesion and DEGREES.isdisjoint(e.concepts) for e in entries)
    is_a_list = entries[0].link == Cue.COMMA and entries[-1].link == Cue.OR
    if is_bare and is_a_list and before.mood == Cue.NO and before.is_lesion:
        for entry in entries:  # "未见实变，积液或气胸"
            entry.mood = Cue.NO
    for entry in entries:
        is_one_sided = "bilateral" not in before.concepts
        if not entry.is_lesion or (entry.mood == Cue.NO and is_one_sided and not before.is_lesion):
            _inherit(before, entry, may_praise=not _PRAISE.isdisjoint(before.concepts))


def _adds_to(before: list[Entry], entries: list[Entry]) -> bool:
    """Whether the clause only finishes the one before it, as "，较前增多" and "，待排" do."""
    words = [concept for entry in entries for concept in entry.concepts]
    if len(entries) > 1 or not all(word in _AFTERTHOUGHT or word[0].isdigit() for word in words):
        return False
    mood = entries[0].mood
    if mood == Cue.NO and words and "gone" not in words:
        return False  # "，未见增多" denies the growth alone.
    for entry in before if mood is None else before[-1:]:
        entry.concepts += words
        entry.mood = mood or entry.mood
    return True
