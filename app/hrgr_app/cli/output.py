"""What a command writes: results to standard output, and all else to standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich import progress as rich_progress
from rich.console import Console

from hrgr_core.progress import OnProgress, Progress

_SECONDS_BETWEEN_LINES = 30


def printable(line: str) -> str:
    """Replace control characters with spaces, so that no name or report can steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def print_err(text: str) -> None:
    """Print a line on standard error."""
    print(text, file=sys.stderr, flush=True)


def print_warnings(warnings: Iterable[str]) -> None:
    """Print each warning on standard error."""
    for warning in warnings:
        print_err(f"Warning: {warning}")


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """Show progress on standard error: a bar on a terminal, and occasional lines in a log."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    bar = rich_progress.Progress(
        rich_progress.TextColumn("{task.description}", markup=False),
        rich_progress.BarColumn(),
        rich_progress.MofNCompleteColumn(),
        rich_progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
        speed_estimate_period=300,
    )
    task, stage, last_line = bar.add_task("", total=None), "", time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal stage, last_line
        if progress.stage != stage:
            stage = progress.stage
            bar.reset(task, description=stage, total=progress.total, completed=progress.done)
        bar.update(task, completed=progress.done, total=progress.total)
        overdue = bar.disable and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES
        if progress.note or overdue:
            console.print(f"{stage}: {progress.note or f'{progress.done}/{progress.total}'}")
            last_line = time.monotonic()

    with bar:
        yield show
