"""A clause cut into the entries of its lists, each with its noun phrases and its cues."""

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
from hrgr_core.nlp.lexicon import Cue

FINITE_VERBS = frozenset({Cue.IS, Cue.ARE, Cue.VERB})
VERBS = FINITE_VERBS | {Cue.SEEN}
_CUES = frozenset(Cue)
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
# A denial passes through these to what follows: "no definite new focus of consolidation".
_TRANSPARENT = DEGREES | QUALIFIERS | SIDES | CARRIERS | (COMPARISONS - {"improved", "worsened"})
_TRANSPARENT |= {"otherwise", "redacted", "removed", "hypothetical"}
_CAN_BE_DENIED = _TRANSPARENT | ANATOMY | PLACES | QUALITIES | ABNORMALITIES
_LONGEST_NOUN_PHRASE = 20


@dataclass
class NounPhrase:
    lead: set[str] = field(default_factory=set)
    """The cues between it and the phrase before."""
    positions: list[int] = field(default_factory=list)
    """Of its concepts, among the item's."""
    follows_closer: bool = False


@dataclass
class ListItem:
    """One entry of a list. "Cavity in the mass" is one item, with a head and an object.

    `add`, `join` and `close` take in the clause's concepts and cues in their order.
    """

    cues: set[str]
    """Those that came before it."""
    concepts: list[str] = field(default_factory=list)
    phrases: list[NounPhrase] = field(default_factory=lambda: [NounPhrase()])
    joints: set[str] = field(default_factory=set)
    """The verbs, prepositions and articles after its first concept."""
    closer: str | None = None
    """A cue inside or after the item: "is not seen", "cannot be excluded"."""
    closed_phrase: int = 0
    """The phrase that the closer is about."""
    affirmed: bool = False
    """Worded as what is there: "a nodule", "tube in place"."""
    predicate: list[str] = field(default_factory=list)
    """The concepts right after its finding's verb or closer: "resolution is *incomplete*"."""
    is_compound: bool = False
    """An unknown noun follows the finding, and may be the real subject: "effusion drainage"."""
    mood: str | None = None
    """`NO` or `MAYBE`; None for what is stated."""
    _current: int = 0
    _follows_verb: bool = False
    _verb_at: int | None = None

    @property
    def opener(self) -> str:
        return next(cue for cue in reversed(_CONNECTIVES) if cue in self.cues)

    @property
    def lead(self) -> set[str]:
        return self.phrases[0].lead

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

    def add(self, concept: str) -> None:
        self.phrases[self._current].positions.append(len(self.concepts))
        self.concepts.append(concept)
        if self._follows_verb and not self._current:
            self.predicate.append(concept)

    def join(self, cue: str, rest: Sequence[str]) -> None:
        """Take in a verb, preposition or article, which may begin another noun phrase."""
        self.affirmed |= _affirms(cue, self, rest)
        phrase = self.phrases[self._current]
        if not phrase.positions:
            phrase.lead.add(cue)
            return
        if cue == Cue.UNKNOWN and len(phrase.positions) > 1 and not self.joints:
            self.is_compound |= bool(findings_implied(frozenset(self.concepts[-2:-1])) - {"device"})
        if self._ends_phrase(cue, rest):
            self.phrases.append(NounPhrase({cue}, follows_closer=self.closer is not None))
            self._current = len(self.phrases) - 1
        elif cue in FINITE_VERBS:
            self._return_to_subject()
        if self.closer is None:
            is_main_verb = cue in FINITE_VERBS and not self.joints & {Cue.WHICH, Cue.SEEN}
            self._follows_verb = is_main_verb and bool(self.findings)
            if self._follows_verb and self._verb_at is None:
                self._verb_at = len(self.concepts)
        self.joints.add(cue)

    def close(self, cue: str) -> None:
        """Take in a denial or doubt that follows its subject."""
        self._return_to_subject()
        self.closer, self.closed_phrase = cue, self._current
        self._follows_verb = bool(self.findings)
        if self._verb_at is not None and not self._current:
            self.predicate = self.concepts[self._verb_at :]

    def _return_to_subject(self) -> None:
        """In "the effusion near the mass has resolved" the verb is about the effusion."""
        phrase = self.phrases[self._current]
        is_own_clause = Cue.SINCE in phrase.lead or self.joints & (FINITE_VERBS | {Cue.WHICH})
        if Cue.NO in self.cues and phrase.lead == {Cue.THE}:
            return  # "Without treatment the pneumothorax has doubled"
        if phrase.positions and not is_own_clause and self.closer is None:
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
    clause: list[str] = []
    opener: str = Cue.BREAK
    for concept in (*concepts, Cue.BREAK):
        if concept in (Cue.BREAK, Cue.EXCEPT, Cue.THERE):
            yield _split_items(opener, clause)
            clause, opener = [], concept
        else:
            clause.append(concept)


def _split_items(opener: str, clause: list[str]) -> list[ListItem]:
    items = [ListItem({Cue.BREAK, opener})]
    negates_next = False
    for index, concept in enumerate(clause):
        last, rest = items[-1], clause[index + 1 : index + _LONGEST_NOUN_PHRASE]
        if concept not in _CUES:
            if _is_run_on(last, concept, rest):
                items.append(ListItem(_missing_cues(last, concept, rest)))
            items[-1].add(f"not_{concept}" if negates_next else concept)
            negates_next = False
        elif concept == Cue.NON or (concept == Cue.NOT and _negates_one_word(last, rest)):
            negates_next = True
        elif concept == Cue.NOT and not last.concepts and rest:
            last.cues |= {Cue.NO, Cue.NOT}  # "There is not an effusion or a pneumothorax"
        elif concept == Cue.NOT or concept in _POST_CUES:
            last.close(concept)
        elif concept in _INNER_CUES:
            if _begins_a_clause(last, concept, rest):
                items.append(ListItem({Cue.WITH}))
            items[-1].join(concept, rest)
        elif last.concepts:
            items.append(ListItem({concept}))
            negates_next = False
        else:
            last.cues.add(concept)
    return _finish_items(items)


