"""Models, and the reports that teach them, as storage returns them."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING

import msgspec
from sqlalchemy import delete, select

from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.model.manifest import Manifest
from hrgr_core.translation import mark
from hrgr_db import audit
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import ModelOrigin, Preference, User
from hrgr_db.tables import ActivationRow, ModelRow, VoteRow

if TYPE_CHECKING:
    from hrgr_core.evaluation.promotion import Outcome


# MERGED model_records: Models, and the reports that teach them, as storage returns them.
@dataclass(frozen=True)
class ModelRecord:
    version: str
    origin: ModelOrigin
    parent: str | None = None
    path: str | None = None
    """Relative to the workspace. None for a starter of which the workspace has no copy yet."""
    author: str = ""
    kept_at: datetime | None = None
    reports: int = 0
    """How many it learned from."""
    verdict: Verdict | None = None
    reason: str = ""
    signer: str | None = None
    """Whose reports alone it learned from."""
    last_report: int = 0
    """The id of the newest signed report when its run began."""


@dataclass(frozen=True)
class Activation:
    model: str
    replaced: str
    """Versions."""
    is_rollback: bool
    author: str
    at: datetime


class ExclusionReason(StrEnum):
    """Why a signed report neither teaches nor judges a model. It completes "3 studies …"."""

    EXCLUDED = mark("excluded")
    ADDENDUM = mark("with an addendum")
    NO_FINDINGS = mark("without findings")
    NO_IMAGE = mark("without images")
    MISSING_VIEW = mark("with a missing view")
    LATE_VIEW = mark("with a view that arrived after signing")


@dataclass(frozen=True, slots=True)
class ExampleRecord:
    """A signed report, without its text."""

    report: int
    """Rises in the order of signing."""
    study: int
    patient: int
    patient_id: str
    signer: str | None
    obstacle: ExclusionReason | None


# MERGED models: The models that a workspace keeps, and which of them drafts.
def register(
    tx: Transaction, record: ModelRecord, manifest: Manifest, outcome: Outcome | None = None
) -> ModelRecord:
    """A version that is known keeps its record, unless a run has made it once more."""
    row = tx.scalar(select(ModelRow).filter_by(version=record.version))
    if row is None or outcome is not None:
        row = row or ModelRow()
        for column, value in (asdict(record) | {"kept_at": now()}).items():
            setattr(row, column, value)
        row.manifest, row.outcome = msgspec.to_builtins(manifest), msgspec.to_builtins(outcome)
        tx.add(row)
        tx.flush()
        if record.origin is ModelOrigin.IMPORTED:
            audit.record(
                tx, AuditAction.IMPORTED_MODEL, record.author, detail=f"model={record.version}"
            )
    return _record(row)


def list_models(tx: Transaction) -> list[ModelRecord]:
    """The newest first."""
    rows = tx.scalars(select(ModelRow).order_by(ModelRow.kept_at.desc(), ModelRow.id.desc()))
    return [_record(row) for row in rows]


def manifest(tx: Transaction, version: str) -> Manifest | None:
    stored = tx.scalar(select(ModelRow.manifest).filter_by(version=version))
    return None if stored is None else msgspec.convert(stored, Manifest)


def outcome(tx: Transaction, version: str) -> Outcome | None:
    from hrgr_core.evaluation.promotion import Outcome  # It loads numpy and every metric.

    stored = tx.scalar(select(ModelRow.outcome).filter_by(version=version))
    return None if stored is None else msgspec.convert(stored, Outcome)


def active(tx: Transaction) -> ModelRecord | None:
    """None until a model is first activated."""
    query = select(ModelRow).join(ActivationRow, ActivationRow.model == ModelRow.version)
    row = tx.scalar(query.order_by(ActivationRow.id.desc()).limit(1))
    return _record(row) if row else None


def activate(
    tx: Transaction, version: str, replaced: str, author: str, *, is_rollback: bool
) -> None:
    tx.add(ActivationRow(model=version, replaced=replaced, is_rollback=is_rollback, author=author))
    act = AuditAction.ROLLED_BACK if is_rollback else AuditAction.ACTIVATED
    audit.record(tx, act, author, detail=f"model={version} replaced={replaced}")


def activations(tx: Transaction) -> list[Activation]:
    """The oldest first."""
    return [
        Activation(row.model, row.replaced, row.is_rollback, row.author, row.activated_at)
        for row in tx.scalars(select(ActivationRow).order_by(ActivationRow.id))
    ]


def _record(row: ModelRow) -> ModelRecord:
    return ModelRecord(**{field.name: getattr(row, field.name) for field in fields(ModelRecord)})


# MERGED votes: Which of two models' drafts people preferred, without knowing whose they were.
def cast_vote(
    tx: Transaction, model: str, study_id: int, voter: User, preference: Preference
) -> None:
    """It takes the place of the voter's earlier one on that study."""
    key = {"model": model, "study_id": study_id, "voter_id": voter.id}
    tx.execute(delete(VoteRow).filter_by(**key))
    tx.add(VoteRow(**key, preference=preference))


def voted_study_ids(tx: Transaction, model: str, voter: User) -> set[int]:
    return set(tx.scalars(select(VoteRow.study_id).filter_by(model=model, voter_id=voter.id)))


def count_votes(tx: Transaction, model: str) -> Counter[Preference]:
    return Counter(tx.scalars(select(VoteRow.preference).filter_by(model=model)))
