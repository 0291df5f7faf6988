"""How two sentences differ in meaning."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from enum import StrEnum

from hrgr_core.names import findings_in_words, listed
from hrgr_core.nlp.catalogue import DEGREES, FINDINGS, SIDES, findings_named
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.reading import Reading
from hrgr_core.nlp.statements import Status
from hrgr_core.translation import mark, tr

_ORDER = frozenset({"left_first", "right_first"})
_SIDE_WORDS = SIDES | _ORDER | {"left_greater", "right_greater"}
_CERTAINTY_WORDS = frozenset({"definite", "probable", "unlikely"})
_VERBS = {
    Status.PRESENT: mark("states"),
    Status.ABSENT: mark("denies"),
    Status.UNCERTAIN: mark("suspects"),
}


class DifferenceKind(StrEnum):
    NEGATION = "negation"
    CERTAINTY = "certainty"
    SIDE = "side"
    SEVERITY = "severity"
    FINDINGS = "findings"
    OTHER = "other"


# For each detail: that it differs, and that it is attached to other findings.
_DETAILS = {
    DifferenceKind.CERTAINTY: (
        mark("The certainty is {0} in the first, and {1} in the second."),
        mark("The certainty belongs to different findings in the two."),
    ),
    DifferenceKind.SIDE: (
        mark("The side is {0} in the first, and {1} in the second."),
        mark("The side belongs to different findings in the two."),
    ),
    DifferenceKind.SEVERITY: (
        mark("The severity is {0} in the first, and {1} in the second."),
        mark("The severity belongs to different findings in the two."),
    ),
}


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
        *_in_detail(DifferenceKind.CERTAINTY, _CERTAINTY_WORDS, first, second, language),
        *_in_detail(DifferenceKind.SIDE, _SIDE_WORDS, first, second, language),
        *_in_detail(DifferenceKind.SEVERITY, DEGREES, first, second, language),
        *_in_findings(first, second),
    ]
    order = list(DifferenceKind)
    return sorted(found, key=lambda each: order.index(each.kind)) or [
        _in_words(first, second, language)
    ]


def _statuses(reading: Reading, language: Language) -> dict[str, set[Status]]:
    """By finding; what is no known finding goes by its own words."""
    statuses = defaultdict(set)
    for mention in reading.mentions:
        statuses[mention.finding].add(mention.status)
    for statement in reading.meaning:
        if not findings_named(statement.concepts):
            words = statement.concepts - _SIDE_WORDS - DEGREES
            statuses[f"“{' '.join(map(language.concept_name, sorted(words)))}”"].add(
                statement.status
            )
    return statuses


def _in_status(first: Reading, second: Reading, language: Language) -> Iterator[Difference]:
    ours, theirs = _statuses(first, language), _statuses(second, language)
    for subject in sorted(ours.keys() & theirs.keys()):
        if changed := ours[subject] ^ theirs[subject]:
            kind = DifferenceKind.NEGATION if Status.ABSENT in changed else DifferenceKind.CERTAINTY
            name = findings_in_words([subject]) if subject in FINDINGS else subject
            a, b = (
                tr(" and ").join(sorted(tr(_VERBS[s]) for s in x[subject])) for x in (ours, theirs)
            )
            yield Difference(kind, tr("The first {0} {1}; the second {2} it.").format(a, name, b))


def _in_detail(
    kind: DifferenceKind, words: Set[str], first: Reading, second: Reading, language: Language
) -> Iterator[Difference]:
    ours, theirs = _concepts(first) & words, _concepts(second) & words
    differs, is_moved = _DETAILS[kind]
    if ours != theirs and ours - _ORDER == theirs - _ORDER:
        yield Difference(kind, tr("The two name the sides in opposite order."))
    elif ours != theirs:
        a, b = (_listed(each - _ORDER, language) or tr("not given") for each in (ours, theirs))
        yield Difference(kind, tr(differs).format(a, b))
    elif first.stated == second.stated and _attached(first, words) != _attached(second, words):
        yield Difference(kind, tr(is_moved))


def _attached(reading: Reading, words: Set[str]) -> set[tuple[str, str]]:
    return {(m.finding, word) for m in reading.mentions for word in m.concepts & words}


def _in_findings(first: Reading, second: Reading) -> Iterator[Difference]:
    ours, theirs = ({m.finding for m in each.mentions} for each in (first, second))
    for description, only in (
        (tr("Only the first speaks of {}."), ours - theirs),
        (tr("Only the second speaks of {}."), theirs - ours),
    ):
        if names := [findings_in_words([f]) for f in FINDINGS if f in only]:
            yield Difference(DifferenceKind.FINDINGS, description.format(tr("; ").join(names)))


def _in_words(first: Reading, second: Reading, language: Language) -> Difference:
    ours, theirs = _concepts(first), _concepts(second)
    parts = [
        description.format(_listed(only, language))
        for description, only in (
            (tr("Only the first has: {}."), ours - theirs),
            (tr("Only the second has: {}."), theirs - ours),
        )
        if only
    ]
    description = " ".join(parts) or tr("The two put the same words together differently.")
    return Difference(DifferenceKind.OTHER, description)


def _concepts(reading: Reading) -> frozenset[str]:
    return frozenset(concept for statement in reading.meaning for concept in statement.concepts)


def _listed(concepts: Set[str], language: Language) -> str:
    return listed(sorted(map(language.concept_name, concepts)))
