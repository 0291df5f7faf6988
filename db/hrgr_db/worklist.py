"""Lists of studies, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select

from hrgr_db import conflicts, images, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Status, WorklistEntry
from hrgr_db.tables.reports import SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import ImageRow, StudyRow

_IS_SIGNED = StudyRow.status == Status.SIGNED
_IS_WAITING = StudyRow.status.in_([status for status in Status if status is not Status.SIGNED])


@dataclass(frozen=True)
class WorklistPage:
    entries: tuple[WorklistEntry, ...] = ()
    waiting: int = 0
    signed: int = 0
    """The counts are of all the studies that match, on whatever page."""


def page(tx: Transaction, search: str, offset: int, limit: int) -> WorklistPage:
    """Studies that wait, in order of arrival, then signed ones, newest first."""
    matches = [
        StudyRow.search_text.contains(word, autoescape=True)
        for word in studies.fold(search).replace(",", " ").replace("^", " ").split()
    ]
    waiting, signed = (_count(tx, part, *matches) for part in (_IS_WAITING, _IS_SIGNED))
    # Two queries, because each can follow an index and one ordered by status could not.
    found = select(StudyRow.id).where(*matches)
    first = found.where(_IS_WAITING).order_by(StudyRow.id).offset(offset).limit(limit)
    ids = list(tx.scalars(first))
    rest = found.where(_IS_SIGNED).order_by(StudyRow.id.desc())
    ids += tx.scalars(rest.offset(max(offset - waiting, 0)).limit(limit - len(ids)))
    return WorklistPage(_entries(tx, ids), waiting, signed)


def arrived_after(tx: Transaction, study_id: int, limit: int) -> tuple[WorklistEntry, ...]:
    query = select(StudyRow.id).where(StudyRow.id > study_id).order_by(StudyRow.id).limit(limit)
    return _entries(tx, tx.scalars(query).all())


def next_unread(tx: Transaction, after: int = 0) -> int | None:
    """The first one further down the list, or else the first from its top."""
    unread = select(func.min(StudyRow.id)).where(StudyRow.status == Status.UNREAD)
    further: int | None = tx.scalar(unread.where(StudyRow.id > after))
    return further or tx.scalar(unread.where(StudyRow.id < after))


def change_mark(tx: Transaction) -> tuple[object, ...]:
    """A value that is cheap to ask for, and changes when any program imports, saves or signs."""
    growing = (StudyRow.id, ImageRow.id, SignedReportRow.id, WorkingReportRow.saved_at)
    return tuple(tx.scalar(select(func.max(column))) for column in growing)


def _count(tx: Transaction, *conditions: ColumnElement[bool]) -> int:
    return tx.execute(select(func.count(StudyRow.id)).where(*conditions)).scalar_one()


def _entries(tx: Transaction, ids: Sequence[int]) -> tuple[WorklistEntry, ...]:
    rows = {row.id: row for row in tx.scalars(select(StudyRow).where(StudyRow.id.in_(ids)))}
    in_conflict = conflicts.among(tx, ids)
    images_by_study = images.of_studies(tx, ids)
    entries = []
    for study_id in ids:
        study = studies.from_row(rows[study_id])
        instances = [image.instance for image in images_by_study[study_id]]
        views = tuple(instance.view for instance in instances if instance.path)
        lacks_view = len(views) < len(instances)
        needs_attention = lacks_view or study.has_late_view or study_id in in_conflict
        entries.append(WorklistEntry(study, views, needs_attention))
    return tuple(entries)
