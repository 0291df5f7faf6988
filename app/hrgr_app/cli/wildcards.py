"""Windows' shells hand `*.png` over as it is, and leave it to the program."""

import glob
import re
import sys
from collections.abc import Iterable


def expanded(arguments: Iterable[str], platform: str = sys.platform) -> list[str]:
    """What matches no file stays as it is, as the text in `hrgr label "Nodule?"` must."""
    if platform != "win32":
        return list(arguments)
    return [each for argument in arguments for each in _matches(argument) or [argument]]


def _matches(argument: str) -> list[str]:
    if not re.search(r"[*?]", argument):
        return []
    return sorted(glob.glob(argument.replace("[", "[[]")))  # noqa: PTH207  It may be absolute.
