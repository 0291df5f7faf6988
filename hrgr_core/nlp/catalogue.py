"""The findings that the app knows, and the kinds of concept. The same in every language."""

import tomllib
from collections.abc import Collection, Set
from dataclasses import dataclass
from typing import Self

from hrgr_core.nlp.lexicon import LEXICONS

_DATA = tomllib.loads((LEXICONS / "findings.toml").read_text(encoding="utf-8"))

FINDINGS: tuple[str, ...] = tuple(_DATA["findings"])
"""Most important first."""
ANATOMY: frozenset[str] = frozenset(_DATA["anatomy"])
ROUTINELY_DESCRIBED: frozenset[str] = frozenset(_DATA["routinely_described"])
PLACES: frozenset[str] = frozenset(_DATA["places"])
SIDES: frozenset[str] = frozenset(_DATA["sides"])
DEGREES: frozenset[str] = frozenset(_DATA["degrees"])
COMPARISONS: frozenset[str] = frozenset(_DATA["comparisons"])
QUALITIES: frozenset[str] = frozenset(_DATA["qualities"]) | COMPARISONS
QUALIFIERS: frozenset[str] = frozenset(_DATA["qualifiers"])
CARRIERS: frozenset[str] = frozenset(_DATA["carriers"])
CIRCUMSTANCES: frozenset[str] = frozenset(_DATA["circumstances"])
ABNORMALITIES: frozenset[str] = frozenset(_DATA["abnormalities"])
DEVICES: frozenset[str] = frozenset(_DATA["devices"])
OUTSIDE_THE_CHEST: frozenset[str] = frozenset(_DATA["outside_the_chest"])
CHRONIC: frozenset[str] = frozenset(_DATA["chronic"]["findings"])


@dataclass(frozen=True)
class Rule:
    needed: frozenset[str]
    barred: frozenset[str]
    choices: tuple[frozenset[str], ...] = ()
    """One concept of each is needed."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """As in `nodule lung|lobe !calcified`. No rule fits what is only spoken of."""
        barred = {word for term in text.split() if term[0] == "!" for word in term[1:].split("|")}
        terms = [frozenset(term.split("|")) for term in text.split() if term[0] != "!"]
        needed = frozenset().union(*(term for term in terms if len(term) == 1))
        choices = tuple(term for term in terms if len(term) > 1)
        return cls(needed, frozenset(barred | {"hypothetical"}), choices)

    @property
    def words(self) -> frozenset[str]:
        return self.needed.union(self.barred, *self.choices)

    def fits(self, concepts: Set[str]) -> bool:
        if not self.needed <= concepts or not self.barred.isdisjoint(concepts):
            return False
        return not any(choice.isdisjoint(concepts) for choice in self.choices)


_RULES = [(name, Rule.parse(rule)) for name, rules in _DATA["findings"].items() for rule in rules]


def words_naming(findings: Collection[str]) -> frozenset[str]:
    return frozenset(word for name, rule in _RULES if name in findings for word in rule.needed)


FINDING_WORDS = words_naming(FINDINGS)
_RULES_BY_WORD = {w: [each for each in _RULES if w in each[1].needed] for w in FINDING_WORDS}


def findings_named(concepts: Set[str]) -> frozenset[str]:
    return frozenset(
        finding
        for word in FINDING_WORDS.intersection(concepts)
        for finding, rule in _RULES_BY_WORD[word]
        if rule.fits(concepts)
    )


def denied_by_normal(part: str) -> frozenset[str]:
    """The findings that cannot stand beside calling `part` normal."""
    return frozenset(_DATA["normal"].get(part, {}).get("denies", ()))


def reassured_by_normal(part: str) -> frozenset[str]:
    """Further findings that a reader would take to be absent."""
    return frozenset(_DATA["normal"].get(part, {}).get("reassures", ()))
