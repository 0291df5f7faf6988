"""The people who read under an operating-system account."""

from sqlalchemy import select

from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import User
from hrgr_db.tables.studies import UserRow


def of_account(tx: Transaction, account: str) -> list[User]:
    """The one who was chosen last comes first."""
    query = select(UserRow).filter_by(account=account).order_by(UserRow.chosen_at.desc())
    return [_user(row) for row in tx.scalars(query)]


def everyone(tx: Transaction) -> list[User]:
    return [_user(row) for row in tx.scalars(select(UserRow).order_by(UserRow.name, UserRow.id))]


def choose(tx: Transaction, account: str, name: str) -> User:
    """Adds the user if the name is new to the account."""
    row = tx.scalar(select(UserRow).filter_by(account=account, name=name))
    if row is None:
        row = UserRow(account=account, name=name)
    row.chosen_at = now()
    tx.add(row)
    tx.flush()
    return _user(row)


def get(tx: Transaction, user_id: int) -> User:
    return _user(tx.get_one(UserRow, user_id))


def _user(row: UserRow) -> User:
    return User(row.id, row.account, row.name)
