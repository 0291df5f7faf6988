"""The tables of users and their settings."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    ForeignKey,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.tables.base import Base


class UserRow(Base):
    """A named user, with the operating-system account under which they were added."""

    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("account", "name"),)

    account: Mapped[str]
    name: Mapped[str]
    chosen_at: Mapped[datetime]
    roles: Mapped[list[str]] = mapped_column(JSON, server_default='["attending", "administrator"]')
    password_hash: Mapped[str | None]
    directory_name: Mapped[str | None]
    must_change_password: Mapped[bool] = mapped_column(server_default=false())
    is_disabled: Mapped[bool] = mapped_column(server_default=false())
    attempts: Mapped[int] = mapped_column(server_default="0")
    attempted_at: Mapped[datetime | None]


class SettingRow(Base):
    """A user's setting or, without a user, the site's."""

    __tablename__ = "settings"
    __table_args__ = (UniqueConstraint("user_id", "name"),)

    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    value: Mapped[Any] = mapped_column(JSON, nullable=False)
