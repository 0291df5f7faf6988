"""A RIS export's table, and which of its columns holds what."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice, product
from pathlib import Path

from hrgr_core.datasets.assembly import read_table_file
from hrgr_core.errors import FileError
from hrgr_core.io.tables import NoHeaderError, Row, Table, column_name
from hrgr_core.nlp.languages import language_of
from hrgr_core.ris.cells import parse_status, squeezed
from hrgr_core.templates.files import from_cell
from hrgr_core.translation import mark, tr


class Field(StrEnum):
    """What a column can hold. The values are the names that `--column` takes."""

    ACCESSION = "accession"
    REPORT = "report"
    """A whole report, with or without headings."""
    FINDINGS = "findings"
    IMPRESSION = "impression"
    STATUS = "status"
    SIGNER = "signer"
    SIGNED = "signed"
    PATIENT_ID = "patient-id"
    PATIENT_NAME = "patient-name"
    FAMILY_NAME = "family-name"
    GIVEN_NAME = "given-name"
    BORN = "born"
    SEX = "sex"
    EXAM_DATE = "exam-date"
    INDICATION = "indication"
    TECHNIQUE = "technique"
    COMPARISON = "comparison"
    ADDENDUM = "addendum"
    ADDENDUM_SIGNER = "addendum-signer"
    ADDENDUM_SIGNED = "addendum-signed"
    PART = "part"
    """Which part of a report the row holds, such as the impression or an addendum."""
    LINE = "line"
    """The row's place in a report that takes several rows."""


FIELD_TITLES = {
    Field.ACCESSION: mark("Accession number"),
    Field.REPORT: mark("Whole report"),
    Field.FINDINGS: mark("Findings"),
    Field.IMPRESSION: mark("Impression"),
    Field.STATUS: mark("Status"),
    Field.SIGNER: mark("Signed by"),
    Field.SIGNED: mark("Date of signing"),
    Field.PATIENT_ID: mark("Patient ID"),
    Field.PATIENT_NAME: mark("Patient's name"),
    Field.FAMILY_NAME: mark("Family name"),
    Field.GIVEN_NAME: mark("Given name"),
    Field.BORN: mark("Date of birth"),
    Field.SEX: mark("Sex"),
    Field.EXAM_DATE: mark("Date of the study"),
    Field.INDICATION: mark("Indication"),
    Field.TECHNIQUE: mark("Technique"),
    Field.COMPARISON: mark("Comparison"),
    Field.ADDENDUM: mark("Addendum"),
    Field.ADDENDUM_SIGNER: mark("Addendum signed by"),
    Field.ADDENDUM_SIGNED: mark("Date of the addendum"),
    Field.PART: mark("Part of the report"),
    Field.LINE: mark("Line number"),
}
TEXT_FIELDS = (Field.REPORT, Field.FINDINGS, Field.IMPRESSION)


def _each(*parts: str) -> list[str]:
    """Return every name that takes one of each part's alternatives, which `|` separates."""
    return [" ".join(words).strip() for words in product(*(part.split("|") for part in parts))]


