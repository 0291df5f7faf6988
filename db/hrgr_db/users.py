"""The people who read under an operating-system account."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import delete, select

from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import User
from hrgr_db.tables import SettingRow, UserRow


# MERGED users: The people who read under an operating-system account.
def of_account(tx: Transaction, account: str) -> list[User]:
    """The one who was chosen last comes first."""
    query = select(UserRow).filter_by(account=account).order_by(UserRow.chosen_at.desc())
    return [_user(row) for row in tx.scalars(query)]


def list_users(tx: Transaction) -> list[User]:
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


def get_user(tx: Transaction, user_id: int) -> User:
    return _user(tx.get_one(UserRow, user_id))


def _user(row: UserRow) -> User:
    return User(row.id, row.account, row.name)


# MERGED settings: Settings as JSON values by name: a user's own, or with no user the site's.
def get_settings(tx: Transaction, user_id: int | None) -> dict[str, Any]:
    return {
        row.name: row.value for row in tx.scalars(select(SettingRow).filter_by(user_id=user_id))
    }


def store_settings(tx: Transaction, user_id: int | None, values: Mapping[str, Any]) -> None:
    tx.execute(delete(SettingRow).filter_by(user_id=user_id).where(SettingRow.name.in_(values)))
    tx.add_all(SettingRow(user_id=user_id, name=name, value=each) for name, each in values.items())
