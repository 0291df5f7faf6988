"""The rules of the checks before signing, which are the same in every language."""

import math
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hrgr_core.names import findings_in_words
from hrgr_core.nlp.findings import ANATOMY, Rule, all_findings, findings_named, is_site_finding
from hrgr_core.nlp.lexicon import LEXICONS
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.statements import Assertion, Statement
from hrgr_core.translation import mark, tr

_DATA = tomllib.loads((LEXICONS / "checks.toml").read_text(encoding="utf-8"))
OLD: frozenset[str] = frozenset(_DATA["old"])
UNLISTED: frozenset[str] = frozenset(_DATA["unlisted"])
CRITICAL = {name: tuple(map(Rule.parse, rules)) for name, rules in _DATA["critical"].items()}
CRITICAL_NAMES = (
    mark("pneumothorax"),
    mark("free abdominal air"),
    mark("pneumomediastinum"),
    mark("acute aortic disease"),
    mark("misplaced tube or line"),
    mark("possible cancer"),
    mark("active tuberculosis"),
    mark("pulmonary embolism"),
    mark("cardiac tamponade"),
    mark("ruptured organ"),
)
"""The names of the `CRITICAL` rules, listed here so that they are translated."""
OTHER_NAMES = (
    mark("lung cavity"),
    mark("pericardial effusion"),
    mark("subcutaneous gas"),
    mark("aneurysm"),
    mark("dislocation"),
    mark("foreign body"),
    mark("tuberculosis"),
)
"""Likewise the names of the `SIGNS` and `QUESTIONS` that are no findings."""
_ALREADY_KNOWN = frozenset({"stable", "improved", "residual", "known", "low"})
# What has failed to resolve, or is still in the wrong place, is no less urgent.
_ALARMING = frozenset(
    {"new", "worsened", "increased", "tension", "unresolved", "malpositioned", "reposition"}
)


@dataclass(frozen=True)
class Opposites:
    """Reassuring statements, and the rules for the findings that contradict them."""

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
    always_from_mm: float
    large_named_by: frozenset[str]


@dataclass(frozen=True)
class ClinicalQuestion:
    """The words by which an indication asks about something, and by which a report answers."""

    asked_by: frozenset[str]
    answered_by: frozenset[str]
    parts: frozenset[str]
    """The parts of the body that answer it by being called normal."""


def _statement(text: str) -> Statement:
    words = frozenset(text.split())
    return Statement(Assertion.ABSENT if "no" in words else Assertion.PRESENT, words - {"no"})


OPPOSITES = tuple(
    Opposites(
        frozenset(map(_statement, each["says"])),
        tuple(map(Rule.parse, each["against"])),
        each.get("even_if_old", False),
        each.get("unless_named_beside", False),
    )
    for each in _DATA["opposites"]
)


def _significant(rule: dict[str, Any]) -> Significant:
    return Significant(
        tuple(map(Rule.parse, rule.get("when", [""]))),
        tuple(map(Rule.parse, rule.get("when_uncertain", ()))),
        frozenset(rule.get("named_by", ())),
        frozenset(rule.get("explained_by", ())),
        rule.get("critical", ""),
        rule.get("always_from_mm", math.inf),
        frozenset(rule.get("large_named_by", ())),
    )


SIGNIFICANT = {finding: _significant(each) for finding, each in _DATA["significant"].items()}
SIGNS = {name: _significant(each) for name, each in _DATA["signs"].items()}
QUESTIONS = {
    name: ClinicalQuestion(
        frozenset(each["asked_by"]),
        frozenset(each["answered_by"]),
        frozenset(each.get("parts", ())),
    )
    for name, each in _DATA["questions"].items()
}


def significance(finding: str) -> Significant | None:
    """Return when the impression has to name a finding. A site's own always matters."""
    return _significant({}) if is_site_finding(finding) else SIGNIFICANT.get(finding)


def subject_in_words(name: str) -> str:
    """Return a finding, or the name of one of these rules, as it stands inside a sentence."""
    return findings_in_words([name]) if name in all_findings() else tr(name)


def critical_in(parsed: ParsedSentence) -> list[str]:
    """Return the critical findings that a sentence states or suspects, unless as already known.

    These are the findings that someone must be told about without waiting for the report.
    """
    said = [s.concepts for s in parsed.statements if s.status != Assertion.ABSENT]
    # In "known pneumothorax, now under tension" the bad news has no subject of its own.
    if not any(c & _ALARMING and not findings_named(c) and c.isdisjoint(ANATOMY) for c in said):
        said = [c for c in said if c & _ALARMING or c.isdisjoint(_ALREADY_KNOWN)]
    found = {name for concepts in said for name in _critical_rules_fitting(concepts)}
    return [name for name in CRITICAL if name in found]


@lru_cache(maxsize=1024)
def _critical_rules_fitting(concepts: frozenset[str]) -> tuple[str, ...]:
    """Return the critical findings that a statement names. Every save and check asks again."""
    return tuple(
        name for name, rules in CRITICAL.items() if any(rule.fits(concepts) for rule in rules)
    )
