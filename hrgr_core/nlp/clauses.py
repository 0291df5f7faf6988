"""Splits a sentence's concepts into clauses, and each clause into list items and noun phrases.

"No effusion or pneumothorax, but mild cardiomegaly" has two clauses, of two items and one. Each
item keeps the cues around it, from which `scope` decides whether it is negated or uncertain.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, takewhile

from hrgr_core.nlp.findings import (
    ABNORMALITIES,
    ANATOMY,
    CARRIERS,
    COMPARISONS,
    DEGREES,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    SIDES,
    findings_implied,
)
from hrgr_core.nlp.lexicon import CUES, Cue

FINITE_VERBS = frozenset({Cue.IS, Cue.ARE, Cue.VERB})
VERBS = FINITE_VERBS | {Cue.SEEN}
_POST_CUES = (Cue.NO_AFTER, Cue.UNSEEN, Cue.MAYBE_AFTER)
# The cues inside an item. After any of them another noun phrase may begin.
_INNER_CUES = VERBS | {Cue.ARTICLE, Cue.THE, Cue.AFFIRMED, Cue.OF, Cue.SINCE, Cue.WHICH, Cue.IT}
_INNER_CUES |= {Cue.COLON, Cue.UNKNOWN}
# Of several cues in a row the last of these counts: ", or" is `or`, "may represent" is `maybe`.
_CONNECTIVES = (
    *(Cue.OF, Cue.BREAK, Cue.THERE, Cue.COMMA, Cue.AND, Cue.WITH, Cue.INCLUDING, Cue.OR),
    *(Cue.MEANS, Cue.VERSUS, Cue.MAYBE, Cue.PROBABLY, Cue.NO),
)
_OUTLINES = ANATOMY | PLACES | {"marking", "border", "margin", "breast"}
# A negation passes through these to what follows: "no definite new focus of consolidation".
_TRANSPARENT = DEGREES | QUALIFIERS | SIDES | CARRIERS | (COMPARISONS - {"improved", "worsened"})
_TRANSPARENT |= {"otherwise", "redacted", "removed", "hypothetical"}
_CAN_BE_DENIED = _TRANSPARENT | ANATOMY | PLACES | QUALITIES | ABNORMALITIES
_LONGEST_NOUN_PHRASE = 20


@dataclass
class NounPhrase:
    """One noun phrase of a list item."""

    leading_cues: set[str] = field(default_factory=set)
    """The cues between this phrase and the one before."""
    positions: list[int] = field(default_factory=list)
    """The indices of its concepts among the item's."""
    follows_post_cue: bool = False


