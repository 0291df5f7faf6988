"""Reading a backup or a workspace without changing it, and comparing a database with a backup."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Boolean, Enum, Table, func, select

from hrgr_core.errors import FileError
from hrgr_db import audit, backups, migrations, sqlite_files
from hrgr_db.audit import AuditAction, AuditHead
from hrgr_db.database import Database, ReadOnlyDatabase, ScratchDatabase, Transaction, max_values
from hrgr_db.tables.audit import AuditRow
from hrgr_db.tables.base import Base
from hrgr_db.tables.indexes import DraftComparisonRow, IndexProgressRow, ReportTermRow
from hrgr_db.tables.labels import LabelRow
from hrgr_db.tables.models import ModelRow
from hrgr_db.tables.outbox import OutboxRow
from hrgr_db.tables.studies import AnnotationRow, LeaseRow, StudyRow
from hrgr_db.tables.templates import TemplateChangeRow

_NEWEST_ROWS = 100
_INDEXES = (IndexProgressRow, LabelRow, DraftComparisonRow, ReportTermRow)
_TRANSIENT = tuple(rows.__tablename__ for rows in (LeaseRow, *_INDEXES))
_LARGE_AND_APPEND_ONLY = ("audit_trail", "drafts", "report_versions", "signed_reports")
_CHANGED_AT = (AnnotationRow.changed_at, StudyRow.triaged_at, OutboxRow.sent_at)


@contextmanager
def open_migrated(file: Path) -> Iterator[Database]:
    """Open a file for reading with the current schema. An older one is read through a copy."""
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


def migrated_copy(file: Path, copy: Path) -> Database:
    """Copy a database, migrate the copy, and return it open."""
    with sqlite_files.snapshot(file) as source:
        backups.check_free_space(copy.parent, backups.database_size(source))
        backups.copy_pages(source, copy)
    database = ScratchDatabase(copy)
    try:
        with database.write() as tx:
            if not migrations.is_current(tx.connection()):
                migrations.upgrade(tx.connection(), file)
    except BaseException:
        database.close()
        raise
    return database


def has_moved_to_server(file: Path) -> bool:
    """Return whether the file's workspace has moved to a server. False if it is damaged."""
    with suppress(FileError), sqlite_files.snapshot(file) as connection:
        return sqlite_files.revision(connection) == migrations.MOVED
    return False


def audit_head(file: Path) -> AuditHead | None:
    """Return the head of a file's audit trail, or None if it is damaged or has no trail."""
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
    """Return when the workspace was last restored from a backup, if it ever was."""
    restores = (
        select(AuditRow.at).filter_by(act=AuditAction.RESTORED.value).order_by(AuditRow.id.desc())
    )
    moment = tx.scalar(restores.limit(1))
    return datetime.fromisoformat(moment) if moment else None


def has_work(tx: Transaction) -> bool:
    """Return whether the database holds any study, template change or model."""
    kept = (StudyRow, TemplateChangeRow, ModelRow)
    return any(tx.scalar(select(rows.id).limit(1)) is not None for rows in kept)


def workspace_origin(tx: Transaction) -> str:
    """Return a text that identifies the workspace, however it is moved or restored.

    It is the arrival time of the first study, and empty while there is none.
    """
    first = tx.scalar(select(StudyRow.received_at).order_by(StudyRow.id).limit(1))
    return first.isoformat() if first else ""


def differs_from(tx: Transaction, backup: Path) -> bool:
    """Return whether the database has changed since a backup, without reading all of either.

    A backup that is damaged, or has an older schema, differs.
    """
    try:
        with closing(ReadOnlyDatabase(backup)) as database, database.read() as then:
            return any(a != b for a, b in zip(_fingerprints(tx), _fingerprints(then), strict=True))
    except (FileError, ValueError, LookupError):
        return True


def _fingerprints(tx: Transaction) -> Iterator[str]:
    """Yield cheap summaries of the tables, of which any change alters one.

    Text is always saved as a new row, and a change in place sets a state, a flag or a time.
    """
    for name, table in Base.metadata.tables.items():
        if name not in _TRANSIENT:
            newest = select(table).order_by(table.c.id.desc()).limit(_NEWEST_ROWS)
            yield repr(tx.execute(newest).all())
            if name not in _LARGE_AND_APPEND_ONLY:
                yield _state_counts(tx, table)
    yield repr(max_values(tx, *_CHANGED_AT))


def _state_counts(tx: Transaction, table: Table) -> str:
    """Summarise which rows are in each state, to notice an old row that changes or goes."""
    states = [column for column in table.c if isinstance(column.type, Enum | Boolean)]
    groups = select(*states, func.count(), func.sum(table.c.id)).group_by(*states)
    return repr(sorted(map(repr, tx.execute(groups))))
