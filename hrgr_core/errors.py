"""The errors that reach a user."""

import sys
from pathlib import Path

from hrgr_core.translation import mark, tr

# Python gives these in English whatever the system's language is.
_SYSTEM_CAUSES = {
    mark("Address already in use"),
    mark("Broken pipe"),
    mark("Cannot assign requested address"),
    mark("Connection refused"),
    mark("Connection reset by peer"),
    mark("Connection timed out"),
    mark("Disk quota exceeded"),
    mark("File exists"),
    mark("File name too long"),
    mark("Input/output error"),
    mark("Invalid argument"),
    mark("Is a directory"),
    mark("Name or service not known"),
    mark("Network is unreachable"),
    mark("No route to host"),
    mark("No space left on device"),
    mark("No such file or directory"),
    mark("Not a directory"),
    mark("Operation not permitted"),
    mark("Permission denied"),
    mark("Read-only file system"),
    mark("Stale file handle"),
    mark("Too many open files"),
}


class HrgrError(Exception):
    """A failure whose message is one plain sentence, fit to show as it is."""


class FileError(HrgrError):
    """A file or folder that cannot be used, named with the cause."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return tr("{file}: {cause}").format(file=self.path, cause=self.cause)


def system_cause(error: OSError) -> str:
    """Return the operating system's description of an error, translated if it is a common one."""
    if sys.platform == "win32" and isinstance(error, PermissionError) and error.filename:
        # Windows gives the same error for a file that is open, as in a PDF viewer or Excel.
        return tr("Another program has it open, or permission is denied")
    cause = error.strerror or str(error)
    return tr(cause) if cause in _SYSTEM_CAUSES else cause


def unreadable(path: Path, error: OSError) -> FileError:
    """Return the error for a file that cannot be read."""
    return FileError(path, tr("the file cannot be read ({})").format(system_cause(error)))


def unwritable(path: Path, error: OSError) -> FileError:
    """Return the error for a file that cannot be written."""
    return FileError(path, tr("the file cannot be written ({})").format(system_cause(error)))
