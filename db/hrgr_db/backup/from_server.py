"""A backup of a PostgreSQL workspace: the same SQLite file as any other, filled row by row."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import Column, MetaData, Table, Text, delete, inspect, text

from hrgr_core.errors import FileError
from hrgr_core.translation import tr
from hrgr_db import migrations, moving
from hrgr_db.backup import making
from hrgr_db.backup.catalogue import Backup, Kind
from hrgr_db.backup.making import IsStopped, never
from hrgr_db.columns import TEXT
from hrgr_db.database import ScratchDatabase, Transaction
from hrgr_db.tables import Base

_NOT_COPIED = {"alembic_version", "report_search", "search_progress"}
"""Each database has an index of its own kind, which the first search builds."""
_SIZE = text(
    "SELECT sum(pg_total_relation_size(oid)) FROM pg_class "
    "WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace"
)


def back_up_server(
    source: Transaction,
    folder: Path,
    kind: Kind,
    *,
    moment: datetime | None = None,
    is_stopped: IsStopped = never,
) -> Backup:
    """Within `taking_turn`. The backup has the server's revision, which need not be today's."""

    def fill(partial: Path) -> None:
        source.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        making.check_room(folder, int(source.scalar(_SIZE)) + making.SPARE_BYTES)
        with closing(ScratchDatabase(partial)) as copy, copy.write() as target:
            revision = str(migrations.revision(source.connection()))
            migrations.upgrade_if_known(target.connection(), revision)
            for each in _tables(source, target):
                target.execute(delete(each))  # A migration may have put a first row there.
                moving.copy_rows(source, target, each, lambda: making.go_on_unless(is_stopped))
        making.make_self_contained(partial)
        if not making.is_sound_copy(partial, is_stopped):
            raise FileError(folder, tr("the backup did not read back whole; check this disk"))

    return making.keep(fill, folder, kind, moment)


def _tables(source: Transaction, target: Transaction) -> list[Table]:
    """As they are at this revision, each after those that it refers to."""
    order = {table.name: place for place, table in enumerate(Base.metadata.sorted_tables)}
    there = inspect(target.connection())
    names = set(inspect(source.connection()).get_table_names()) & set(there.get_table_names())
    tables = []
    for name in sorted(names - _NOT_COPIED, key=lambda name: order.get(name, len(order))):
        kinds = {each["name"]: each["type"].as_generic() for each in there.get_columns(name)}
        columns = (Column(n, TEXT if isinstance(kind, Text) else kind) for n, kind in kinds.items())
        tables.append(Table(name, MetaData(), *columns))
    return tables
