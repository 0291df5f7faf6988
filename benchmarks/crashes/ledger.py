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
            promised[key], asked[key] = value, []
        result.acknowledged += "told" in message
    result.was_busy = any(asked.values())
    for key in sorted({*promised, *asked, *after}):
        since, stored = asked.get(key, []), after.get(key)
        allowed = [promised.get(key), *(value for value, _ in since)]
        if stored not in allowed:
            result.faults.append(f"{key} is {stored!r}, and should be {allowed[0]!r} or later")
        elif stored != allowed[-1]:
            latest = max(n for n, value in enumerate(allowed) if value == stored)
            result.lost_since[key] = since[latest][1]
    return result
