"""The worklist: filtering, ordering and paging studies, and their urgency and model ratings."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, time
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Text, and_, cast, func, or_, select, true, update

from hrgr_core.imaging.views import View
from hrgr_db import cosignatures, critical_results, indexing, leases, reports, search, studies
from hrgr_db.columns import local_moment, now
from hrgr_db.database import Transaction, is_sqlite, max_values
from hrgr_db.leases import Lease
from hrgr_db.records import Status, Study
from hrgr_db.tables.reports import (
    AddendumRow,
    OutsideReportRow,
    ReportVersionRow,
    SignedReportRow,
    WorkingReportRow,
)
from hrgr_db.tables.studies import ImageRow, StudyRow

_IS_SIGNED = StudyRow.status == Status.SIGNED
_IS_PRIOR = StudyRow.status == Status.PRIOR
_IS_WAITING = StudyRow.status.in_([status for status in Status if status.is_waiting])
_Counted = tuple[int, Sequence[int]]
UNRATED_RANK = 1.0
"""The rank of an unrated study. It could show anything, so only a grave finding ranks higher."""


class StatusFilter(StrEnum):
    """Which studies the worklist shows, by status."""

    ALL = "all"
    WAITING = "waiting"
    UNREAD = "unread"
    IN_PROGRESS = "in_progress"
    PARKED = "parked"
    PRELIMINARY = "preliminary"
    TO_COSIGN = "to_cosign"
    SIGNED = "signed"


class WorklistOrder(StrEnum):
    """How waiting studies are sorted, after the urgent ones."""

    WAITING_TIME = "waiting_time"
    ABNORMALITY = "abnormality"


@dataclass(frozen=True)
class WorklistQuery:
    """The search, filters and order of a worklist."""

    search: str = ""
    searches_reports: bool = True
    show: StatusFilter = StatusFilter.ALL
    first_day: date | None = None
    last_day: date | None = None
    """The days are those of the study, or of its arrival if its files give no date."""
    signer_id: int | None = None
    order: WorklistOrder = WorklistOrder.WAITING_TIME

    @property
    def is_narrowed(self) -> bool:
        """Whether any search or filter is set."""
        is_dated = self.first_day or self.last_day
        return bool(
            self.search.strip() or self.show is not StatusFilter.ALL or is_dated or self.signer_id
        )


@dataclass(frozen=True)
class RatedFindings:
    """What the draft that rated a study stated, and what it left open, the gravest first."""

    stated: tuple[str, ...] = ()
    open: tuple[str, ...] = ()


@dataclass(frozen=True)
class WorklistEntry:
    """A row of the worklist."""

    study: Study
    views: tuple[View, ...]
    needs_attention: bool
    """It has a conflict or a missing view, or its study is flagged."""
    received_at: datetime
    is_parked: bool
    is_rated: bool
    """The model has looked at the study's present views."""
    abnormality: float | None
    """Its rank by severity. None until rated, or if the model declined or lacked a view."""
    lease: Lease | None = None
    findings: RatedFindings | None = None
    """None without a rank, and for a rating by an earlier release, which is a probability."""
    has_unsigned_addendum: bool = False
    awaits_cosigning: bool = False
    """A resident's report or addendum waits for an attending."""
    critical: tuple[str, ...] = ()
    """The subjects of its critical results that are still open."""


@dataclass(frozen=True)
class WorklistPage:
    """A page of the worklist. The counts are of all matching studies, on any page."""

    entries: tuple[WorklistEntry, ...] = ()
    waiting: int = 0
    signed: int = 0
    urgent: int = 0
    """How many urgent studies are waiting, whether or not they match."""
    hidden_urgent: int = 0
    """How many of those the search and filters hide."""
    priors: int = 0


class SearchCache:
    """The signed studies that a search found, kept so that its next page is cheap.

    It is for one thread only.
    """

    def __init__(self) -> None:
        self._cached_for: object = None
        self._ids: list[int] = []

    def signed(
        self,
        tx: Transaction,
        query: WorklistQuery,
        offset: int,
        limit: int,
        excluded: Sequence[int] = (),
    ) -> _Counted:
        """Return the number of signed studies that match, and the ids of one page of them."""
        if not query.search.strip():
            self._cached_for, self._ids = None, []
            return _newest(tx, _signed(tx, query, excluded), offset, limit)
        if (key := (query, excluded, _search_change_token(tx))) != self._cached_for:
            self._ids, self._cached_for = _every_id(tx, _signed(tx, query, excluded)), key
        return len(self._ids), self._ids[offset : offset + limit]


