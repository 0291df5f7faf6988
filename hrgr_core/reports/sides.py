"""Sides on which the findings disagree with the impression, or with an annotation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import or_

from hrgr_core.names import finding_label
from hrgr_core.nlp.findings import (
    ANATOMY,
    COMPARISONS,
    PLACES,
    SIDES,
    all_findings,
    findings_named,
    importance,
)
from hrgr_core.nlp.mentions import Mention
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.problems import CheckedSentence, Place, Problem, ProblemKind
from hrgr_core.reports.report import Section
from hrgr_core.reports.rules import UNLISTED
from hrgr_core.translation import tr

_BOTH = frozenset({"left", "right"})
_GREATER = frozenset({"left_greater", "right_greater"})
_VAGUE = (
    SIDES | COMPARISONS | {"redacted", "probable", "lung", "chest", "left_first", "right_first"}
)
_CROSSING = frozenset({"shift", "deviated", "scoliosis", "curvature"})
_REACH = 20  # Statements either way, which is the whole of any real sentence.
_ZONES = frozenset({"upper", "middle", "lower", "base", "apex"})
_SUBJECTS = ANATOMY - {"lung"} | UNLISTED
# The findings describe a shadow, and the impression names its cause.
_KIN = {
    "in the lung": {"opacity", "atelectasis", "scarring", "nodule", "mass", "density"},
    "in the pleura": {"effusion", "pleural_thickening", "costophrenic_angle"},
}


@dataclass(frozen=True)
class _Sided:
    """One statement that has a side, whether or not the lexicon knows what it describes."""

    sentence: CheckedSentence
    sides: frozenset[str]
    findings: frozenset[str]
    words: frozenset[str]
    greater: frozenset[str]
    """The side that its sentence calls the worse."""


@dataclass(frozen=True)
class AnnotatedSide:
    """What an annotation says: its sentence, the patient's side that it is on, and its finding.

    Any of them may be empty.
    """

    sentence: str
    side: str
    finding: str = ""


def side_errors(sentences: Sequence[CheckedSentence]) -> Iterator[Problem]:
    """Yield a problem at each sentence of the impression whose side differs from the findings."""
    described = _Described(
        [each for s in sentences if s.place.section == Section.FINDINGS for each in _sided(s)]
    )
    for sentence in sentences:
        if sentence.place.section != Section.IMPRESSION:
            continue
        if rival := next(filter(None, map(described.rival, _sided(sentence))), None):
            message = tr("The side differs from the findings, which say “{}”")
            message = message.format(rival.sentence.text)
            finding = min(rival.findings, key=importance, default=None)
            yield sentence.problem(ProblemKind.SIDE, message, finding, rival.sentence)


def annotation_errors(
    sentences: Sequence[CheckedSentence], annotated: Sequence[AnnotatedSide]
) -> Iterator[Problem]:
    """Yield a problem for each marked finding that is not stated, or is stated on the other side.

    A line may enter on one side and end on the other, and a shift names where it goes.
    """
    yield from _marked_but_not_stated(sentences, {each.finding for each in annotated})
    linked = [each for each in annotated if each.sentence and each.side]
    for sentence in sentences:
        drawn = {each.side for each in linked if each.sentence in sentence.text}
        words = _asserted(sentence)
        said = _sides_in(words)
        crosses = "device" in sentence.parsed.stated or not words.isdisjoint(_CROSSING)
        if len(said) == 1 and drawn - said and not crosses:
            message = tr("This sentence says right, but its annotation is on the patient's left.")
            if "left" in said:
                message = tr(
                    "This sentence says left, but its annotation is on the patient's right."
                )
            finding = min(sentence.parsed.stated, key=importance, default=None)
            yield sentence.problem(ProblemKind.SIDE, message, finding)


def _marked_but_not_stated(
    sentences: Sequence[CheckedSentence], marked: Set[str]
) -> Iterator[Problem]:
    stated = frozenset().union(*(each.parsed.stated for each in sentences))
    message = tr("This finding is marked on an image, but the report does not state it: {}.")
    for finding in (each for each in all_findings() if each in marked - stated):
        denials = (each.place for each in sentences if finding in each.parsed.assumed_absent)
        place = next(denials, Place(Section.FINDINGS, 0, 0))
        text = message.format(finding_label(finding))
        yield Problem(
            ProblemKind.CONTRADICTION, place.section, place.start, place.end, text, finding
        )


def is_other_side(denial: Set[str], claim: Set[str]) -> bool:
    """Return whether a denial names one side, and the claim the other side or none."""
    denied = _sides_in(denial)
    return len(denied) == 1 and denied.isdisjoint(_sides_in(claim))


def sided_mentions(sentence: CheckedSentence) -> list[tuple[Mention, frozenset[str]]]:
    """Return each mention with its sides, which are the sentence's if it names none itself.

    In "left basal opacity, likely atelectasis" the atelectasis is on the left too.
    """
    of_sentence = _sides_in(_asserted(sentence))
    return [(each, _sides_in(each.sides) or of_sentence) for each in sentence.parsed.mentions]


def _sides_in(concepts: Set[str]) -> frozenset[str]:
    """Return the sides among some concepts, as "left" and "right"."""
    return _BOTH if "bilateral" in concepts else _BOTH & concepts


class _Described:
    """The findings' statements. A set of them is an integer's bits, so all are compared at once."""

    def __init__(self, statements: Sequence[_Sided]) -> None:
        self._statements = statements
        self._naming = _bits_by_word(each.findings for each in statements)
        self._holding = _bits_by_word(each.words for each in statements)
        self._on = _bits_by_word(each.sides for each in statements)

    def rival(self, summary: _Sided) -> _Sided | None:
        """Return the statement that the summary repeats, if it is on another side."""
        naming = [self._naming[finding] for finding in summary.findings]
        # A shared finding counts twice as much as a shared word.
        sharing = _by_count([*naming, *naming, *(self._holding[w] for w in summary.words)])
        if not sharing:
            return None
        alike, best, left, right = sharing[0], sharing[-1], self._on["left"], self._on["right"]
        if len(summary.sides) == 2:
            # Each side may have a sentence of its own, in other words.
            closest, one_sided = self._first(best), not (alike & left and alike & right)
            swapped = summary.greater and closest.greater and summary.greater != closest.greater
            is_same_thing = summary.findings & closest.findings
            return closest if is_same_thing and (one_sided or swapped) else None
        # "Bilateral" agrees with either side, unless a one-sided statement is about the same place.
        zones = [self._holding[zone] for zone in summary.words & _ZONES]
        beside = reduce(or_, naming, 0) & reduce(or_, zones, 0)
        exact = best & (left ^ right) or beside & (left ^ right) or best
        return None if exact & self._on[min(summary.sides)] else self._first(exact)

    def _first(self, bits: int) -> _Sided:
        return self._statements[(bits & -bits).bit_length() - 1]


def _bits_by_word(statements: Iterable[Set[str]]) -> dict[str, int]:
    bits: dict[str, int] = defaultdict(int)
    for index, words in enumerate(statements):
        for word in words:
            bits[word] |= 1 << index
    return bits


def _by_count(sets: Iterable[int]) -> list[int]:
    """Return what is in at least one of the sets, what is in at least two, and so on."""
    levels: list[int] = []
    for bits in sets:
        raised = (level | (below & bits) for below, level in pairwise([bits, *levels, 0]))
        levels = list(filter(None, raised))
    return levels


def _sided(sentence: CheckedSentence) -> Iterator[_Sided]:
    said = _assertions(sentence)
    sided = [index for index, concepts in enumerate(said) if _sides_in(concepts)]
    if not sided:
        return
    greater = _asserted(sentence) & _GREATER
    for index, end in pairwise([*sided, len(said)]):
        concepts, sides = said[index], _sides_in(said[index])
        # What has no side goes with the last that had one: "left opacity, likely atelectasis".
        findings, words = _findings_and_words(said[0 if index == sided[0] else index : end])
        if not findings_named(concepts) and concepts.isdisjoint(_SUBJECTS):
            # "Opacity in the right lung and left base"
            nearby = said[max(index - _REACH, 0) : end + _REACH]
            findings, words = _findings_and_words(nearby)
        words = (words | concepts) - _VAGUE
        words |= {kin for kin, members in _KIN.items() if members & (words | findings)}
        yield _Sided(sentence, sides, findings, words, greater)


def _findings_and_words(parts: Sequence[frozenset[str]]) -> tuple[frozenset[str], frozenset[str]]:
    return frozenset().union(*map(findings_named, parts)), frozenset().union(*parts) - PLACES


def _assertions(sentence: CheckedSentence) -> list[frozenset[str]]:
    """Return the statements that neither deny anything nor call it normal."""
    said = (s.concepts for s in sentence.parsed.statements if s.status != Assertion.ABSENT)
    # A right-sided line may have its tip on the left.
    said = (each for each in said if "tip" not in each or findings_named(each))
    return [each for each in said if not each & {"clear", "normal"}]


def _asserted(sentence: CheckedSentence) -> frozenset[str]:
    return frozenset().union(*_assertions(sentence))
