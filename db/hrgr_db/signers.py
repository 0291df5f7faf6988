"""Signed reports by the name under which they were signed, here or elsewhere."""

from collections.abc import Collection

from sqlalchemy import bindparam, exists, func, select

from hrgr_core.reports.provenance import SourcedText
from hrgr_db.database import Transaction
from hrgr_db.records import Status
from hrgr_db.reports import IS_NOT_REOPENED, report_from_row
from hrgr_db.tables.models import ExclusionRow
from hrgr_db.tables.reports import SignedReportRow
from hrgr_db.tables.studies import StudyRow

# These are built once, since every opening runs them. The first steps through the index name by
# name, so the number of reports makes no difference.
_SIGNER = SignedReportRow.signer_name
_FOUND = select(func.min(_SIGNER).label("name")).cte(recursive=True)
_FOLLOWING = select(func.min(_SIGNER)).where(_FOUND.c.name < _SIGNER).scalar_subquery()
_NAMES = select(_FOUND.union_all(select(_FOLLOWING).where(_FOUND.c.name.is_not(None))).c.name)
_LATEST = (
    select(SignedReportRow, StudyRow.patient_id)
    .join(StudyRow, StudyRow.id == SignedReportRow.study_id)
    .where(bindparam("signer") == _SIGNER, IS_NOT_REOPENED, StudyRow.status != Status.REMOVED)
    .where(~exists().where(ExclusionRow.study_id == StudyRow.id))
    .order_by(SignedReportRow.signed_at.desc(), SignedReportRow.id.desc())
    .limit(bindparam("limit"))
)


def names(tx: Transaction) -> list[str]:
    """Return every signer's name, in order."""
    return list(filter(None, tx.scalars(_NAMES)))


def latest_findings(
    tx: Transaction, signers: Collection[str], limit: int
) -> list[tuple[int, SourcedText]]:
    """Return the patient's row id and the findings of the signers' latest reports, oldest first.

    Studies that are removed, or excluded from training, are left out.
    """
    rows = [
        row for name in signers for row in tx.execute(_LATEST, {"signer": name, "limit": limit})
    ]
    rows.sort(key=lambda row: (row[0].signed_at, row[0].id))
    return [(patient, report_from_row(row).findings) for row, patient in rows[-limit:]]
