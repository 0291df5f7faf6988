"""The readers under each operating-system account, and their settings and the site's."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import delete, select

from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Role, User
from hrgr_db.tables.users import SettingRow, UserRow


def of_account(tx: Transaction, account: str) -> list[User]:
    """Return an account's readers, the most recently chosen first."""
    query = select(UserRow).filter_by(account=account).order_by(UserRow.chosen_at.desc())
    return [user_of(row) for row in tx.scalars(query)]


def list_users(tx: Transaction) -> list[User]:
    """Return every reader, in order of name."""
    return [user_of(row) for row in tx.scalars(select(UserRow).order_by(UserRow.name, UserRow.id))]


def get_user(tx: Transaction, user_id: int) -> User:
    """Return the reader with this id."""
    return user_of(tx.get_one(UserRow, user_id))


def choose(tx: Transaction, account: str, name: str) -> User:
    """Make this the account's current reader, and add them if the name is new."""
    row = tx.scalar(select(UserRow).filter_by(account=account, name=name))
    if row is None:
        row = UserRow(account=account, name=name)
    row.chosen_at = now()
    tx.add(row)
    tx.flush()
    return user_of(row)


def get_settings(tx: Transaction, user_id: int | None) -> dict[str, Any]:
    """Return a user's settings or, for None, the site's, as JSON values by name."""
    return {
        row.name: row.value for row in tx.scalars(select(SettingRow).filter_by(user_id=user_id))
    }


def everyones_setting(tx: Transaction, name: str) -> dict[int | None, Any]:
    """Return one setting's JSON values by the user's id, with the site's under None."""
    return {row.user_id: row.value for row in tx.scalars(select(SettingRow).filter_by(name=name))}


def store_settings(tx: Transaction, user_id: int | None, values: Mapping[str, Any]) -> None:
    """Store some of a user's settings or, for None, the site's."""
    tx.execute(delete(SettingRow).filter_by(user_id=user_id).where(SettingRow.name.in_(values)))
    tx.add_all(SettingRow(user_id=user_id, name=name, value=each) for name, each in values.items())


def user_of(row: UserRow) -> User:
    """Return the user that a row holds."""
    return User(row.id, row.account, row.name, frozenset(map(Role, row.roles)))
