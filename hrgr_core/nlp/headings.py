"""The headings inside a report's findings, such as "LUNGS:", which say nothing by themselves.

They are known by their form alone, so a report can be read whatever layout it was written in.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hrgr_core.nlp.findings import ANATOMY, OUTSIDE_THE_CHEST, PLACES, findings_named
from hrgr_core.nlp.lexicon import CUES

MAX_TITLE_CHARACTERS = 60
TITLE = rf"[^\W\d_](?:[^\W\d_]|[ \u3000/&,、()（）'’+-]){{0,{MAX_TITLE_CHARACTERS - 1}}}"
"""The pattern of a heading's title: words, without figures or full stops."""
LABEL = re.compile(rf"^[ \t\u3000]*(?P<title>{TITLE})[:：][ \t\u3000]*", re.MULTILINE)
FEWEST_HEADINGS = 2
"""A single label, such as "Note:", is part of its sentence."""
_CLAUSE_END = re.compile(r"[,;，；、伴并]| (?:and|with) ")
_WHOLE_ORGANS = frozenset({"lung", "bone"})
_FINDINGS_IN_TITLES = frozenset({"device", "surgical_changes"})


@dataclass(frozen=True)
class HeadedPart:
    """A heading as it stands in a text, and the text below it, as offsets in code points."""

    title: str
    start: int
    body_start: int
    end: int
    """The end of its last word, or `body_start` if it has none."""

    @property
    def is_empty(self) -> bool:
        return self.end == self.body_start


def headed_parts(text: str) -> list[HeadedPart]:
    """Return the text's headings, each with the range that it heads. Prose has none."""
    labels = list(LABEL.finditer(text))
    if len(labels) < FEWEST_HEADINGS:
        return []
    stops = [*(label.start() for label in labels[1:]), len(text)]
    return [
        HeadedPart(
            label["title"].strip(),
            label.start(),
            label.end(),
            label.end() + len(text[label.end() : stop].rstrip()),
        )
        for label, stop in zip(labels, stops, strict=True)
    ]


def without_idle_heading(sentence: str, concepts_of: Callable[[str], Sequence[str]]) -> str:
    """Return the sentence without its heading, unless it needs that for its subject.

    "HEART: Enlarged." needs it. "LUNGS AND PLEURA: The lungs are clear." must lose it, or it would
    be taken to clear the pleura too, as a bare "LINES AND TUBES:" would be taken to state a device.
    """
    if (label := LABEL.match(sentence)) is None:
        return sentence
    title, rest = set(concepts_of(label["title"])), sentence[label.end() :]
    parts, named = title & ANATOMY, findings_named(title)
    is_about_more = (
        title & (PLACES - {"thoracic"} | OUTSIDE_THE_CHEST) or named - _FINDINGS_IN_TITLES
    )
    if is_about_more or not (parts or named or "otherwise" in title):
        return sentence
    if not any(map(str.isalnum, rest)):
        return "" if named else sentence
    if rest.lower().startswith("there "):
        return rest
    clause = concepts_of(_CLAUSE_END.split(rest, maxsplit=1)[0])
    subject = next((each for each in clause if each not in CUES and each not in PLACES), None)
    has_own_part = subject in ANATOMY or not parts.isdisjoint(clause)
    # One part may narrow the finding that follows it, as in "Mediastinum: no mass".
    may_narrow = len(parts) == 1 and parts.isdisjoint(_WHOLE_ORGANS)
    has_own_finding = not may_narrow and findings_named(set(clause))
    return rest if has_own_part or has_own_finding else sentence
