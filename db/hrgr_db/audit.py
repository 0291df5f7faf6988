"""The audit trail as storage takes and returns it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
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
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Status, User
from hrgr_db.tables import AuditHeadRow, AuditRow, Base, CorrectionRow, StudyRow, UserRow


# MERGED audit_records: The audit trail as storage takes and returns it.
class AuditAction(StrEnum):
    BEGAN = "began"
    """The first entry. It says which reports were there before the trail."""
    IMPORTED = "imported"
    IMPORTED_REPORT = "imported_report"
    VIEWED = "viewed"
    TOOK_OVER = "took_over"
    ACKNOWLEDGED = "acknowledged"
    """One problem that the checks raised and the reader passed. What they signed comes next."""
    MARKED_PRELIMINARY = "marked_preliminary"
    SIGNED = "signed"
    ADDED_ADDENDUM = "added_addendum"
    EXPORTED = "exported"
    PRINTED = "printed"
    COPIED = "copied"
    SENT = "sent"
    REMOVED = "removed"
    BROUGHT_BACK = "brought_back"
    MOVED = "moved"
    REJECTED = "rejected"
    """A rejection note set an image aside."""
    ALLOWED_UNCHECKED = "allowed_unchecked"
    """Reports may go although this PACS has not said whose study it is."""
    CURATED = "curated"
    EXPORTED_TEMPLATES = "exported_templates"
    ACTIVATED = "activated"
    ROLLED_BACK = "rolled_back"
    IMPORTED_MODEL = "imported_model"
    EXPORTED_MODEL = "exported_model"
    RESTORED = "restored"
    MOVED_TO_SERVER = "moved_to_server"


@dataclass(frozen=True)
class AuditEvent:
    """What is to be entered."""

    act: AuditAction
    study_id: int | None = None
    detail: str = ""
    """Never a person's name or identifier, a path, or the words of a report."""
    sealed_id: int | None = None
    """The row that the act added, for an act in `audit_chain.SEALS`."""


@dataclass(frozen=True)
class AuditEntry:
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
    """For removing, moving and bringing back. It is kept beside the trail, not in it."""
    hash: str

    @property
    def who(self) -> str:
        return f"{self.reader} ({self.account})" if self.reader else self.account

    @property
    def facts(self) -> dict[str, str]:
        """The detail's words, each `name` or `name=value`. A peer's name is last, after `to=`."""
        words, _, peer = self.detail.partition(" to=")
        pairs = (word.partition("=") for word in words.split())
        return {name: value for name, _, value in pairs} | ({"to": peer} if peer else {})


@dataclass(frozen=True)
class AuditHead:
    """The newest entry, which vouches for all before it."""

    id: int = 0
    hash: str = ""

    def __str__(self) -> str:
        return f"{self.id}:{self.hash}"


# MERGED audit_chain: What the audit trail hashes. Stored hashes depend on all of this staying as it is.
_TRAIL = cast(Table, AuditRow.__table__)
_HASHED_COLUMNS = (
    *("id", "at", "act", "account", "station"),
    *("user_id", "study_id", "detail", "sealed_id", "digest"),
)

# Compact UTF-8 JSON with sorted keys, and with moments in UTC as `2026-01-31T08:05:09.123456Z`.
_canonical = msgspec.json.Encoder(order="sorted").encode


@dataclass(frozen=True)
class _Seal:
    """The rows of a table whose digests go into the entries of the acts that add them."""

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
_ADDENDA = _Seal("addenda", "study_id text author_id author_name written_at")
_CORRECTIONS = _Seal(
    "corrections", "study_id act reason author made_at status identity exam report"
)

_SEALS = {
    AuditAction.SIGNED: _REPORTS,
    AuditAction.IMPORTED_REPORT: _REPORTS,
    AuditAction.MARKED_PRELIMINARY: _PRELIMINARIES,
    AuditAction.ADDED_ADDENDUM: _ADDENDA,
    AuditAction.REMOVED: _CORRECTIONS,
    AuditAction.BROUGHT_BACK: _CORRECTIONS,
    AuditAction.MOVED: _CORRECTIONS,
}


def row_digest(values: Sequence[object]) -> str:
    return sha256(_canonical(tuple(values))).hexdigest()


def _entry_hash(previous_hash: str, reader: str, values: Sequence[object]) -> str:
    """An entry's hash. It covers the reader's name, which only `users` holds."""
    return sha256(_canonical((previous_hash, reader, *values))).hexdigest()


# MERGED audit: The audit trail. An act calls `record` in its own transaction, so both are stored or neither.
_HEAD = select(AuditHeadRow.last_id, AuditHeadRow.hash)
_CORRECTING = [act.value for act, seal in _SEALS.items() if seal is _CORRECTIONS]


