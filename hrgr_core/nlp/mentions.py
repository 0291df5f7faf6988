"""The parse of one sentence: the findings that it mentions, and what it asserts about each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hrgr_core.nlp.findings import (
    ANATOMY,
    CHRONIC,
    COMPARISONS,
    DEGREES,
    NORMAL_QUALITIES,
    OUTSIDE_THE_CHEST,
    PLACES,
    QUALIFIERS,
    ROUTINELY_DESCRIBED,
    SIDES,
    denied_by_normal,
    findings_named,
    reassured_by_normal,
)
from hrgr_core.nlp.statements import Assertion, Statement, extract_statements

Meaning = frozenset[Statement]
"""A sentence's statements, without their order or wording."""
_DESCRIBES_A_PART = (
    ANATOMY | PLACES | NORMAL_QUALITIES | COMPARISONS | {"interstitial", "otherwise"}
)
_NARROWING = DEGREES | (PLACES - SIDES) | (QUALIFIERS - {"focal"})
_NARROWING |= {"otherwise", "compared", "mimic"}
_OF_BONES = frozenset({"fracture", "degenerative", "scoliosis"})
_CHEST_BONES = frozenset({"rib", "thoracic", "chest", "sternum", "clavicle"})


@dataclass(frozen=True)
class Mention:
    """One finding as a sentence mentions it, with its assertion status."""

    finding: str
    status: Assertion
    sides: frozenset[str] = frozenset()
    partial: bool = False
    """Whether a negation leaves room for the finding: "no large effusion", "no other nodule"."""
    concepts: frozenset[str] = frozenset()
    """All the concepts of the statement that mentions it."""
    implied: bool = False
    """Whether it is negated by calling a part normal, without being named."""


def is_normal(statement: Statement) -> bool:
    """Return whether the statement negates an abnormality or calls something normal."""
    if statement.status == Assertion.ABSENT:
        return not statement.concepts & NORMAL_QUALITIES
    return _calls_normal(statement) and statement.concepts.isdisjoint(DEGREES)


@dataclass(frozen=True)
class ParsedSentence:
    """What one sentence says. The labeller, the checks and the templates all use this parse."""

    meaning: Meaning
    """Its statements as a set, which is equal for two sentences only if they say the same."""
    statements: tuple[Statement, ...]
    """Its statements in the sentence's order."""
    mentions: tuple[Mention, ...]
    stated: frozenset[str]
    """The findings that are present or suspected."""
    denied: frozenset[str]
    """The findings that are negated, or that a normal statement rules out."""
    assumed_absent: frozenset[str]
    """The denied findings, and all others that a reader would take to be absent."""
    topics: frozenset[str]
    """What it is about. Two sentences that share a topic repeat or contradict each other."""
    is_normal: bool
    """Whether it only negates things or calls them normal."""
    is_understood: bool
    """Whether each statement is about a finding or calls a known part normal, so can be checked."""
    excepts: bool
    """Whether it is about what earlier sentences left: "the lungs are otherwise clear"."""
    compares: bool
    """Whether it compares with a prior study."""
    redacted: bool
    """Whether it holds a placeholder of de-identification, such as "XXXX"."""


def parse_concepts(concepts: Sequence[str]) -> ParsedSentence:
    """Return the parse of a sentence, given its concepts and cues in order."""
    statements = extract_statements(concepts)
    abnormal_sides = frozenset(
        side for s in statements if _is_abnormal_lung(s) for side in s.concepts & SIDES
    )
    mentioned = (
        m for index in range(len(statements)) for m in _mentions(statements, index, abnormal_sides)
    )
    mentions = tuple(dict.fromkeys(mentioned))
    stated = frozenset(m.finding for m in mentions if m.status != Assertion.ABSENT)
    denied = frozenset(m.finding for m in mentions if m.status == Assertion.ABSENT)
    reassured = frozenset(f for s in statements for f in _ruled_out(s, reassured=True))
    return ParsedSentence(
        meaning=frozenset(statements),
        statements=tuple(dict.fromkeys(statements)),
        mentions=mentions,
        stated=stated,
        denied=denied,
        assumed_absent=denied | reassured,
        topics=frozenset(topic for statement in statements for topic in _topics(statement)),
        is_normal=bool(statements) and not stated and all(map(is_normal, statements)),
        is_understood=all(map(_is_understood, statements)),
        excepts=any("otherwise" in statement.concepts for statement in statements),
        compares="compared" in concepts,
        redacted="redacted" in concepts,
    )


