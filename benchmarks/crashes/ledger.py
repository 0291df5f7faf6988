"""Holding what is on disk against what the user asked for and was told."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from benchmarks.crashes.facts import Facts


@dataclass
class Balance:
    faults: list[str] = field(default_factory=list)
    acknowledged: int = 0
    was_busy: bool = False
    """Something had been asked for, and was not yet acknowledged."""
    lost_since: dict[str, float] = field(default_factory=dict)
    """By the fact, when the oldest change that is not on disk was asked for."""


def balance(before: Facts, messages: Iterable[Mapping[str, Any]], after: Facts) -> Balance:
    """Each fact is as last acknowledged, or wholly as asked for since. Nothing else changes."""
    result = Balance()
    promised = dict(before)
    asked: dict[str, list[tuple[object, float]]] = {}
    for message in messages:
        for key, value in message.get("tries", {}).items():
            asked.setdefault(key, []).append((value, message["at"]))
        for key, value in message.get("told", {}).items():
            # "Saved" may come after "Signed" was asked for, and takes nothing back.
            if (place := _last_place(value, [each for each, _ in asked.get(key, [])])) is not None:
                promised[key], asked[key] = value, asked[key][place + 1 :]
        result.acknowledged += "told" in message
    result.was_busy = any(asked.values())
    for key in sorted({*promised, *asked, *after}):
        since, stored = asked.get(key, []), after.get(key)
        allowed = [promised.get(key), *(value for value, _ in since)]
        if (place := _last_place(stored, allowed)) is None:
            result.faults.append(f"{key} is {stored!r}, and should be {allowed[0]!r} or later")
        elif place < len(since):
            result.lost_since[key] = since[place][1]
    return result


def _last_place(value: object, values: list[object]) -> int | None:
    return max((place for place, each in enumerate(values) if each == value), default=None)
