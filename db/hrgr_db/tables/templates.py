"""The tables of the template library and its history."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    ForeignKey,
)
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_db.columns import now
from hrgr_db.tables.base import Base


class TemplateRow(Base):
    """A template of the workspace's library."""

    __tablename__ = "templates"

    template_id: Mapped[str] = mapped_column(unique=True)
    wording: Mapped[str]
    variants: Mapped[list[str]] = mapped_column(JSON)
    anatomy: Mapped[str]
    shortcut: Mapped[str]
    language: Mapped[str]
    frequency: Mapped[int]
    manual: Mapped[bool]
    default_rank: Mapped[int | None]
    retired: Mapped[bool]
    merged_into: Mapped[str | None]
    curated: Mapped[bool]
    """Someone has changed it, so it no longer follows the model's own copy."""
    withdrawn: Mapped[bool]
    """Its creation was undone. The row stays, so that no model brings the template back."""


class AnatomyOrderRow(Base):
    """An anatomical region, in report order by `id`. Empty until someone sets an order."""

    __tablename__ = "anatomy_order"

    anatomy: Mapped[str] = mapped_column(unique=True)


class RejectedSuggestionRow(Base):
    """A suggested change to the library that a user has rejected."""

    __tablename__ = "rejected_suggestions"

    key: Mapped[str] = mapped_column(unique=True)


class TemplateChangeRow(Base):
    """A change to the template library, with what it touched before and after."""

    __tablename__ = "template_changes"

    summary: Mapped[str]
    author: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)
    reverses_id: Mapped[int | None] = mapped_column(ForeignKey("template_changes.id"), unique=True)
    is_undo: Mapped[bool]
    changes_library: Mapped[bool]
    before: Mapped[dict[str, Any]] = mapped_column(JSON)
    after: Mapped[dict[str, Any]] = mapped_column(JSON)