def _mentions(
    statements: list[Statement], index: int, abnormal_sides: frozenset[str]
) -> Iterator[Mention]:
    statement = statements[index]
    concepts = statement.concepts
    # "Left and right effusions" spreads its sides over neighbours that only name a place.
    places = [s.concepts for s in statements[max(index - 1, 0) : index + 2] if _is_place(s)]
    sides = concepts.union(*places) & SIDES
    named, status = findings_named(concepts), statement.status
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
    is_one_sided = own and abnormal_sides - own
    if "otherwise" not in concepts and not is_one_sided:
        for finding in sorted(_ruled_out(statement, reassured=False) - named):
            yield Mention(finding, Assertion.ABSENT, sides, partial, concepts, implied=True)


def _is_abnormal_lung(statement: Statement) -> bool:
    """Return whether it calls one side's lung less than normal, without naming a finding."""
    words = statement.concepts
    if not words & SIDES or findings_named(words):
        return False
    if statement.status == Assertion.ABSENT:
        return words <= SIDES | NORMAL_QUALITIES | {"lung"}
    return "lung" in words and not (_calls_normal(statement) or _is_place(statement))


def _ruled_out(statement: Statement, *, reassured: bool) -> frozenset[str]:
    """Return the findings that a statement rules out by calling a part normal.

    With `reassured`, those that a reader would merely assume to be absent are included.
    """
    concepts = statement.concepts
    no_abnormality = statement.status == Assertion.ABSENT and "abnormality" in concepts
    if not (_calls_normal(statement) or no_abnormality) or "hypothetical" in concepts:
        return frozenset()
    if concepts & OUTSIDE_THE_CHEST and not concepts & _CHEST_BONES:
        return frozenset()
    if "device" in findings_named(concepts):  # "The drain is normal in the pleura"
        return frozenset()
    parts = concepts & (ANATOMY | {"expanded"})
    if not parts and no_abnormality and concepts <= QUALIFIERS | {"abnormality", "otherwise"}:
        parts = frozenset({"chest"})
    if not parts and "clear" in concepts and concepts & {"base", "apex", "lobe"}:
        parts = frozenset({"lung"})
    covered = frozenset(f for part in parts for f in denied_by_normal(part))
    if reassured:
        covered = covered.union(*map(reassured_by_normal, parts))
    return covered - CHRONIC if "acute" in concepts else covered


def _calls_normal(statement: Statement) -> bool:
    return statement.status == Assertion.PRESENT and bool(statement.concepts & NORMAL_QUALITIES)


def _is_understood(statement: Statement) -> bool:
    concepts = statement.concepts
    if findings_named(concepts) or _ruled_out(statement, reassured=True):
        return True
    if concepts & ROUTINELY_DESCRIBED:
        return True
    return _is_place(statement) or (_calls_normal(statement) and bool(concepts & ANATOMY))


def _is_place(statement: Statement) -> bool:
    return statement.concepts <= ANATOMY | PLACES | DEGREES


def _topics(statement: Statement) -> frozenset[str]:
    concepts = statement.concepts
    if findings := findings_named(concepts):
        return findings
    if _is_place(statement):
        return frozenset()
    parts = concepts & (ANATOMY | {"expanded"})
    is_routine = "upper_normal" in concepts or parts & ROUTINELY_DESCRIBED
    if parts and (is_normal(statement) or is_routine):
        return frozenset(f"part:{part}" for part in parts)
    return frozenset({" ".join(sorted(concepts - DEGREES - QUALIFIERS))})
