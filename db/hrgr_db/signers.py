"""Signed reports by the name under which they were signed, here or elsewhere."""

from collections.abc import Collection

from sqlalchemy import exists, func, select

from hrgr_core.reports.provenance import SourcedText
from hrgr_db.database import Transaction
from hrgr_db.records import Status
from hrgr_db.reports import IS_NOT_REOPENED, report_from_row
from hrgr_db.tables.models import ExclusionRow
from hrgr_db.tables.reports import SignedReportRow
from hrgr_db.tables.studies import StudyRow


def names(tx: Transaction) -> list[str]:
    """Return every signer's name, in order.

    The query steps through the index name by name, so the number of reports makes no difference.
    """
    signer = SignedReportRow.signer_name
    found = select(func.min(signer).label("name")).cte(recursive=True)
    following = select(func.min(signer)).where(signer > found.c.name).scalar_subquery()
    found = found.union_all(select(following).where(found.c.name.is_not(None)))
    return list(filter(None, tx.scalars(select(found.c.name))))


def latest_findings(
    tx: Transaction, signers: Collection[str], limit: int
) -> list[tuple[int, SourcedText]]:
    """Return the patient's row id and the findings of the signers' latest reports, oldest first.

    Studies that are removed, or excluded from training, are left out.
    """
    is_excluded = exists().where(ExclusionRow.study_id == StudyRow.id)
    query = select(SignedReportRow, StudyRow.patient_id)
    query = query.join(StudyRow, StudyRow.id == SignedReportRow.study_id)
    query = query.where(IS_NOT_REOPENED, StudyRow.status != Status.REMOVED, ~is_excluded)
    query = query.order_by(SignedReportRow.signed_at.desc(), SignedReportRow.id.desc()).limit(limit)
    rows = [
        row
        for name in signers
        for row in tx.execute(query.where(SignedReportRow.signer_name == name))
    ]
    rows.sort(key=lambda row: (row[0].signed_at, row[0].id))
    return [(patient, report_from_row(row).findings) for row, patient in rows[-limit:]]
