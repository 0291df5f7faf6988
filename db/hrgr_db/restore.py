"""The steps of replacing a database with a backup. One rename is the moment of the restore."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import delete, update

from hrgr_core.errors import FileError
from hrgr_core.io.atomic import sync_folder
from hrgr_core.translation import mark
from hrgr_db import audit, backups, indexing, migrations, search, sqlite_files
from hrgr_db.audit import AuditAction, AuditHead
from hrgr_db.backup_catalogue import BACKUP_FOLDER, BackupKind, backup_at
from hrgr_db.database import Transaction
from hrgr_db.errors import result_code
from hrgr_db.records import DeliveryState, User
from hrgr_db.sqlite_files import EXCLUSIVE_WAIT_SECONDS, IN_USE, is_blank, sidecar
from hrgr_db.tables.outbox import OutboxRow
from hrgr_db.tables.studies import LeaseRow

_MAY_HAVE_GONE = mark(
    "The workspace was restored from a backup, and this may have been sent since. "
    "Look for it there, then retry it or withdraw it."
)
_MOMENTS = {
    "studies": "SELECT uid, received_at FROM studies",
    "signed": "SELECT uid, signed_at FROM studies s JOIN signed_reports ON study_id = s.id",
    "addenda": "SELECT uid, written_at FROM studies s JOIN addenda ON study_id = s.id",
    "unsigned": "SELECT uid, saved_at FROM studies s JOIN working_reports ON study_id = s.id",
}


@dataclass(frozen=True)
class LaterWork:
    """What the replaced database has and the backup lacks, as studies' names in `hrgr list`."""

    studies: list[str]
    signed: list[str]
    addenda: list[str]
    unsigned: list[str]


def verify_backup(backup: Path) -> None:
    """Raise unless the file is an intact backup that this version can restore."""
    if is_blank(backup) or not backups.is_intact(backup):
        raise FileError(
            backup, "this is not a backup, or it is damaged; `hrgr backup --list` shows the others"
        )
    with sqlite_files.snapshot(backup) as connection:
        revision = sqlite_files.revision(connection)
        is_ours = revision is not None and sqlite_files.has_table(connection, "signed_reports")
    if not is_ours:
        raise FileError(backup, "this is not a backup of a workspace")
    if revision == migrations.MOVED:
        raise FileError(backup, "this workspace had moved to a server; restore a backup of that")
    if revision not in migrations.known_revisions():
        raise FileError(backup, "this backup was made by a newer version of HRGR; update HRGR")


def refuse_if_open(database: Path) -> None:
    """Raise if a program that takes no lock of ours has the database open.

    Closing the connection also folds the write-ahead log into the file.
    """
    if is_blank(database):
        return  # SQLite would delete the log.
    try:
        with closing(
            sqlite3.connect(database, EXCLUSIVE_WAIT_SECONDS, isolation_level=None)
        ) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
    except sqlite_files.DRIVER_ERRORS as error:
        if result_code(error) == "SQLITE_BUSY":
            raise FileError(database.parent, IN_USE) from None


def set_aside(database: Path) -> Path | None:
    """Keep a copy of the database that is about to be replaced, and return its path.

    The copy is a backup or, if the database is damaged, a folder with its files byte for byte.
    """
    folder, log = database.parent / BACKUP_FOLDER, sidecar(database, "-wal")
    if is_blank(database) and is_blank(log):
        return None
    with backups.lock_folder(folder):
        if not is_blank(database) and backups.is_intact(database):
            return backups.back_up_file(database, folder, BackupKind.BEFORE_RESTORE).file
        stem = backup_at(folder, datetime.now(UTC), BackupKind.BEFORE_RESTORE).file.stem
        (kept := folder / f"{stem}-damaged").mkdir(mode=0o700)
        for file in filter(Path.exists, (database, log)):
            try:
                os.link(file, kept / file.name)  # Needs no space, and reads no bad sector.
            except OSError:
                shutil.copy(file, kept)
        for each in (kept, folder):
            sync_folder(each)
        return kept


def later_work(replaced: Path, restored: Path) -> LaterWork | None:
    """Return the work that a restore loses, or None if the replaced database is unreadable."""
    with (
        suppress(FileError),
        sqlite_files.snapshot(replaced) as old,
        sqlite_files.snapshot(restored) as new,
    ):
        return LaterWork(
            **{name: _only_in_old(old, new, query) for name, query in _MOMENTS.items()}
        )
    return None


def reset_transient_state(tx: Transaction, replaced: AuditHead | None, by: User | None) -> int:
    """Drop what held only when the backup was made, and record the restore.

    Return how many deliveries were stopped, because they may have been sent since.
    """
    tx.execute(delete(LeaseRow))
    if search.misindexed_reports(tx):
        indexing.reset(tx, search.INDEX)
    audit.record(tx, AuditAction.RESTORED, by, detail=f"replacing {replaced}" if replaced else "")
    # Not as held: releasing a held entry would also vouch for its patient's identity.
    stopped = {"state": DeliveryState.REFUSED, "failure": _MAY_HAVE_GONE, "claimed_until": None}
    waiting = update(OutboxRow).filter_by(state=DeliveryState.WAITING).values(stopped)
    return len(tx.scalars(waiting.returning(OutboxRow.id)).all())


def replace_database(prepared: Path, database: Path) -> None:
    """Put the prepared file in the database's place.

    The old write-ahead log is deleted first, or SQLite would replay it into the new file.
    """
    backups.make_self_contained(prepared)
    for ending in ("-wal", "-shm", "-journal"):
        sidecar(database, ending).unlink(missing_ok=True)
    sync_folder(database.parent)
    backups.put_in_place(prepared, database)


def _only_in_old(old: sqlite3.Connection, new: sqlite3.Connection, query: str) -> list[str]:
    """Return the studies whose row of the query is only in `old`.

    Rows are matched by UID and time, since the two databases may give their ids to different rows.
    """
    same = f"WITH own (uid, moment) AS ({query}) SELECT 1 FROM own WHERE uid = ? AND moment = ?"
    return [row[0] for row in old.execute(query) if not new.execute(same, row).fetchone()]
