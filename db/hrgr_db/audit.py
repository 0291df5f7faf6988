"""The audit trail: a hash chain of who did what, and its verification.

An action calls `record` in its own transaction, so that both are stored or neither is. Each entry's
hash covers the one before it. An entry for signed text also holds the digest of that row, which
"seals" it. Stored hashes depend on the hashed columns and their encoding staying as they are.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from enum import StrEnum
from hashlib import sha256
from itertools import chain, islice
from typing import Any, cast

import msgspec
from sqlalchemy import (
    Column,
    ColumnElement,
    Row,
    Select,
    Table,
    and_,
    except_,
    func,
    insert,
    select,
    update,
)

from hrgr_core.errors import HrgrError
from hrgr_core.this_computer import account_name, station_name
from hrgr_core.translation import mark, tr
from hrgr_db.accounts import HAS_PASSWORD
from hrgr_db.columns import local_moment, now
from hrgr_db.database import Transaction
from hrgr_db.records import Status, User
from hrgr_db.tables.audit import AuditHeadRow, AuditRow
from hrgr_db.tables.base import Base
from hrgr_db.tables.models import ActivationRow
from hrgr_db.tables.studies import CorrectionRow, StudyRow
from hrgr_db.tables.users import UserRow

_TRAIL = cast(Table, AuditRow.__table__)
_HASHED_COLUMNS = (
    *("id", "at", "act", "account", "station"),
    *("user_id", "study_id", "detail", "sealed_id", "digest"),
)
_HEAD = select(AuditHeadRow.last_id, AuditHeadRow.hash)
MAX_PROBLEMS = 50
_BATCH = 5000
# Compact UTF-8 JSON with sorted keys, and with moments in UTC as `2026-01-31T08:05:09.123456Z`.
_canonical = msgspec.json.Encoder(order="sorted").encode


class AuditAction(StrEnum):
    """What an audit entry records. The values are stored."""

    BEGAN = "began"
    """The first entry, which notes the reports that are older than the trail."""
    IMPORTED = "imported"
    IMPORTED_REPORT = "imported_report"
    VIEWED = "viewed"
    TOOK_OVER = "took_over"
    ACKNOWLEDGED = "acknowledged"
    """The reader passed a warning of the signing checks. The signature comes next."""
    MARKED_PRELIMINARY = "marked_preliminary"
    SIGNED = "signed"
    COSIGNED = "cosigned"
    """The report or addendum that was signed just before is a resident's."""
    DECLINED = "declined"
    """An attending declined a resident's addendum."""
    CALLED = "called"
    """Somebody was told of a critical result, or was not reached, or need not be told."""
    REOPENED = "reopened"
    ADDED_ADDENDUM = "added_addendum"
    EXPORTED = "exported"
    PRINTED = "printed"
    COPIED = "copied"
    SENT = "sent"
    REMOVED = "removed"
    BROUGHT_BACK = "brought_back"
    MOVED = "moved"
    REJECTED = "rejected"
    """A rejection note withdrew an image."""
    ALLOWED_UNCHECKED = "allowed_unchecked"
    """Reports may be sent although this PACS has not confirmed the study's patient."""
    CURATED = "curated"
    EXPORTED_TEMPLATES = "exported_templates"
    ADDED_FINDING = "added_finding"
    """A site's own finding was added, or brought back."""
    CHANGED_FINDING = "changed_finding"
    RETIRED_FINDING = "retired_finding"
    ACTIVATED = "activated"
    ROLLED_BACK = "rolled_back"
    IMPORTED_MODEL = "imported_model"
    EXPORTED_MODEL = "exported_model"
    RESTORED = "restored"
    MOVED_TO_SERVER = "moved_to_server"
    SIGNED_IN = "signed_in"
    SIGN_IN_FAILED = "sign_in_failed"
    LOCKED = "locked"
    ADDED_USER = "added_user"
    CHANGED_USER = "changed_user"
    RECOVERED_ADMINISTRATOR = "recovered_administrator"
    CONFIGURED = "configured"


@dataclass(frozen=True)
class AuditEvent:
    """An action that is to be recorded."""

    act: AuditAction
    study_id: int | None = None
    detail: str = ""
    """Never a person's name or identifier, a path, or the words of a report."""
    sealed_id: int | None = None
    """The id of the row that the action added, for an action in `_SEALS`."""


