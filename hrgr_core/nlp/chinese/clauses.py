"""A Chinese clause cut into the entries of its lists, each stated, denied or doubted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hrgr_core.nlp.catalogue import (
    ANATOMY,
    COMPARISONS,
    DEGREES,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    findings_named,
)
from hrgr_core.nlp.lexicon import Cue

WHERE = ANATOMY | PLACES
LESIONS = frozenset({"lesion", "lucent", "low_density", "cavity", "bulla", "malignancy"})
SINGLE_PARTS = frozenset({"heart", "mediastinum", "trachea", "aorta"})
DOUBTS = (Cue.MAYBE, Cue.PROBABLY)
_CUES = frozenset(Cue)
_LISTING = (Cue.AND, Cue.OR, Cue.VERSUS)
_SLIGHT = frozenset({"minimal", "mild", "small"})
_OUTLINES = WHERE | {"marking", "border", "compared", "gone", "outer", "peripheral"}


@dataclass
class Entry:
    link: str
    """The cue before it."""
    mood: str | None = None
    """`NO`, `MAYBE` or `PROBABLY`; None for what is stated."""
    concepts: list[str] = field(default_factory=list)
    is_denied_after: bool = False
    """By a cue that follows it: "积液已消失"."""

    @property
    def where(self) -> list[str]:
        return [concept for concept in self.concepts if concept in WHERE]

    @property
    def is_lesion(self) -> bool:
        """It names a thing that should not be there, rather than describing a part."""
        things = set(self.concepts) - ANATOMY - QUALITIES
        return bool(findings_named(things) or things & LESIONS)

    @property
    def is_subject(self) -> bool:
        """It has yet to be described."""
        named = set(self.concepts) - {"otherwise"}
        return not (self.is_lesion or named & (QUALITIES - COMPARISONS) or findings_named(named))


def clauses(concepts: Sequence[str]) -> Iterator[list[Entry]]:
    """A denial or a doubt runs through a list, and ends at a comma, "伴" or "可见"."""
    entries, negates_next = [Entry(Cue.BREAK)], False
    for concept in (*concepts, Cue.BREAK):
        last = entries[-1]
        if concept in (Cue.COMMA, Cue.BREAK, Cue.EXCEPT) or _runs_on(last, concept):
            yield _settled(entries)
            is_cue = concept in _CUES
            entries = [Entry(concept) if is_cue else Entry(Cue.COMMA, None, [concept])]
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
            entries.append(Entry(concept, _mood_after(concept, last)))


def _mood_after(cue: str, last: Entry) -> str | None:
    is_denied = last.mood == Cue.NO
    if cue in (Cue.NO, Cue.NO_AFTER):
        return Cue.NO
    if cue in (*DOUBTS, Cue.MAYBE_AFTER):
        if is_denied and not last.concepts:  # "未见可疑结节"
            return Cue.NO
        return Cue.PROBABLY if cue == Cue.PROBABLY else Cue.MAYBE
    if cue in _LISTING or not last.concepts:
        return last.mood
    return last.mood if cue == Cue.MEANS or (cue == Cue.WITH and not is_denied) else None


def _runs_on(entry: Entry, concept: str) -> bool:
    """Typing in haste drops commas: "未见气胸 心影增大"."""
    named = set(entry.concepts)
    if concept in SIDES or concept in SINGLE_PARTS:
        is_described = named & ANATOMY and entry.concepts[-1] in QUALITIES - COMPARISONS
        is_denied = entry.mood == Cue.NO and (entry.is_lesion or "abnormality" in named)
        return bool(is_described or is_denied) and concept not in named
    return False


def _settled(entries: list[Entry]) -> list[Entry]:
    last_said = max((i for i, e in enumerate(entries) if set(e.concepts) - QUALIFIERS), default=-1)
    for index, entry in enumerate(entries):
        ends = index > last_said
        if entry.link in (Cue.NO_AFTER, Cue.MAYBE_AFTER) or (
            entry.link in (Cue.NO, *DOUBTS) and ends
        ):
            _look_back(entries[:index], entry)
        elif entry.link in _LISTING and index:
            _weigh_listed(entries[index - 1], entry)
    kept: list[Entry] = []
    for entry in entries:
        if kept and not kept[-1].concepts:  # Of several cues in a row the first links.
            entry.link = kept.pop().link if len(kept) == 1 else entry.link
        kept.append(entry)
    return [entry for entry in kept if entry.concepts] or kept[-1:]


def _look_back(earlier: list[Entry], closer: Entry) -> None:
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


def _weigh_listed(before: Entry, entry: Entry) -> None:
    named = set(entry.concepts)
    if entry.mood == Cue.NO:
        # Nobody denies "右侧少量积液" in passing.
        if entry.link == Cue.AND and named & _SLIGHT and named & SIDES:
            entry.mood = None
    elif entry.link == Cue.VERSUS or (entry.link == Cue.OR and before.is_lesion):
        before.mood, entry.mood = before.mood or Cue.MAYBE, entry.mood or Cue.MAYBE
