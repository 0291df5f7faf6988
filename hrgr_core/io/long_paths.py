"""Paths beyond Windows's limit of 259 characters, which three nested DICOM UIDs nearly reach."""

import os
import sys
from pathlib import Path

_MAX_PATH = 259
_PREFIX = "\\\\?\\"


def without_length_limit(path: Path) -> Path:
    """Return the form of a path to which Windows applies no limit. Elsewhere, return the path."""
    if sys.platform != "win32" or str(path).startswith(_PREFIX):
        return path
    absolute = os.path.abspath(path)  # noqa: PTH100  This form takes no `..`.
    return Path(_PREFIX + (f"UNC{absolute[1:]}" if absolute.startswith("\\\\") else absolute))


def is_too_long(path: Path) -> bool:
    """Return whether a path can be opened only as `without_length_limit` gives it."""
    # Windows counts in UTF-16.
    return sys.platform == "win32" and (
        len(str(path.absolute()).encode("utf-16-le", "surrogatepass")) > 2 * _MAX_PATH
    )
