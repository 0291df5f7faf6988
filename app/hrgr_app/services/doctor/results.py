"""The results that `hrgr doctor` prints, one a line."""

from dataclasses import dataclass
from enum import StrEnum

REINSTALL = "Install HRGR again, in a new virtual environment."


class Level(StrEnum):
    """How serious a result is."""

    OK = "ok"
    WARNING = "warning"
    """The app works, but not all of it, or not safely."""
    FAILED = "failed"
    """The app cannot work."""


@dataclass(frozen=True)
class CheckResult:
    """What one check found, and what to do about it."""

    topic: str
    level: Level
    text: str
    remedy: str = ""


def ok(topic: str, text: str) -> CheckResult:
    """Return the result of a check that passed."""
    return CheckResult(topic, Level.OK, text)


def warning(topic: str, text: str, remedy: str = "") -> CheckResult:
    """Return the result of a check that found a limitation or a risk."""
    return CheckResult(topic, Level.WARNING, text, remedy)


def failed(topic: str, text: str, remedy: str = "") -> CheckResult:
    """Return the result of a check that found why the app cannot work."""
    return CheckResult(topic, Level.FAILED, text, remedy)
