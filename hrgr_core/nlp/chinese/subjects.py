"""Chinese names a subject once and then leaves it out. Here each statement gets it back."""

from dataclasses import replace
from itertools import pairwise

from hrgr_core.nlp.catalogue import ANATOMY, DEGREES, PLACES, SIDES
from hrgr_core.nlp.chinese.clauses import DOUBTS, WHERE, Entry
from hrgr_core.nlp.lexicon import Cue

_VERBS = (Cue.NO, Cue.AFFIRMED, *DOUBTS)
_MOST_STATEMENTS = 40  # Of one clause. Beyond that its subjects count as one.
_LISTING = (Cue.AND, Cue.OR)
PRAISE = frozenset({"normal", "clear", "expanded", "midline"})
_PAIRED = frozenset({"lung", "pleura", "diaphragm", "costophrenic_angle", "hilum", "rib"})
_SIDELESS = frozenset({"edema", "congestion", "hiatal_hernia", "scoliosis", "degenerative"})


def with_subjects(clause: list[Entry]) -> list[Entry]:
    """ "左肺及右肺见结节及条索影" is four statements."""
    verb = next((i for i, entry in enumerate(clause) if i and entry.link in _VERBS), 0)
    if verb and all(entry.is_subject and entry.mood is None for entry in clause[:verb]):
        subjects = _completed(clause[:verb])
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
        return said + with_subjects(clause[stop:])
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
    elif not before.is_lesion and (may_praise or not named & PRAISE):
        # "主动脉迂曲、钙化". But a heart that is "增大，形态正常" is not normal.
        entry.concepts[:0] = before.where + ["marking"] * (
            "marking" in before.concepts and "abnormality" not in named
        )


def carry_over(before: Entry, entries: list[Entry]) -> None:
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
            _inherit(before, entry, may_praise=not PRAISE.isdisjoint(before.concepts))