_NUMBER = "number|no|no.|num|nbr|#|id|"
_WHEN = "date time|date|dt tm|dttm|dt|on|at|time"
_SIGNING = "finalized|finalised|signed|verified|authorised|authorized|approved|validated"
# For each field, the likeliest name first. An order number is left to the user to choose, since
# its values could equal other studies' accession numbers by chance.
_USUAL_NAMES = {
    Field.ACCESSION: [
        *_each("|exam|study|order|ris", "accession|acc|acc.|accn", _NUMBER),
        *_each("检查号|检查编号|检查流水号|检查单号|检查号码|檢查號|檢查單號"),
    ],
    Field.REPORT: [
        *_each("report|result|full report|final report|note", "text|body|content|narrative"),
        *_each("report|full report|final report|radiology report|narrative|text|result"),
        *_each("报告内容|报告全文|报告正文|检查报告|报告|報告內容"),
    ],
    Field.FINDINGS: [
        *_each("|report", "findings|finding", "|text"),
        *_each("检查|影像|影像学|放射学|x线|报告|", "所见|表现"),
        *_each("检查描述|影像描述|报告描述|檢查所見"),
    ],
    Field.IMPRESSION: [
        *_each("|report", "impression|impressions|conclusion|conclusions|opinion", "|text"),
        *_each("诊断意见|影像诊断|影像学诊断|检查结论|诊断结论|诊断印象|检查诊断|放射学诊断"),
        *_each("报告诊断|报告结论|检查提示|诊断提示|检查结果|诊断结果|印象|结论|診斷意見"),
    ],
    Field.STATUS: [
        *_each("report|result|rpt||exam|study|order", "status|state"),
        *_each("报告状态|审核状态|状态|检查状态"),
    ],
    Field.SIGNER: [
        *_each("report|", _SIGNING, "by"),
        *_each("signer|verifier|electronically signed by"),
        *_each("signing|attending|verifying|reporting|reading|interpreting|", "radiologist"),
        *_each("signing|verifying|reporting|reading|interpreting", "physician|provider|doctor"),
        *_each("reported by|read by|interpreted by|reporter|reader"),
        *_each("审核|签发|报告|诊断", "医生|医师|人|者", "|姓名"),
    ],
    Field.SIGNED: [
        *_each("report|", f"{_SIGNING}|final|sign|sign off|verification", _WHEN),
        *_each("date", f"{_SIGNING}|reported|of report"),
        *_each("report|reported|result", _WHEN),
        *_each("审核|签发|报告", "日期|时间"),
    ],
    Field.PATIENT_ID: [
        *_each("patient|pat|pt", "id|mrn|number|no|#"),
        *_each("mrn|pid|medical record number|hospital number|hospital no"),
        *_each("患者|病人", "id|编号|号|id号"),
        *_each("影像号|病历号"),
    ],
    Field.PATIENT_NAME: _each("patient name|patient's name|pat name|pt name|patient full name")
    + _each("患者姓名|病人姓名|姓名|name|full name"),
    Field.FAMILY_NAME: _each("patient|pat|", "last name|surname|family name"),
    Field.GIVEN_NAME: _each("patient|pat|", "first name|forename|forenames|given name"),
    Field.BORN: _each("patient|", "birth date|date of birth|dob")
    + _each("出生日期|出生年月日|生日"),
    Field.SEX: _each("patient|", "sex|gender") + _each("患者|病人|", "性别"),
    Field.EXAM_DATE: [
        *_each("study|exam|examination|exam completed|exam started|performed|procedure", _WHEN),
        *_each("date of exam|date of study|date of service|event date|检查日期|检查时间"),
    ],
    Field.INDICATION: [
        *_each("|clinical", "indication|indications|history|details|information"),
        *_each("reason for", "exam|study|examination"),
        *_each("临床诊断|临床病史|简要病史|病史|检查目的|主诉"),
    ],
    Field.TECHNIQUE: _each("technique|检查方法|检查技术"),
    Field.COMPARISON: _each("comparison|comparisons|对比检查"),
    Field.ADDENDUM: _each("|report", "addendum|addenda", "|text")
    + _each("补充报告|补充意见|补充说明"),
    Field.ADDENDUM_SIGNER: _each("|report", "addendum|addended", "by|signed by|author|radiologist")
    + _each("补充报告|补充", "医生|医师"),
    Field.ADDENDUM_SIGNED: _each("|report", "addendum|addended", _WHEN)
    + _each("补充报告|补充", "日期|时间"),
    Field.PART: _each("report|note|document|result|text|", "section|type|part") + _each("报告类型"),
    Field.LINE: _each("|report|text", "line|seq|sequence", _NUMBER) + _each("set id|行号"),
}
_SAMPLE_CELLS, _SAMPLE_CHARACTERS = 20, 200
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?", re.IGNORECASE)
# What databases write for no value. "None" can be a report's text, as under a comparison.
_NO_VALUE = frozenset({"NULL", "(null)", "\\N", "nan", "NaT"})


class MissingColumnError(FileError):
    """The user has to say which column holds a field."""

    def __init__(self, path: Path, cause: str, field: Field) -> None:
        super().__init__(path, cause)
        self.field = field


