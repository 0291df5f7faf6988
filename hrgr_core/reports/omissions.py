"""Significant findings that the impression leaves out."""

from collections.abc import Iterator, Sequence

from hrgr_core.names import findings_in_words
from hrgr_core.nlp.findings import FINDINGS, findings_named
from hrgr_core.nlp.mentions import Mention
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.critical import critical_in
from hrgr_core.reports.problems import (
    FINDINGS_SECTION,
    IMPRESSION_SECTION,
    Problem,
    ProblemKind,
    Sentence,
)
from hrgr_core.reports.rules import CRITICAL, OLD, SIGNIFICANT
from hrgr_core.translation import tr


def omissions(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    """Yield a problem at the first sentence of the findings that states each one.

    A report without an impression omits nothing, and neither does one that points to its findings.
    """
    summary = [each for each in sentences if each.place.section == IMPRESSION_SECTION]
    if not summary or any(s.language.phrasebook.search("see_findings", s.text) for s in summary):
        return
    covered = _covered_by(summary)
    for sentence in sentences:
        if sentence.place.section != FINDINGS_SECTION:
            continue
        for name in _significant_in(sentence):
            if name not in covered:
                covered.add(name)
                yield _problem(sentence, name)


def _covered_by(summary: Sequence[Sentence]) -> set[str]:
    """Return the findings, and the names of critical findings, that an impression deals with."""
    stated = [concepts for sentence in summary for concepts in _stated(sentence)]
    covered = {
        mention.finding
        for sentence in summary
        for mention in sentence.reading.mentions
        # What it denies outright is a contradiction, which has its own check.
        if mention.status != Assertion.ABSENT
        or not (mention.implied or mention.partial or mention.sides)
    }
    words = covered.union(*stated)
    covered |= {name for name, each in SIGNIFICANT.items() if each.named_by & words}
    covered |= {each.critical for name, each in SIGNIFICANT.items() if name in covered}
    return covered | {
        name
        for name, rules in CRITICAL.items()
        if any(rule.fits(concepts) for rule in rules for concepts in stated)
    }


def _stated(sentence: Sentence) -> list[frozenset[str]]:
    return [
        each.concepts for each in sentence.reading.statements if each.status != Assertion.ABSENT
    ]


def _significant_in(sentence: Sentence) -> list[str]:
    """Return its significant findings, then the critical ones that those do not account for."""
    said = _stated(sentence)
    words = frozenset().union(*said)
    is_old = any(concepts & OLD and not findings_named(concepts) for concepts in said)
    mentions = sentence.reading.mentions
    names = [each.finding for each in mentions if _is_significant(each, words, is_old=is_old)]
    accounted = {SIGNIFICANT[name].critical for name in names}
    return names + [name for name in critical_in(sentence.reading) if name not in accounted]


def _is_significant(mention: Mention, words: frozenset[str], *, is_old: bool) -> bool:
    """`words` are its sentence's. `is_old` says that a clause without a finding calls it old."""
    significant = SIGNIFICANT.get(mention.finding)
    if significant is None or mention.status == Assertion.ABSENT:
        return False
    if words & significant.explained_by:
        return False
    if significant.critical:
        return True
    if (is_old or mention.concepts & OLD) and not mention.concepts & {"new", "worsened", "acute"}:
        return False
    is_sure = mention.status == Assertion.PRESENT
    rules = significant.rules if is_sure else significant.rules_if_uncertain
    return any(rule.fits(mention.concepts) for rule in rules)


def _problem(sentence: Sentence, name: str) -> Problem:
    finding = name if name in FINDINGS else None
    message = tr("The impression leaves out this finding: {}.")
    message = message.format(findings_in_words([name]) if finding else tr(name))
    return sentence.problem(ProblemKind.OMISSION, message, finding)
