"""A clause cut into the entries of its lists, each with the cues around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from hrgr_core.text.catalogue import (
    ANATOMY,
    COMPARISONS,
    DEGREES,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    findings_named,
)
from hrgr_core.text.lexicon import Cue

_CUES = frozenset(Cue)
_CLOSERS = (Cue.NO_AFTER, Cue.UNSEEN, Cue.MAYBE_AFTER)
_AFFIRMERS = (Cue.ARTICLE, Cue.THE, Cue.IS, Cue.AFFIRMED)
# Of several cues in a row the last of these counts: ", or" is `or`, "may represent" is `maybe`.
_RANKS = (
    *(Cue.BREAK, Cue.COMMA, Cue.AND, Cue.WITH, Cue.OR, Cue.MEANS),
    *(Cue.VERSUS, Cue.MAYBE, Cue.PROBABLY, Cue.NO),
)
_OUTLINES = ANATOMY | PLACES | {"marking", "border", "margin", "breast"}


@dataclass
class Item:
    cues: set[str]
    """Those that came before it."""
    concepts: list[str] = field(default_factory=list)
    closer: str | None = None
    """A cue inside or after the item: "is not seen", "cannot be excluded"."""
    affirmed: bool = False
    """Worded as what is there: "a nodule", "tube in place"."""

    @property
    def opener(self) -> str:
        return next(cue for cue in reversed(_RANKS) if cue in self.cues)

    @property
    def follows_a_pause(self) -> bool:
        return Cue.OR not in self.cues and not self.cues.isdisjoint((Cue.COMMA, Cue.AND))

    @property
    def only_names_a_part(self) -> bool:
        named = set(self.concepts)
        return bool(named & ANATOMY) and named <= ANATOMY | PLACES

    @property
    def findings(self) -> frozenset[str]:
        return findings_named(set(self.concepts))


def clauses(concepts: Sequence[str]) -> Iterator[list[Item]]:
    clause: list[str] = []
    for concept in (*concepts, Cue.BREAK):
        if concept in (Cue.BREAK, Cue.EXCEPT):
            yield _items(clause)
            clause = []
        else:
            clause.append(concept)


def _items(clause: list[str]) -> list[Item]:
    if [c for c in clause if c not in _AFFIRMERS][-1:] == [Cue.NO]:  # "Pneumothorax: no"
        clause = [*clause, Cue.NO_AFTER]
    items = [Item({Cue.BREAK})]
    negates_next = False
    for index, concept in enumerate(clause):
        last = items[-1]
        if concept not in _CUES:
            if _runs_on(last, concept):
                items.append(Item({Cue.COMMA}))
            items[-1].concepts.append(f"not_{concept}" if negates_next else concept)
            negates_next = False
        elif concept == Cue.NON or (concept == Cue.NOT and _describes(last, clause[index + 1 :])):
            negates_next = True
        elif concept == Cue.NOT and not last.concepts and index < len(clause) - 1:
            last.cues.add(Cue.NO)  # "There is not an effusion or a pneumothorax"
        elif concept == Cue.NOT or concept in _CLOSERS:
            last.closer = concept
        elif concept == Cue.THE and _takes_for_granted(items, clause[index + 1 :]):
            items.append(Item({Cue.WITH}))
        elif concept in _AFFIRMERS:
            last.affirmed |= _affirms(concept, last, clause[index + 1 :])
        elif last.concepts:
            items.append(Item({concept}))
        else:
            last.cues.add(concept)
    return _settled(items)


def _takes_for_granted(items: list[Item], rest: list[str]) -> bool:
    """ "No kink in the tube" denies the kink alone; "no recurrence of the effusion" denies that."""
    if not any(Cue.NO in item.cues for item in items):
        return False
    subject = set(items[-1].concepts) - DEGREES - COMPARISONS - QUALIFIERS - {"redacted"}
    return bool(subject and findings_named(set(takewhile(lambda c: c not in _CUES, rest))))


def _affirms(cue: str, item: Item, rest: list[str]) -> bool:
    if cue in (Cue.ARTICLE, Cue.THE):
        return not item.concepts
    if cue == Cue.IS:  # "Stomach is distended", but not "effusion is seen".
        return bool(item.concepts and rest) and rest[0] not in _CUES and not item.findings
    return True


def _runs_on(item: Item, concept: str) -> bool:
    """Dictation drops commas: "no pneumothorax small effusion", "scar otherwise clear"."""
    if concept == "otherwise":
        return not set(item.concepts) <= ANATOMY | PLACES | QUALITIES and Cue.NO not in item.cues
    denies = Cue.NO in item.cues or Cue.OR in item.cues
    return denies and concept in DEGREES | {"hyperinflated", "hypoinflated"} and bool(item.findings)


def _describes(item: Item, rest: list[str]) -> bool:
    """Whether "not" is about the next word alone, and so denies no finding.

    So it is in "the nodule is not cavitating" and "the lung has not reinflated".
    """
    words = {concept for concept in rest if concept not in _CUES}
    if not (words and item.concepts):
        return False
    denies = words & (QUALITIES | {"abnormality"}) or findings_named(words.union(item.concepts))
    return bool(item.findings) or not denies


def _only_compares(item: Item) -> bool:
    return item.opener == Cue.COMMA and set(item.concepts) <= COMPARISONS


def _should_be_seen(item: Item) -> bool:
    named = set(item.concepts)
    return bool(named) and (named <= _OUTLINES or (bool(named & SIDES) and not item.findings))


def _settled(items: list[Item]) -> list[Item]:
    if len(items) > 1 and not items[-1].concepts:
        # "Effusion, not seen" and "Pneumonia likely" end with a cue that looks back.
        empty = items.pop()
        doubts = empty.opener in (Cue.MAYBE, Cue.PROBABLY)
        items[-1].closer = empty.closer or (Cue.MAYBE_AFTER if doubts else items[-1].closer)
        items[-1].concepts += ["probable"] * (empty.opener == Cue.PROBABLY)
    if len(items) > 1 and items[-2].findings and _only_compares(items[-1]):
        comparison = items.pop()  # "Small pneumothorax, unchanged"
        items[-1].concepts += comparison.concepts
        items[-1].closer = comparison.closer or items[-1].closer
    for item, following in zip(items, [*items[1:], None], strict=True):
        if item.concepts and item.opener == Cue.PROBABLY:
            item.concepts.append("probable")
        if item.closer == Cue.UNSEEN and _should_be_seen(item):
            # A diaphragm that is not seen is no reassurance.
            item.closer, item.concepts = None, [*item.concepts, "unseen"]
        if following and following.opener == Cue.OR and "hypothetical" in item.concepts:
            following.concepts.append("hypothetical")
        if following and following.cues == {Cue.NO} and item.findings:
            heading = set(item.concepts) <= set(following.concepts)
            item.concepts = [] if heading else item.concepts  # "Effusion: no pleural effusion"
    return [item for item in items if item.concepts]