def record(
    tx: Transaction,
    act: AuditAction,
    by: User | str | None = None,
    *,
    study_id: int | None = None,
    detail: str = "",
    sealed_id: int | None = None,
) -> None:
    record_all(tx, [AuditEvent(act, study_id, detail, sealed_id)], by)


def record_all(tx: Transaction, deeds: Sequence[AuditEvent], by: User | str | None = None) -> None:
    """`by` is a reader of this account, or their name. With neither, the account stands alone."""
    if not deeds:
        return
    connection, last = tx.connection(), head(tx)
    if not last.id:
        deeds = [AuditEvent(AuditAction.BEGAN, detail=_rows_so_far(tx)), *deeds]
    account = _storable(by.account if isinstance(by, User) else account_name())
    user_id, reader = _reader(tx, account, by)
    common = {
        "at": now().isoformat(timespec="microseconds"),
        "account": account,
        "station": _storable(station_name()),
        "user_id": user_id,
    }
    rows = []
    for deed in deeds:
        row = {**common, **vars(deed), "id": last.id + 1, "digest": _seal(tx, deed)}
        row |= {"act": deed.act.value, "detail": _storable(deed.detail)}
        last = AuditHead(
            last.id + 1, _entry_hash(last.hash, reader, [row[name] for name in _HASHED_COLUMNS])
        )
        rows.append(row | {"hash": last.hash})
    connection.execute(insert(_TRAIL), rows)
    new_head = {"last_id": last.id, "hash": last.hash}
    if not connection.execute(update(AuditHeadRow), new_head).rowcount:
        connection.execute(insert(AuditHeadRow), new_head)


def head(tx: Transaction) -> AuditHead:
    """Never behind the entries: a head that was tampered with must not stop anyone signing."""
    newest = select(AuditRow.id, AuditRow.hash).order_by(AuditRow.id.desc()).limit(1)
    found = (tx.connection().execute(query).first() for query in (_HEAD, newest))
    return max(
        (AuditHead(*row) for row in found if row), key=lambda each: each.id, default=AuditHead()
    )


def has_event(tx: Transaction, deed: AuditEvent) -> bool:
    same = {"study_id": deed.study_id, "act": deed.act.value, "detail": deed.detail}
    return tx.scalar(select(AuditRow.id).filter_by(**same).limit(1)) is not None


def list_entries(
    tx: Transaction, study_id: int | None = None, after: int = 0, limit: int | None = None
) -> list[AuditEntry]:
    """The oldest first. For the next page, `after` is the last one's id."""
    is_its_correction = and_(CorrectionRow.id == AuditRow.sealed_id, AuditRow.act.in_(_CORRECTING))
    query = (
        select(_TRAIL, UserRow.name, StudyRow.uid, CorrectionRow.reason)
        .select_from(_TRAIL)
        .outerjoin(UserRow, UserRow.id == AuditRow.user_id)
        .outerjoin(StudyRow, StudyRow.id == AuditRow.study_id)
        .outerjoin(CorrectionRow, is_its_correction)
        .where(AuditRow.id > after)
    )
    if study_id is not None:
        query = query.where(AuditRow.study_id == study_id)
    return [_entry(row) for row in tx.execute(query.order_by(AuditRow.id).limit(limit))]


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


def _reader(tx: Transaction, account: str, by: User | str | None) -> tuple[int | None, str]:
    """As `users` has them, since that is where a check will look for the name."""
    if by is None:
        return None, ""
    wanted = {"id": by.id} if isinstance(by, User) else {"account": account, "name": by}
    row = tx.execute(select(UserRow.id, UserRow.name).filter_by(**wanted)).first()
    return (row.id, row.name) if row else (None, "")


def _seal(tx: Transaction, deed: AuditEvent) -> str:
    """Of the row as the database gives it back, which is what a check will see."""
    if deed.sealed_id is None:
        return ""
    seal = _SEALS[deed.act]
    return row_digest(
        tx.execute(select(*seal.columns).where(seal.table.c.id == deed.sealed_id)).one()
    )


def _rows_so_far(tx: Transaction) -> str:
    tables = dict.fromkeys(seal.table for seal in _SEALS.values())
    return " ".join(f"{each.name}={tx.scalar(select(func.max(each.c.id))) or 0}" for each in tables)


def _storable(name: str) -> str:
    """A name from the operating system can hold surrogates, which no database takes."""
    return name.encode("utf-8", "replace").decode()


# MERGED audit_check: Verifying the audit trail, and the signed text that it vouches for, a batch at a time.
MAX_PROBLEMS = 50
_BATCH = 5000

