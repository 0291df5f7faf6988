"""Copying a database between SQLite and PostgreSQL, to move it to a server or to back one up."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import zip_longest
from pathlib import Path
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    MetaData,
    Table,
    Text,
    column,
    delete,
    func,
    insert,
    inspect,
    select,
    table,
    text,
)

from hrgr_core.errors import FileError
from hrgr_core.translation import tr
from hrgr_db import backups, indexing, migrations, search
from hrgr_db.backup_catalogue import Backup, BackupKind
from hrgr_db.backups import IsCancelled, never_cancelled
from hrgr_db.columns import TEXT
from hrgr_db.database import ScratchDatabase, Transaction
from hrgr_db.errors import MOVED_TO_SERVER, DatabaseError
from hrgr_db.server_address import ServerAddress
from hrgr_db.tables.base import Base

_BATCH = 500
_SIZE = text(
    "SELECT sum(pg_total_relation_size(oid)) FROM pg_class "
    "WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace"
)
_NOT_COPIED = {"alembic_version", "report_search", "search_progress", "index_progress"}
"""Each database has its own kind of search index, so a backup's indexes are built again."""


def check_target(target: Transaction, address: ServerAddress) -> None:
    """Raise unless the server's database is empty and encoded in UTF-8."""
    if inspect(target.connection()).get_table_names():
        message = tr("The database {} is not empty; a workspace moves only into an empty one.")
        raise DatabaseError(message.format(address))
    if target.scalar(text("SHOW server_encoding")) != "UTF8":
        message = tr("The database {} cannot hold every script; create it with the encoding UTF8.")
        raise DatabaseError(message.format(address))


def copy_tables(source: Transaction, target: Transaction) -> dict[str, int]:
    """Copy every table to an empty server database, and return their row counts.

    Every row is read back and compared with its original.
    """
    migrations.upgrade_if_known(target.connection())
    counts = {}
    for each in Base.metadata.sorted_tables:
        _copy_table(source, target, each)
        counts[each.name] = _verify(source, target, each)
    # The full-text index is each database's own, so it is built and not copied.
    indexing.reset(target, search.INDEX)
    indexing.catch_up(target, search.INDEX)
    target.execute(text(f"ANALYZE {', '.join(_quoted(target))}"))
    return counts


def drop_tables(target: Transaction) -> None:
    """Undo a copy that was committed."""
    names = ", ".join(_quoted(target))
    guards = text(
        "SELECT DISTINCT tgfoid::regprocedure::text FROM pg_trigger "
        "WHERE NOT tgisinternal AND tgrelid::regclass::text = ANY(:tables)"
    )
    functions = target.scalars(guards, {"tables": list(Base.metadata.tables)}).all()
    target.execute(text(f"DROP TABLE {names}, alembic_version"))
    target.execute(text(f"DROP FUNCTION {', '.join(functions)}, report_search_words"))


def mark_moved(source: Transaction, destination: str) -> None:
    """Close a SQLite file to further writing, and record where its workspace went.

    Triggers stop any program that has the file open, and its revision stops any that opens it
    later.
    """
    for name in Base.metadata.tables:
        for change in ("insert", "update", "delete"):
            source.connection().exec_driver_sql(
                f'CREATE TRIGGER {name}_moved_{change} BEFORE {change} ON "{name}" '
                f"BEGIN SELECT RAISE(ABORT, '{MOVED_TO_SERVER}'); END"
            )
    source.execute(text("CREATE TABLE moved (destination TEXT NOT NULL, revision TEXT NOT NULL)"))
    record = text("INSERT INTO moved SELECT :destination, version_num FROM alembic_version")
    source.execute(record, {"destination": destination})
    mark = text("UPDATE alembic_version SET version_num = :moved")
    source.execute(mark, {"moved": migrations.MOVED})


def is_marked_moved(source: Transaction) -> bool:
    """Return whether `mark_moved` has been applied to the database."""
    return migrations.revision(source.connection()) == migrations.MOVED


def destination_of(sealed: Path) -> str:
    """Return the destination that `mark_moved` recorded in a file."""
    with closing(sqlite3.connect(sealed)) as connection:
        return str(connection.execute("SELECT destination FROM moved").fetchone()[0])


