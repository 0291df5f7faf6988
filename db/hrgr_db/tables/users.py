"""The tables of users and their settings."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    ForeignKey,
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.tables.base import Base


class UserRow(Base):
    """A named reader, under an operating-system account."""

    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("account", "name"),)

    account: Mapped[str]
    name: Mapped[str]
    chosen_at: Mapped[datetime]


class SettingRow(Base):
    """A user's setting or, without a user, the site's."""

    __tablename__ = "settings"
    __table_args__ = (UniqueConstraint("user_id", "name"),)

    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    value: Mapped[Any] = mapped_column(JSON, nullable=False)
