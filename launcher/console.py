"""How the launcher speaks. Standard output is left to the program that it starts."""

import subprocess
import sys
from pathlib import Path


class SetupError(Exception):
    """A failure whose message says what to do."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.__stderr__
    try:
        return subprocess.call(command, stdout=output, stderr=output) == 0
    except OSError:
        return False