@dataclass(frozen=True)
class AuditEntry:
    """A recorded action, with who did it, where and when."""

    id: int
    at: datetime
    act: AuditAction
    account: str
    station: str
    reader: str
    """Empty where nobody had given a name, as on the command line."""
    study_id: int | None
    study_uid: str
    detail: str
    reason: str
    """The reason for a correction or a change of model. It is stored in the sealed row."""
    hash: str

    @property
    def who(self) -> str:
        return f"{self.reader} ({self.account})" if self.reader else self.account

    @property
    def facts(self) -> dict[str, str]:
        """The detail, parsed. Its words are `name` or `name=value`; `to=` takes the rest."""
        words, _, node = self.detail.partition(" to=")
        pairs = (word.partition("=") for word in words.split())
        return {name: value for name, _, value in pairs} | ({"to": node} if node else {})


@dataclass(frozen=True)
class AuditFilter:
    """Which entries to list. What is left empty does not narrow them."""

    reader_ids: tuple[int, ...] = ()
    first_day: date | None = None
    last_day: date | None = None
    """The days are those of this computer's time zone."""
    acts: tuple[AuditAction, ...] = ()


@dataclass(frozen=True)
class AuditHead:
    """The id and hash of the newest entry, which depend on every entry before it."""

    id: int = 0
    hash: str = ""

    def __str__(self) -> str:
        return f"{self.id}:{self.hash}"


@dataclass(frozen=True)
class Verification:
    """The result of verifying the trail."""

    entries: int
    head: AuditHead
    problems: tuple[str, ...]
    """At most `MAX_PROBLEMS` whole sentences, which name no patient."""


@dataclass(frozen=True)
class _Seal:
    """A table whose rows are sealed by audit entries, and the columns that the digest covers."""

    table_name: str
    column_names: str

    @property
    def table(self) -> Table:
        return Base.metadata.tables[self.table_name]

    @property
    def columns(self) -> list[Column[Any]]:
        return [self.table.c[name] for name in self.column_names.split()]


_REPORTS = _Seal(
    "signed_reports",
    "study_id indication technique comparison findings impression told_to told_at confirmed "
    "signer_id signer_name signed_at",
)
_PRELIMINARIES = _Seal(
    "report_versions", "study_id status content author_id author_name written_at"
)
_REOPENINGS = _Seal("reopenings", "study_id report_id author_id author_name written_at")
_ADDENDA = _Seal("addenda", "study_id text author_id author_name written_at")
_CORRECTIONS = _Seal(
    "corrections", "study_id act reason author made_at status identity exam report"
)
_CALLS = _Seal(
    "calls", "study_id person called_at method outcome subjects author_id author_name written_at"
)
_COSIGNATURES = _Seal(
    "cosignatures",
    "study_id preliminary_id resident_id report_id addendum_id grade comment "
    "author_id author_name written_at",
)
_ACTIVATIONS = _Seal("activations", "model replaced is_rollback author activated_at reason")
_NEWER_THAN_THE_TRAIL = (_REOPENINGS, _CALLS, _COSIGNATURES, _ACTIVATIONS)
_SEALS = {
    AuditAction.CALLED: _CALLS,
    AuditAction.COSIGNED: _COSIGNATURES,
    AuditAction.DECLINED: _COSIGNATURES,
    AuditAction.SIGNED: _REPORTS,
    AuditAction.IMPORTED_REPORT: _REPORTS,
    AuditAction.MARKED_PRELIMINARY: _PRELIMINARIES,
    AuditAction.REOPENED: _REOPENINGS,
    AuditAction.ADDED_ADDENDUM: _ADDENDA,
    AuditAction.REMOVED: _CORRECTIONS,
    AuditAction.BROUGHT_BACK: _CORRECTIONS,
    AuditAction.MOVED: _CORRECTIONS,
    AuditAction.ACTIVATED: _ACTIVATIONS,
    AuditAction.ROLLED_BACK: _ACTIVATIONS,
}
_CHANGED = {
    _ACTIVATIONS: mark(
        "The record of a change of model has been changed or deleted (audit entry {1})."
    ),
    _CALLS: mark("A call about study {} has been changed or deleted (audit entry {})."),
    _COSIGNATURES: mark("A co-signature of study {} has been changed or deleted (audit entry {})."),
    _REPORTS: mark("The signed report of study {} has been changed or deleted (audit entry {})."),
    _PRELIMINARIES: mark(
        "A preliminary report of study {} has been changed or deleted (audit entry {})."
    ),
    _REOPENINGS: mark("A reopening of study {} has been changed or deleted (audit entry {})."),
    _ADDENDA: mark("An addendum of study {} has been changed or deleted (audit entry {})."),
    _CORRECTIONS: mark(
        "The record of moving or removing study {} has been changed or deleted (audit entry {})."
    ),
}
_UNRECORDED = {
    _CALLS: mark("A call about study {} is not in the audit trail."),
    _COSIGNATURES: mark("A co-signature of study {} is not in the audit trail."),
    _REPORTS: mark("The signed report of study {} is not in the audit trail."),
    _PRELIMINARIES: mark("A preliminary report of study {} is not in the audit trail."),
    _REOPENINGS: mark("A reopening of study {} is not in the audit trail."),
    _ADDENDA: mark("An addendum of study {} is not in the audit trail."),
    _CORRECTIONS: mark("The moving or removing of study {} is not in the audit trail."),
}