@dataclass(frozen=True)
class Sheet:
    """A RIS export, with the column that is read for each field."""

    table: Table
    columns: Mapping[Field, str]
    declined: frozenset[Field] = frozenset()
    """The fields that the user has said have no column."""

    @property
    def path(self) -> Path:
        return self.table.path

    @property
    def unused(self) -> list[str]:
        """The columns that no field is read from."""
        return [name for name in self.table.columns if name not in self.columns.values()]

    def cell(self, row: Row, field: Field) -> str:
        """Return a row's value of a field, which is empty if the sheet has no such column."""
        text = from_cell(row[self.columns[field]]) if field in self.columns else ""
        return "" if text in _NO_VALUE else text

    def moment(self, row: Row, field: Field) -> str:
        """Return a date's cell, with its time of day if that has a column of its own."""
        name = self.columns.get(field, "").replace("date", "time").replace("日期", "时间")
        day, clock = self.cell(row, field), row[name] if name else ""
        has_own_column = day and day != clock and _CLOCK.fullmatch(clock)
        return f"{day.removesuffix(' 00:00:00')} {clock}" if has_own_column else day

    def check_is_complete(self) -> None:
        """Raise MissingColumnError unless the accession number and the report have columns.

        A signed report cannot be mended, so half of one is not imported without the user's word.
        """
        if Field.ACCESSION not in self.columns:
            cause = tr("no column is known to hold the accession number; choose one of: {}")
            raise MissingColumnError(self.path, cause.format(self._choices), Field.ACCESSION)
        if self.columns.keys().isdisjoint((*TEXT_FIELDS, Field.ADDENDUM)):
            cause = tr("no column is known to hold the report; choose one of: {}")
            raise MissingColumnError(self.path, cause.format(self._choices), Field.REPORT)
        if not self.table.rows:
            raise FileError(self.path, tr("has a header but no studies"))
        settled = {*self.columns, *self.declined}
        lacking = [each for each in (Field.FINDINGS, Field.IMPRESSION) if each not in settled]
        if lacking and Field.REPORT not in self.columns:
            for name in filter(self._holds_report_text, self.unused):
                cause = tr("the column “{}” may be part of the report; choose it, or none, as “{}”")
                title = tr(FIELD_TITLES[lacking[0]])
                raise MissingColumnError(self.path, cause.format(name, title), lacking[0])

    @property
    def _choices(self) -> str:
        return ", ".join(self.unused or self.table.columns)

    def _holds_report_text(self, column: str) -> bool:
        cells = _sample(self.table, column)
        parses = (language_of(cell).parse(cell[:_SAMPLE_CHARACTERS]) for cell in cells)
        return 2 * sum(bool(each.mentions) or each.is_normal for each in parses) > len(cells)


def read_sheet(path: Path, chosen: Mapping[Field, str] | None = None) -> Sheet:
    """Read a CSV file or a workbook, and recognise its columns.

    `chosen` names the columns of some fields. An empty name means that the field is not read.
    """
    named = (chosen or {}).get(Field.ACCESSION)
    usual = _USUAL_NAMES[Field.ACCESSION]
    names = [column_name(named)] if named else [*usual, *(n.replace(" ", "") for n in usual)]
    try:
        table = read_table_file(path, *([name] for name in dict.fromkeys(names)))
    except NoHeaderError:
        table = read_table_file(path, ())
    return with_columns(table, chosen or {})


def with_columns(table: Table, chosen: Mapping[Field, str]) -> Sheet:
    """Return the sheet in which the `chosen` columns are read, and the usual ones for the rest."""
    present = {squeezed(name): name for name in reversed(table.columns)}
    columns = {}
    for field, name in chosen.items():
        if column_name(name) in table.columns:
            columns[field] = column_name(name)
        elif name:
            cause = tr("has no column named {}; its columns are: {}")
            raise FileError(table.path, cause.format(name, ", ".join(table.columns)))
    for field in (each for each in Field if each not in chosen):
        usual = (present.get(squeezed(name)) for name in _USUAL_NAMES[field])
        if found := next((n for n in usual if n and n not in columns.values()), None):
            columns[field] = found
    # Under whatever name, a column that says "Preliminary" must not go unread.
    if Field.STATUS not in columns and Field.STATUS not in chosen:
        others = (name for name in table.columns if name not in columns.values())
        if found := next((name for name in others if _holds_statuses(table, name)), None):
            columns[Field.STATUS] = found
    in_order = {field: columns[field] for field in Field if field in columns}
    return Sheet(table, in_order, frozenset(chosen.keys() - columns.keys()))


def _holds_statuses(table: Table, column: str) -> bool:
    # A single letter does not count, since F is also a sex.
    cells = _sample(table, column)
    return 2 * sum(len(cell) > 1 and bool(parse_status(cell)) for cell in cells) > len(cells)


def _sample(table: Table, column: str) -> list[str]:
    return list(islice(filter(None, (row[column] for row in table.rows)), _SAMPLE_CELLS))
