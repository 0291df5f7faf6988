"""Searching by patient, and by the text of reports and addenda.

Signed text is in a full-text index, cut into terms here rather than by a database, whose own
tokenisers take a run of Chinese for one word and drop punctuation. Signed reports and addenda are
only ever added, so the index follows them by their ids.
"""

import re
from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, func, or_, select

from hrgr_db import search_index
from hrgr_db.database import Transaction, is_sqlite
from hrgr_db.studies import fold
from hrgr_db.tables.reports import AddendumRow, SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import SearchProgressRow, StudyRow

_SOURCES = (SignedReportRow, AddendumRow)
_BATCH = 500

_UNSPACED_SCRIPTS = "\u1100-\u11ff\u2e80-\ud7ff\U00020000-\U0003ffff"
_TERM = re.compile(rf"[^\W_{_UNSPACED_SCRIPTS}]+|\S")
# In full width, which `fold` never leaves, a symbol is a term to the index and not its syntax.
_WIDE_SYMBOLS = {code: code + 0xFEE0 for code in range(0x21, 0x7F) if not chr(code).isalnum()}
# `fold` leaves capitals where it spells out a sign, such as ℃. SQLite ignores their case.
_LOWER_CASE = {code: code + 0x20 for code in range(ord("A"), ord("Z") + 1)}
_SPELLING = _WIDE_SYMBOLS | _LOWER_CASE
_PHRASE_OR_WORD = re.compile(r'["“]([^"“”]+)["”]|([^\s,^]+)')
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def conditions(tx: Transaction, search: str, *, in_reports: bool) -> list[ColumnElement[bool]]:
    """One for each word or quoted phrase."""
    parts = _PHRASE_OR_WORD.findall(_CONTROL.sub(" ", fold(search)))
    words = dict.fromkeys(filter(None, (phrase.strip() or word for phrase, word in parts)))
    working = _working_terms(tx) if words and in_reports else {}
    contains = StudyRow.search_text.contains if is_sqlite(tx) else StudyRow.search_text.icontains
    found = []
    for word in words:
        places = [contains(word, autoescape=True)]
        if in_reports:
            wanted = _terms(word)
            signed = search_index.studies_with(tx, wanted)
            unsigned = [study for study, terms in working.items() if f" {wanted}" in f" {terms}"]
            places = [StudyRow.id.in_(signed), StudyRow.id.in_(unsigned), *places]
        found.append(or_(*places))
    return found


def is_behind(tx: Transaction) -> bool:
    return any(
        (tx.scalar(select(func.max(source.id))) or 0) > _progress(tx, source.__tablename__).last_id
        for source in _SOURCES
    )


def index_more(tx: Transaction) -> None:
    """One batch, so that no save waits long for the lock."""
    study_ids: set[int] = set()
    for source in _SOURCES:
        progress = _progress(tx, source.__tablename__)
        new = select(source.id, source.study_id).where(source.id > progress.last_id)
        for row_id, study_id in tx.execute(new.order_by(source.id).limit(_BATCH)):
            progress.last_id = row_id
            study_ids.add(study_id)
        tx.add(progress)
    texts: dict[int, list[str]] = defaultdict(list)
    reports = select(*_sections(SignedReportRow)).where(SignedReportRow.study_id.in_(study_ids))
    addenda = select(AddendumRow.study_id, AddendumRow.text).order_by(AddendumRow.id)
    for query in (reports, addenda.where(AddendumRow.study_id.in_(study_ids))):
        for study_id, *parts in tx.execute(query):
            texts[study_id] += parts
    if texts:
        search_index.put(tx, {study_id: _terms(*parts) for study_id, parts in texts.items()})


def _terms(*texts: str) -> str:
    """A term is a word, a symbol, or one character of a script that is written without spaces."""
    folded = _CONTROL.sub(" ", fold(" ¶ ".join(texts)))
    return " ".join(_TERM.findall(folded)).translate(_SPELLING)


def _working_terms(tx: Transaction) -> dict[int, str]:
    """They are few and change with every key, so they are read rather than indexed."""
    rows = tx.execute(select(*_sections(WorkingReportRow)))
    return {study_id: _terms(*parts) for study_id, *parts in rows}


def _sections(rows: type[SignedReportRow | WorkingReportRow]) -> list[ColumnElement[Any]]:
    return [rows.__table__.c[name] for name in ("study_id", "indication", "findings", "impression")]


def _progress(tx: Transaction, source: str) -> SearchProgressRow:
    row = tx.scalar(select(SearchProgressRow).filter_by(source=source))
    return row or SearchProgressRow(source=source, last_id=0)