@dataclass
class ListItem:
    """One item of a list. "Cavity in the mass" is one item, with a head and an object.

    The three `add_` methods take the clause's concepts and cues in their order.
    """

    cues: set[str]
    """The cues that came before the item."""
    concepts: list[str] = field(default_factory=list)
    phrases: list[NounPhrase] = field(default_factory=lambda: [NounPhrase()])
    inner_cues: set[str] = field(default_factory=set)
    """The verbs, prepositions and articles after its first concept."""
    post_cue: str | None = None
    """A negation or uncertainty cue that follows its subject: "is not seen", "is likely"."""
    post_cue_phrase: int = 0
    """The index of the noun phrase that the post-cue is about."""
    affirmed: bool = False
    """Whether it is worded as something that is there: "a nodule", "tube in place"."""
    predicate: list[str] = field(default_factory=list)
    """The concepts right after its finding's verb or post-cue: "resolution is *incomplete*"."""
    is_compound: bool = False
    """Whether an unknown noun follows, which may be the real subject: "effusion drainage"."""
    trigger: str | None = None
    """The cue in whose scope the item is: `NO`, `MAYBE`, or None if it is asserted."""
    _current: int = 0
    _follows_verb: bool = False
    _verb_at: int | None = None

    @property
    def connective(self) -> str:
        """The cue that links the item to the one before."""
        return next(cue for cue in reversed(_CONNECTIVES) if cue in self.cues)

    @property
    def leading_cues(self) -> set[str]:
        return self.phrases[0].leading_cues

    @property
    def follows_a_pause(self) -> bool:
        return Cue.OR not in self.cues and not self.cues.isdisjoint((Cue.COMMA, Cue.AND))

    @property
    def only_names_a_part(self) -> bool:
        named = set(self.concepts)
        return bool(named & ANATOMY) and named <= ANATOMY | PLACES

    @property
    def findings(self) -> frozenset[str]:
        return findings_implied(frozenset(self.concepts))

    @property
    def last_phrase(self) -> frozenset[str]:
        return frozenset(self.concepts[position] for position in self.phrases[-1].positions)

    def add_concept(self, concept: str) -> None:
        self.phrases[self._current].positions.append(len(self.concepts))
        self.concepts.append(concept)
        if self._follows_verb and not self._current:
            self.predicate.append(concept)

    def add_inner_cue(self, cue: str, rest: Sequence[str]) -> None:
        """Add a verb, preposition or article, which may begin another noun phrase."""
        self.affirmed |= _affirms(cue, self, rest)
        phrase = self.phrases[self._current]
        if not phrase.positions:
            phrase.leading_cues.add(cue)
            return
        if cue == Cue.UNKNOWN and len(phrase.positions) > 1 and not self.inner_cues:
            self.is_compound |= bool(findings_implied(frozenset(self.concepts[-2:-1])) - {"device"})
        if self._ends_phrase(cue, rest):
            self.phrases.append(NounPhrase({cue}, follows_post_cue=self.post_cue is not None))
            self._current = len(self.phrases) - 1
        elif cue in FINITE_VERBS:
            self._return_to_subject()
        if self.post_cue is None:
            is_main_verb = cue in FINITE_VERBS and not self.inner_cues & {Cue.WHICH, Cue.SEEN}
            self._follows_verb = is_main_verb and bool(self.findings)
            if self._follows_verb and self._verb_at is None:
                self._verb_at = len(self.concepts)
        self.inner_cues.add(cue)

    def add_post_cue(self, cue: str) -> None:
        """Add a negation or uncertainty cue that follows its subject."""
        self._return_to_subject()
        self.post_cue, self.post_cue_phrase = cue, self._current
        self._follows_verb = bool(self.findings)
        if self._verb_at is not None and not self._current:
            self.predicate = self.concepts[self._verb_at :]

    def _return_to_subject(self) -> None:
        """Make the subject the current phrase, as in "the effusion near the mass has resolved"."""
        phrase = self.phrases[self._current]
        is_own_clause = Cue.SINCE in phrase.leading_cues or self.inner_cues & (
            FINITE_VERBS | {Cue.WHICH}
        )
        if Cue.NO in self.cues and phrase.leading_cues == {Cue.THE}:
            return  # "Without treatment the pneumothorax has doubled"
        if phrase.positions and not is_own_clause and self.post_cue is None:
            self._current = 0

    def _ends_phrase(self, cue: str, rest: Sequence[str]) -> bool:
        head = {self.concepts[position] for position in self.phrases[self._current].positions}
        if head <= _TRANSPARENT or (cue in FINITE_VERBS and head <= ANATOMY | PLACES):
            return False
        if cue == Cue.UNKNOWN and (Cue.NO not in self.cues or self._current):
            return False
        # "The lungs are not hyperinflated" has no second noun, and "from resolved pneumonia" has.
        skipped = _INNER_CUES if cue in FINITE_VERBS else _INNER_CUES | {Cue.NO_AFTER}
        return _names_something(_noun(dropwhile(skipped.__contains__, rest)))


def split_clauses(concepts: Sequence[str]) -> Iterator[list[ListItem]]:
    """Yield the list items of each clause."""
    clause: list[str] = []
    connective: str = Cue.BREAK
    for concept in (*concepts, Cue.BREAK):
        if concept in (Cue.BREAK, Cue.EXCEPT, Cue.THERE):
            yield _split_items(connective, clause)
            clause, connective = [], concept
        else:
            clause.append(concept)


def _split_items(connective: str, clause: list[str]) -> list[ListItem]:
    items = [ListItem({Cue.BREAK, connective})]
    negates_next = False
    for index, concept in enumerate(clause):
        last, rest = items[-1], clause[index + 1 : index + _LONGEST_NOUN_PHRASE]
        if concept not in CUES:
            if _is_run_on(last, concept, rest):
                items.append(ListItem(_missing_cues(last, concept, rest)))
            items[-1].add_concept(f"not_{concept}" if negates_next else concept)
            negates_next = False
        elif concept == Cue.NON or (concept == Cue.NOT and _negates_one_word(last, rest)):
            negates_next = True
        elif concept == Cue.NOT and not last.concepts and rest:
            last.cues |= {Cue.NO, Cue.NOT}  # "There is not an effusion or a pneumothorax"
        elif concept == Cue.NOT or concept in _POST_CUES:
            last.add_post_cue(concept)
        elif concept in _INNER_CUES:
            if _begins_a_clause(last, concept, rest):
                items.append(ListItem({Cue.WITH}))
            items[-1].add_inner_cue(concept, rest)
        elif last.concepts:
            items.append(ListItem({concept}))
            negates_next = False
        else:
            last.cues.add(concept)
    return _finish_items(items)


def _noun(concepts: Iterable[str]) -> frozenset[str]:
    words = takewhile(lambda c: c not in CUES or c == Cue.UNKNOWN, concepts)
    return frozenset(words) - {Cue.UNKNOWN}


def _names_something(noun: frozenset[str]) -> bool:
    return bool(findings_implied(noun) or noun & {"malignancy", "pneumomediastinum", "dissection"})


