"""Who has which study open."""

from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.tables.base import Base


class LeaseRow(Base):
    __tablename__ = "leases"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    holder: Mapped[str] = mapped_column(unique=True)
    """A window's token."""
    station: Mapped[str]
    process: Mapped[int] = mapped_column(BigInteger)
    reader: Mapped[str]
    opened_at: Mapped[datetime]
    expires_at: Mapped[datetime]
