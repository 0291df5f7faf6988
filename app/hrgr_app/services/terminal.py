"""Standard input: whether someone types at it, and reading a line that was piped to it."""

import io
import sys

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr


def has_terminal() -> bool:
    """Return whether standard input is a terminal, at which someone can answer a question."""
    if sys.stdin is None or not sys.stdin.isatty():
        return False
    # On Windows NUL passes for a terminal too, but Python opens it as a file, unlike a console.
    return sys.platform != "win32" or not isinstance(sys.stdin.buffer.raw, io.FileIO)


def piped_line() -> str:
    """Return the first line of standard input, read as UTF-8 whatever the system's code page is."""
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise HrgrError(tr("Standard input is not UTF-8 text.")) from None
