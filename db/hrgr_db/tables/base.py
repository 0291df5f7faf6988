"""The base of every table, and the columns that tables of several kinds share."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import (
    ForeignKey,
    MetaData,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, registry

from hrgr_core.imaging.views import View
from hrgr_db.columns import NUMBER, TEXT, UtcDateTime, enum_column, now
from hrgr_db.records import (
    Rejection,
    Status,
    StudyKind,
    ViewBasis,
)

_ENUMS: tuple[type[StrEnum], ...] = (Rejection, Status, StudyKind, View, ViewBasis)


class Base(DeclarativeBase):
    """The base of every table, with an integer primary key and the naming of constraints."""

    registry = registry(
        metadata=MetaData(
            naming_convention={
                "pk": "pk_%(table_name)s",
                "fk": "fk_%(table_name)s_%(column_0_N_name)s",
                "uq": "uq_%(table_name)s_%(column_0_N_name)s",
                "ix": "ix_%(table_name)s_%(column_0_N_name)s",
                "ck": "ck_%(table_name)s_%(constraint_name)s",
            }
        ),
        type_annotation_map={
            str: TEXT,
            float: NUMBER,
            datetime: UtcDateTime,
            **{members: enum_column(members) for members in _ENUMS},
        },
    )

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


class AuthorColumns:
    """The columns that say who wrote a row, and when."""

    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    author_name: Mapped[str]
    written_at: Mapped[datetime] = mapped_column(default=now)
