"""Findings that someone must be told about without waiting for the report."""

from hrgr_core.text.reading import Reading
from hrgr_core.text.statements import Status

# A statement is critical when it has every concept of one rule.
_RULES = {
    "pneumothorax": [{"pneumothorax"}],
    "free abdominal air": [{"pneumoperitoneum"}],
    "pneumomediastinum": [{"pneumomediastinum"}],
    "aortic dissection": [{"dissection", "aorta"}],
    "misplaced tube or line": [{"malpositioned"}, {"tube", "bronchus"}],
    "mass": [{"mass"}],
}
_ALREADY_KNOWN = frozenset({"stable", "improved", "residual", "known"})


def critical_in(reading: Reading) -> list[str]:
    """The names of those that a sentence states or suspects, unless it says they are known."""
    said = [s.concepts for s in reading.meaning if s.status != Status.ABSENT]
    everything = frozenset().union(*said)
    alarming = everything & {"new", "worsened", "tension", "malpositioned", "bronchus"}
    return [
        name
        for name, rules in _RULES.items()
        if any(
            rule <= concepts and (alarming or concepts.isdisjoint(_ALREADY_KNOWN))
            for rule in rules
            for concepts in said
        )
    ]
