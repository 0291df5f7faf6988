"""Lists of studies, a page at a time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import and_, func, or_, select, true

from hrgr_db import addenda, conflicts, images, leases, studies
from hrgr_db.database import Transaction
from hrgr_db.highest import highest
from hrgr_db.records import RatedFindings, Status, WorklistEntry
from hrgr_db.tables.outside_reports import OutsideReportRow
from hrgr_db.tables.reports import AddendumRow, ReportVersionRow, SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import StudyRow
from hrgr_db.worklist_matches import Matches, newest
from hrgr_db.worklist_query import (
    IS_PRIOR,
    IS_SIGNED,
    IS_WAITING,
    Show,
    WorklistQuery,
    conditions,
    waiting_order,
)


@dataclass(frozen=True)
class WorklistPage:
    entries: tuple[WorklistEntry, ...] = ()
    waiting: int = 0
    signed: int = 0
    """The counts are of all the studies that match, on whatever page."""
    urgent: int = 0
    hidden_urgent: int = 0
    """All the urgent studies that wait, and those of them that do not match."""
    priors: int = 0


def page(
    tx: Transaction, query: WorklistQuery, offset: int, limit: int, matches: Matches | None = None
) -> WorklistPage:
    """Studies that wait, the urgent ones first; then signed ones and priors, each newest first.

    A signed study waits while it has an unsigned addendum.
    `matches` keeps what a search has found, for the next page.
    """
    unsigned = conditions(tx, query, are_signed=False)
    waits = and_(IS_WAITING, *unsigned)
    if amended := _with_unsigned_addendum(tx, query):
        waits = or_(waits, StudyRow.id.in_(amended))
    counts = select(func.count(), func.count().filter(StudyRow.urgent, IS_WAITING))
    waiting, urgent_shown = tx.execute(counts.where(waits)).one()
    ids: list[int] = []
    if offset < waiting:
        in_order = select(StudyRow.id).order_by(*waiting_order(query.order))
        ids += tx.scalars(in_order.where(waits).offset(offset).limit(limit))
    skipped = max(offset - waiting, 0)
    signed, more = (matches or Matches()).signed(tx, query, skipped, limit - len(ids), amended)
    ids += more
    priors, more = newest(tx, and_(IS_PRIOR, *unsigned), max(skipped - signed, 0), limit - len(ids))
    ids += more
    urgent = tx.execute(select(func.count()).where(IS_WAITING, StudyRow.urgent)).scalar_one()
    return WorklistPage(_entries(tx, ids), waiting, signed, urgent, urgent - urgent_shown, priors)


def _with_unsigned_addendum(tx: Transaction, query: WorklistQuery) -> Sequence[int]:
    if query.show not in (Show.ALL, Show.WAITING) or not (ids := addenda.studies_with_unsigned(tx)):
        return ()
    matching = conditions(tx, replace(query, show=Show.ALL), are_signed=True)
    return tx.scalars(select(StudyRow.id).where(StudyRow.id.in_(ids), IS_SIGNED, *matching)).all()


def arrived_after(tx: Transaction, study_id: int, limit: int) -> tuple[WorklistEntry, ...]:
    later = select(StudyRow.id).where(StudyRow.id > study_id, StudyRow.status != Status.REMOVED)
    return _entries(tx, tx.scalars(later.order_by(StudyRow.id).limit(limit)).all())


def first_unread(
    tx: Transaction, query: WorklistQuery, excluding: Collection[int], holder: str = ""
) -> int | None:
    """No filter hides an urgent study from this.

    One that is open in a window is passed over, unless `holder` is that window's token.
    """
    is_wanted = or_(StudyRow.urgent, and_(true(), *conditions(tx, query, are_signed=False)))
    unread = select(StudyRow.id).where(
        StudyRow.status == Status.UNREAD, StudyRow.id.not_in(excluding), is_wanted
    )
    unread = unread.where(StudyRow.id.not_in(leases.held_by_others(holder)))
    return tx.scalar(unread.order_by(*waiting_order(query.order)).limit(1))


def change_mark(tx: Transaction) -> tuple[object, ...]:
    """A value that is cheap to ask for, and changes when any program changes the worklist."""
    ids = (StudyRow.id, SignedReportRow.id, AddendumRow.id, OutsideReportRow.id)
    growing = (*ids, ReportVersionRow.id, WorkingReportRow.saved_at, StudyRow.triaged_at)
    held, amended = leases.current(tx), addenda.studies_with_unsigned(tx)
    return *highest(tx, *growing), images.change_mark(tx), *held.items(), *amended


def _entries(tx: Transaction, ids: Sequence[int]) -> tuple[WorklistEntry, ...]:
    rows = {row.id: row for row in tx.scalars(select(StudyRow).where(StudyRow.id.in_(ids)))}
    in_conflict = conflicts.among(tx, ids)
    images_by_study = images.of_studies(tx, ids)
    working = select(WorkingReportRow.study_id).where(WorkingReportRow.study_id.in_(ids))
    parked = set(tx.scalars(working.filter_by(parked=True)))
    held, amended = leases.current(tx), addenda.studies_with_unsigned(tx)
    entries = []
    for study_id in ids:
        row = rows[study_id]
        study = studies.from_row(row)
        instances = [image.instance for image in images_by_study[study_id]]
        views = tuple(instance.view for instance in instances if instance.path)
        lacks_view = len(views) < len(instances)
        entries.append(
            WorklistEntry(
                study,
                views,
                needs_attention=lacks_view or study.is_flagged or study_id in in_conflict,
                received_at=row.received_at,
                is_parked=study_id in parked,
                is_rated=row.is_rated,
                abnormality=row.abnormality,
                lease=held.get(study_id),
                findings=_rated_findings(row),
                has_unsigned_addendum=study_id in amended and study.status is Status.SIGNED,
            )
        )
    return tuple(entries)


def _rated_findings(row: StudyRow) -> RatedFindings | None:
    if row.abnormality is None or row.rated_findings is None:
        return None
    return RatedFindings(tuple(row.rated_findings["stated"]), tuple(row.rated_findings["open"]))