def record(
    tx: Transaction,
    act: AuditAction,
    by: User | str | None = None,
    *,
    study_id: int | None = None,
    detail: str = "",
    sealed_id: int | None = None,
) -> None:
    """Add one action to the trail."""
    record_all(tx, [AuditEvent(act, study_id, detail, sealed_id)], by)


def record_all(tx: Transaction, events: Sequence[AuditEvent], by: User | str | None = None) -> None:
    """Add several actions to the trail.

    `by` is a user, or their name. With None, only the account is recorded.
    """
    if not events:
        return
    connection, last = tx.connection(), head(tx)
    if not last.id:
        events = [AuditEvent(AuditAction.BEGAN, detail=_rows_so_far(tx)), *events]
    account = _storable(account_name())
    user_id, reader = _reader(tx, account, by)
    common = {
        "at": now().isoformat(timespec="microseconds"),
        "account": account,
        "station": _storable(station_name()),
        "user_id": user_id,
    }
    rows = []
    for event in events:
        row = {**common, **vars(event), "id": last.id + 1, "digest": _sealed_digest(tx, event)}
        row |= {"act": event.act.value, "detail": _storable(event.detail)}
        last = AuditHead(
            last.id + 1, _entry_hash(last.hash, reader, [row[name] for name in _HASHED_COLUMNS])
        )
        rows.append(row | {"hash": last.hash})
    connection.execute(insert(_TRAIL), rows)
    new_head = {"last_id": last.id, "hash": last.hash}
    if not connection.execute(update(AuditHeadRow), new_head).rowcount:
        connection.execute(insert(AuditHeadRow), new_head)


def head(tx: Transaction) -> AuditHead:
    """Return the trail's head: the noted one, or the newest entry if that is later.

    A noted head that was tampered with must not stop anyone from signing.
    """
    newest = select(AuditRow.id, AuditRow.hash).order_by(AuditRow.id.desc()).limit(1)
    found = (tx.connection().execute(query).first() for query in (_HEAD, newest))
    return max(
        (AuditHead(*row) for row in found if row), key=lambda each: each.id, default=AuditHead()
    )


def has_event(tx: Transaction, event: AuditEvent) -> bool:
    """Return whether the same action, with the same study and detail, is on record."""
    same = {"study_id": event.study_id, "act": event.act.value, "detail": event.detail}
    return tx.scalar(select(AuditRow.id).filter_by(**same).limit(1)) is not None


def list_entries(
    tx: Transaction,
    study_id: int | None = None,
    after: int = 0,
    limit: int | None = None,
    only: AuditFilter | None = None,
    *,
    newest: bool = False,
) -> list[AuditEntry]:
    """Return entries, the oldest first. For the next page, pass the last id as `after`.

    With `newest`, the limit keeps the newest ones.
    """
    is_its_correction = and_(CorrectionRow.id == AuditRow.sealed_id, _is_sealing(_CORRECTIONS))
    is_its_activation = and_(ActivationRow.id == AuditRow.sealed_id, _is_sealing(_ACTIVATIONS))
    reason = func.coalesce(CorrectionRow.reason, ActivationRow.reason).label("reason")
    query = (
        select(_TRAIL, UserRow.name, StudyRow.uid, reason)
        .select_from(_TRAIL)
        .outerjoin(UserRow, UserRow.id == AuditRow.user_id)
        .outerjoin(StudyRow, StudyRow.id == AuditRow.study_id)
        .outerjoin(CorrectionRow, is_its_correction)
        .outerjoin(ActivationRow, is_its_activation)
        .where(AuditRow.id > after, *_conditions(only or AuditFilter()))
    )
    if study_id is not None:
        query = query.where(AuditRow.study_id == study_id)
    rows = tx.execute(query.order_by(AuditRow.id.desc() if newest else AuditRow.id).limit(limit))
    return sorted(map(_entry, rows), key=lambda entry: entry.id)


