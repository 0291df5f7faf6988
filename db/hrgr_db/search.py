"""Searching studies by patient, and by the text of their reports and addenda.

Signed text is in a full-text index, `report_search`, with one line of terms for each study. On
SQLite it is an FTS5 table. On PostgreSQL it is a plain table, whose index of words leads to the
lines that are then compared whole; migration 0011 says what that index leaves out.

Text is split into terms here, because the databases' own tokenisers take a run of Chinese for one
word and drop punctuation.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Select,
    Text,
    and_,
    cast,
    column,
    delete,
    func,
    insert,
    or_,
    select,
    table,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from hrgr_db import indexing
from hrgr_db.database import Transaction, is_sqlite, last_id
from hrgr_db.reports import IS_NOT_REOPENED
from hrgr_db.studies import fold
from hrgr_db.tables.reports import AddendumRow, SignedReportRow, WorkingReportRow
from hrgr_db.tables.studies import StudyRow

_INDEXED_LENGTH, _TOO_LONG_TO_INDEX = 40, "ANY"
_UNSPACED_SCRIPTS = "\u1100-\u11ff\u2e80-\ud7ff\U00020000-\U0003ffff"
_TERM = re.compile(rf"[^\W_{_UNSPACED_SCRIPTS}]+|\S")
# In full width, which `fold` never leaves, a symbol is a term to the index and not its syntax.
_WIDE_SYMBOLS = {code: code + 0xFEE0 for code in range(0x21, 0x7F) if not chr(code).isalnum()}
# `fold` leaves capitals where it spells out a sign, such as ℃. SQLite ignores their case.
_LOWER_CASE = {code: code + 0x20 for code in range(ord("A"), ord("Z") + 1)}
_SPELLING = _WIDE_SYMBOLS | _LOWER_CASE
_PHRASE_OR_WORD = re.compile(r'["“]([^"“”]+)["”]|([^\s,^]+)')
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_LINES = table("report_search", column("rowid"), column("terms", Text), column("words"))
"""The full-text index. Only PostgreSQL's has the column `words`."""


def search_conditions(
    tx: Transaction, search: str, *, in_reports: bool, are_signed: bool | None = None
) -> list[ColumnElement[bool]]:
    """Return the conditions that studies must meet to match every word or quoted phrase.

    `are_signed` says what the caller knows of the studies, which spares searching the other kind.
    """
    words = _words_in(search)
    working = _working_terms(tx) if words and in_reports and not are_signed else {}
    contains = StudyRow.search_text.contains if is_sqlite(tx) else StudyRow.search_text.icontains
    found = []
    for word in words:
        wanted, places = _terms_in(word), []
        if in_reports and are_signed is not False:
            places.append(StudyRow.id.in_(_studies_with(tx, wanted)))
        if unsigned := [study for study, terms in working.items() if f" {wanted}" in f" {terms}"]:
            places.append(StudyRow.id.in_(unsigned))
        in_name = contains(word, autoescape=True)
        # Among several words the name comes first, which can spare that word's look-up.
        found.append(or_(in_name, *places) if len(words) > 1 else or_(*places, in_name))
    if in_reports and are_signed and len(words) > 1:
        # The same studies, sooner: the index is asked word by word only once a name holds one.
        in_text = StudyRow.id.in_(_studies_with(tx, *map(_terms_in, words)))
        any_in_name = or_(*(contains(word, autoescape=True) for word in words))
        return [or_(in_text, and_(any_in_name, *found))]
    return found


def misindexed_reports(tx: Transaction) -> int:
    """Count the signed reports that the index has lost. A backlog does not count."""
    reached = indexing.last_report(tx, INDEX)
    is_indexed = select(_LINES.c.rowid).where(_LINES.c.rowid == SignedReportRow.study_id).exists()
    lacking = select(func.count()).where(SignedReportRow.id <= reached, ~is_indexed)
    return tx.execute(lacking).scalar_one() + max(reached - last_id(tx, SignedReportRow), 0)


def _read_terms(tx: Transaction, study_ids: Collection[int]) -> dict[int, str]:
    texts: dict[int, list[str]] = {each: [] for each in study_ids}  # Empty while it is reopened.
    reports = select(*_sections(SignedReportRow)).where(SignedReportRow.study_id.in_(study_ids))
    addenda = select(AddendumRow.study_id, AddendumRow.text).order_by(AddendumRow.id)
    for query in (
        reports.where(IS_NOT_REOPENED),
        addenda.where(AddendumRow.study_id.in_(study_ids)),
    ):
        for study_id, *parts in tx.execute(query):
            texts[study_id] += parts
    return {study: _terms_in(*parts) for study, parts in texts.items()}


def _write_terms(tx: Transaction, _: Collection[int], terms_by_study: Mapping[int, str]) -> None:
    """Replace the studies' lines. Every term has a space before it, the first included."""
    tx.execute(delete(_LINES).where(_LINES.c.rowid.in_(terms_by_study)))
    rows = [{"rowid": study, "terms": f" {terms}"} for study, terms in terms_by_study.items()]
    tx.execute(insert(_LINES), rows)


def _clear(tx: Transaction) -> None:
    tx.execute(delete(_LINES))


INDEX = indexing.Index("search", _read_terms, _write_terms, clear=_clear)


def _studies_with(tx: Transaction, wanted: str, *also: str) -> Select[int]:
    """Return a query for the studies that hold every phrase. A phrase may end mid-term."""
    phrases, lines = (wanted, *also), select(_LINES.c.rowid)
    if is_sqlite(tx):
        return lines.where(_LINES.c.terms.match(" AND ".join(f'"{each}"*' for each in phrases)))
    lines = lines.where(*(func.strpos(_LINES.c.terms, f" {each}") > 0 for each in phrases))
    return lines.where(_may_hold(phrases)) if all(phrases) else lines


def _may_hold(phrases: Sequence[str]) -> ColumnElement[bool]:
    """Return a condition for PostgreSQL's index that finds a superset of the matches.

    A term holds no ASCII symbol, so it cannot break out of its quotes.
    """
    quoted = ([f"'{term[:_INDEXED_LENGTH]}'" for term in each.split(" ")] for each in phrases)
    words = " & ".join(f"{' & '.join(terms)}:*" for terms in quoted)
    candidates = cast(f"{words} | {_TOO_LONG_TO_INDEX}", TSQUERY)
    return _LINES.c.words.bool_op("@@")(candidates)


def _working_terms(tx: Transaction) -> dict[int, str]:
    """Return the terms of the unsigned reports, which are few and change too often to index."""
    rows = tx.execute(select(*_sections(WorkingReportRow)))
    return {study_id: _terms_in(*parts) for study_id, *parts in rows}


def _words_in(search: str) -> list[str]:
    """Return each word or quoted phrase of a search once, folded."""
    parts = _PHRASE_OR_WORD.findall(_CONTROL.sub(" ", fold(search)))
    return list(dict.fromkeys(filter(None, (phrase.strip() or word for phrase, word in parts))))


def _terms_in(*texts: str) -> str:
    """Split texts into terms: words, symbols, and single characters of unspaced scripts."""
    folded = _CONTROL.sub(" ", fold(" ¶ ".join(texts)))
    return " ".join(_TERM.findall(folded)).translate(_SPELLING)


def _sections(rows: type[SignedReportRow | WorkingReportRow]) -> list[ColumnElement[Any]]:
    return [rows.__table__.c[name] for name in ("study_id", "indication", "findings", "impression")]