def back_up_server(
    source: Transaction,
    folder: Path,
    kind: BackupKind,
    *,
    moment: datetime | None = None,
    is_cancelled: IsCancelled = never_cancelled,
) -> Backup:
    """Back a server's database up as an ordinary SQLite file. Call it within `lock_folder`.

    The backup has the server's schema revision, which may be an older one.
    """

    def fill(partial: Path) -> None:
        source.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        backups.check_free_space(folder, int(source.scalar(_SIZE)) + backups.SPARE_BYTES)
        with closing(ScratchDatabase(partial)) as copy, copy.write() as target:
            revision = str(migrations.revision(source.connection()))
            migrations.upgrade_if_known(target.connection(), revision)
            for each in _tables(source, target):
                target.execute(delete(each))  # A migration may have put a first row there.
                _copy_rows(source, target, each, lambda: backups.raise_if_cancelled(is_cancelled))
        backups.make_self_contained(partial)
        if not backups.is_intact(partial, is_cancelled):
            raise FileError(folder, tr("the backup did not read back whole; check this disk"))

    return backups.write_backup(fill, folder, kind, moment)


def _copy_rows(
    source: Transaction,
    target: Transaction,
    source_table: Table,
    between: Callable[[], object] = lambda: None,
) -> None:
    """Copy a table's rows in either direction, and call `between` after each batch."""
    kinds = {
        c.name: JSON(none_as_null=True) if isinstance(c.type, JSON) else c.type
        for c in source_table.c
    }
    into = table(source_table.name, *(column(name, kind) for name, kind in kinds.items()))
    for batch in _batches(source, source_table):
        target.execute(insert(into), batch)
        between()


def _batches(tx: Transaction, source_table: Table) -> Iterator[list[dict[str, Any]]]:
    """Yield a table's rows in order of id. JSON's null is kept distinct from SQL's NULL."""
    documents = [each for each in source_table.c if isinstance(each.type, JSON)]
    query = select(*source_table.c, *(each.is_not(None) for each in documents)).order_by(
        source_table.c.id
    )
    page = query
    while rows := tx.execute(page.limit(_BATCH)).all():
        batch = [dict(zip(source_table.c.keys(), row, strict=False)) for row in rows]
        for values, row in zip(batch, rows, strict=True):
            for document, is_stored in zip(documents, row[len(source_table.c) :], strict=True):
                if is_stored and values[document.name] is None:
                    values[document.name] = JSON.NULL
        yield batch
        page = query.where(source_table.c.id > batch[-1]["id"])


def _tables(source: Transaction, target: Transaction) -> list[Table]:
    """Return the tables as they are at this revision, each after those that it refers to."""
    order = {table.name: place for place, table in enumerate(Base.metadata.sorted_tables)}
    there = inspect(target.connection())
    names = set(inspect(source.connection()).get_table_names()) & set(there.get_table_names())
    tables = []
    for name in sorted(names - _NOT_COPIED, key=lambda name: order.get(name, len(order))):
        kinds = {each["name"]: each["type"].as_generic() for each in there.get_columns(name)}
        columns = (Column(n, TEXT if isinstance(kind, Text) else kind) for n, kind in kinds.items())
        tables.append(Table(name, MetaData(), *columns))
    return tables


def _quoted(target: Transaction) -> list[str]:
    quote = target.connection().dialect.identifier_preparer.quote
    return [quote(name) for name in (*Base.metadata.tables, "report_search")]


def _copy_table(source: Transaction, target: Transaction, source_table: Table) -> None:
    _copy_rows(source, target, source_table)
    following = select(func.coalesce(func.max(source_table.c.id), 0) + 1).scalar_subquery()
    target.execute(
        select(func.setval(func.pg_get_serial_sequence(source_table.name, "id"), following, False))
    )


def _verify(source: Transaction, target: Transaction, source_table: Table) -> int:
    count = 0
    for original, copy in zip_longest(
        _batches(source, source_table), _batches(target, source_table)
    ):
        if repr(original) != repr(copy):  # Unlike ==, this takes NaN for NaN and not 1 for True.
            message = tr("The table {} did not arrive unchanged, so nothing was moved.")
            raise DatabaseError(message.format(source_table.name))
        count += len(original)
    return count
