"""Reports written elsewhere. They are apart from signed reports, so no model is trained on them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import select, update

from hrgr_db.database import Transaction
from hrgr_db.records import Identity
from hrgr_db.tables.reports import OutsideReportRow


@dataclass(frozen=True, kw_only=True)
class OutsideReport:
    """A report that arrived as a DICOM structured report, or an archive's that is not final."""

    study_uid: str
    sop_uid: str
    path: str
    """The path of its file, relative to the workspace. It is empty for an archive's."""
    patient: Identity
    title: str
    text: str
    is_verified: bool
    is_complete: bool
    """It is neither partial nor preliminary."""
    authors: tuple[str, ...]
    written_at: datetime | None
    predecessors: tuple[str, ...]
    """The SOP Instance UIDs of the reports that it replaces."""

    @property
    def is_final(self) -> bool:
        return self.is_verified and self.is_complete


def add(tx: Transaction, report: OutsideReport) -> None:
    """Store an outside report."""
    tx.add(OutsideReportRow(**_columns(report)))


def update_from_file(tx: Transaction, report: OutsideReport) -> None:
    """Store what the same file gives when it is decoded in another character set."""
    tx.execute(update(OutsideReportRow).filter_by(path=report.path).values(**_columns(report)))


def of_study_uids(tx: Transaction, uids: Collection[str]) -> dict[str, list[OutsideReport]]:
    """Return the reports for each study UID in order of arrival, whichever patient they name."""
    query = select(OutsideReportRow).where(OutsideReportRow.study_uid.in_(uids))
    found: dict[str, list[OutsideReport]] = defaultdict(list)
    for row in tx.scalars(query.order_by(OutsideReportRow.id)):
        found[row.study_uid].append(_report(row))
    return found


def paths(tx: Transaction) -> list[str]:
    """Return the path of every outside report's file."""
    query = select(OutsideReportRow.path).where(OutsideReportRow.path != "")
    return list(tx.scalars(query.order_by(OutsideReportRow.id)))


def _columns(report: OutsideReport) -> dict[str, Any]:
    values = dict(vars(report))
    who = values.pop("patient")
    named = ("patient_id", "issuer", "name", "birth_date")
    return values | {name: getattr(who, name) for name in named}


def _report(row: OutsideReportRow) -> OutsideReport:
    return OutsideReport(
        study_uid=row.study_uid,
        sop_uid=row.sop_uid,
        path=row.path,
        patient=Identity(row.patient_id, row.issuer, row.name, row.birth_date),
        title=row.title,
        text=row.text,
        is_verified=row.is_verified,
        is_complete=row.is_complete,
        authors=tuple(row.authors),
        written_at=row.written_at,
        predecessors=tuple(row.predecessors),
    )
