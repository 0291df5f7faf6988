"""Verifying the audit trail, and the signed text that it vouches for, a batch at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from sqlalchemy import ColumnElement, Select, except_, func, select

from hrgr_core.translation import mark, tr
from hrgr_db import audit
from hrgr_db.audit_chain import (
    ADDENDA,
    CHAINED,
    CORRECTIONS,
    PRELIMINARIES,
    REPORTS,
    SEALS,
    TRAIL,
    Seal,
    digest,
    link,
)
from hrgr_db.audit_records import Act, Head
from hrgr_db.database import Transaction
from hrgr_db.records import Status
from hrgr_db.tables.audit import AuditHeadRow, AuditRow
from hrgr_db.tables.studies import StudyRow, UserRow

MOST_PROBLEMS = 50
_BATCH = 5000

_CHANGED = {
    REPORTS: mark("The signed report of study {} has been changed or deleted (audit entry {})."),
    PRELIMINARIES: mark(
        "A preliminary report of study {} has been changed or deleted (audit entry {})."
    ),
    ADDENDA: mark("An addendum of study {} has been changed or deleted (audit entry {})."),
    CORRECTIONS: mark(
        "The record of moving or removing study {} has been changed or deleted (audit entry {})."
    ),
}
_UNRECORDED = {
    REPORTS: mark("The signed report of study {} is not in the audit trail."),
    PRELIMINARIES: mark("A preliminary report of study {} is not in the audit trail."),
    ADDENDA: mark("An addendum of study {} is not in the audit trail."),
    CORRECTIONS: mark("The moving or removing of study {} is not in the audit trail."),
}


@dataclass(frozen=True)
class Verdict:
    entries: int
    head: Head
    problems: tuple[str, ...]
    """Whole sentences, which name no patient. The search stops at `MOST_PROBLEMS`."""


def verify(tx: Transaction) -> Verdict:
    problems = chain(
        _breaks(tx),
        *(_changed(tx, seal) for seal in _CHANGED),
        *(_unrecorded(tx, seal) for seal in _UNRECORDED),
    )
    found = tuple(islice(problems, MOST_PROBLEMS))
    return Verdict(tx.execute(select(func.count(AuditRow.id))).scalar_one(), audit.head(tx), found)


def has_passed(tx: Transaction, earlier: Head) -> bool:
    """Whether the trail holds a head that was noted elsewhere, and so all that led up to it."""
    held = tx.scalar(select(AuditRow.hash).filter_by(id=earlier.id))
    return not earlier.id or held == earlier.hash


def _breaks(tx: Transaction) -> Iterator[str]:
    """Each entry is compared with the stored hash before it, so that one change names one entry."""
    names = {row.id: row.name for row in tx.execute(select(UserRow.id, UserRow.name))}
    user = CHAINED.index("user_id")
    last_id, last_hash = 0, ""
    for *values, stored in _rows(tx, select(*(TRAIL.c[name] for name in CHAINED), TRAIL.c.hash)):
        if values[0] > last_id + 1:
            yield _missing(last_id + 1, values[0] - 1)
        elif link(last_hash, names.get(values[user], ""), values) != stored:
            message = tr("Audit entry {} has been changed, or does not belong where it is.")
            yield message.format(values[0])
        last_id, last_hash = values[0], stored
    noted = tx.execute(select(AuditHeadRow.last_id, AuditHeadRow.hash)).first() or (0, "")
    if noted[0] > last_id:
        yield _missing(last_id + 1, noted[0])
    elif tuple(noted) != (last_id, last_hash):
        yield tr("The audit trail does not end where the workspace last noted its end.")


def _missing(first: int, last: int) -> str:
    if first == last:
        return tr("Audit entry {} is missing.").format(first)
    return tr("Audit entries {} to {} are missing.").format(first, last)


def _changed(tx: Transaction, seal: Seal) -> Iterator[str]:
    entries = select(TRAIL.c.id, TRAIL.c.study_id, TRAIL.c.digest, *seal.columns)
    entries = entries.select_from(TRAIL).outerjoin(seal.table, seal.table.c.id == TRAIL.c.sealed_id)
    try:
        for entry_id, study_id, expected, *values in _rows(tx, entries.where(_seals(seal))):
            if digest(values) != expected:
                yield tr(_CHANGED[seal]).format(_label(tx, study_id), entry_id)
    except (ValueError, TypeError, LookupError):
        yield tr("The table {} holds a value that cannot be read.").format(seal.table_name)


def _unrecorded(tx: Transaction, seal: Seal) -> Iterator[str]:
    """Rows that came after the trail's first entry, and have none."""
    began = tx.scalar(select(AuditRow.detail).filter_by(id=1, act=Act.BEGAN.value))
    if not (earlier := re.search(rf"\b{seal.table_name}=(\d{{1,9}})\b", began or "")):
        return
    table = seal.table
    later = select(table.c.id).where(table.c.id > int(earlier[1]))
    if seal is PRELIMINARIES:
        later = later.where(table.c.status == Status.PRELIMINARY)
    lacking = except_(later, select(TRAIL.c.sealed_id).where(_seals(seal)))
    owners = select(table.c.study_id).where(table.c.id.in_(lacking)).order_by(table.c.id)
    for study_id in tx.scalars(owners.limit(MOST_PROBLEMS)).all():
        yield tr(_UNRECORDED[seal]).format(_label(tx, study_id))


def _seals(seal: Seal) -> ColumnElement[bool]:
    return TRAIL.c.act.in_([act.value for act, its_seal in SEALS.items() if its_seal is seal])


def _label(tx: Transaction, study_id: int | None) -> str:
    return tx.scalar(select(StudyRow.uid).filter_by(id=study_id)) or f"#{study_id}"


def _rows(tx: Transaction, query: Select[Any]) -> Iterator[Sequence[Any]]:
    """Of a query whose first column is the entry's id, in that order."""
    ordered = query.order_by(TRAIL.c.id).limit(_BATCH)
    rows: Sequence[Sequence[Any]] = tx.connection().execute(ordered).all()
    while rows:
        yield from rows
        rows = tx.connection().execute(ordered.where(TRAIL.c.id > rows[-1][0])).all()
