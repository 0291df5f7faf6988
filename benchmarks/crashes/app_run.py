"""One run of the app: forked before Qt starts, listened to through a pipe, and killed."""

import builtins
import io
import json
import os
import select
import signal
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Any, NoReturn

from sqlalchemy import Engine, event
from sqlalchemy.orm import Session

_WRITES = ("INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP")
_LONGEST_HALT_SECONDS = 0.05
TIMEOUT_SECONDS = 300


class Step(StrEnum):
    """The kinds of step at which the app can be killed."""

    STATEMENT = "inside a transaction"
    BEFORE_COMMIT = "just before a commit"
    AFTER_COMMIT = "just after a commit"
    FILE_OPENED = "in the middle of a file"
    BEFORE_RENAME = "just before a rename"
    AFTER_RENAME = "between a rename and its row"
    CLOCK = "by the clock"
    """Every other step counts as one of these too."""


@dataclass(frozen=True)
class KillPoint:
    """When to kill: `delay` seconds after the nth step of a kind.

    Unless the kill is by the clock, the step's thread halts there. The other threads go on, so a
    window that acknowledges a change too soon is caught.
    """

    step: Step
    nth: int
    delay: float


def draw_kill_point(
    random: Random, step: Step, counts: Mapping[Step, int], seconds: float
) -> KillPoint:
    """Choose a random kill point at a step of this kind."""
    if step is Step.CLOCK:
        return KillPoint(step, random.randint(0, counts[step]), random.uniform(0, seconds))
    return KillPoint(
        step, random.randint(1, counts[step]), random.uniform(0, _LONGEST_HALT_SECONDS)
    )


class Probe:
    """The app's end of the pipe. Facts are named and valued as `facts` reads them."""

    def __init__(self, pipe: int, kill_point: KillPoint | None) -> None:
        self.steps = Counter[Step]()
        self._pipe, self._kill_point = pipe, kill_point
        self._lock = threading.RLock()
        self._has_begun = False

    def requested(self, facts: Mapping[str, object]) -> None:
        """Report that the user has asked for this, so from now on it may be on disk."""
        self.say(requested=facts)

    def acknowledged(self, facts: Mapping[str, object]) -> None:
        """Report that the user has been told it is done, so from now on it must be on disk."""
        self.say(acknowledged=facts)

    def begin(self) -> None:
        """Start counting steps. Later calls do nothing."""
        if not self._has_begun:
            self._has_begun = True
            self._look_at(Step.CLOCK)

    def step(self, step: Step) -> None:
        with self._lock:
            if not self._has_begun:
                return
            self.steps.update((step, Step.CLOCK))
            self._look_at(Step.CLOCK)
            must_halt = self._look_at(step)
        if must_halt:
            threading.Event().wait()

    def say(self, **message: object) -> None:
        line = json.dumps({"at": time.monotonic(), **message}).encode() + b"\n"
        with self._lock:
            while line:
                line = line[os.write(self._pipe, line) :]

    def fail(self) -> NoReturn:
        self.say(failure=traceback.format_exc(limit=-3))
        os._exit(1)

    def _look_at(self, step: Step) -> bool:
        kill_point = self._kill_point
        is_reached = bool(
            kill_point and (kill_point.step, kill_point.nth) == (step, self.steps[step])
        )
        if is_reached:
            self.say(reached=True)
        return is_reached


Script = Callable[[Probe], None]


class AppRun:
    """Runs a script in a forked process, and kills it. It is over once it is constructed.

    Without a kill point, the script runs to its end.
    """

    def __init__(
        self,
        script: Script,
        log: Path,
        kill_point: KillPoint | None = None,
        *,
        is_alone: bool = False,
    ) -> None:
        """With `is_alone`, the kill spares the app's child processes."""
        self.messages: list[dict[str, Any]] = []
        self._unread = b""
        self._pipe, theirs = os.pipe()
        lifeline, self._lifeline = os.pipe()
        self._victim = os.fork()
        if not self._victim:
            os.setsid()
            os.close(self._lifeline)
            threading.Thread(target=_end_with_the_benchmark, args=[lifeline], daemon=True).start()
            _run_script(script, log, theirs, kill_point)
        os.close(theirs)
        os.close(lifeline)
        has_ended = self._listen(TIMEOUT_SECONDS, until=("reached", "steps", "failure"))
        if kill_point and self.said("reached"):
            self._listen(self.said("reached")[0]["at"] + kill_point.delay - time.monotonic())
        self._kill(is_alone and bool(self.said("reached")))
        self.ended_at = time.monotonic()
        os.waitpid(self._victim, 0)
        self._listen(0)
        self.failures = [each["failure"] for each in self.said("failure")]
        if not (self.failures or self.said("reached") or self.said("steps")):
            self.failures.append("the app died by itself" if has_ended else "the app hung")

    def said(self, word: str) -> list[dict[str, Any]]:
        return [message for message in self.messages if word in message]

    def steps(self) -> dict[Step, int]:
        """Return how many steps of each kind a finished run took."""
        return {Step(name): count for name, count in self.said("steps")[0]["steps"].items()}

    def reap(self) -> bool:
        """Wait for the app's children, and return whether they all ended by themselves."""
        have_ended = self._listen(TIMEOUT_SECONDS)
        if not have_ended:
            self._kill(is_alone=False)
        os.close(self._pipe)
        os.close(self._lifeline)
        return have_ended

    def _kill(self, is_alone: bool) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS says so of a dead group.
            (os.kill if is_alone else os.killpg)(self._victim, signal.SIGKILL)

    def _listen(self, seconds: float, until: tuple[str, ...] = ()) -> bool:
        """Read messages for a time, and return whether the pipe has closed."""
        deadline = time.monotonic() + seconds
        while not any(map(self.said, until)):
            if not select.select([self._pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
                break
            if not (chunk := os.read(self._pipe, 2**16)):
                return True
            *lines, self._unread = (self._unread + chunk).split(b"\n")
            self.messages += map(json.loads, lines)
        return False


def watch_steps(on_step: Callable[[Step], None]) -> None:
    """Call `on_step` at each database and file step, for the rest of this process's life."""
    _watch_database(on_step)
    _watch_files(on_step)


def _end_with_the_benchmark(lifeline: int) -> None:
    """Kill this process group when the benchmark ends. It would not get Ctrl+C itself."""
    os.read(lifeline, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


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


def _run_script(script: Script, log: Path, pipe: int, kill_point: KillPoint | None) -> NoReturn:
    probe = Probe(pipe, kill_point)
    try:
        os.set_inheritable(pipe, True)
        for stream in (1, 2):
            os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream)
        watch_steps(probe.step)
        script(probe)
        probe.say(steps=probe.steps)
    except BaseException:
        probe.fail()
    os._exit(0)