def page(
    tx: Transaction,
    query: WorklistQuery,
    offset: int,
    limit: int,
    matches: SearchCache | None = None,
) -> WorklistPage:
    """Return a page: waiting studies, urgent first; then signed ones; then priors.

    Signed studies and priors are each newest first. A signed study counts as waiting while it has
    an unsigned addendum. `matches` keeps what a search has found, for the next page.
    """
    unsigned = _conditions(tx, query, are_signed=False)
    waits = and_(_IS_WAITING, *unsigned)
    if amended := _with_unsigned_addendum(tx, query):
        waits = or_(waits, StudyRow.id.in_(amended))
    counts = select(func.count(), func.count().filter(StudyRow.urgent, _IS_WAITING))
    waiting, urgent_shown = tx.execute(counts.where(waits)).one()
    ids: list[int] = []
    if offset < waiting:
        in_order = select(StudyRow.id).order_by(*_waiting_order(query.order))
        ids += tx.scalars(in_order.where(waits).offset(offset).limit(limit))
    skipped = max(offset - waiting, 0)
    signed, more = (matches or SearchCache()).signed(tx, query, skipped, limit - len(ids), amended)
    ids += more
    priors, more = _newest(
        tx, and_(_IS_PRIOR, *unsigned), max(skipped - signed, 0), limit - len(ids)
    )
    ids += more
    urgent = tx.execute(select(func.count()).where(_IS_WAITING, StudyRow.urgent)).scalar_one()
    return WorklistPage(_entries(tx, ids), waiting, signed, urgent, urgent - urgent_shown, priors)


def arrived_after(tx: Transaction, study_id: int, limit: int) -> tuple[WorklistEntry, ...]:
    """Return the entries of the studies that arrived after this one."""
    later = select(StudyRow.id).where(StudyRow.id > study_id, StudyRow.status != Status.REMOVED)
    return _entries(tx, tx.scalars(later.order_by(StudyRow.id).limit(limit)).all())


def first_unread(
    tx: Transaction,
    query: WorklistQuery,
    excluding: Collection[int],
    holder: str = "",
    *,
    can_cosign: bool = False,
) -> int | None:
    """Return the id of the next unread study. No filter hides an urgent one from this.

    A study that is open in a window is skipped, unless `holder` is that window's token. For a
    reader who `can_cosign`, a resident's preliminary report counts as unread.
    """
    is_wanted = or_(StudyRow.urgent, and_(true(), *_conditions(tx, query, are_signed=False)))
    is_unread = StudyRow.status == Status.UNREAD
    if can_cosign:
        is_unread = StudyRow.status.in_((Status.UNREAD, Status.PRELIMINARY)) & or_(
            is_unread, StudyRow.id.in_(cosignatures.waiting_reports())
        )
    unread = select(StudyRow.id).where(is_unread, StudyRow.id.not_in(excluding), is_wanted)
    unread = unread.where(StudyRow.id.not_in(leases.leased_by_others(holder)))
    return tx.scalar(unread.order_by(*_waiting_order(query.order)).limit(1))


def change_token(tx: Transaction) -> tuple[object, ...]:
    """Return a cheap value that changes whenever any program changes the worklist."""
    ids = (StudyRow.id, SignedReportRow.id, AddendumRow.id, OutsideReportRow.id)
    growing = (*ids, ReportVersionRow.id, WorkingReportRow.saved_at, StudyRow.triaged_at)
    held, amended = leases.current(tx), reports.ids_with_working_addendum(tx)
    return *max_values(tx, *growing), studies.images_change_token(tx), *held.items(), *amended


def mark_urgent(tx: Transaction, study_id: int, urgent: bool) -> None:
    """Set or clear a study's urgency."""
    tx.execute(update(StudyRow).filter_by(id=study_id).values(urgent=urgent, triaged_at=now()))


def change_status(tx: Transaction, study_ids: Collection[int], old: Status, new: Status) -> None:
    """Switch studies between unread and prior, except any whose report has been begun."""
    chosen = update(StudyRow).where(StudyRow.id.in_(study_ids)).filter_by(status=old)
    tx.execute(chosen.values(status=new, triaged_at=now()))


