"""Reading a backup, or a workspace that must stay as it is, with today's queries."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select

from hrgr_core.errors import FileError
from hrgr_db import audit, migrations, sqlite_files
from hrgr_db.audit_records import Act, Head
from hrgr_db.backup import making
from hrgr_db.database import Database, DatabaseAsFound, ScratchDatabase, Transaction
from hrgr_db.tables.audit import AuditRow


@contextmanager
def as_current(file: Path) -> Iterator[Database]:
    """An older one is read through a copy, which is migrated and afterwards deleted."""
    with sqlite_files.reading(file) as connection:
        is_current = sqlite_files.revision(connection) == migrations.HEAD
    if is_current:
        with closing(DatabaseAsFound(file)) as database:
            yield database
        return
    # It holds patient data, so it stays in the workspace.
    with TemporaryDirectory(prefix=".checking-", dir=file.parent) as folder:
        (copy := Path(folder, file.name)).touch(mode=0o600)
        with closing(migrated_copy(file, copy)) as database:
            yield database


def has_moved(file: Path) -> bool:
    """To a server. Of a damaged file that is not known."""
    with suppress(FileError), sqlite_files.reading(file) as connection:
        return sqlite_files.revision(connection) == migrations.MOVED
    return False


def trail_head(file: Path) -> Head | None:
    """None if it is damaged, or from before there was an audit trail."""
    try:
        with (
            sqlite_files.naming_failures(file),
            closing(DatabaseAsFound(file)) as database,
            database.read() as tx,
        ):
            return audit.head(tx)
    except FileError:
        return None


def last_restored(tx: Transaction) -> datetime | None:
    restores = select(AuditRow.at).filter_by(act=Act.RESTORED.value).order_by(AuditRow.id.desc())
    moment = tx.scalar(restores.limit(1))
    return datetime.fromisoformat(moment) if moment else None


def migrated_copy(file: Path, copy: Path) -> Database:
    with sqlite_files.reading(file) as source:
        making.check_room(copy.parent, making.size_of(source))
        making.copy_pages(source, copy)
    database = ScratchDatabase(copy)
    try:
        with database.write() as tx:
            if not migrations.is_current(tx.connection()):
                migrations.upgrade(tx.connection(), file)
    except BaseException:
        database.close()
        raise
    return database
