"""How every benchmark reports: it ends with `return report(figures)`."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

LOG_VARIABLE = "HRGR_BENCHMARK_LOG"
"""Names a file that gets each figure as a JSON line, and `null` after the last."""


class Verdict(StrEnum):
    MET = "met"
    MISSED = "MISSED"
    NO_TARGET = ""
    NOT_MEASURED = "not measured"
    CRASHED = "CRASHED"


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    target: str
    verdict: Verdict
    note: str = ""

    @property
    def has_failed(self) -> bool:
        return self.verdict in (Verdict.MISSED, Verdict.CRASHED)


def at_most(name: str, value: float, limit: float, unit: str = "", note: str = "") -> Figure:
    return judged(name, amount(value, unit), f"<= {amount(limit, unit)}", value <= limit, note)


def at_least(name: str, value: float, limit: float, unit: str = "", note: str = "") -> Figure:
    return judged(name, amount(value, unit), f">= {amount(limit, unit)}", value >= limit, note)


def judged(name: str, measured: str, target: str, is_met: bool, note: str = "") -> Figure:
    """Return a figure whose target is not a plain bound."""
    return Figure(name, measured, target, Verdict.MET if is_met else Verdict.MISSED, note)


def observed(name: str, value: float | str, unit: str = "", note: str = "") -> Figure:
    measured = value if isinstance(value, str) else amount(value, unit)
    return Figure(name, measured, "", Verdict.NO_TARGET, note)


def not_measured(name: str, target: str, reason: str) -> Figure:
    return Figure(name, "", target, Verdict.NOT_MEASURED, reason)


def amount(value: float, unit: str = "") -> str:
    """Format a number to three significant digits, or whole from 100 up."""
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{number} {unit}".rstrip()


def report(figures: Iterable[Figure]) -> int:
    """Prints each figure as it comes, and gives the exit status: 1 after a miss."""
    failed = False
    for figure in figures:
        target = f"target {figure.target}" if figure.target else ""
        line = f"{figure.name:<58} {figure.measured:>11}  {target:<20} {figure.verdict:<6}"
        print(f"{line}  {figure.note}".rstrip(), flush=True)
        _log(asdict(figure))
        failed |= figure.has_failed
    _log(None)
    return int(failed)


def read_log(path: Path) -> tuple[list[Figure], bool]:
    """The figures that a benchmark has reported, and whether it came to its end."""
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    entries = [json.loads(line) for line in lines if line.endswith("\n")]
    figures = [Figure(**each | {"verdict": Verdict(each["verdict"])}) for each in entries if each]
    return figures, entries[-1:] == [None]


def _log(entry: dict[str, str] | None) -> None:
    if name := os.environ.get(LOG_VARIABLE):
        with Path(name).open("a", encoding="utf-8") as log:
            log.write(json.dumps(entry) + "\n")
