"""Sentences that cannot stand together, though neither denies a listed finding of the other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from hrgr_core.nlp.findings import FINDINGS, SIDES, Rule, findings_named
from hrgr_core.nlp.statements import Assertion, Statement
from hrgr_core.reports.claims import Claims, first_sources
from hrgr_core.reports.problems import Problem, ProblemKind, Sentence
from hrgr_core.reports.rules import OLD, OPPOSITES, UNLISTED, Opposites
from hrgr_core.reports.sides import is_other_side
from hrgr_core.translation import tr

_IDLE = SIDES | {"definite", "significant", "radiograph"}


def opposites(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    """Each points at the reassurance, such as "the bones are intact" beside a fracture."""
    clashes_with = cache(_Asserted(sentences).clashes_with)
    for sentence in sentences:
        said = sentence.reading.statements
        if sentence.reading.excepts:
            continue
        if len(said) > 1:  # A bare "normal" is about the whole study only if it stands alone.
            said = tuple(each for each in said if each.concepts != {"normal"})
        for statement in said:
            for finding, sources in clashes_with(statement, sentence.place.section).items():
                if source := next((each for each in sources if each is not sentence), None):
                    message = tr("This does not fit with “{}”").format(source.text)
                    yield sentence.problem(ProblemKind.CONTRADICTION, message, finding, source)


class _Claim(NamedTuple):
    source: Sentence
    concepts: frozenset[str]
    is_old: bool
    """By any word of its sentence."""


class _Asserted:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        claims = []
        self._stated: dict[str, set[str]] = defaultdict(set)
        self._stated_as_old: dict[str, set[str]] = defaultdict(set)
        """Both by section."""
        for source in sentences:
            reading, section = source.reading, source.place.section
            is_old = any(statement.concepts & OLD for statement in reading.statements)
            self._stated[section] |= reading.stated
            if is_old:
                self._stated_as_old[section] |= reading.stated
            claims += [
                _Claim(source, each.concepts, is_old)
                for each in reading.statements
                if each.status == Assertion.PRESENT
                and each.concepts.isdisjoint({"history", "unseen"})
            ]
        self._claims = Claims((claim, claim.concepts) for claim in claims)

    def clashes_with(self, said: Statement, section: str) -> dict[str | None, list[Sentence]]:
        return first_sources(
            (min(findings_named(claim.concepts), key=FINDINGS.index, default=None), claim.source)
            for claim in self._against(Statement(said.status, said.concepts - _IDLE), section)
            if not is_other_side(said.concepts, claim.concepts)
        )

    def _against(self, bare: Statement, section: str) -> list[_Claim]:
        if bare.status == Assertion.ABSENT and bare.concepts & UNLISTED:
            rule = Rule(bare.concepts, frozenset({"hypothetical"}))
            return [each for each in self._claims.holding(rule.needed) if rule.fits(each.concepts)]
        pairs = [pair for pair in OPPOSITES if bare in pair.says]
        return [
            claim
            for claim in (self._claims.holding(frozenset()) if pairs else ())
            if any(self._contradicts(claim, pair, section) for pair in pairs)
        ]

    def _contradicts(self, claim: _Claim, pair: Opposites, section: str) -> bool:
        if not any(rule.fits(claim.concepts) for rule in pair.against):
            return False
        findings = findings_named(claim.concepts)
        if pair.unless_named_beside and findings & self._stated[section]:
            return False
        return pair.even_if_old or not (claim.is_old or findings & self._stated_as_old[section])