def verify(tx: Transaction) -> Verification:
    """Check the hash chain and every sealed row, a batch at a time."""
    problems = chain(
        _chain_breaks(tx),
        *(_changed_rows(tx, seal) for seal in _CHANGED),
        *(_unrecorded_rows(tx, seal) for seal in _UNRECORDED),
    )
    found = tuple(islice(problems, MAX_PROBLEMS))
    return Verification(tx.execute(select(func.count(AuditRow.id))).scalar_one(), head(tx), found)


def contains_head(tx: Transaction, earlier: AuditHead) -> bool:
    """Return whether the trail holds a head that was noted elsewhere, as in a backup."""
    held = tx.scalar(select(AuditRow.hash).filter_by(id=earlier.id))
    return not earlier.id or held == earlier.hash


def row_digest(values: Sequence[object]) -> str:
    """Return the SHA-256 of a sealed row's values."""
    return sha256(_canonical(tuple(values))).hexdigest()


def _conditions(only: AuditFilter) -> Iterator[ColumnElement[bool]]:
    def stored(day: date, clock: time) -> str:
        return local_moment(day, clock).astimezone(UTC).isoformat(timespec="microseconds")

    if only.reader_ids:
        yield AuditRow.user_id.in_(only.reader_ids)
    if only.first_day:
        yield AuditRow.at >= stored(only.first_day, time.min)
    if only.last_day:
        yield AuditRow.at <= stored(only.last_day, time.max)
    if only.acts:
        yield AuditRow.act.in_([act.value for act in only.acts])


def _entry_hash(previous_hash: str, reader: str, values: Sequence[object]) -> str:
    """Return an entry's hash. It covers the reader's name, which only `users` stores."""
    return sha256(_canonical((previous_hash, reader, *values))).hexdigest()


def _reader(tx: Transaction, account: str, by: User | str | None) -> tuple[int | None, str]:
    """Return the reader's id and name as stored, since verification looks the name up there."""
    if by is None:
        return None, ""
    query = select(UserRow.id, UserRow.name)
    if isinstance(by, User):
        query = query.filter_by(id=by.id)
    else:  # With a password, a user can work under any system account.
        query = query.filter_by(name=by).where(HAS_PASSWORD | (UserRow.account == account))
    row = tx.execute(query.order_by(HAS_PASSWORD.desc())).first()
    return (row.id, row.name) if row else (None, "")


def _sealed_digest(tx: Transaction, event: AuditEvent) -> str:
    """Return the digest of the sealed row as read back, which is what verification sees."""
    if event.sealed_id is None:
        return ""
    seal = _SEALS[event.act]
    return row_digest(
        tx.execute(select(*seal.columns).where(seal.table.c.id == event.sealed_id)).one()
    )


def _storable(name: str) -> str:
    """Replace surrogates, which the operating system's names can hold and no database takes."""
    return name.encode("utf-8", "replace").decode()


def _chain_breaks(tx: Transaction) -> Iterator[str]:
    """Describe missing and changed entries.

    Each entry is checked against the stored hash before it, so one change blames only one entry.
    """
    names = {row.id: row.name for row in tx.execute(select(UserRow.id, UserRow.name))}
    user = _HASHED_COLUMNS.index("user_id")
    last_id, last_hash = 0, ""
    for *values, stored in _in_batches(
        tx, select(*(_TRAIL.c[name] for name in _HASHED_COLUMNS), _TRAIL.c.hash)
    ):
        if values[0] > last_id + 1:
            yield _missing_entries(last_id + 1, values[0] - 1)
        elif _entry_hash(last_hash, names.get(values[user], ""), values) != stored:
            message = tr("Audit entry {} has been changed, or does not belong where it is.")
            yield message.format(values[0])
        last_id, last_hash = values[0], stored
    noted = tx.execute(select(AuditHeadRow.last_id, AuditHeadRow.hash)).first() or (0, "")
    if noted[0] > last_id:
        yield _missing_entries(last_id + 1, noted[0])
    elif tuple(noted) != (last_id, last_hash):
        yield tr("The audit trail does not end where the workspace last noted its end.")


