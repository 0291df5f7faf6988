"""The findings that the app knows, and the kinds of concept. The same in every language."""

import tomllib
from collections.abc import Set

from hrgr_core.text.lexicon import LEXICONS

_DATA = tomllib.loads((LEXICONS / "findings.toml").read_text(encoding="utf-8"))

FINDINGS: tuple[str, ...] = tuple(_DATA["findings"])
"""Most important first."""
ANATOMY: frozenset[str] = frozenset(_DATA["anatomy"])
PLACES: frozenset[str] = frozenset(_DATA["places"])
SIDES: frozenset[str] = frozenset(_DATA["sides"])
DEGREES: frozenset[str] = frozenset(_DATA["degrees"])
COMPARISONS: frozenset[str] = frozenset(_DATA["comparisons"])
QUALITIES: frozenset[str] = frozenset(_DATA["qualities"]) | COMPARISONS
QUALIFIERS: frozenset[str] = frozenset(_DATA["qualifiers"])
CHRONIC: frozenset[str] = frozenset(_DATA["chronic"]["findings"])

_RULES = [
    (
        finding,
        frozenset(word for word in rule.split() if not word.startswith("!")),
        frozenset(word[1:] for word in rule.split() if word.startswith("!")),
    )
    for finding, rules in _DATA["findings"].items()
    for rule in rules
]
_RULE_WORDS = frozenset(word for _, needed, _ in _RULES for word in needed)


def findings_named(concepts: Set[str]) -> frozenset[str]:
    if _RULE_WORDS.isdisjoint(concepts) or "hypothetical" in concepts:
        return frozenset()
    return frozenset(
        finding
        for finding, needed, barred in _RULES
        if needed <= concepts and barred.isdisjoint(concepts)
    )


def denied_by_normal(part: str) -> frozenset[str]:
    """The findings that cannot stand beside calling `part` normal."""
    return frozenset(_DATA["normal"].get(part, {}).get("denies", ()))


def reassured_by_normal(part: str) -> frozenset[str]:
    """Further findings that a reader would take to be absent."""
    return frozenset(_DATA["normal"].get(part, {}).get("reassures", ()))
