"""Verification of a workspace's image files, each of which is named by its SHA-256.

Any process can therefore tell, without the database, that a file has changed.
"""

import hashlib
import re
from pathlib import Path

from hrgr_core.errors import FileError, unreadable
from hrgr_core.translation import mark, tr

MISSING = mark("the workspace's copy is missing; import the original again")
CHANGED = mark("the workspace's copy has changed since it was imported; import the original again")
_STORED = re.compile(r"images/([0-9a-f]{2})/\1[0-9a-f]{62}(\.\w+)?")


def is_stored(path: Path) -> bool:
    """Return whether the path is that of an image in a workspace."""
    return _STORED.fullmatch("/".join(path.parts[-3:])) is not None


def check_unchanged(path: Path) -> None:
    """Raise FileError if a workspace's image is missing or has changed. Any other file passes."""
    if not is_stored(path):
        return
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError as error:
        raise FileError(path, tr(MISSING)) from error
    except OSError as error:
        raise unreadable(path, error) from error
    if digest != path.stem:
        raise FileError(path, tr(CHANGED))


def is_unchanged(path: Path) -> bool:
    """Return whether `check_unchanged` accepts the file."""
    try:
        check_unchanged(path)
    except FileError:
        return False
    return True
