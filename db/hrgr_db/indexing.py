"""Indexes that follow the signed reports, so that no page has to go through all of them.

An index holds only what can be worked out again. Signed reports, addenda, reopenings and
corrections are append-only, so each index notes the last id that it has seen of each, and then
indexes the studies that the newer rows name. Signing itself does no work for any index.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from sqlalchemy import delete, insert, select

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.database import Transaction, max_values
from hrgr_db.tables.indexes import IndexProgressRow
from hrgr_db.tables.reports import AddendumRow, ReopeningRow, SignedReportRow
from hrgr_db.tables.studies import CorrectionRow

_SOURCES = (SignedReportRow, AddendumRow, ReopeningRow, CorrectionRow)
_BATCH = 200
"""A signature may have to wait while one batch is written, so batches are small."""
_Entries = TypeVar("_Entries")


class OtherRulesError(HrgrError):
    """Raised when another version of HRGR is building the same index by its own rules."""


@dataclass(frozen=True)
class Index(Generic[_Entries]):
    """How to keep one index.

    `read` and `write` are given studies whose report was signed, added to, reopened, moved, removed
    or brought back. A study may come again, or have no signed report.
    """

    name: str
    read: Callable[[Transaction, Collection[int]], _Entries]
    """Works out the studies' entries. This is the slow half, and needs no write lock."""
    write: Callable[[Transaction, Collection[int], _Entries], None]
    """Replaces the studies' entries."""
    version: Callable[[Transaction], str] = lambda tx: ""
    """Names the rules by which entries are made. When it changes, the index starts over."""
    clear: Callable[[Transaction], None] = lambda tx: None
    """Empties the index as it starts over. Without it, old entries stay until they are replaced."""


@dataclass(frozen=True)
class Position:
    """How far an index has come. While this stays the same, so does the index."""

    version: str
    last_ids: tuple[int, ...]
    """The last indexed id of each source table."""


@dataclass(frozen=True)
class Batch(Generic[_Entries]):
    """The next entries of an index."""

    index: Index[_Entries]
    follows: Position
    reaches: Position
    study_ids: frozenset[int]
    entries: _Entries
    stored_version: str | None
    """The rules of the entries that were stored when these were read."""


def position(tx: Transaction, index: Index[Any]) -> Position:
    """Return how far an index has come under its present rules."""
    version = index.version(tx)
    query = select(IndexProgressRow.source, IndexProgressRow.last_id)
    rows = tx.execute(query.filter_by(index_name=index.name, version=version))
    stored = {row.source: row.last_id for row in rows}
    return Position(version, tuple(stored.get(each.__tablename__, 0) for each in _SOURCES))


def last_report(tx: Transaction, index: Index[Any]) -> int:
    """Return the id of the last signed report that an index has seen."""
    return position(tx, index).last_ids[_SOURCES.index(SignedReportRow)]


def backlog(tx: Transaction, index: Index[Any]) -> int:
    """Return about how many reports, and changes to them, an index lacks."""
    newest = cast(tuple[int | None, ...], max_values(tx, *(each.id for each in _SOURCES)))
    pairs = zip(newest, position(tx, index).last_ids, strict=True)
    return sum(max((last or 0) - seen, 0) for last, seen in pairs)


def next_batch(tx: Transaction, index: Index[_Entries]) -> Batch[_Entries]:
    """Work out an index's next entries, without writing anything."""
    follows, study_ids, last_ids = position(tx, index), set[int](), []
    for source, seen in zip(_SOURCES, follows.last_ids, strict=True):
        newer = select(source.id, source.__table__.c.study_id).where(source.id > seen)
        rows = tx.execute(newer.order_by(source.id).limit(_BATCH)).all()
        study_ids.update(row.study_id for row in rows)
        last_ids.append(rows[-1].id if rows else seen)
    reaches = Position(follows.version, tuple(last_ids))
    entries = index.read(tx, sorted(study_ids))
    return Batch(index, follows, reaches, frozenset(study_ids), entries, _stored_version(tx, index))


def put_batch(tx: Transaction, batch: Batch[Any]) -> None:
    """Store a batch, unless another program has indexed more since it was read.

    Such a batch is dropped, because it could lack a newer addendum. If that program has other
    rules, OtherRulesError is raised, or each would undo the other's work for ever.
    """
    index = batch.index
    now = position(tx, index)
    is_taken_over = _stored_version(tx, index) not in (None, batch.stored_version, now.version)
    if is_taken_over and now.version == batch.follows.version:
        raise OtherRulesError(
            tr("Another version of HRGR is using this workspace; update every station.")
        )
    if not batch.study_ids or now != batch.follows:
        return
    if not any(batch.follows.last_ids):
        index.clear(tx)
    index.write(tx, sorted(batch.study_ids), batch.entries)
    tx.execute(delete(IndexProgressRow).filter_by(index_name=index.name))
    own = {"index_name": index.name, "version": batch.reaches.version}
    reached = zip(_SOURCES, batch.reaches.last_ids, strict=True)
    rows = [own | {"source": source.__tablename__, "last_id": last} for source, last in reached]
    tx.execute(insert(IndexProgressRow), rows)


def catch_up(tx: Transaction, index: Index[Any]) -> None:
    """Index all that is lacking, in this one transaction."""
    while backlog(tx, index):
        put_batch(tx, next_batch(tx, index))


def reset(tx: Transaction, index: Index[Any]) -> None:
    """Empty an index, so that it is built again."""
    tx.execute(delete(IndexProgressRow).filter_by(index_name=index.name))
    index.clear(tx)


def _stored_version(tx: Transaction, index: Index[Any]) -> str | None:
    return tx.scalar(select(IndexProgressRow.version).filter_by(index_name=index.name).limit(1))
