"""Whether a database has changed since a backup, without reading all of either."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import Boolean, Enum, Table, func, select

from hrgr_core.errors import FileError
from hrgr_db.database import DatabaseAsFound, Transaction
from hrgr_db.highest import highest
from hrgr_db.tables import Base
from hrgr_db.tables.annotations import AnnotationRow
from hrgr_db.tables.leases import LeaseRow
from hrgr_db.tables.models import ModelRow
from hrgr_db.tables.outbox import OutboxRow
from hrgr_db.tables.studies import SearchProgressRow, StudyRow
from hrgr_db.tables.templates import TemplateChangeRow

_NEWEST_ROWS = 100
_PASSING = (LeaseRow.__tablename__, SearchProgressRow.__tablename__)
_LARGE_AND_APPEND_ONLY = ("audit_trail", "drafts", "report_versions", "signed_reports")
_CHANGED_AT = (AnnotationRow.changed_at, StudyRow.triaged_at, OutboxRow.sent_at)


def holds_work(tx: Transaction) -> bool:
    kept = (StudyRow, TemplateChangeRow, ModelRow)
    return any(tx.scalar(select(rows.id).limit(1)) is not None for rows in kept)


def origin(tx: Transaction) -> str:
    """Tells one workspace from another, however it is moved or restored. Empty with no study."""
    first = tx.scalar(select(StudyRow.received_at).order_by(StudyRow.id).limit(1))
    return first.isoformat() if first else ""


def differs_from(tx: Transaction, backup: Path) -> bool:
    """A backup that is damaged, or of an older format, differs."""
    try:
        with closing(DatabaseAsFound(backup)) as database, database.read() as then:
            return any(a != b for a, b in zip(_marks(tx), _marks(then), strict=True))
    except (FileError, ValueError, LookupError):
        return True


def _marks(tx: Transaction) -> Iterator[str]:
    """Text is saved as a new row. A change in place sets a state, a flag or a moment."""
    for name, table in Base.metadata.tables.items():
        if name not in _PASSING:
            newest = select(table).order_by(table.c.id.desc()).limit(_NEWEST_ROWS)
            yield repr(tx.execute(newest).all())
            if name not in _LARGE_AND_APPEND_ONLY:
                yield _census(tx, table)
    yield repr(highest(tx, *_CHANGED_AT))


def _census(tx: Transaction, table: Table) -> str:
    """Which rows are in each state, so that an old one that changes or goes is noticed."""
    states = [column for column in table.c if isinstance(column.type, Enum | Boolean)]
    groups = select(*states, func.count(), func.sum(table.c.id)).group_by(*states)
    return repr(sorted(map(repr, tx.execute(groups))))
