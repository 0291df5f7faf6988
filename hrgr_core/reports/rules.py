"""The rules of the checks before signing. The same in every language."""

import tomllib
from dataclasses import dataclass

from hrgr_core.nlp.findings import Rule
from hrgr_core.nlp.lexicon import LEXICONS
from hrgr_core.nlp.statements import Assertion, Statement

_DATA = tomllib.loads((LEXICONS / "checks.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Opposites:
    says: frozenset[Statement]
    against: tuple[Rule, ...]
    even_if_old: bool
    unless_named_beside: bool


@dataclass(frozen=True)
class Significant:
    """When the impression has to name a finding, and the other words that name it."""

    rules: tuple[Rule, ...]
    rules_if_uncertain: tuple[Rule, ...]
    named_by: frozenset[str]
    explained_by: frozenset[str]
    critical: str


def _statement(text: str) -> Statement:
    words = frozenset(text.split())
    return Statement(Assertion.ABSENT if "no" in words else Assertion.PRESENT, words - {"no"})


OLD: frozenset[str] = frozenset(_DATA["old"])
UNLISTED: frozenset[str] = frozenset(_DATA["unlisted"])
CRITICAL = {name: tuple(map(Rule.parse, rules)) for name, rules in _DATA["critical"].items()}
SIGNIFICANT = {
    finding: Significant(
        tuple(map(Rule.parse, each.get("when", [""]))),
        tuple(map(Rule.parse, each.get("when_uncertain", ()))),
        frozenset(each.get("named_by", ())),
        frozenset(each.get("explained_by", ())),
        each.get("critical", ""),
    )
    for finding, each in _DATA["significant"].items()
}
OPPOSITES = tuple(
    Opposites(
        frozenset(map(_statement, each["says"])),
        tuple(map(Rule.parse, each["against"])),
        each.get("even_if_old", False),
        each.get("unless_named_beside", False),
    )
    for each in _DATA["opposites"]
)
