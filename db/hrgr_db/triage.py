"""What moves a study up the worklist: urgency, and the model's rating."""

from collections.abc import Collection
from dataclasses import asdict

from sqlalchemy import select, update

from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import RatedFindings, Status, Study
from hrgr_db.tables.studies import ImageRow, StudyRow
from hrgr_db.worklist_query import IS_WAITING, UNRATED_RANK, Order, waiting_order


def mark_urgent(tx: Transaction, study_id: int, urgent: bool) -> None:
    tx.execute(update(StudyRow).filter_by(id=study_id).values(urgent=urgent, triaged_at=now()))


def change_status(tx: Transaction, study_ids: Collection[int], old: Status, new: Status) -> None:
    """Between unread and prior. A study whose report was begun meanwhile is left alone."""
    chosen = update(StudyRow).where(StudyRow.id.in_(study_ids)).filter_by(status=old)
    tx.execute(chosen.values(status=new, triaged_at=now()))


def rate(
    tx: Transaction, seen: Study, abnormality: float | None, findings: RatedFindings | None = None
) -> None:
    """Store a rating, which holds only for the views that were seen.

    While a view is missing, it may raise the study but not lower it.
    """
    missing = select(ImageRow.id).filter_by(study_id=seen.id, path=None, rejection=None)
    if tx.scalar(missing.limit(1)):
        abnormality = abnormality if abnormality and abnormality > UNRATED_RANK else None
    study = update(StudyRow).filter_by(id=seen.id, image_revision=seen.image_revision)
    rating = {"abnormality": abnormality, "rated_findings": findings and asdict(findings)}
    tx.execute(study.values(**rating, is_rated=True, triaged_at=now()))


def first_unrated(tx: Transaction, excluding: Collection[int]) -> int | None:
    query = select(StudyRow.id).where(IS_WAITING, ~StudyRow.is_rated, StudyRow.id.not_in(excluding))
    return tx.scalar(query.order_by(*waiting_order(Order.WAITING_TIME)).limit(1))


def outdate_ratings(tx: Transaction) -> None:
    """Of the studies that wait, for another model to rate. Till then the old figures stand."""
    rated = update(StudyRow).where(IS_WAITING, StudyRow.is_rated)
    tx.execute(rated.values(is_rated=False, triaged_at=now()))
