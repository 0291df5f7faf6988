"""Storage errors, whose messages say what the user can do about them."""

from pathlib import Path

from sqlalchemy.exc import DBAPIError

from hrgr_core.errors import FileError, HrgrError
from hrgr_core.translation import mark, tr
from hrgr_db.backup_catalogue import restore_advice

MOVED_TO_SERVER = mark(
    "this workspace has moved to a database server; close HRGR and start it again"
)


class StaleReportError(HrgrError):
    """Another window saved, signed or took over the report after this one read it."""


class StaleImagesError(HrgrError):
    """A view arrived that the signer has not seen."""


class DatabaseError(HrgrError):
    """A database server refused a request. A SQLite file raises `StorageError` instead."""


class PasswordError(DatabaseError):
    """The server needs a password, or did not accept the one given."""


class DatabaseUnreachableError(DatabaseError):
    """The server cannot be reached. The same request may succeed later."""


class CommitInDoubtError(DatabaseUnreachableError):
    """The connection broke during a commit, so the change may or may not be stored."""


class StorageError(FileError):
    """The SQLite file or its disk refused. The same request may succeed once that is put right."""


class DamagedDatabaseError(StorageError):
    """The SQLite file is corrupt or was replaced, so retrying cannot help."""


class MovedToServerError(FileError):
    """The workspace has moved to a server, and its SQLite file is no longer used."""

    def __init__(self, path: Path, cause: str = MOVED_TO_SERVER) -> None:
        super().__init__(path, tr(cause))


_CAUSES = {
    "SQLITE_BUSY": mark("the database is locked by another program; close that and try again"),
    "SQLITE_FULL": mark("the disk is full; free some space and try again"),
    "SQLITE_READONLY": mark(
        "the database is read-only; allow writing to its folder and to the files in it"
    ),
    "SQLITE_CANTOPEN": mark("the database cannot be opened; check the folder's permissions"),
    # This is how SQLite reports a quota, and a disk too full for its index of the log.
    "SQLITE_IOERR": mark("the disk reported an error; check that it is connected and not full"),
}
_DAMAGE = {
    "SQLITE_NOTADB": mark("this file is damaged, or is not a workspace's database; {}"),
    "SQLITE_CORRUPT": mark("the database is damaged; {}"),
}


def storage_error(file: Path, error: DBAPIError) -> FileError:
    """Convert a SQLite error to one that names the file, the cause and the remedy."""
    if str(error.orig) == MOVED_TO_SERVER:
        return MovedToServerError(file)
    code = result_code(error.orig)
    if code in _DAMAGE:
        return DamagedDatabaseError(file, tr(_DAMAGE[code]).format(restore_advice(file)))
    if code in _CAUSES:
        return StorageError(file, tr(_CAUSES[code]))
    refusal = tr("the database refused the operation ({}); run `hrgr check`")
    return FileError(file, refusal.format(error.orig))


def result_code(error: BaseException | None) -> str:
    """Return SQLite's primary result code, such as SQLITE_IOERR for SQLITE_IOERR_WRITE."""
    # A corrupt byte in a value, or in SQLite's own message, makes the driver's decoding fail.
    if isinstance(error, UnicodeDecodeError) or str(error).startswith("Could not decode to UTF-8"):
        return "SQLITE_CORRUPT"
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
