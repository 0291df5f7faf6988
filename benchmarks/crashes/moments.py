"""The moments at which a victim is killed, and how it recognises them."""

import builtins
import io
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any

from sqlalchemy import Engine, event
from sqlalchemy.orm import Session

_WRITES = ("INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP")
_LONGEST_HALT_SECONDS = 0.05


class Step(StrEnum):
    STATEMENT = "inside a transaction"
    BEFORE_COMMIT = "just before a commit"
    AFTER_COMMIT = "just after a commit"
    FILE_OPENED = "in the middle of a file"
    BEFORE_RENAME = "just before a rename"
    AFTER_RENAME = "between a rename and its row"
    CLOCK = "by the clock"
    """Every other step counts as one of these too."""


@dataclass(frozen=True)
class Moment:
    """`delay` seconds after the nth step of a kind. Unless by the clock, its thread halts there.

    The other threads go on meanwhile, so a window that speaks too soon is heard.
    """

    step: Step
    nth: int
    delay: float


def draw_moment(random: Random, step: Step, counts: Mapping[Step, int], seconds: float) -> Moment:
    if step is Step.CLOCK:
        return Moment(step, random.randint(0, counts[step]), random.uniform(0, seconds))
    return Moment(step, random.randint(1, counts[step]), random.uniform(0, _LONGEST_HALT_SECONDS))


def watch_steps(on_step: Callable[[Step], None]) -> None:
    """For the rest of this process's life. It only listens: every call does what it did."""
    _watch_database(on_step)
    _watch_files(on_step)


def _watch_database(on_step: Callable[[Step], None]) -> None:
    writers: set[int] = set()

    @event.listens_for(Engine, "after_cursor_execute")
    def after_statement(_connection: object, _cursor: object, statement: str, *_: object) -> None:
        if statement.lstrip().upper().startswith(_WRITES):
            writers.add(threading.get_ident())
            on_step(Step.STATEMENT)

    @event.listens_for(Engine, "commit")
    def before_commit(_connection: object) -> None:
        if threading.get_ident() in writers:
            on_step(Step.BEFORE_COMMIT)

    @event.listens_for(Session, "after_commit")
    def after_commit(_session: object) -> None:
        if threading.get_ident() in writers:
            writers.remove(threading.get_ident())
            on_step(Step.AFTER_COMMIT)


def _watch_files(on_step: Callable[[Step], None]) -> None:
    real_open = io.open

    def watched_open(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        opened = real_open(file, mode, *arguments, **options)
        if mode[0] in "wx":
            on_step(Step.FILE_OPENED)
        return opened

    def watched(rename: Callable[..., None]) -> Callable[..., None]:
        def watched_rename(*arguments: Any, **options: Any) -> None:
            on_step(Step.BEFORE_RENAME)
            rename(*arguments, **options)
            on_step(Step.AFTER_RENAME)

        return watched_rename

    builtins.open = io.open = watched_open
    os.rename, os.replace = watched(os.rename), watched(os.replace)
