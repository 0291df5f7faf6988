"""The full-text index, `report_search`: one line of terms for each signed study.

On SQLite it is an FTS5 table. On PostgreSQL it is a plain table, whose index of words leads to the
lines that are then compared whole; migration 0011 says what that index leaves out.
"""

from collections.abc import Mapping

from sqlalchemy import Select, Text, cast, column, delete, func, insert, select, table

from hrgr_db.database import Transaction, is_sqlite

_INDEX = table("report_search", column("rowid"), column("terms", Text))
_INDEXED_LENGTH, _TOO_LONG_TO_INDEX = 40, "ANY"


def put(tx: Transaction, terms_by_study: Mapping[int, str]) -> None:
    """With a space before every term, the first included."""
    tx.execute(delete(_INDEX).where(_INDEX.c.rowid.in_(terms_by_study)))
    rows = [{"rowid": study, "terms": f" {terms}"} for study, terms in terms_by_study.items()]
    tx.execute(insert(_INDEX), rows)


def studies_with(tx: Transaction, wanted: str) -> Select[int]:
    """Those that have these terms in a row, the last of them perhaps only begun."""
    if is_sqlite(tx):
        return select(_INDEX.c.rowid).where(_INDEX.c.terms.match(f'"{wanted}"*'))
    from sqlalchemy.dialects.postgresql import TSQUERY

    lines = select(_INDEX.c.rowid).where(func.strpos(_INDEX.c.terms, f" {wanted}") > 0)
    if not wanted:
        return lines
    # A term holds no ASCII symbol, so it cannot end its quotes.
    words = " & ".join(f"'{term[:_INDEXED_LENGTH]}'" for term in wanted.split(" "))
    candidates = cast(f"{words}:* | {_TOO_LONG_TO_INDEX}", TSQUERY)
    return lines.where(func.report_search_words(_INDEX.c.terms).bool_op("@@")(candidates))
