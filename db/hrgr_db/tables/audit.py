"""The tables of the audit trail."""

from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.tables.base import Base


class AuditRow(Base):
    """An entry of the audit trail. Append-only.

    It holds only text and integers, which every database returns exactly as stored. It has no
    foreign key, so that it outlasts the rows that it refers to.
    """

    __tablename__ = "audit_trail"

    at: Mapped[str]
    act: Mapped[str]
    account: Mapped[str]
    station: Mapped[str]
    user_id: Mapped[int | None]
    study_id: Mapped[int | None] = mapped_column(index=True)
    detail: Mapped[str]
    sealed_id: Mapped[int | None]
    digest: Mapped[str]
    hash: Mapped[str]


class AuditHeadRow(Base):
    """The single row that notes the newest audit entry, so that a truncated trail shows."""

    __tablename__ = "audit_head"

    last_id: Mapped[int]
    hash: Mapped[str]
