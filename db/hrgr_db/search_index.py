"""The full-text index, `report_search`: one line of terms for each signed study.

On SQLite it is an FTS5 table. PostgreSQL's own text search has limits and a syntax of its own, so
there an index on the beginnings of terms finds the candidates, and the line itself decides.
"""

from collections.abc import Mapping

from sqlalchemy import ARRAY, Select, Text, column, delete, func, insert, literal, select, table

from hrgr_db.database import Transaction, is_sqlite

_INDEX = table(
    "report_search", column("rowid"), column("terms", Text), column("beginnings", ARRAY(Text))
)
_LONGEST_BEGINNING = 4


def put(tx: Transaction, terms_by_study: Mapping[int, str]) -> None:
    tx.execute(delete(_INDEX).where(_INDEX.c.rowid.in_(terms_by_study)))
    rows = [
        {"rowid": study_id, "terms": terms} | ({} if is_sqlite(tx) else _beginnings(terms))
        for study_id, terms in terms_by_study.items()
    ]
    tx.execute(insert(_INDEX), rows)


def studies_with(tx: Transaction, wanted: str) -> Select[int]:
    """Those that have these terms in a row, the last of them perhaps only begun."""
    found = select(_INDEX.c.rowid)
    if is_sqlite(tx):
        return found.where(_INDEX.c.terms.match(f'"{wanted}"*'))
    beginnings = literal([term[:_LONGEST_BEGINNING] for term in wanted.split(" ")], ARRAY(Text))
    is_candidate = _INDEX.c.beginnings.bool_op("@>")(beginnings)
    return found.where(is_candidate, func.strpos(" " + _INDEX.c.terms, f" {wanted}") > 0)


def _beginnings(terms: str) -> dict[str, object]:
    lengths = range(1, _LONGEST_BEGINNING + 1)
    return {"beginnings": list({term[:length] for term in terms.split(" ") for length in lengths})}
