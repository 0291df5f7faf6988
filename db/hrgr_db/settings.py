"""Settings as JSON values by name: a user's own, or with no user the site's."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import delete, select

from hrgr_db.database import Transaction
from hrgr_db.tables.studies import SettingRow


def of_user(tx: Transaction, user_id: int | None) -> dict[str, Any]:
    return {
        row.name: row.value for row in tx.scalars(select(SettingRow).filter_by(user_id=user_id))
    }


def put(tx: Transaction, user_id: int | None, values: Mapping[str, Any]) -> None:
    tx.execute(delete(SettingRow).filter_by(user_id=user_id).where(SettingRow.name.in_(values)))
    tx.add_all(SettingRow(user_id=user_id, name=name, value=each) for name, each in values.items())
