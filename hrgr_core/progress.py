"""How long jobs tell their caller where they are."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    note: str = ""
    """A result worth keeping on screen, such as an epoch's score."""


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The listener for callers that show nothing."""