def store_rating(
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
    """Return the id of the waiting study that the model should rate next."""
    query = select(StudyRow.id).where(
        _IS_WAITING, ~StudyRow.is_rated, StudyRow.id.not_in(excluding)
    )
    return tx.scalar(query.order_by(*_waiting_order(WorklistOrder.WAITING_TIME)).limit(1))


def invalidate_ratings(tx: Transaction) -> None:
    """Have every waiting study rated again. The old ratings stand until then."""
    rated = update(StudyRow).where(_IS_WAITING, StudyRow.is_rated)
    tx.execute(rated.values(is_rated=False, triaged_at=now()))


def _conditions(
    tx: Transaction, query: WorklistQuery, *, are_signed: bool | None = None
) -> list[ColumnElement[bool]]:
    """Return the query's conditions. `are_signed` says what is known of the studies."""
    in_reports = query.searches_reports
    found = search.search_conditions(tx, query.search, in_reports=in_reports, are_signed=are_signed)
    if query.show is not StatusFilter.ALL:
        found.append(_has_status(query.show))
    if query.first_day or query.last_day:
        found.append(_is_between(query.first_day, query.last_day))
    if query.signer_id:
        signed = select(SignedReportRow.study_id).filter_by(signer_id=query.signer_id)
        found.append(StudyRow.id.in_(signed.where(reports.IS_NOT_REOPENED)))
    return found


def _waiting_order(order: WorklistOrder) -> list[ColumnElement[Any]]:
    rank = func.coalesce(StudyRow.abnormality, UNRATED_RANK)
    rating = [rank.desc()] if order is WorklistOrder.ABNORMALITY else []
    return [StudyRow.urgent.desc(), *rating, StudyRow.id.asc()]


def _has_status(show: StatusFilter) -> ColumnElement[bool]:
    if show is StatusFilter.WAITING:
        return _IS_WAITING
    if show is StatusFilter.PARKED:
        return StudyRow.id.in_(select(WorkingReportRow.study_id).filter_by(parked=True))
    if show is StatusFilter.TO_COSIGN:
        return (StudyRow.status == Status.PRELIMINARY) & StudyRow.id.in_(
            cosignatures.waiting_reports()
        )
    return StudyRow.status == Status(show.value)


def _is_between(first: date | None, last: date | None) -> ColumnElement[bool]:
    performed: list[ColumnElement[bool]] = []
    received: list[ColumnElement[bool]] = [StudyRow.performed_on.is_(None)]
    if first:
        performed.append(StudyRow.performed_on >= first)
        received.append(StudyRow.received_at >= local_moment(first, time.min))
    if last:
        performed.append(StudyRow.performed_on <= last)
        received.append(StudyRow.received_at <= local_moment(last, time.max))
    return or_(and_(*performed), and_(*received))


def _newest(tx: Transaction, matching: ColumnElement[bool], offset: int, limit: int) -> _Counted:
    """Return the number of studies that match, and the ids of one page, the newest first."""
    total = tx.execute(select(func.count()).where(matching)).scalar_one()
    if (wanted := min(limit, total - offset)) <= 0:
        return total, ()
    in_order = select(StudyRow.id).where(matching).order_by(StudyRow.id.desc())
    return total, tx.scalars(in_order.offset(offset).limit(wanted)).all()


def _every_id(tx: Transaction, matching: ColumnElement[bool]) -> list[int]:
    """Return all matching ids, fetched as one string since as many rows would be slow."""
    as_text = StudyRow.id if is_sqlite(tx) else cast(StudyRow.id, Text)
    joined = tx.scalar(select(func.aggregate_strings(as_text, ",")).where(matching))
    return sorted(json.loads(f"[{joined or ''}]"), reverse=True)


def _search_change_token(tx: Transaction) -> tuple[object, ...]:
    """Return a value that changes whenever a search's results could.

    Whatever renames, moves or removes a study sets its `triaged_at`.
    """
    growing = (SignedReportRow.id, AddendumRow.id, StudyRow.triaged_at)
    return *max_values(tx, *growing), indexing.position(tx, search.INDEX)


def _signed(tx: Transaction, query: WorklistQuery, excluded: Sequence[int]) -> ColumnElement[bool]:
    others = [StudyRow.id.not_in(excluded)] if excluded else []
    return and_(_IS_SIGNED, *others, *_conditions(tx, query, are_signed=True))


def _with_unsigned_addendum(tx: Transaction, query: WorklistQuery) -> Sequence[int]:
    ids: Collection[int] = ()
    if query.show is StatusFilter.TO_COSIGN:
        ids = cosignatures.waiting_ids(tx)
    elif query.show in (StatusFilter.ALL, StatusFilter.WAITING):
        ids = reports.ids_with_working_addendum(tx)
    if not ids:
        return ()
    matching = _conditions(tx, replace(query, show=StatusFilter.ALL), are_signed=True)
    return tx.scalars(select(StudyRow.id).where(StudyRow.id.in_(ids), _IS_SIGNED, *matching)).all()


def _entries(tx: Transaction, ids: Sequence[int]) -> tuple[WorklistEntry, ...]:
    rows = {row.id: row for row in tx.scalars(select(StudyRow).where(StudyRow.id.in_(ids)))}
    in_conflict = studies.ids_in_conflict(tx, ids)
    images_by_study = studies.images_by_study(tx, ids)
    working = select(WorkingReportRow.study_id).where(WorkingReportRow.study_id.in_(ids))
    parked = set(tx.scalars(working.filter_by(parked=True)))
    held, amended = leases.current(tx), reports.ids_with_working_addendum(tx)
    to_cosign, critical = cosignatures.waiting_ids(tx), critical_results.open_results(tx, set(ids))
    entries = []
    for study_id in ids:
        row = rows[study_id]
        study = studies.study_from_row(row)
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
                awaits_cosigning=study_id in to_cosign,
                critical=tuple(each.subject for each in critical.get(study_id, ())),
            )
        )
    return tuple(entries)


def _rated_findings(row: StudyRow) -> RatedFindings | None:
    if row.abnormality is None or row.rated_findings is None:
        return None
    return RatedFindings(tuple(row.rated_findings["stated"]), tuple(row.rated_findings["open"]))
