"""One line of the doctor's report."""

from dataclasses import dataclass
from enum import StrEnum

REINSTALL = "Install HRGR again, in a new virtual environment."


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    """The app works, but not all of it, or not safely."""
    FAILED = "failed"
    """The app cannot work."""


@dataclass(frozen=True)
class CheckResult:
    topic: str
    level: Level
    text: str
    remedy: str = ""


def ok(topic: str, text: str) -> CheckResult:
    return CheckResult(topic, Level.OK, text)


def warning(topic: str, text: str, remedy: str = "") -> CheckResult:
    return CheckResult(topic, Level.WARNING, text, remedy)


def failed(topic: str, text: str, remedy: str = "") -> CheckResult:
    return CheckResult(topic, Level.FAILED, text, remedy)
