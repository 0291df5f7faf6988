"""The ways in which storage fails, each with what the user can do about it."""

from pathlib import Path

from sqlalchemy.exc import DBAPIError

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.translation import mark, tr

MOVED = mark("this workspace has moved to a database server; close HRGR and start it again")


class StaleReportError(HrgrError):
    """Another window saved, signed or took over the report after this one read it."""


class StaleImagesError(HrgrError):
    """A view arrived that the signer has not seen."""


class DatabaseError(HrgrError):
    """A database server refused. What goes wrong with a SQLite file is a `FileError`."""


class PasswordError(DatabaseError):
    """The server wants a password, or another one."""


class DatabaseAwayError(DatabaseError):
    """The server cannot be reached. The same request may succeed later."""


class CommitInDoubtError(DatabaseAwayError):
    """The connection broke after the request to commit: the change is stored whole, or not."""


class MovedError(FileError):
    """The SQLite file is only a record of what the workspace was when it moved."""

    def __init__(self, path: Path, cause: str = MOVED) -> None:
        super().__init__(path, tr(cause))


_CAUSES = {
    "SQLITE_BUSY": mark("the database is locked by another program; close that and try again"),
    "SQLITE_FULL": mark("the disk is full; free some space and try again"),
    "SQLITE_READONLY": mark("the database is read-only; check the folder's permissions"),
    "SQLITE_CANTOPEN": mark("the database cannot be opened; check the folder's permissions"),
    "SQLITE_IOERR": mark("the disk reported an error; check that it is connected and not full"),
    "SQLITE_NOTADB": mark("this file is damaged, or is not a workspace's database"),
    "SQLITE_CORRUPT": mark("the database is damaged; restore the workspace from a copy"),
}


def storage_error(file: Path, error: DBAPIError) -> FileError:
    if str(error.orig) == MOVED:
        return MovedError(file)
    code = getattr(error.orig, "sqlite_errorname", "")
    causes = (tr(cause) for prefix, cause in _CAUSES.items() if code.startswith(prefix))
    refusal = tr("the database refused the operation ({})").format(error.orig)
    return FileError(file, next(causes, refusal))
