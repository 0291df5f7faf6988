"""Models, their use, and what people have said about their data and their drafts."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_core.verdicts import Verdict
from hrgr_db.columns import by_value, now
from hrgr_db.records import ModelOrigin, Preference
from hrgr_db.tables.base import Base


class ModelRow(Base):
    __tablename__ = "models"

    version: Mapped[str] = mapped_column(unique=True)
    origin: Mapped[ModelOrigin] = mapped_column(by_value(ModelOrigin))
    parent: Mapped[str | None]
    """No foreign key: an imported model's parent may be elsewhere."""
    path: Mapped[str]
    author: Mapped[str]
    kept_at: Mapped[datetime] = mapped_column(default=now)
    reports: Mapped[int]
    verdict: Mapped[Verdict | None] = mapped_column(by_value(Verdict))
    reason: Mapped[str]
    signer: Mapped[str | None]
    last_report: Mapped[int]
    manifest: Mapped[dict[str, Any]] = mapped_column(JSON, deferred=True)
    outcome: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)


class ActivationRow(Base):
    """The newest names the active model."""

    __tablename__ = "activations"

    model: Mapped[str] = mapped_column(ForeignKey("models.version"))
    replaced: Mapped[str] = mapped_column(ForeignKey("models.version"))
    is_rollback: Mapped[bool]
    author: Mapped[str]
    activated_at: Mapped[datetime] = mapped_column(default=now)


class ExclusionRow(Base):
    __tablename__ = "excluded_studies"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    author: Mapped[str]
    excluded_at: Mapped[datetime] = mapped_column(default=now)


class VoteRow(Base):
    __tablename__ = "blind_votes"
    __table_args__ = (UniqueConstraint("model", "study_id", "voter_id"),)

    model: Mapped[str] = mapped_column(ForeignKey("models.version"))
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    voter_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    preference: Mapped[Preference] = mapped_column(by_value(Preference))
    voted_at: Mapped[datetime] = mapped_column(default=now)
