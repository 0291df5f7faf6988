"""Which studies a worklist shows and in what order, and that as SQL."""

from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, and_, func, or_, select

from hrgr_db import search
from hrgr_db.database import Transaction
from hrgr_db.records import Status
from hrgr_db.tables.reports import SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import StudyRow

IS_SIGNED = StudyRow.status == Status.SIGNED
IS_PRIOR = StudyRow.status == Status.PRIOR
IS_WAITING = StudyRow.status.in_([status for status in Status if status.is_waiting])
UNRATED_RANK = 1.0
"""A study without a rating could be anything, so only a grave finding ranks above it."""


class Show(StrEnum):
    ALL = "all"
    WAITING = "waiting"
    UNREAD = "unread"
    IN_PROGRESS = "in_progress"
    PARKED = "parked"
    PRELIMINARY = "preliminary"
    SIGNED = "signed"


class Order(StrEnum):
    WAITING_TIME = "waiting_time"
    ABNORMALITY = "abnormality"


@dataclass(frozen=True)
class WorklistQuery:
    search: str = ""
    searches_reports: bool = True
    show: Show = Show.ALL
    first_day: date | None = None
    last_day: date | None = None
    """Of the study, or of its arrival where its files give no date."""
    signer_id: int | None = None
    order: Order = Order.WAITING_TIME

    @property
    def is_narrowed(self) -> bool:
        is_dated = self.first_day or self.last_day
        return bool(self.search.strip() or self.show is not Show.ALL or is_dated or self.signer_id)


def conditions(
    tx: Transaction, query: WorklistQuery, *, are_signed: bool | None = None
) -> list[ColumnElement[bool]]:
    """`are_signed` says what is known of the studies that they will be put to."""
    in_reports = query.searches_reports
    found = search.conditions(tx, query.search, in_reports=in_reports, are_signed=are_signed)
    if query.show is not Show.ALL:
        found.append(_has_status(query.show))
    if query.first_day or query.last_day:
        found.append(_is_between(query.first_day, query.last_day))
    if query.signer_id:
        signed = select(SignedReportRow.study_id).filter_by(signer_id=query.signer_id)
        found.append(StudyRow.id.in_(signed))
    return found


def waiting_order(order: Order) -> list[ColumnElement[Any]]:
    rank = func.coalesce(StudyRow.abnormality, UNRATED_RANK)
    rating = [rank.desc()] if order is Order.ABNORMALITY else []
    return [StudyRow.urgent.desc(), *rating, StudyRow.id.asc()]


def _has_status(show: Show) -> ColumnElement[bool]:
    if show is Show.WAITING:
        return IS_WAITING
    if show is Show.PARKED:
        return StudyRow.id.in_(select(WorkingReportRow.study_id).filter_by(parked=True))
    return StudyRow.status == Status(show.value)


def _moment(day: date, clock: time) -> datetime:
    """In local time, which Windows cannot convert before 1970, nor any system in year 9999."""
    return datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), clock).astimezone()


def _is_between(first: date | None, last: date | None) -> ColumnElement[bool]:
    performed: list[ColumnElement[bool]] = []
    received: list[ColumnElement[bool]] = [StudyRow.performed_on.is_(None)]
    if first:
        performed.append(StudyRow.performed_on >= first)
        received.append(StudyRow.received_at >= _moment(first, time.min))
    if last:
        performed.append(StudyRow.performed_on <= last)
        received.append(StudyRow.received_at <= _moment(last, time.max))
    return or_(and_(*performed), and_(*received))