def _changed_rows(tx: Transaction, seal: _Seal) -> Iterator[str]:
    """Describe sealed rows that no longer match their digests."""
    entries = select(_TRAIL.c.id, _TRAIL.c.study_id, _TRAIL.c.digest, *seal.columns)
    entries = entries.select_from(_TRAIL).outerjoin(
        seal.table, seal.table.c.id == _TRAIL.c.sealed_id
    )
    if seal is _ACTIVATIONS:  # Those of earlier releases are not sealed.
        entries = entries.where(_TRAIL.c.sealed_id.is_not(None))
    try:
        for entry_id, study_id, expected, *values in _in_batches(
            tx, entries.where(_is_sealing(seal))
        ):
            if row_digest(values) != expected:
                yield tr(_CHANGED[seal]).format(_study_label(tx, study_id), entry_id)
    except (ValueError, TypeError, LookupError):
        yield tr("The table {} holds a value that cannot be read.").format(seal.table_name)


def _unrecorded_rows(tx: Transaction, seal: _Seal) -> Iterator[str]:
    """Describe rows that were added after the trail began, and have no entry."""
    began = tx.scalar(select(AuditRow.detail).filter_by(id=1, act=AuditAction.BEGAN.value))
    earlier = re.search(rf"\b{seal.table_name}=(\d{{1,9}})\b", began or "")
    if not earlier and seal not in _NEWER_THAN_THE_TRAIL:
        return
    table = seal.table
    later = select(table.c.id).where(table.c.id > (int(earlier[1]) if earlier else 0))
    if seal is _PRELIMINARIES:
        later = later.where(table.c.status == Status.PRELIMINARY)
    lacking = except_(later, select(_TRAIL.c.sealed_id).where(_is_sealing(seal)))
    owners = select(table.c.study_id).where(table.c.id.in_(lacking)).order_by(table.c.id)
    for study_id in tx.scalars(owners.limit(MAX_PROBLEMS)).all():
        yield tr(_UNRECORDED[seal]).format(_study_label(tx, study_id))


def _in_batches(tx: Transaction, query: Select[Any]) -> Iterator[Sequence[Any]]:
    """Run a query whose first column is the entry's id, in that order, a batch at a time."""
    ordered = query.order_by(_TRAIL.c.id).limit(_BATCH)
    rows: Sequence[Sequence[Any]] = tx.connection().execute(ordered).all()
    while rows:
        yield from rows
        rows = tx.connection().execute(ordered.where(_TRAIL.c.id > rows[-1][0])).all()


def _entry(row: Row[Any]) -> AuditEntry:
    try:
        return AuditEntry(
            id=row.id,
            at=datetime.fromisoformat(row.at),
            act=AuditAction(row.act),
            account=row.account,
            station=row.station,
            reader=row.name or "",
            study_id=row.study_id,
            study_uid=row.uid or "",
            detail=row.detail,
            reason=row.reason or "",
            hash=row.hash,
        )
    except (ValueError, TypeError):
        message = tr("Audit entry {} cannot be read; run `hrgr check`.")
        raise HrgrError(message.format(row.id)) from None


def _rows_so_far(tx: Transaction) -> str:
    older = (seal for seal in _SEALS.values() if seal not in _NEWER_THAN_THE_TRAIL)
    tables = dict.fromkeys(seal.table for seal in older)
    return " ".join(f"{each.name}={tx.scalar(select(func.max(each.c.id))) or 0}" for each in tables)


def _missing_entries(first: int, last: int) -> str:
    if first == last:
        return tr("Audit entry {} is missing.").format(first)
    return tr("Audit entries {} to {} are missing.").format(first, last)


def _is_sealing(seal: _Seal) -> ColumnElement[bool]:
    return _TRAIL.c.act.in_([act.value for act, its_seal in _SEALS.items() if its_seal is seal])


def _study_label(tx: Transaction, study_id: int | None) -> str:
    return tx.scalar(select(StudyRow.uid).filter_by(id=study_id)) or f"#{study_id}"
