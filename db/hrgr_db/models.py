"""The model registry: a workspace's models, which one is active, and readers' blind votes."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass, fields
from datetime import datetime

import msgspec
from sqlalchemy import delete, select

from hrgr_core.evaluation.finding_results import FindingResult
from hrgr_core.evaluation.promotion import Outcome, Verdict
from hrgr_core.model.manifest import Manifest
from hrgr_db import audit
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import ModelOrigin, Preference, User
from hrgr_db.tables.models import ActivationRow, ModelRow, VoteRow

_ACTIVE = (
    select(ModelRow)
    .join(ActivationRow, ActivationRow.model == ModelRow.version)
    .order_by(ActivationRow.id.desc())
    .limit(1)
)


@dataclass(frozen=True)
class ModelRecord:
    """A registered model."""

    version: str
    origin: ModelOrigin
    parent: str | None = None
    path: str | None = None
    """Its folder, relative to the workspace. None for a starter that has not been copied in."""
    author: str = ""
    kept_at: datetime | None = None
    reports: int = 0
    """How many reports it was tuned on."""
    verdict: Verdict | None = None
    reason: str = ""
    signer: str | None = None
    """The reader whose reports alone it was tuned on."""
    last_report: int = 0
    """The id of the newest signed report when its run began."""


@dataclass(frozen=True)
class Activation:
    """A change of the active model. `model` and `replaced` are versions."""

    model: str
    replaced: str
    is_rollback: bool
    author: str
    at: datetime
    reason: str


def register(
    tx: Transaction, record: ModelRecord, manifest: Manifest, outcome: Outcome | None = None
) -> ModelRecord:
    """Add a model to the registry, and return its record.

    A known version keeps its record, unless `outcome` shows that a run has produced it again.
    """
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
    """Return the registered models, the newest first."""
    rows = tx.scalars(select(ModelRow).order_by(ModelRow.kept_at.desc(), ModelRow.id.desc()))
    return [_record(row) for row in rows]


def manifest(tx: Transaction, version: str) -> Manifest | None:
    """Return a model's manifest, or None if the version is unknown."""
    stored = tx.scalar(select(ModelRow.manifest).filter_by(version=version))
    return None if stored is None else msgspec.convert(stored, Manifest)


def outcome(tx: Transaction, version: str) -> Outcome | None:
    """Return a tuned model's comparison with its parent, if it has one."""
    stored = tx.scalar(select(ModelRow.outcome).filter_by(version=version))
    return None if stored is None else msgspec.convert(stored, Outcome)


def finding_results(tx: Transaction, version: str) -> tuple[FindingResult, ...]:
    """Return what a tuned model's run made of each finding, without loading all its outcome."""
    stored = tx.scalar(select(ModelRow.outcome["findings"]).filter(ModelRow.version == version))
    return msgspec.convert(stored or (), tuple[FindingResult, ...])


def active(tx: Transaction) -> ModelRecord | None:
    """Return the active model, or None if none has ever been activated."""
    row = tx.scalar(_ACTIVE)
    return _record(row) if row else None


def activate(
    tx: Transaction,
    version: str,
    replaced: str,
    author: str,
    *,
    is_rollback: bool,
    reason: str = "",
) -> None:
    """Make a model the active one, and seal that in the audit trail."""
    row = ActivationRow(
        model=version, replaced=replaced, is_rollback=is_rollback, author=author, reason=reason
    )
    tx.add(row)
    tx.flush()
    act = AuditAction.ROLLED_BACK if is_rollback else AuditAction.ACTIVATED
    audit.record(tx, act, author, detail=f"model={version} replaced={replaced}", sealed_id=row.id)


def activations(tx: Transaction) -> list[Activation]:
    """Return every change of the active model, the oldest first."""
    return [
        Activation(
            row.model, row.replaced, row.is_rollback, row.author, row.activated_at, row.reason
        )
        for row in tx.scalars(select(ActivationRow).order_by(ActivationRow.id))
    ]


def cast_vote(
    tx: Transaction, model: str, study_id: int, voter: User, preference: Preference
) -> None:
    """Store a blind vote, in place of the voter's earlier one on that study."""
    key = {"model": model, "study_id": study_id, "voter_id": voter.id}
    tx.execute(delete(VoteRow).filter_by(**key))
    tx.add(VoteRow(**key, preference=preference))


def voted_study_ids(tx: Transaction, model: str, voter: User) -> set[int]:
    """Return the ids of the studies on which the voter has judged this model."""
    return set(tx.scalars(select(VoteRow.study_id).filter_by(model=model, voter_id=voter.id)))


def count_votes(tx: Transaction, model: str) -> Counter[Preference]:
    """Count a model's votes by preference."""
    return Counter(tx.scalars(select(VoteRow.preference).filter_by(model=model)))


def _record(row: ModelRow) -> ModelRecord:
    return ModelRecord(**{field.name: getattr(row, field.name) for field in fields(ModelRecord)})
