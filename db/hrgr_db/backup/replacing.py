"""Putting a backup in a database's place. The rename of one file is the moment of the restore."""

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
from hrgr_db import audit, migrations, search, sqlite_files
from hrgr_db.audit_records import Act, Head
from hrgr_db.backup import making
from hrgr_db.backup.catalogue import BACKUPS, Kind, named
from hrgr_db.database import Transaction
from hrgr_db.errors import result_code
from hrgr_db.occupancy import IN_USE, PATIENCE_SECONDS
from hrgr_db.records import Delivery
from hrgr_db.sqlite_files import beside, is_blank
from hrgr_db.tables.leases import LeaseRow
from hrgr_db.tables.outbox import OutboxRow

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
    """What one database has and another lacks, each as its study's name in `hrgr list`."""

    studies: list[str]
    signed: list[str]
    addenda: list[str]
    unsigned: list[str]


def verify(backup: Path) -> None:
    if is_blank(backup) or not making.is_sound_copy(backup):
        raise FileError(
            backup, "this is not a backup, or it is damaged; `hrgr backup --list` shows the others"
        )
    with sqlite_files.reading(backup) as connection:
        revision = sqlite_files.revision(connection)
        is_ours = revision is not None and sqlite_files.has_table(connection, "signed_reports")
    if not is_ours:
        raise FileError(backup, "this is not a backup of a workspace")
    if revision == migrations.MOVED:
        raise FileError(backup, "this workspace had moved to a server; restore a backup of that")
    if revision not in migrations.known_revisions():
        raise FileError(backup, "this backup was made by a newer version of HRGR; update HRGR")


def make_current(tx: Transaction, replaced: Head | None) -> int:
    """Drops what was true only when the backup was made. Returns how many deliveries it stopped."""
    tx.execute(delete(LeaseRow))
    if search.misindexed_reports(tx):
        search.empty_index(tx)
    audit.record(tx, Act.RESTORED, detail=f"replacing {replaced}" if replaced else "")
    # Not as held: releasing a held entry would also vouch for its patient's identity.
    stopped = {"state": Delivery.REFUSED, "failure": _MAY_HAVE_GONE, "claimed_until": None}
    waiting = update(OutboxRow).filter_by(state=Delivery.WAITING).values(stopped)
    return len(tx.scalars(waiting.returning(OutboxRow.id)).all())


def refuse_if_open(database: Path) -> None:
    """In a program that takes no lock of ours. Closing also folds the log into the file."""
    if is_blank(database):
        return  # SQLite would delete the log.
    try:
        with closing(
            sqlite3.connect(database, PATIENCE_SECONDS, isolation_level=None)
        ) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("BEGIN EXCLUSIVE")
    except sqlite_files.DRIVER_ERRORS as error:
        if result_code(error) == "SQLITE_BUSY":
            raise FileError(database.parent, IN_USE) from None


def set_aside(database: Path) -> Path | None:
    """As a backup or, if it is damaged, byte for byte. The database itself stays for now."""
    folder, log = database.parent / BACKUPS, beside(database, "-wal")
    if is_blank(database) and is_blank(log):
        return None
    with making.taking_turn(folder):
        if not is_blank(database) and making.is_sound_copy(database):
            return making.back_up_file(database, folder, Kind.BEFORE_RESTORE).file
        stem = named(folder, datetime.now(UTC), Kind.BEFORE_RESTORE).file.stem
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
    """None if the replaced one cannot be read."""
    with (
        suppress(FileError),
        sqlite_files.reading(replaced) as old,
        sqlite_files.reading(restored) as new,
    ):
        return LaterWork(**{name: _lacking(old, new, query) for name, query in _MOMENTS.items()})
    return None


def swap(prepared: Path, database: Path) -> None:
    """A log that was left would be replayed into the new file."""
    making.make_self_contained(prepared)
    for ending in ("-wal", "-shm", "-journal"):
        beside(database, ending).unlink(missing_ok=True)
    sync_folder(database.parent)
    making.put_in_place(prepared, database)


def _lacking(old: sqlite3.Connection, new: sqlite3.Connection, query: str) -> list[str]:
    """Ids are no guide, as the two may have parted long ago, or never have been one."""
    same = f"WITH own (uid, moment) AS ({query}) SELECT 1 FROM own WHERE uid = ? AND moment = ?"
    return [row[0] for row in old.execute(query) if not new.execute(same, row).fetchone()]
