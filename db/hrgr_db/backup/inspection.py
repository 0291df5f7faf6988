"""Reading a backup, or a workspace that must stay as it is, with today's queries."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Boolean, Enum, Table, func, select

from hrgr_core.errors import FileError
from hrgr_db import audit, migrations, sqlite_files
from hrgr_db.audit import AuditAction, AuditHead
from hrgr_db.backup import create
from hrgr_db.database import Database, ReadOnlyDatabase, ScratchDatabase, Transaction, max_values
from hrgr_db.tables import (
    AnnotationRow,
    AuditRow,
    Base,
    LeaseRow,
    ModelRow,
    OutboxRow,
    SearchProgressRow,
    StudyRow,
    TemplateChangeRow,
)


# MERGED reading: Reading a backup, or a workspace that must stay as it is, with today's queries.
@contextmanager
def open_migrated(file: Path) -> Iterator[Database]:
    """An older one is read through a copy, which is migrated and afterwards deleted."""
    with sqlite_files.snapshot(file) as connection:
        is_current = sqlite_files.revision(connection) == migrations.HEAD
    if is_current:
        with closing(ReadOnlyDatabase(file)) as database:
            yield database
        return
    # It holds patient data, so it stays in the workspace.
    with TemporaryDirectory(prefix=".checking-", dir=file.parent) as folder:
        (copy := Path(folder, file.name)).touch(mode=0o600)
        with closing(migrated_copy(file, copy)) as database:
            yield database


def has_moved_to_server(file: Path) -> bool:
    """To a server. Of a damaged file that is not known."""
    with suppress(FileError), sqlite_files.snapshot(file) as connection:
        return sqlite_files.revision(connection) == migrations.MOVED
    return False


def audit_head(file: Path) -> AuditHead | None:
    """None if it is damaged, or from before there was an audit trail."""
    try:
        with (
            sqlite_files.translating_errors(file),
            closing(ReadOnlyDatabase(file)) as database,
            database.read() as tx,
        ):
            return audit.head(tx)
    except FileError:
        return None


def last_restored(tx: Transaction) -> datetime | None:
    restores = (
        select(AuditRow.at).filter_by(act=AuditAction.RESTORED.value).order_by(AuditRow.id.desc())
    )
    moment = tx.scalar(restores.limit(1))
    return datetime.fromisoformat(moment) if moment else None


def migrated_copy(file: Path, copy: Path) -> Database:
    with sqlite_files.snapshot(file) as source:
        create.check_free_space(copy.parent, create.database_size(source))
        create.copy_pages(source, copy)
    database = ScratchDatabase(copy)
    try:
        with database.write() as tx:
            if not migrations.is_current(tx.connection()):
                migrations.upgrade(tx.connection(), file)
    except BaseException:
        database.close()
        raise
    return database


# MERGED changes: Whether a database has changed since a backup, without reading all of either.
_NEWEST_ROWS = 100
_TRANSIENT = (LeaseRow.__tablename__, SearchProgressRow.__tablename__)
_LARGE_AND_APPEND_ONLY = ("audit_trail", "drafts", "report_versions", "signed_reports")
_CHANGED_AT = (AnnotationRow.changed_at, StudyRow.triaged_at, OutboxRow.sent_at)


def has_work(tx: Transaction) -> bool:
    kept = (StudyRow, TemplateChangeRow, ModelRow)
    return any(tx.scalar(select(rows.id).limit(1)) is not None for rows in kept)


def workspace_origin(tx: Transaction) -> str:
    """Tells one workspace from another, however it is moved or restored. Empty with no study."""
    first = tx.scalar(select(StudyRow.received_at).order_by(StudyRow.id).limit(1))
    return first.isoformat() if first else ""


def differs_from(tx: Transaction, backup: Path) -> bool:
    """A backup that is damaged, or of an older format, differs."""
    try:
        with closing(ReadOnlyDatabase(backup)) as database, database.read() as then:
            return any(a != b for a, b in zip(_fingerprints(tx), _fingerprints(then), strict=True))
    except (FileError, ValueError, LookupError):
        return True


def _fingerprints(tx: Transaction) -> Iterator[str]:
    """Text is saved as a new row. A change in place sets a state, a flag or a moment."""
    for name, table in Base.metadata.tables.items():
        if name not in _TRANSIENT:
            newest = select(table).order_by(table.c.id.desc()).limit(_NEWEST_ROWS)
            yield repr(tx.execute(newest).all())
            if name not in _LARGE_AND_APPEND_ONLY:
                yield _state_counts(tx, table)
    yield repr(max_values(tx, *_CHANGED_AT))


def _state_counts(tx: Transaction, table: Table) -> str:
    """Which rows are in each state, so that an old one that changes or goes is noticed."""
    states = [column for column in table.c if isinstance(column.type, Enum | Boolean)]
    groups = select(*states, func.count(), func.sum(table.c.id)).group_by(*states)
    return repr(sorted(map(repr, tx.execute(groups))))
