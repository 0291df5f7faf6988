"""Searching by patient, and by the text of reports and addenda.

Signed text is in a full-text index. Signed reports and addenda are only ever added, so the index
follows them by their ids.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, and_, delete, func, or_, select

from hrgr_db import search_index
from hrgr_db.database import Transaction, is_sqlite
from hrgr_db.highest import last_id
from hrgr_db.search_terms import terms_in, words_in
from hrgr_db.tables.reports import AddendumRow, SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import SearchProgressRow, StudyRow

_SOURCES = (SignedReportRow, AddendumRow)
_BATCH = 500


@dataclass(frozen=True)
class Batch:
    """The next texts for the index."""

    follows: dict[str, int]
    reaches: dict[str, int]
    """The last id in each source, before it and after."""
    terms_by_study: dict[int, str]


def conditions(
    tx: Transaction, search: str, *, in_reports: bool, are_signed: bool | None = None
) -> list[ColumnElement[bool]]:
    """For each word or quoted phrase. `are_signed` spares the texts of the other kind."""
    words = words_in(search)
    working = _working_terms(tx) if words and in_reports and not are_signed else {}
    contains = StudyRow.search_text.contains if is_sqlite(tx) else StudyRow.search_text.icontains
    found = []
    for word in words:
        wanted, places = terms_in(word), []
        if in_reports and are_signed is not False:
            places.append(StudyRow.id.in_(search_index.studies_with(tx, wanted)))
        if unsigned := [study for study, terms in working.items() if f" {wanted}" in f" {terms}"]:
            places.append(StudyRow.id.in_(unsigned))
        in_name = contains(word, autoescape=True)
        # Among several words the name comes first, which can spare that word's look-up.
        found.append(or_(in_name, *places) if len(words) > 1 else or_(*places, in_name))
    if in_reports and are_signed and len(words) > 1:
        # The same studies, sooner: the index is asked word by word only once a name holds one.
        in_text = StudyRow.id.in_(search_index.studies_with(tx, *map(terms_in, words)))
        any_in_name = or_(*(contains(word, autoescape=True) for word in words))
        return [or_(in_text, and_(any_in_name, *found))]
    return found


def backlog(tx: Transaction) -> int:
    """About how many reports and addenda the index lacks."""
    reached = _reached(tx)
    return sum(max(last_id(tx, each) - reached[each.__tablename__], 0) for each in _SOURCES)


def misindexed_reports(tx: Transaction) -> int:
    """An index that is only behind will catch up, so that does not count."""
    reached = _reached(tx)[SignedReportRow.__tablename__]
    is_indexed = search_index.has(SignedReportRow.study_id)
    lacking = select(func.count()).where(SignedReportRow.id <= reached, ~is_indexed)
    return tx.execute(lacking).scalar_one() + max(reached - last_id(tx, SignedReportRow), 0)


def empty_index(tx: Transaction) -> None:
    """The next search builds it again."""
    tx.execute(delete(SearchProgressRow))
    search_index.empty(tx)


def is_behind(tx: Transaction) -> bool:
    return backlog(tx) > 0


def index_more(tx: Transaction) -> None:
    put_batch(tx, next_batch(tx))


def next_batch(tx: Transaction) -> Batch:
    """The slow half, which needs no lock."""
    follows, study_ids = _reached(tx), set[int]()
    reaches = dict(follows)
    for source in _SOURCES:
        new = select(source.id, source.study_id).where(source.id > follows[source.__tablename__])
        for row_id, study_id in tx.execute(new.order_by(source.id).limit(_BATCH)):
            reaches[source.__tablename__] = row_id
            study_ids.add(study_id)
    texts: dict[int, list[str]] = defaultdict(list)
    reports = select(*_sections(SignedReportRow)).where(SignedReportRow.study_id.in_(study_ids))
    addenda = select(AddendumRow.study_id, AddendumRow.text).order_by(AddendumRow.id)
    for query in (reports, addenda.where(AddendumRow.study_id.in_(study_ids))):
        for study_id, *parts in tx.execute(query):
            texts[study_id] += parts
    return Batch(follows, reaches, {study: terms_in(*parts) for study, parts in texts.items()})


def put_batch(tx: Transaction, batch: Batch) -> None:
    """One that another program has overtaken is dropped: it could lack a newer addendum."""
    if not batch.terms_by_study or _reached(tx) != batch.follows:
        return
    search_index.put(tx, batch.terms_by_study)
    for source, reached in batch.reaches.items():
        row = tx.scalar(select(SearchProgressRow).filter_by(source=source))
        row = row or SearchProgressRow(source=source)
        row.last_id = reached
        tx.add(row)


def _working_terms(tx: Transaction) -> dict[int, str]:
    """They are few and change with every key, so they are read rather than indexed."""
    rows = tx.execute(select(*_sections(WorkingReportRow)))
    return {study_id: terms_in(*parts) for study_id, *parts in rows}


def _sections(rows: type[SignedReportRow | WorkingReportRow]) -> list[ColumnElement[Any]]:
    return [rows.__table__.c[name] for name in ("study_id", "indication", "findings", "impression")]


def _reached(tx: Transaction) -> dict[str, int]:
    rows = tx.execute(select(SearchProgressRow.source, SearchProgressRow.last_id))
    stored = {row.source: row.last_id for row in rows}
    return {source.__tablename__: stored.get(source.__tablename__, 0) for source in _SOURCES}
