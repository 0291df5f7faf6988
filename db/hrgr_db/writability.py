"""A write that changes nothing, to learn whether a SQLite file takes writes."""

from sqlalchemy import text

from hrgr_db.database import Transaction, is_sqlite


def write_nothing(tx: Transaction) -> None:
    """SQLite skips the update of a row to its own values, but always writes its header's page."""
    if is_sqlite(tx):
        tx.execute(text(f"PRAGMA user_version = {tx.scalar(text('PRAGMA user_version'))}"))
