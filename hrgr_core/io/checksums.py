"""A workspace names each image by its SHA-256, so any process can tell that one has changed."""

import hashlib
import re
from pathlib import Path

from hrgr_core.errors import FileError, unreadable
from hrgr_core.translation import mark, tr

MISSING = mark("the workspace's copy is missing; import the original again")
CHANGED = mark("the workspace's copy has changed since it was imported; import the original again")
_STORED = re.compile(r"images/([0-9a-f]{2})/\1[0-9a-f]{62}(\.\w+)?")


def is_stored(path: Path) -> bool:
    return _STORED.fullmatch("/".join(path.parts[-3:])) is not None


def check_unchanged(path: Path) -> None:
    """A file that is not a workspace's copy has nothing to be compared with, and passes."""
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
    try:
        check_unchanged(path)
    except FileError:
        return False
    return True