_CHANGED = {
    _REPORTS: mark("The signed report of study {} has been changed or deleted (audit entry {})."),
    _PRELIMINARIES: mark(
        "A preliminary report of study {} has been changed or deleted (audit entry {})."
    ),
    _ADDENDA: mark("An addendum of study {} has been changed or deleted (audit entry {})."),
    _CORRECTIONS: mark(
        "The record of moving or removing study {} has been changed or deleted (audit entry {})."
    ),
}
_UNRECORDED = {
    _REPORTS: mark("The signed report of study {} is not in the audit trail."),
    _PRELIMINARIES: mark("A preliminary report of study {} is not in the audit trail."),
    _ADDENDA: mark("An addendum of study {} is not in the audit trail."),
    _CORRECTIONS: mark("The moving or removing of study {} is not in the audit trail."),
}


@dataclass(frozen=True)
class Verification:
    entries: int
    head: AuditHead
    problems: tuple[str, ...]
    """Whole sentences, which name no patient. The search stops at `MAX_PROBLEMS`."""


def verify(tx: Transaction) -> Verification:
    problems = chain(
        _breaks(tx),
        *(_changed(tx, seal) for seal in _CHANGED),
        *(_unrecorded(tx, seal) for seal in _UNRECORDED),
    )
    found = tuple(islice(problems, MAX_PROBLEMS))
    return Verification(tx.execute(select(func.count(AuditRow.id))).scalar_one(), head(tx), found)


def contains_head(tx: Transaction, earlier: AuditHead) -> bool:
    """Whether the trail holds a head that was noted elsewhere, and so all that led up to it."""
    held = tx.scalar(select(AuditRow.hash).filter_by(id=earlier.id))
    return not earlier.id or held == earlier.hash


def _breaks(tx: Transaction) -> Iterator[str]:
    """Each entry is compared with the stored hash before it, so that one change names one entry."""
    names = {row.id: row.name for row in tx.execute(select(UserRow.id, UserRow.name))}
    user = _HASHED_COLUMNS.index("user_id")
    last_id, last_hash = 0, ""
    for *values, stored in _rows(
        tx, select(*(_TRAIL.c[name] for name in _HASHED_COLUMNS), _TRAIL.c.hash)
    ):
        if values[0] > last_id + 1:
            yield _missing(last_id + 1, values[0] - 1)
        elif _entry_hash(last_hash, names.get(values[user], ""), values) != stored:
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


def _changed(tx: Transaction, seal: _Seal) -> Iterator[str]:
    entries = select(_TRAIL.c.id, _TRAIL.c.study_id, _TRAIL.c.digest, *seal.columns)
    entries = entries.select_from(_TRAIL).outerjoin(
        seal.table, seal.table.c.id == _TRAIL.c.sealed_id
    )
    try:
        for entry_id, study_id, expected, *values in _rows(tx, entries.where(_seals(seal))):
            if row_digest(values) != expected:
                yield tr(_CHANGED[seal]).format(_label(tx, study_id), entry_id)
    except (ValueError, TypeError, LookupError):
        yield tr("The table {} holds a value that cannot be read.").format(seal.table_name)


def _unrecorded(tx: Transaction, seal: _Seal) -> Iterator[str]:
    """Rows that came after the trail's first entry, and have none."""
    began = tx.scalar(select(AuditRow.detail).filter_by(id=1, act=AuditAction.BEGAN.value))
    if not (earlier := re.search(rf"\b{seal.table_name}=(\d{{1,9}})\b", began or "")):
        return
    table = seal.table
    later = select(table.c.id).where(table.c.id > int(earlier[1]))
    if seal is _PRELIMINARIES:
        later = later.where(table.c.status == Status.PRELIMINARY)
    lacking = except_(later, select(_TRAIL.c.sealed_id).where(_seals(seal)))
    owners = select(table.c.study_id).where(table.c.id.in_(lacking)).order_by(table.c.id)
    for study_id in tx.scalars(owners.limit(MAX_PROBLEMS)).all():
        yield tr(_UNRECORDED[seal]).format(_label(tx, study_id))


def _seals(seal: _Seal) -> ColumnElement[bool]:
    return _TRAIL.c.act.in_([act.value for act, its_seal in _SEALS.items() if its_seal is seal])


def _label(tx: Transaction, study_id: int | None) -> str:
    return tx.scalar(select(StudyRow.uid).filter_by(id=study_id)) or f"#{study_id}"


def _rows(tx: Transaction, query: Select[Any]) -> Iterator[Sequence[Any]]:
    """Of a query whose first column is the entry's id, in that order."""
    ordered = query.order_by(_TRAIL.c.id).limit(_BATCH)
    rows: Sequence[Sequence[Any]] = tx.connection().execute(ordered).all()
    while rows:
        yield from rows
        rows = tx.connection().execute(ordered.where(_TRAIL.c.id > rows[-1][0])).all()
