"""Decides whether a tube, line or lead is misplaced, from the course that its sentence describes.

The rules for each kind of device are under `[placement]` in lexicons/inference.toml.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from hrgr_core.nlp.clauses import VERBS, ListItem
from hrgr_core.nlp.findings import (
    ANATOMY,
    COMPARISONS,
    DEGREES,
    DEVICES,
    INFERENCE_RULES,
    PLACES,
    Rule,
    length_classes,
)
from hrgr_core.nlp.lexicon import Cue

_PLACEMENT = INFERENCE_RULES["placement"]
_LANDMARKS = frozenset(_PLACEMENT["landmarks"])
_APPROACHES = frozenset(_PLACEMENT["approaches"])
_OTHER_SUBJECTS = ANATOMY | _LANDMARKS | {"air", "normal", "clear", "subcutaneous_gas"}
_ENDS = frozenset({"tip", "side_hole"})


@dataclass(frozen=True)
class _DeviceKind:
    device: Rule
    wrong: tuple[Rule, ...]
    wrong_at_tip: tuple[Rule, ...]


_DEVICE_KINDS = [
    _DeviceKind(
        Rule.parse(kind["device"]),
        tuple(map(Rule.parse, kind["wrong"])),
        tuple(map(Rule.parse, kind.get("wrong_at_tip", ()))),
    )
    for kind in _PLACEMENT["kinds"]
]


def mark_misplaced(items: Sequence[ListItem]) -> None:
    """Add `malpositioned` to each device that lies where it should not."""
    for index, item in enumerate(items):
        if item.trigger == Cue.NO or "device" not in item.findings:
            continue
        following = (
            each for each in items[index + 1 :] if each.concepts and each.trigger != Cue.NO
        )
        course = [item, *takewhile(_continues_course, following)]
        if _is_misplaced(course):
            item.concepts.append("malpositioned")


def _continues_course(item: ListItem) -> bool:
    """Return whether the item goes on describing the device's course.

    "With its tip in the neck" does, and "and the stomach is distended" does not.
    """
    if item.findings:
        return False
    if item.connective in (Cue.MAYBE, Cue.PROBABLY) and Cue.THE not in item.leading_cues:
        return True
    if _ENDS.intersection(item.concepts) or item.leading_cues & (
        VERBS | {Cue.OF, Cue.IT, Cue.WHICH}
    ):
        return Cue.THERE not in item.cues
    modifiers = PLACES | DEGREES | COMPARISONS
    return next((c for c in item.concepts if c not in modifiers), "") not in _OTHER_SUBJECTS


def _is_misplaced(course: Sequence[ListItem]) -> bool:
    words = frozenset(concept for item in course for concept in item.concepts)
    first = course[0].concepts
    words -= {"hypothetical"} - set(first)  # "Too high, and at risk of falling out"
    named_at = next((index for index, concept in enumerate(first) if concept in DEVICES), 0)
    approach = _APPROACHES.intersection(first[:named_at])
    device = (words & DEVICES) | {f"by_{vein}" for vein in approach}
    runs = [[c for at, c in enumerate(first) if at >= named_at or c not in approach]]
    runs += [item.concepts for item in course[1:]]
    waypoints = [waypoint | device | {"located"} for run in runs for waypoint in _waypoints(run)]
    remarks = (words - _LANDMARKS - _ENDS) | ({"located"} if waypoints else set())
    return any(
        any(rule.fits(each) for rule in kind.wrong for each in (*waypoints, remarks))
        or any(rule.fits(each) for rule in kind.wrong_at_tip for each in waypoints[-1:])
        for kind in _DEVICE_KINDS
        if kind.device.fits(device)
    )


def _waypoints(concepts: Sequence[str]) -> Iterator[frozenset[str]]:
    """Yield each landmark with the words that lead up to it; the last also takes those after it."""
    places = [at for at, word in enumerate(concepts) if word.removeprefix("not_") in _LANDMARKS]
    start = 0
    for at in places:
        landmark = concepts[at].removeprefix("not_")
        words = concepts[start : None if at == places[-1] else at + 1]
        if any(
            word.startswith("not_") and word != "not_imaged" for word in concepts[start : at + 1]
        ):
            yield frozenset({f"not_{landmark}"})
        else:
            yield (frozenset(words) - _LANDMARKS) | {landmark} | length_classes(words)
        # "Above the right lung base" names one place twice.
        start = start if at + 1 in places else at + 1
