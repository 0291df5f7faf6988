"""What a sentence says about findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hrgr_core.nlp import findings as catalogue
from hrgr_core.nlp.findings import (
    ANATOMY,
    COMPARISONS,
    DEGREES,
    OUTSIDE_THE_CHEST,
    PLACES,
    QUALIFIERS,
    SIDES,
)
from hrgr_core.nlp.statements import Assertion, Statement, extract_statements

Meaning = frozenset[Statement]

_NORMAL_QUALITIES = frozenset({"normal", "clear", "expanded", "midline"})
_DESCRIBES_A_PART = (
    ANATOMY | PLACES | _NORMAL_QUALITIES | COMPARISONS | {"interstitial", "otherwise"}
)
_NARROWING = DEGREES | (PLACES - SIDES) | (QUALIFIERS - {"focal"})
_NARROWING |= {"otherwise", "compared", "mimic"}
_OF_BONES = frozenset({"fracture", "degenerative", "scoliosis"})
_CHEST_BONES = frozenset({"rib", "thoracic", "chest", "sternum", "clavicle"})


@dataclass(frozen=True)
class Mention:
    finding: str
    status: Assertion
    sides: frozenset[str] = frozenset()
    partial: bool = False
    """A denial that leaves room for the finding: "no large effusion", "no other nodule"."""
    concepts: frozenset[str] = frozenset()
    """All that the statement holds."""
    implied: bool = False
    """Denied by calling a part normal, without being named."""


@dataclass(frozen=True)
class ParsedSentence:
    meaning: Meaning
    """Equal for two sentences only if they say the same."""
    statements: tuple[Statement, ...]
    """The same, in the sentence's order."""
    mentions: tuple[Mention, ...]
    stated: frozenset[str]
    """The findings that are present or suspected."""
    denied: frozenset[str]
    """The findings that are denied, or that a normal statement rules out."""
    vouched_for: frozenset[str]
    """The denied findings, and all others that a reader would take to be absent."""
    topics: frozenset[str]
    """Two sentences that share a topic repeat or contradict each other."""
    is_normal: bool
    """It only denies things or calls them normal."""
    is_understood: bool
    """Each statement is about a finding or calls a known part normal, so it can be checked."""
    excepts: bool
    """It is about whatever earlier sentences left: "the lungs are otherwise clear"."""
    compares: bool
    redacted: bool


def parse_concepts(concepts: Sequence[str]) -> ParsedSentence:
    said = extract_statements(concepts)
    faulted = frozenset(side for s in said if _is_abnormal_lung(s) for side in s.concepts & SIDES)
    mentioned = (m for index in range(len(said)) for m in _mentions(said, index, faulted))
    mentions = tuple(dict.fromkeys(mentioned))
    stated = frozenset(m.finding for m in mentions if m.status != Assertion.ABSENT)
    denied = frozenset(m.finding for m in mentions if m.status == Assertion.ABSENT)
    reassured = frozenset(f for s in said for f in _ruled_out(s, reassured=True))
    return ParsedSentence(
        meaning=frozenset(said),
        statements=tuple(dict.fromkeys(said)),
        mentions=mentions,
        stated=stated,
        denied=denied,
        vouched_for=denied | reassured,
        topics=frozenset(topic for statement in said for topic in _topics(statement)),
        is_normal=bool(said) and not stated and all(map(is_normal, said)),
        is_understood=all(map(_is_understood, said)),
        excepts=any("otherwise" in statement.concepts for statement in said),
        compares="compared" in concepts,
        redacted="redacted" in concepts,
    )


