"""What the audit trail hashes. Stored hashes depend on all of this staying as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, cast

import msgspec
from sqlalchemy import Column, Table

from hrgr_db.audit_records import Act
from hrgr_db.tables import Base
from hrgr_db.tables.audit import AuditRow

TRAIL = cast(Table, AuditRow.__table__)
CHAINED = (
    *("id", "at", "act", "account", "station"),
    *("user_id", "study_id", "detail", "sealed_id", "digest"),
)

# Compact UTF-8 JSON with sorted keys, and with moments in UTC as `2026-01-31T08:05:09.123456Z`.
_canonical = msgspec.json.Encoder(order="sorted").encode


@dataclass(frozen=True)
class Seal:
    """The rows of a table whose digests go into the entries of the acts that add them."""

    table_name: str
    column_names: str

    @property
    def table(self) -> Table:
        return Base.metadata.tables[self.table_name]

    @property
    def columns(self) -> list[Column[Any]]:
        return [self.table.c[name] for name in self.column_names.split()]


REPORTS = Seal(
    "signed_reports",
    "study_id indication technique comparison findings impression told_to told_at confirmed "
    "signer_id signer_name signed_at",
)
PRELIMINARIES = Seal("report_versions", "study_id status content author_id author_name written_at")
ADDENDA = Seal("addenda", "study_id text author_id author_name written_at")
CORRECTIONS = Seal("corrections", "study_id act reason author made_at status identity exam report")

SEALS = {
    Act.SIGNED: REPORTS,
    Act.IMPORTED_REPORT: REPORTS,
    Act.MARKED_PRELIMINARY: PRELIMINARIES,
    Act.ADDED_ADDENDUM: ADDENDA,
    Act.REMOVED: CORRECTIONS,
    Act.BROUGHT_BACK: CORRECTIONS,
    Act.MOVED: CORRECTIONS,
}


def digest(values: Sequence[object]) -> str:
    return sha256(_canonical(tuple(values))).hexdigest()


def link(previous_hash: str, reader: str, values: Sequence[object]) -> str:
    """An entry's hash. It covers the reader's name, which only `users` holds."""
    return sha256(_canonical((previous_hash, reader, *values))).hexdigest()
