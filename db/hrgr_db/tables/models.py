"""The tables of the model registry, and of what users decide about training."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    ForeignKey,
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column

from hrgr_core.evaluation.promotion import Verdict
from hrgr_db.columns import enum_column, now
from hrgr_db.records import (
    ModelOrigin,
    Preference,
)
from hrgr_db.tables.base import Base


class ModelRow(Base):
    """A model in the workspace's registry."""

    __tablename__ = "models"

    version: Mapped[str] = mapped_column(unique=True)
    origin: Mapped[ModelOrigin] = mapped_column(enum_column(ModelOrigin))
    parent: Mapped[str | None]
    """No foreign key: an imported model's parent may be elsewhere."""
    path: Mapped[str]
    author: Mapped[str]
    kept_at: Mapped[datetime] = mapped_column(default=now)
    reports: Mapped[int]
    verdict: Mapped[Verdict | None] = mapped_column(enum_column(Verdict))
    reason: Mapped[str]
    signer: Mapped[str | None]
    last_report: Mapped[int]
    manifest: Mapped[dict[str, Any]] = mapped_column(JSON, deferred=True)
    outcome: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)


class ActivationRow(Base):
    """A change of the active model. The newest row names the model in use."""

    __tablename__ = "activations"

    model: Mapped[str] = mapped_column(ForeignKey("models.version"))
    replaced: Mapped[str] = mapped_column(ForeignKey("models.version"))
    is_rollback: Mapped[bool]
    author: Mapped[str]
    activated_at: Mapped[datetime] = mapped_column(default=now)
    reason: Mapped[str] = mapped_column(server_default="")


class ExclusionRow(Base):
    """A study that a user has excluded from training."""

    __tablename__ = "excluded_studies"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    author: Mapped[str]
    excluded_at: Mapped[datetime] = mapped_column(default=now)


class VoteRow(Base):
    """A reader's vote in a blind comparison of a model's draft with its parent's."""

    __tablename__ = "blind_votes"
    __table_args__ = (UniqueConstraint("model", "study_id", "voter_id"),)

    model: Mapped[str] = mapped_column(ForeignKey("models.version"))
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    voter_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    preference: Mapped[Preference] = mapped_column(enum_column(Preference))
    voted_at: Mapped[datetime] = mapped_column(default=now)
