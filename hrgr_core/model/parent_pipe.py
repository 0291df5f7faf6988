"""How a child process writes its JSON lines to the window. Free of torch."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def pipe_to_parent() -> Iterator[Callable[[bytes], None]]:
    """Gives the only way to write to standard output, for the rest of the process's life."""
    # Ctrl+C in the terminal is for the window, which then closes this process's input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # Whatever a library prints can then corrupt no line.

        def write(line: bytes) -> None:
            output.write(line)
            output.flush()

        yield write
