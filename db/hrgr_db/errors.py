"""The ways in which storage fails, each with what the user can do about it."""

from pathlib import Path

from sqlalchemy.exc import DBAPIError

from hrgr_core.errors import FileError, HrgrError


class StaleReportError(HrgrError):
    """Another window saved or signed the report after this one read it."""


class StaleImagesError(HrgrError):
    """A view arrived that the signer has not seen."""


_CAUSES = {
    "SQLITE_BUSY": "the database is locked by another program; close that and try again",
    "SQLITE_FULL": "the disk is full; free some space and try again",
    "SQLITE_READONLY": "the database is read-only; check the folder's permissions",
    "SQLITE_CANTOPEN": "the database cannot be opened; check the folder's permissions",
    "SQLITE_IOERR": "the disk reported an error; check that it is connected and not full",
    "SQLITE_NOTADB": "this file is damaged, or is not a workspace's database",
    "SQLITE_CORRUPT": "the database is damaged; restore the workspace from a copy",
}


def storage_error(file: Path, error: DBAPIError) -> FileError:
    code = getattr(error.orig, "sqlite_errorname", "")
    causes = (cause for prefix, cause in _CAUSES.items() if code.startswith(prefix))
    return FileError(file, next(causes, f"the database refused the operation ({error.orig})"))
