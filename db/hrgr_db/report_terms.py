"""The stored index of signed findings by sentence and template, which the Templates page reads."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from pyroaring import BitMap
from sqlalchemy import bindparam, delete, insert, select, update

from hrgr_core.nlp.labeller import labeller_version
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.reports.report_terms import ReportIndex, Term, TermKind
from hrgr_db import indexing, reports, site_findings
from hrgr_db.database import Transaction
from hrgr_db.tables.indexes import ReportTermRow

_Postings = dict[tuple[str, Term], BitMap]
"""Studies by language code and term."""
_CHUNK = 2000
_RULES = 1
"""Raise it whenever the same report would get other terms."""


@dataclass
class _Changes:
    lost: _Postings = field(default_factory=dict)
    gained: _Postings = field(default_factory=dict)


class StoredIndex(ReportIndex):
    """A workspace's index of one language. It can be used only within its transaction."""

    def __init__(self, tx: Transaction, language: Language) -> None:
        super().__init__(language)
        self._tx = tx

    def prefetch(self, kind: TermKind, subjects: Iterable[str]) -> None:
        wanted = [each for each in set(subjects) if (kind, each) not in self._terms]
        if not wanted:
            return
        self._terms.update({(kind, subject): {} for subject in wanted})
        row = ReportTermRow
        query = select(row.subject, row.detail, row.text, row.studies)
        query = query.filter_by(language=self.language.code, kind=kind.value)
        for chunk in _chunks(wanted):
            found = self._tx.connection().execute(query.where(row.subject.in_(chunk)))
            for subject, detail, text, studies in found:
                term = Term(kind, subject, detail, text)
                self._terms[kind, subject][term] = BitMap.deserialize(studies)

    def common_meanings(self, fewest: int) -> list[str]:
        row = ReportTermRow
        query = select(row.subject).where(row.reports >= fewest)
        query = query.filter_by(language=self.language.code, kind=TermKind.MEANING.value)
        return list(self._tx.scalars(query.order_by(row.reports.desc(), row.subject)))


def reports_by_language(tx: Transaction, languages: Iterable[Language]) -> Counter[Language]:
    """Count the indexed reports in each of the languages that has any."""
    query = select(ReportTermRow.reports).filter_by(kind=TermKind.REPORT.value)
    return +Counter({e: tx.scalar(query.filter_by(language=e.code)) or 0 for e in languages})


def _read(tx: Transaction, study_ids: Collection[int]) -> _Changes:
    """Return the terms of the reports that count, and of those that no longer do."""
    return _Changes(
        lost=_postings(reports.signed_of(tx, study_ids, that_count=False)),
        gained=_postings(reports.signed_of(tx, study_ids)),
    )


def _postings(signed: Iterable[reports.SignedReport]) -> _Postings:
    indexes: dict[Language, ReportIndex] = {}
    for each in signed:
        findings = each.report.findings
        written_in = language_of(findings.text, language_of(each.report.impression))
        index = indexes.setdefault(written_in, ReportIndex(written_in))
        index.add(each.study_id, findings, each.drafts)
    return {
        (index.language.code, term): studies
        for index in indexes.values()
        for term, studies in index.postings().items()
    }


def _write(tx: Transaction, _: Collection[int], changes: _Changes) -> None:
    """Take studies out of terms and put others in. Doing either twice changes nothing."""
    row, connection, nobody = ReportTermRow, tx.connection(), BitMap()
    keys = {_digest(key): key for key in (*changes.lost, *changes.gained)}
    stored = {
        digest: BitMap.deserialize(studies)
        for chunk in _chunks(list(keys))
        for digest, studies in connection.execute(
            select(row.digest, row.studies).where(row.digest.in_(chunk))
        )
    }
    new: list[dict[str, Any]] = []
    changed: list[dict[str, Any]] = []
    emptied: list[dict[str, Any]] = []
    for digest, key in keys.items():
        before = stored.get(digest, nobody)
        after = (before - changes.lost.get(key, nobody)) | changes.gained.get(key, nobody)
        if after == before:
            continue
        values = {"reports": len(after), "studies": after.serialize()}
        if not before:
            new.append(values | {"digest": digest, "language": key[0]} | key[1]._asdict())
        elif after:
            changed.append(values | {"wanted": digest})
        else:
            emptied.append({"wanted": digest})
    is_wanted = row.digest == bindparam("wanted")
    for statement, rows in (
        (insert(row), new),
        (update(row).where(is_wanted), changed),
        (delete(row).where(is_wanted), emptied),
    ):
        if rows:
            connection.execute(statement, rows)


def _version(tx: Transaction) -> str:
    site_findings.load(tx)
    return f"{_RULES} {labeller_version()}"


def _clear(tx: Transaction) -> None:
    tx.execute(delete(ReportTermRow))


def _digest(key: tuple[str, Term]) -> str:
    return hashlib.blake2b(msgspec.json.encode(key), digest_size=12).hexdigest()


def _chunks(values: Sequence[str]) -> Iterator[Sequence[str]]:
    return (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))


INDEX = indexing.Index("terms", _read, _write, _version, _clear)
