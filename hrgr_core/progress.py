"""How long jobs report their progress to their caller."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How far a job has come in one of its stages."""

    stage: str
    done: int
    total: int
    note: str = ""
    """A result worth keeping on screen, such as an epoch's score."""


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """Do nothing. This is the listener for callers that show no progress."""
