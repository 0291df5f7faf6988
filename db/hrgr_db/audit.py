"""The audit trail. An act calls `record` in its own transaction, so both are stored or neither."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Row, and_, func, insert, select, update

from hrgr_core.errors import HrgrError
from hrgr_core.this_computer import account_name, station_name
from hrgr_core.translation import tr
from hrgr_db.audit_chain import CHAINED, CORRECTIONS, SEALS, TRAIL, digest, link
from hrgr_db.audit_records import Act, Deed, Entry, Head
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import User
from hrgr_db.tables.audit import AuditHeadRow, AuditRow, CorrectionRow
from hrgr_db.tables.studies import StudyRow, UserRow

_HEAD = select(AuditHeadRow.last_id, AuditHeadRow.hash)
_CORRECTING = [act.value for act, seal in SEALS.items() if seal is CORRECTIONS]


def record(
    tx: Transaction,
    act: Act,
    by: User | str | None = None,
    *,
    study_id: int | None = None,
    detail: str = "",
    sealed_id: int | None = None,
) -> None:
    record_all(tx, [Deed(act, study_id, detail, sealed_id)], by)


def record_all(tx: Transaction, deeds: Sequence[Deed], by: User | str | None = None) -> None:
    """`by` is a reader of this account, or their name. With neither, the account stands alone."""
    if not deeds:
        return
    connection, last = tx.connection(), head(tx)
    if not last.id:
        deeds = [Deed(Act.BEGAN, detail=_rows_so_far(tx)), *deeds]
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
        last = Head(last.id + 1, link(last.hash, reader, [row[name] for name in CHAINED]))
        rows.append(row | {"hash": last.hash})
    connection.execute(insert(TRAIL), rows)
    new_head = {"last_id": last.id, "hash": last.hash}
    if not connection.execute(update(AuditHeadRow), new_head).rowcount:
        connection.execute(insert(AuditHeadRow), new_head)


def head(tx: Transaction) -> Head:
    """Never behind the entries: a head that was tampered with must not stop anyone signing."""
    newest = select(AuditRow.id, AuditRow.hash).order_by(AuditRow.id.desc()).limit(1)
    found = (tx.connection().execute(query).first() for query in (_HEAD, newest))
    return max((Head(*row) for row in found if row), key=lambda each: each.id, default=Head())


def has(tx: Transaction, deed: Deed) -> bool:
    same = {"study_id": deed.study_id, "act": deed.act.value, "detail": deed.detail}
    return tx.scalar(select(AuditRow.id).filter_by(**same).limit(1)) is not None


def entries(
    tx: Transaction, study_id: int | None = None, after: int = 0, limit: int | None = None
) -> list[Entry]:
    """The oldest first. For the next page, `after` is the last one's id."""
    is_its_correction = and_(CorrectionRow.id == AuditRow.sealed_id, AuditRow.act.in_(_CORRECTING))
    query = (
        select(TRAIL, UserRow.name, StudyRow.uid, CorrectionRow.reason)
        .select_from(TRAIL)
        .outerjoin(UserRow, UserRow.id == AuditRow.user_id)
        .outerjoin(StudyRow, StudyRow.id == AuditRow.study_id)
        .outerjoin(CorrectionRow, is_its_correction)
        .where(AuditRow.id > after)
    )
    if study_id is not None:
        query = query.where(AuditRow.study_id == study_id)
    return [_entry(row) for row in tx.execute(query.order_by(AuditRow.id).limit(limit))]


def _entry(row: Row[Any]) -> Entry:
    try:
        return Entry(
            id=row.id,
            at=datetime.fromisoformat(row.at),
            act=Act(row.act),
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


def _seal(tx: Transaction, deed: Deed) -> str:
    """Of the row as the database gives it back, which is what a check will see."""
    if deed.sealed_id is None:
        return ""
    seal = SEALS[deed.act]
    return digest(tx.execute(select(*seal.columns).where(seal.table.c.id == deed.sealed_id)).one())


def _rows_so_far(tx: Transaction) -> str:
    tables = dict.fromkeys(seal.table for seal in SEALS.values())
    return " ".join(f"{each.name}={tx.scalar(select(func.max(each.c.id))) or 0}" for each in tables)


def _storable(name: str) -> str:
    """A name from the operating system can hold surrogates, which no database takes."""
    return name.encode("utf-8", "replace").decode()
