"""The studies that match a query, the newest first: how many, and the ids of one page."""

import json
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Text, and_, cast, func, select

from hrgr_db import search
from hrgr_db.database import Transaction, is_sqlite
from hrgr_db.highest import highest
from hrgr_db.tables.reports import AddendumRow, SignedReportRow
from hrgr_db.tables.studies import StudyRow
from hrgr_db.worklist_query import IS_SIGNED, WorklistQuery, conditions

Counted = tuple[int, Sequence[int]]


def newest(tx: Transaction, matching: ColumnElement[bool], offset: int, limit: int) -> Counted:
    total = tx.execute(select(func.count()).where(matching)).scalar_one()
    if (wanted := min(limit, total - offset)) <= 0:
        return total, ()
    in_order = select(StudyRow.id).where(matching).order_by(StudyRow.id.desc())
    return total, tx.scalars(in_order.offset(offset).limit(wanted)).all()


class Matches:
    """A search of the signed studies is dear, so it runs once for all its pages. For one thread."""

    def __init__(self) -> None:
        self._answers: object = None
        self._ids: list[int] = []

    def signed(
        self,
        tx: Transaction,
        query: WorklistQuery,
        offset: int,
        limit: int,
        but: Sequence[int] = (),
    ) -> Counted:
        """Return the signed studies that match, `but` for those that are listed elsewhere."""
        if not query.search.strip():
            self._answers, self._ids = None, []
            return newest(tx, _signed(tx, query, but), offset, limit)
        if (asked := (query, but, _change_mark(tx))) != self._answers:
            self._ids, self._answers = _every_id(tx, _signed(tx, query, but)), asked
        return len(self._ids), self._ids[offset : offset + limit]


def _signed(tx: Transaction, query: WorklistQuery, but: Sequence[int]) -> ColumnElement[bool]:
    others = [StudyRow.id.not_in(but)] if but else []
    return and_(IS_SIGNED, *others, *conditions(tx, query, are_signed=True))


def _every_id(tx: Transaction, matching: ColumnElement[bool]) -> list[int]:
    """They come as one string, since as many rows would cost more than the search."""
    as_text = StudyRow.id if is_sqlite(tx) else cast(StudyRow.id, Text)
    joined = tx.scalar(select(func.aggregate_strings(as_text, ",")).where(matching))
    return sorted(json.loads(f"[{joined or ''}]"), reverse=True)


def _change_mark(tx: Transaction) -> tuple[object, ...]:
    """Whatever renames, moves or removes a study sets its `triaged_at`."""
    growing = (SignedReportRow.id, AddendumRow.id, StudyRow.triaged_at)
    return *highest(tx, *growing), search.backlog(tx)