def _noun(concepts: Iterable[str]) -> frozenset[str]:
    words = takewhile(lambda c: c not in _CUES or c == Cue.UNKNOWN, concepts)
    return frozenset(words) - {Cue.UNKNOWN}


def _names_something(noun: frozenset[str]) -> bool:
    return bool(findings_implied(noun) or noun & {"malignancy", "pneumomediastinum", "dissection"})


def _affirms(cue: str, item: ListItem, rest: Sequence[str]) -> bool:
    if cue in (Cue.ARTICLE, Cue.THE):
        return not item.concepts
    if cue in (Cue.IS, Cue.ARE):  # "Stomach is distended", but not "effusion is seen".
        return bool(item.concepts and rest) and rest[0] not in _CUES and not item.findings
    return cue == Cue.AFFIRMED


def _begins_a_clause(item: ListItem, cue: str, rest: Sequence[str]) -> bool:
    """As the second "the" does in "though the tube was removed the effusion has not recurred"."""
    if cue not in (Cue.THE, Cue.ARTICLE) or not (item.closer and item.findings):
        return False
    return _names_something(_noun(rest))


def _is_run_on(item: ListItem, concept: str, rest: Sequence[str]) -> bool:
    """Dictation drops commas: "no pneumothorax small effusion", "scar otherwise clear"."""
    if concept == "otherwise":
        return not set(item.concepts) <= ANATOMY | PLACES | QUALITIES and Cue.NO not in item.cues
    is_denied = Cue.NO in item.cues or Cue.OR in item.cues or item.closer in _POST_CUES
    if not (is_denied and findings_implied(item.last_phrase)):
        return False
    if concept in DEGREES | {"hyperinflated", "hypoinflated"} and not item.joints:
        return True
    is_modifier = concept in DEGREES | SIDES | ANATOMY | COMPARISONS or concept[0].isdigit()
    is_whole = item.closer is None or not set(item.concepts[-1:]) <= COMPARISONS - {"gone"}
    return (
        is_modifier and is_whole and bool(findings_implied(_noun([concept, *rest])) - item.findings)
    )


def _missing_cues(item: ListItem, concept: str, rest: Sequence[str]) -> set[str]:
    """In "no pneumothorax large effusion" either a stop or an "or" was lost."""
    if "gone" in item.concepts:
        return {Cue.WITH}
    is_bare = len(rest) == 1 and concept == "large"
    return {Cue.COMMA, Cue.MAYBE} if is_bare else {Cue.COMMA}


def _negates_one_word(item: ListItem, rest: Sequence[str]) -> bool:
    """Whether "not" is about the next word alone, and so denies no finding.

    So it is in "the nodule is not cavitating" and "the lung has not reinflated".
    """
    own = takewhile(lambda concept: concept not in _CUES or concept in _INNER_CUES, rest)
    words = frozenset(own) - _INNER_CUES
    if not words:
        return False
    first = frozenset({next(concept for concept in rest if concept in words)})
    if not (item.concepts or first & _CAN_BE_DENIED or findings_implied(first)):
        return True  # "Not drained pneumothorax"
    denies = words & (QUALITIES | ABNORMALITIES) or findings_implied(words.union(item.concepts))
    return bool(item.findings) or not denies


def _should_be_seen(item: ListItem) -> bool:
    named = set(item.concepts)
    return bool(named) and (named <= _OUTLINES or (bool(named & SIDES) and not item.findings))


def _finish_items(items: list[ListItem]) -> list[ListItem]:
    for before, item in pairwise(items):
        if not item.concepts:
            _attach_post_cue(before, item)
    first = items[0]
    if not first.concepts and (first.opener == Cue.MAYBE or first.closer == Cue.MAYBE_AFTER):
        first.concepts.append("possible")  # "..., but it is possible"
    for item, following in zip(items, [*items[1:], None], strict=True):
        if item.concepts and item.opener == Cue.PROBABLY:
            item.concepts.append("probable")
        if item.closer == Cue.UNSEEN and _should_be_seen(item):
            # A diaphragm that is not seen is no reassurance.
            item.closer, item.concepts = None, [*item.concepts, "unseen"]
        if following and following.cues == {Cue.NO} and item.findings:
            heading = set(item.concepts) <= set(following.concepts)
            item.concepts = [] if heading else item.concepts  # "Effusion: no pleural effusion"
    return [item for item in items if item.concepts]


def _attach_post_cue(item: ListItem, empty: ListItem) -> None:
    """ "Effusion, not seen" and "Pneumonia likely" end with a cue that looks back."""
    if empty.opener in (Cue.MAYBE, Cue.PROBABLY):
        if item.opener == Cue.NO and "gone" not in item.concepts:
            return  # "No pneumothorax is suspected"
        item.close(Cue.MAYBE_AFTER)
        item.concepts += ["probable"] * (empty.opener == Cue.PROBABLY)
    elif empty.closer and (empty.opener == Cue.COMMA or empty.closer == Cue.MAYBE_AFTER):
        item.close(empty.closer)
