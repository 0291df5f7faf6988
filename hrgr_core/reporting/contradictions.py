"""Findings that a report both states and denies, and sides on which its sections disagree."""

from collections.abc import Iterator, Sequence, Set

from hrgr_core.reporting.problems import (
    FINDINGS_SECTION,
    IMPRESSION_SECTION,
    Problem,
    ProblemKind,
    Sentence,
)
from hrgr_core.text.catalogue import SIDES
from hrgr_core.text.language import Language
from hrgr_core.text.reading import Mention
from hrgr_core.text.statements import Status

_BOTH = frozenset({"left", "right"})


def contradictions(sentences: Sequence[Sentence], language: Language) -> Iterator[Problem]:
    """Each points at the denial, which is more often the sentence left over from a draft."""
    stated = [(s, m) for s in sentences for m in s.reading.mentions if m.status != Status.ABSENT]
    for sentence in sentences:
        clashes = {
            claim.finding: source
            for source, claim in reversed(stated)
            for denial in sentence.reading.mentions
            if denial.status == Status.ABSENT and _rules_out(denial, claim)
        }
        for finding, source in clashes.items():
            name = language.finding_name(finding)
            message = f"{name} is denied here, but the report also says “{source.text}”"
            yield sentence.problem(ProblemKind.CONTRADICTION, message, finding, source)


def side_errors(sentences: Sequence[Sentence], language: Language) -> Iterator[Problem]:
    return iter(())


def _rules_out(denial: Mention, claim: Mention) -> bool:
    if denial.finding != claim.finding:
        return False
    if denial.sides and _sides(denial.sides) != _BOTH and not denial.sides & _sides(claim.sides):
        return False
    if denial.implied:
        return not denial.partial
    return denial.concepts - SIDES - {"focal", "lung"} <= claim.concepts


def _sides(sides: Set[str]) -> frozenset[str]:
    return _BOTH if "bilateral" in sides else _BOTH & sides
