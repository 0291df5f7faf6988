"""How two sentences differ in meaning."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from enum import StrEnum

from hrgr_core.text.catalogue import DEGREES, FINDINGS, SIDES, findings_named
from hrgr_core.text.language import Language
from hrgr_core.text.reading import Reading
from hrgr_core.text.statements import Status

_ORDER = frozenset({"left_first", "right_first"})
_SIDE_WORDS = SIDES | _ORDER | {"left_greater", "right_greater"}
_CERTAINTY_WORDS = frozenset({"definite", "probable", "unlikely"})
_VERBS = {Status.PRESENT: "states", Status.ABSENT: "denies", Status.UNCERTAIN: "suspects"}


class DifferenceKind(StrEnum):
    NEGATION = "negation"
    CERTAINTY = "certainty"
    SIDE = "side"
    SEVERITY = "severity"
    FINDINGS = "findings"
    OTHER = "other"


@dataclass(frozen=True)
class Difference:
    kind: DifferenceKind
    description: str
    """A whole sentence, which calls the two "the first" and "the second"."""


def differences(one: str, other: str, language: Language) -> list[Difference]:
    """The gravest first. Empty only where the two would be grouped together."""
    first, second = language.read(one), language.read(other)
    if first.meaning == second.meaning:
        return []
    found = [
        *_in_status(first, second, language),
        *_in_detail(DifferenceKind.CERTAINTY, _CERTAINTY_WORDS, first, second),
        *_in_detail(DifferenceKind.SIDE, _SIDE_WORDS, first, second),
        *_in_detail(DifferenceKind.SEVERITY, DEGREES, first, second),
        *_in_findings(first, second, language),
    ]
    order = list(DifferenceKind)
    return sorted(found, key=lambda each: order.index(each.kind)) or [_in_words(first, second)]


def _statuses(reading: Reading) -> dict[str, set[Status]]:
    """By finding; what is no known finding goes by its own words."""
    statuses = defaultdict(set)
    for mention in reading.mentions:
        statuses[mention.finding].add(mention.status)
    for statement in reading.meaning:
        if not findings_named(statement.concepts):
            words = statement.concepts - _SIDE_WORDS - DEGREES
            statuses[f"“{' '.join(sorted(words))}”"].add(statement.status)
    return statuses


def _in_status(first: Reading, second: Reading, language: Language) -> Iterator[Difference]:
    ours, theirs = _statuses(first), _statuses(second)
    for subject in sorted(ours.keys() & theirs.keys()):
        if changed := ours[subject] ^ theirs[subject]:
            kind = DifferenceKind.NEGATION if Status.ABSENT in changed else DifferenceKind.CERTAINTY
            name = language.phrasebook.finding_names.get(subject, subject.replace("_", " "))
            a, b = (" and ".join(sorted(_VERBS[s] for s in x[subject])) for x in (ours, theirs))
            yield Difference(kind, f"The first {a} {name}; the second {b} it.")


def _in_detail(
    kind: DifferenceKind, words: Set[str], first: Reading, second: Reading
) -> Iterator[Difference]:
    ours, theirs = _concepts(first) & words, _concepts(second) & words
    if ours != theirs and ours - _ORDER == theirs - _ORDER:
        yield Difference(kind, "The two name the sides in opposite order.")
    elif ours != theirs:
        a, b = (_listed(each - _ORDER) or "not given" for each in (ours, theirs))
        yield Difference(kind, f"The {kind} is {a} in the first, and {b} in the second.")
    elif first.stated == second.stated and _attached(first, words) != _attached(second, words):
        yield Difference(kind, f"The {kind} belongs to different findings in the two.")


def _attached(reading: Reading, words: Set[str]) -> set[tuple[str, str]]:
    return {(m.finding, word) for m in reading.mentions for word in m.concepts & words}


def _in_findings(first: Reading, second: Reading, language: Language) -> Iterator[Difference]:
    ours, theirs = ({m.finding for m in each.mentions} for each in (first, second))
    for which, only in (("first", ours - theirs), ("second", theirs - ours)):
        if names := [language.phrasebook.finding_names[f] for f in FINDINGS if f in only]:
            description = f"Only the {which} speaks of {'; '.join(names)}."
            yield Difference(DifferenceKind.FINDINGS, description)


def _in_words(first: Reading, second: Reading) -> Difference:
    ours, theirs = _concepts(first), _concepts(second)
    parts = [
        f"Only the {which} has: {_listed(only)}."
        for which, only in (("first", ours - theirs), ("second", theirs - ours))
        if only
    ]
    description = " ".join(parts) or "The two put the same words together differently."
    return Difference(DifferenceKind.OTHER, description)


def _concepts(reading: Reading) -> frozenset[str]:
    return frozenset(concept for statement in reading.meaning for concept in statement.concepts)


def _listed(concepts: Set[str]) -> str:
    return ", ".join(sorted(concept.replace("_", " ") for concept in concepts))
