"""Annotations on images."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_core.annotations import AnnotationKind
from hrgr_db.columns import by_value
from hrgr_db.tables.base import Base


class AnnotationRow(Base):
    __tablename__ = "annotations"

    uid: Mapped[str] = mapped_column(unique=True)
    image_id: Mapped[int] = mapped_column(ForeignKey("images.id"), index=True)
    kind: Mapped[AnnotationKind] = mapped_column(by_value(AnnotationKind))
    points: Mapped[list[list[float]]] = mapped_column(JSON)
    label: Mapped[str]
    sentence: Mapped[str]
    reported: Mapped[str]
    is_deleted: Mapped[bool]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    made_at: Mapped[datetime]
    editor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    changed_at: Mapped[datetime]
