"""Findings that someone must be told about without waiting for the report."""

from hrgr_core.nlp.findings import ANATOMY, findings_named
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.rules import CRITICAL
from hrgr_core.translation import mark

NAMES = (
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
"""Those of the rules, entered in the catalogue of translations."""
_ALREADY_KNOWN = frozenset({"stable", "improved", "residual", "known", "low"})
# What has failed to resolve, or is still in the wrong place, is no less urgent.
_ALARMING = frozenset(
    {"new", "worsened", "increased", "tension", "unresolved", "malpositioned", "reposition"}
)


def critical_in(reading: ParsedSentence) -> list[str]:
    """The names of those that a sentence states or suspects, unless it says they are known."""
    said = [s.concepts for s in reading.statements if s.status != Assertion.ABSENT]
    # In "known pneumothorax, now under tension" the bad news has no subject of its own.
    if not any(c & _ALARMING and not findings_named(c) and c.isdisjoint(ANATOMY) for c in said):
        said = [c for c in said if c & _ALARMING or c.isdisjoint(_ALREADY_KNOWN)]
    return [
        name
        for name, rules in CRITICAL.items()
        if any(rule.fits(concepts) for rule in rules for concepts in said)
    ]