def _mentions(said: list[Statement], index: int, faulted: frozenset[str]) -> Iterator[Mention]:
    statement = said[index]
    concepts = statement.concepts
    # "Left and right effusions" spreads its sides over neighbours that only name a place.
    places = [s.concepts for s in said[max(index - 1, 0) : index + 2] if _is_place(s)]
    sides = concepts.union(*places) & SIDES
    named, status = catalogue.findings_named(concepts), statement.status
    if _calls_normal(statement) and concepts <= _DESCRIBES_A_PART:
        status = Assertion.ABSENT  # "The interstitial markings are normal"
    elif status == Assertion.PRESENT and "borderline" in concepts:
        status = Assertion.UNCERTAIN
    partial = status == Assertion.ABSENT and bool(concepts & _NARROWING)
    if status == Assertion.ABSENT and concepts & OUTSIDE_THE_CHEST and not concepts & _CHEST_BONES:
        named -= _OF_BONES
    for finding in sorted(named):
        yield Mention(finding, status, sides, partial, concepts)
    # In "the right lung is clear; the left is not", the clear side rules nothing out.
    own = concepts & SIDES
    is_one_sided = own and faulted - own
    if "otherwise" not in concepts and not is_one_sided:
        for finding in sorted(_ruled_out(statement, reassured=False) - named):
            yield Mention(finding, Assertion.ABSENT, sides, partial, concepts, implied=True)


def _is_abnormal_lung(statement: Statement) -> bool:
    """Return whether it calls one side's lung less than normal, without naming a finding."""
    words = statement.concepts
    if not words & SIDES or catalogue.findings_named(words):
        return False
    if statement.status == Assertion.ABSENT:
        return words <= SIDES | _NORMAL_QUALITIES | {"lung"}
    return "lung" in words and not (_calls_normal(statement) or _is_place(statement))


def _ruled_out(statement: Statement, *, reassured: bool) -> frozenset[str]:
    """The findings that a statement rules out by calling a part normal."""
    concepts = statement.concepts
    no_abnormality = statement.status == Assertion.ABSENT and "abnormality" in concepts
    if not (_calls_normal(statement) or no_abnormality) or "hypothetical" in concepts:
        return frozenset()
    if concepts & OUTSIDE_THE_CHEST and not concepts & _CHEST_BONES:
        return frozenset()
    if "device" in catalogue.findings_named(concepts):  # "The drain is normal in the pleura"
        return frozenset()
    parts = concepts & (ANATOMY | {"expanded"})
    if not parts and no_abnormality and concepts <= QUALIFIERS | {"abnormality", "otherwise"}:
        parts = frozenset({"chest"})
    if not parts and "clear" in concepts and concepts & {"base", "apex", "lobe"}:
        parts = frozenset({"lung"})
    covered = frozenset(f for part in parts for f in catalogue.denied_by_normal(part))
    if reassured:
        covered = covered.union(*map(catalogue.reassured_by_normal, parts))
    return covered - catalogue.CHRONIC if "acute" in concepts else covered


def _calls_normal(statement: Statement) -> bool:
    return statement.status == Assertion.PRESENT and bool(statement.concepts & _NORMAL_QUALITIES)


def is_normal(statement: Statement) -> bool:
    if statement.status == Assertion.ABSENT:
        return not statement.concepts & _NORMAL_QUALITIES
    return _calls_normal(statement) and statement.concepts.isdisjoint(DEGREES)


def _is_understood(statement: Statement) -> bool:
    concepts = statement.concepts
    if catalogue.findings_named(concepts) or _ruled_out(statement, reassured=True):
        return True
    if concepts & catalogue.ROUTINELY_DESCRIBED:
        return True
    return _is_place(statement) or (_calls_normal(statement) and bool(concepts & ANATOMY))


def _is_place(statement: Statement) -> bool:
    return statement.concepts <= ANATOMY | PLACES | DEGREES


def _topics(statement: Statement) -> frozenset[str]:
    concepts = statement.concepts
    if findings := catalogue.findings_named(concepts):
        return findings
    if _is_place(statement):
        return frozenset()
    parts = concepts & (ANATOMY | {"expanded"})
    is_routine = "upper_normal" in concepts or parts & catalogue.ROUTINELY_DESCRIBED
    if parts and (is_normal(statement) or is_routine):
        return frozenset(f"part:{part}" for part in parts)
    return frozenset({" ".join(sorted(concepts - DEGREES - QUALIFIERS))})
