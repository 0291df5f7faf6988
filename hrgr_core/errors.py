"""The errors that reach a user."""

from pathlib import Path


class HrgrError(Exception):
    """A failure whose message is one plain sentence, fit to show as it is."""


class FileError(HrgrError):
    """A file or folder that cannot be used, named with the cause."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"
