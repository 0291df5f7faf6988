"""The full-text index, `report_search`: one line of terms for each signed study.

On SQLite it is an FTS5 table. On PostgreSQL it is a plain table, whose index of words leads to the
lines that are then compared whole; migration 0011 says what that index leaves out.
"""

from collections.abc import Mapping, Sequence

from sqlalchemy import (
    ColumnElement,
    Select,
    Text,
    cast,
    column,
    delete,
    func,
    insert,
    select,
    table,
)
from sqlalchemy.orm import InstrumentedAttribute

from hrgr_db.database import Transaction, is_sqlite

_INDEX = table("report_search", column("rowid"), column("terms", Text), column("words"))
"""Only PostgreSQL has `words`."""
_INDEXED_LENGTH, _TOO_LONG_TO_INDEX = 40, "ANY"


def put(tx: Transaction, terms_by_study: Mapping[int, str]) -> None:
    """With a space before every term, the first included."""
    tx.execute(delete(_INDEX).where(_INDEX.c.rowid.in_(terms_by_study)))
    rows = [{"rowid": study, "terms": f" {terms}"} for study, terms in terms_by_study.items()]
    tx.execute(insert(_INDEX), rows)


def empty(tx: Transaction) -> None:
    tx.execute(delete(_INDEX))


def has(study_id: InstrumentedAttribute[int]) -> ColumnElement[bool]:
    return select(_INDEX.c.rowid).where(_INDEX.c.rowid == study_id).exists()


def studies_with(tx: Transaction, wanted: str, *also: str) -> Select[int]:
    """Those that have each one's terms in a row, the last of them perhaps only begun."""
    phrases, lines = (wanted, *also), select(_INDEX.c.rowid)
    if is_sqlite(tx):
        return lines.where(_INDEX.c.terms.match(" AND ".join(f'"{each}"*' for each in phrases)))
    lines = lines.where(*(func.strpos(_INDEX.c.terms, f" {each}") > 0 for each in phrases))
    return lines.where(_may_hold(phrases)) if all(phrases) else lines


def _may_hold(phrases: Sequence[str]) -> ColumnElement[bool]:
    """By PostgreSQL's index. A term holds no ASCII symbol, so it cannot end its quotes."""
    from sqlalchemy.dialects.postgresql import TSQUERY

    quoted = ([f"'{term[:_INDEXED_LENGTH]}'" for term in each.split(" ")] for each in phrases)
    words = " & ".join(f"{' & '.join(terms)}:*" for terms in quoted)
    candidates = cast(f"{words} | {_TOO_LONG_TO_INDEX}", TSQUERY)
    return _INDEX.c.words.bool_op("@@")(candidates)
