"""The highest ids and moments, by which a caller tells cheaply that something has changed."""

from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import InstrumentedAttribute

from hrgr_db.database import Transaction
from hrgr_db.tables.base import Base


def last_id(tx: Transaction, rows: type[Base]) -> int:
    """0 for an empty table."""
    return tx.scalar(select(func.max(rows.id))) or 0


def highest(tx: Transaction, *columns: InstrumentedAttribute[Any]) -> tuple[object, ...]:
    """In one query, in which each column's index answers for it."""
    each_highest = (select(func.max(column)).scalar_subquery() for column in columns)
    return tuple(tx.execute(select(*each_highest)).one())
