"""What must be true of a database, asked in queries that hold little in memory."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache

from sqlalchemy import and_, create_engine, exists, func, inspect, select, text

from hrgr_db import migrations
from hrgr_db.database import Transaction, is_sqlite
from hrgr_db.tables import Base
from hrgr_db.tables.outside_reports import OutsideReportRow
from hrgr_db.tables.reports import SignedReportRow
from hrgr_db.tables.studies import ImageRow, OtherObjectRow, StudyRow

_BATCH = 1000
_SQLITE_TRIGGERS = text("SELECT tbl_name, sql FROM sqlite_master WHERE type = 'trigger'")
_GUARDED_ON_SERVER = text(
    "SELECT tgrelid::regclass::text FROM pg_trigger WHERE NOT tgisinternal AND tgenabled <> 'D'"
)


@dataclass(frozen=True)
class StoredFile:
    path: str
    study: str
    """As `hrgr list` names it."""


def incomplete_tables(tx: Transaction) -> list[str]:
    """While there is one, the other questions cannot be asked."""
    there = inspect(tx.connection())
    lacking = {*Base.metadata.tables, "report_search"} - set(there.get_table_names())
    for name, expected in Base.metadata.tables.items():
        if name not in lacking:
            columns = {each["name"] for each in there.get_columns(name)}
            if not columns.issuperset(expected.c.keys()):
                lacking.add(name)
    return sorted(lacking)


def broken_references(tx: Transaction) -> Iterator[tuple[str, str, int]]:
    """A table, the one that it refers to, and how many of its rows refer to nothing there."""
    for child in Base.metadata.sorted_tables:
        for key in child.foreign_key_constraints:
            parent = key.referred_table.alias()
            matches = (parent.c[each.column.name] == each.parent for each in key.elements)
            is_set = and_(*(each.is_not(None) for each in key.columns))
            broken = select(func.count()).select_from(child).where(is_set)
            if count := tx.scalar(broken.where(~exists().where(*matches))):
                yield child.name, key.referred_table.name, count


def unguarded_tables(tx: Transaction) -> list[str]:
    """Those that have lost a trigger which the migrations give them."""
    if is_sqlite(tx):
        present = {tuple(row) for row in tx.execute(_SQLITE_TRIGGERS)}
        return sorted({name for name, _ in _migrations_triggers() - present})
    guarded = set(tx.scalars(_GUARDED_ON_SERVER))
    return sorted({name for name, _ in _migrations_triggers()} - guarded)


def count_stored_files(tx: Transaction) -> int:
    counts = (
        select(func.count(rows.path)) for rows in (ImageRow, OutsideReportRow, OtherObjectRow)
    )
    return sum(tx.execute(each).scalar_one() for each in counts)


def stored_files(tx: Transaction) -> Iterator[StoredFile]:
    """Images, reports from outside, and the other objects that were received."""
    images = select(ImageRow.path, StudyRow.uid).join(StudyRow).where(ImageRow.path.is_not(None))
    others = (select(rows.path, rows.study_uid) for rows in (OutsideReportRow, OtherObjectRow))
    for query in (images, *others):
        for path, study in tx.execute(query.execution_options(yield_per=_BATCH)):
            yield StoredFile(str(path), study)


def count_studies(tx: Transaction) -> tuple[int, int]:
    """All of them, and the signed ones."""
    studies, signed = (select(func.count(rows.id)) for rows in (StudyRow, SignedReportRow))
    return tx.execute(studies).scalar_one(), tx.execute(signed).scalar_one()


@cache
def _migrations_triggers() -> set[tuple[str, str]]:
    with closing(create_engine("sqlite://").connect()) as connection:
        migrations.upgrade_if_known(connection)
        return {(name, sql) for name, sql in connection.execute(_SQLITE_TRIGGERS)}
