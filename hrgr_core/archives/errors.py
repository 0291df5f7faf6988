"""The ways in which unpacking ends early."""

from hrgr_core.errors import FileError, HrgrError


class DamagedArchiveError(FileError):
    """Its bytes are not those that were packed."""


class UnpackingStoppedError(HrgrError):
    """The user asked for it."""
