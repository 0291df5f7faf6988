"""The stored labels of signed reports, which spare the pages a pass over the reports' text."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import delete, insert, select

from hrgr_db.database import Transaction
from hrgr_db.records import Status
from hrgr_db.reports import IS_NOT_REOPENED
from hrgr_db.tables.labels import LabelRow
from hrgr_db.tables.reports import AddendumRow, SignedReportRow
from hrgr_db.tables.studies import StudyRow


@dataclass(frozen=True)
class ReportLabels:
    """What a signed report says, once its addenda are applied."""

    language: str
    present: frozenset[str]
    uncertain: frozenset[str]
    source: str


@dataclass(frozen=True)
class SignedText:
    """The parts of a signed report that are labelled."""

    findings: str
    impression: str
    addenda: tuple[str, ...]


def signed_texts(tx: Transaction, study_ids: Collection[int]) -> dict[int, SignedText]:
    """Return the text of those of the studies that are signed and not removed."""
    added = defaultdict(list)
    addenda = select(AddendumRow.study_id, AddendumRow.text).order_by(AddendumRow.id)
    for study_id, text in tx.execute(addenda.where(AddendumRow.study_id.in_(study_ids))):
        added[study_id].append(text)
    query = select(StudyRow.id, SignedReportRow.findings, SignedReportRow.impression)
    query = query.join_from(SignedReportRow, StudyRow, SignedReportRow.study_id == StudyRow.id)
    query = query.where(StudyRow.id.in_(study_ids), StudyRow.status != Status.REMOVED)
    return {
        study_id: SignedText(findings, impression, tuple(added[study_id]))
        for study_id, findings, impression in tx.execute(query.where(IS_NOT_REOPENED))
    }


def of_studies(tx: Transaction, study_ids: Collection[int]) -> dict[int, ReportLabels]:
    """Return the stored labels of those of the studies that have any."""
    columns = (LabelRow.language, LabelRow.present, LabelRow.uncertain, LabelRow.source)
    rows = tx.execute(select(LabelRow.study_id, *columns).where(LabelRow.study_id.in_(study_ids)))
    return {
        study_id: ReportLabels(code, frozenset(present.split()), frozenset(unsure.split()), source)
        for study_id, code, present, unsure, source in rows
    }


def replace(tx: Transaction, changes: Mapping[int, ReportLabels | None]) -> None:
    """Store the labels of some studies. None deletes a study's."""
    tx.execute(delete(LabelRow).where(LabelRow.study_id.in_(changes)))
    rows = [
        {
            "study_id": study_id,
            "language": labels.language,
            "present": " ".join(sorted(labels.present)),
            "uncertain": " ".join(sorted(labels.uncertain)),
            "source": labels.source,
        }
        for study_id, labels in changes.items()
        if labels
    ]
    if rows:
        tx.execute(insert(LabelRow), rows)