def _affirms(cue: str, item: ListItem, rest: Sequence[str]) -> bool:
    if cue in (Cue.ARTICLE, Cue.THE):
        return not item.concepts
    if cue in (Cue.IS, Cue.ARE):  # "Stomach is distended", but not "effusion is seen".
        return bool(item.concepts and rest) and rest[0] not in CUES and not item.findings
    return cue == Cue.AFFIRMED


def _begins_a_clause(item: ListItem, cue: str, rest: Sequence[str]) -> bool:
    """Return whether an article begins a new clause that has no punctuation before it.

    The second "the" does in "though the tube was removed the effusion has not recurred".
    """
    if cue not in (Cue.THE, Cue.ARTICLE) or not (item.post_cue and item.findings):
        return False
    return _names_something(_noun(rest))


def _is_run_on(item: ListItem, concept: str, rest: Sequence[str]) -> bool:
    """Return whether the concept begins a new item although no cue comes before it.

    Dictation drops commas: "no pneumothorax small effusion", "scar otherwise clear".
    """
    if concept == "otherwise":
        return not set(item.concepts) <= ANATOMY | PLACES | QUALITIES and Cue.NO not in item.cues
    is_denied = Cue.NO in item.cues or Cue.OR in item.cues or item.post_cue in _POST_CUES
    if not (is_denied and findings_implied(item.last_phrase)):
        return False
    if concept in DEGREES | {"hyperinflated", "hypoinflated"} and not item.inner_cues:
        return True
    is_modifier = concept in DEGREES | SIDES | ANATOMY | COMPARISONS or concept[0].isdigit()
    is_whole = item.post_cue is None or not set(item.concepts[-1:]) <= COMPARISONS - {"gone"}
    return (
        is_modifier and is_whole and bool(findings_implied(_noun([concept, *rest])) - item.findings)
    )


def _missing_cues(item: ListItem, concept: str, rest: Sequence[str]) -> set[str]:
    """Return the cues to assume at a run-on.

    In "no pneumothorax large effusion" either a stop or an "or" was lost.
    """
    if "gone" in item.concepts:
        return {Cue.WITH}
    is_bare = len(rest) == 1 and concept == "large"
    return {Cue.COMMA, Cue.MAYBE} if is_bare else {Cue.COMMA}


def _negates_one_word(item: ListItem, rest: Sequence[str]) -> bool:
    """Return whether "not" is about the next word alone, and so negates no finding.

    It is in "the nodule is not cavitating" and "the lung has not reinflated".
    """
    own = takewhile(lambda concept: concept not in CUES or concept in _INNER_CUES, rest)
    words = frozenset(own) - _INNER_CUES
    if not words:
        return False
    first = frozenset({next(concept for concept in rest if concept in words)})
    if not (item.concepts or first & _CAN_BE_DENIED or findings_implied(first)):
        return True  # "Not drained pneumothorax"
    denies = words & (QUALITIES | ABNORMALITIES) or findings_implied(words.union(item.concepts))
    return bool(item.findings) or not denies


def _should_be_seen(item: ListItem) -> bool:
    """Return whether the item names a normal structure, whose absence is no good news."""
    named = set(item.concepts)
    return bool(named) and (named <= _OUTLINES or (bool(named & SIDES) and not item.findings))


def _finish_items(items: list[ListItem]) -> list[ListItem]:
    """Attach the cues that have no concepts of their own, and drop the empty items."""
    for before, item in pairwise(items):
        if not item.concepts:
            _attach_post_cue(before, item)
    first = items[0]
    if not first.concepts and (first.connective == Cue.MAYBE or first.post_cue == Cue.MAYBE_AFTER):
        first.concepts.append("possible")  # "..., but it is possible"
    for item, following in zip(items, [*items[1:], None], strict=True):
        if item.concepts and item.connective == Cue.PROBABLY:
            item.concepts.append("probable")
        if item.post_cue == Cue.UNSEEN and _should_be_seen(item):
            # A diaphragm that is not seen is abnormal, so this is no negation.
            item.post_cue, item.concepts = None, [*item.concepts, "unseen"]
        if following and following.cues == {Cue.NO} and item.findings:
            heading = set(item.concepts) <= set(following.concepts)
            item.concepts = [] if heading else item.concepts  # "Effusion: no pleural effusion"
    return [item for item in items if item.concepts]


def _attach_post_cue(item: ListItem, empty: ListItem) -> None:
    """Give the item a cue that trails it, as in "Effusion, not seen" and "Pneumonia likely"."""
    if empty.connective in (Cue.MAYBE, Cue.PROBABLY):
        if item.connective == Cue.NO and "gone" not in item.concepts:
            return  # "No pneumothorax is suspected"
        item.add_post_cue(Cue.MAYBE_AFTER)
        item.concepts += ["probable"] * (empty.connective == Cue.PROBABLY)
    elif empty.post_cue and (empty.connective == Cue.COMMA or empty.post_cue == Cue.MAYBE_AFTER):
        item.add_post_cue(empty.post_cue)
