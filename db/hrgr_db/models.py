"""The models that a workspace keeps, and which of them drafts."""

from __future__ import annotations

from dataclasses import asdict, fields
from typing import TYPE_CHECKING

import msgspec
from sqlalchemy import select

from hrgr_core.model.manifest import Manifest
from hrgr_db import audit
from hrgr_db.audit_records import Act
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.model_records import Activation, ModelRecord
from hrgr_db.records import ModelOrigin
from hrgr_db.tables.models import ActivationRow, ModelRow

if TYPE_CHECKING:
    from hrgr_core.evaluation.promotion import Outcome


def keep(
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
            audit.record(tx, Act.IMPORTED_MODEL, record.author, detail=f"model={record.version}")
    return _record(row)


def every(tx: Transaction) -> list[ModelRecord]:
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
    act = Act.ROLLED_BACK if is_rollback else Act.ACTIVATED
    audit.record(tx, act, author, detail=f"model={version} replaced={replaced}")


def activations(tx: Transaction) -> list[Activation]:
    """The oldest first."""
    return [
        Activation(row.model, row.replaced, row.is_rollback, row.author, row.activated_at)
        for row in tx.scalars(select(ActivationRow).order_by(ActivationRow.id))
    ]


def _record(row: ModelRow) -> ModelRecord:
    return ModelRecord(**{field.name: getattr(row, field.name) for field in fields(ModelRecord)})
