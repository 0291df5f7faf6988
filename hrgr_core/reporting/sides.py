"""Sides on which the findings and the impression disagree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain, pairwise

from hrgr_core.reporting.problems import (
    FINDINGS_SECTION,
    IMPRESSION_SECTION,
    Problem,
    ProblemKind,
    Sentence,
)
from hrgr_core.reporting.rules import UNLISTED
from hrgr_core.text.catalogue import ANATOMY, COMPARISONS, FINDINGS, PLACES, SIDES, findings_named
from hrgr_core.text.reading import Mention
from hrgr_core.text.statements import Status
from hrgr_core.translation import tr

_BOTH = frozenset({"left", "right"})
_GREATER = frozenset({"left_greater", "right_greater"})
_VAGUE = (
    SIDES | COMPARISONS | {"redacted", "probable", "lung", "chest", "left_first", "right_first"}
)
_REACH = 20  # Statements either way, which is the whole of any real sentence.
_ZONES = frozenset({"upper", "middle", "lower", "base", "apex"})
_SUBJECTS = ANATOMY - {"lung"} | UNLISTED
# The findings describe a shadow, and the impression names its cause.
_KIN = {
    "in the lung": {"opacity", "atelectasis", "scarring", "nodule", "mass", "density"},
    "in the pleura": {"effusion", "pleural_thickening", "costophrenic_angle"},
}


def spelt_out(concepts: Set[str]) -> frozenset[str]:
    """The sides among some concepts, as "left" and "right"."""
    return _BOTH if "bilateral" in concepts else _BOTH & concepts


def is_other_side(denial: Set[str], claim: Set[str]) -> bool:
    """A denial on one side says nothing of the other, nor of a claim that names no side."""
    denied = spelt_out(denial)
    return len(denied) == 1 and denied.isdisjoint(spelt_out(claim))


def sides_of(claim: Mention, sentence: Sentence) -> frozenset[str]:
    """In "left basal opacity, likely atelectasis" the atelectasis is on the left too."""
    return spelt_out(claim.sides) or spelt_out(_asserted(sentence))


def sided_mentions(sentence: Sentence) -> list[tuple[Mention, frozenset[str]]]:
    """Each with its `sides_of`, in one pass over the sentence."""
    of_sentence = spelt_out(_asserted(sentence))
    return [(each, spelt_out(each.sides) or of_sentence) for each in sentence.reading.mentions]


@dataclass(frozen=True)
class _Sided:
    """One statement that has a side, whether or not the lexicon knows what it describes."""

    sentence: Sentence
    sides: frozenset[str]
    findings: frozenset[str]
    words: frozenset[str]
    greater: frozenset[str]
    """The side that its sentence calls the worse."""

    @property
    def features(self) -> list[tuple[int, str]]:
        """The more that two statements share, the more alike they are. A finding counts twice."""
        twice = [(copy, finding) for finding in self.findings for copy in (1, 2)]
        return twice + [(0, word) for word in self.words]

    def is_beside(self, other: "_Sided") -> bool:
        return bool(self.findings & other.findings and self.words & other.words & _ZONES)


def side_errors(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    """Each points at the impression's sentence."""
    described = [
        each for s in sentences if s.place.section == FINDINGS_SECTION for each in _sided(s)
    ]
    holders = defaultdict(list)
    for index, each in enumerate(described):
        for feature in each.features:
            holders[feature].append(index)
    for sentence in sentences:
        if sentence.place.section != IMPRESSION_SECTION or not described:
            continue
        rivals = (_rival(summary, described, holders) for summary in _sided(sentence))
        if rival := next(filter(None, rivals), None):
            message = tr("The side differs from the findings, which say “{}”")
            message = message.format(rival.sentence.text)
            finding = min(rival.findings, key=FINDINGS.index, default=None)
            yield sentence.problem(ProblemKind.SIDE, message, finding, rival.sentence)


def _rival(
    summary: _Sided, described: Sequence[_Sided], holders: Mapping[tuple[int, str], Sequence[int]]
) -> _Sided | None:
    """The statement of the findings that the summary repeats, if it is on another side."""
    likeness = Counter(chain.from_iterable(holders.get(each, ()) for each in summary.features))
    if not (most := max(likeness.values(), default=0)):
        return None
    best = [described[index] for index in sorted(i for i, n in likeness.items() if n == most)]
    closest = best[0]
    if len(summary.sides) == 2:
        # Each side may have a sentence of its own, in other words.
        alike = (described[index] for index in likeness)
        swapped = summary.greater and closest.greater and summary.greater != closest.greater
        one_sided = len(frozenset().union(*(each.sides for each in alike))) == 1
        return closest if summary.findings & closest.findings and (one_sided or swapped) else None
    # "Bilateral" agrees with either side, unless a one-sided statement is about the same place.
    exact = [each for each in best if len(each.sides) == 1]
    exact = exact or [e for e in described if len(e.sides) == 1 and summary.is_beside(e)] or best
    return None if any(summary.sides <= each.sides for each in exact) else exact[0]


def _sided(sentence: Sentence) -> Iterator[_Sided]:
    said = _assertions(sentence)
    sided = [index for index, concepts in enumerate(said) if spelt_out(concepts)]
    if not sided:
        return
    greater = _asserted(sentence) & _GREATER
    for index, end in pairwise([*sided, len(said)]):
        concepts, sides = said[index], spelt_out(said[index])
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


def _assertions(sentence: Sentence) -> list[frozenset[str]]:
    """The statements that neither deny anything nor call it normal."""
    said = (s.concepts for s in sentence.reading.statements if s.status != Status.ABSENT)
    return [each for each in said if not each & {"clear", "normal"}]


def _asserted(sentence: Sentence) -> frozenset[str]:
    return frozenset().union(*_assertions(sentence))
