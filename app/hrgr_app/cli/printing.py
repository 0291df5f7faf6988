"""What a command writes: results to standard output, and all else to standard error."""

import sys
from collections.abc import Iterable


def printable(line: str) -> str:
    """A name or a report could hold an escape sequence, which the terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in line)


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"Warning: {warning}")
