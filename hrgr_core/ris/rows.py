"""The rows of a RIS export, parsed, and gathered by the examination that each is about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from hrgr_core.imaging.dicom.attributes import display_name
from hrgr_core.io.tables import SPREADSHEET_ERROR, Row
from hrgr_core.person_names import names_agree
from hrgr_core.ris.cells import (
    ReportStatus,
    id_key,
    parse_sex,
    parse_status,
    read_accessions,
    read_id,
    squeezed,
)
from hrgr_core.ris.dates import DateOrder, parse_moment
from hrgr_core.ris.sheet import TEXT_FIELDS, Field, Sheet
from hrgr_core.translation import tr

_SECTIONS = (*TEXT_FIELDS, Field.INDICATION, Field.TECHNIQUE, Field.COMPARISON, Field.ADDENDUM)
_PARTS = {
    Field.FINDINGS: "findings finding 检查所见 影像所见 影像表现 所见",
    Field.IMPRESSION: "impression impressions imp conclusion 诊断意见 影像诊断 印象 结论",
    Field.INDICATION: "indication history clinicalhistory 临床诊断 病史",
    Field.TECHNIQUE: "technique 检查方法",
    Field.COMPARISON: "comparison",
}
_ROW_DETAILS = (*_SECTIONS, Field.PART, Field.LINE)


@dataclass(frozen=True)
class Demographics:
    """Whom a row names. What the sheet leaves out is empty."""

    patient_id: str = ""
    name: str = ""
    birth_date: date | None = None
    sex: str = ""

    def contradicts(self, other: "Demographics") -> bool:
        pairs = (
            (id_key(self.patient_id), id_key(other.patient_id)),
            (self.birth_date, other.birth_date),
            (self.sex, other.sex),
        )
        differs = any(ours and theirs and ours != theirs for ours, theirs in pairs)
        return differs or (self.name != other.name and names_agree(self.name, other.name) is False)

    def filled_from(self, other: "Demographics") -> "Demographics":
        return Demographics(
            *(a or b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )


@dataclass(frozen=True)
class SheetRow:
    """One row, parsed."""

    number: int
    position: int
    """Its place among the rows that are not blank."""
    texts: Mapping[Field, str]
    status: ReportStatus | None = None
    """None if the sheet has no status column."""
    is_addendum: bool = False
    signer: str = ""
    signed_at: datetime | None = None
    line: int | None = None
    has_part: bool = False
    addendum_signer: str = ""
    addendum_signed_at: datetime | None = None
    problem: str = ""
    """Why its report cannot be imported, as a sentence."""


@dataclass
class Examination:
    """The rows that have one accession number, patient and date."""

    accession: str
    patient: Demographics
    performed_on: date | None
    rows: list[SheetRow] = field(default_factory=list)

    @property
    def is_unidentified(self) -> bool:
        """Whether its accession number is missing, or was rounded."""
        return not read_id(self.accession)


def read_examinations(
    sheet: Sheet, order: DateOrder | None, statuses: Mapping[str, ReportStatus]
) -> list[Examination]:
    """Gather the sheet's rows by examination. `statuses` gives the meaning of further words."""
    meanings = {squeezed(word): status for word, status in statuses.items()}
    found: list[Examination] = []
    by_accession: defaultdict[str, list[Examination]] = defaultdict(list)
    for position, row, problem in _completed_rows(sheet):
        parsed = _parse_row(sheet, row, position, order, meanings)
        written = sheet.cell(row, Field.ACCESSION)
        patient, day = _demographics(sheet, row, order), _day(sheet, row, Field.EXAM_DATE, order)
        accessions = read_accessions(written)
        if None in accessions or read_id(sheet.cell(row, Field.PATIENT_ID)) is None:
            problem = tr(
                "A spreadsheet has rounded its accession number or patient ID. "
                "Export the sheet again, with those columns as text."
            )
        parsed = replace(parsed, problem=problem or parsed.problem)
        for accession in (each or written for each in accessions or [""]):
            same = by_accession[accession.casefold()] if accession else []
            fitting = [each for each in same if _is_about(each, patient, day, parsed)]
            if len(fitting) > 1:
                doubt = tr("Row {} could belong to more than one examination.").format(row.number)
                parsed = replace(parsed, problem=doubt)
            elif not fitting:
                fitting = [Examination(accession, patient, day)]
                same += fitting
                found += fitting
            for each in fitting:
                each.patient = each.patient.filled_from(patient)
                each.rows.append(parsed)
    return found


def _is_about(known: Examination, patient: Demographics, day: date | None, row: SheetRow) -> bool:
    # An addendum's row may give its own date where the others give the examination's.
    is_another_day = day and known.performed_on not in (None, day) and not row.is_addendum
    return not (is_another_day or known.patient.contradicts(patient))


def _completed_rows(sheet: Sheet) -> Iterator[tuple[int, Row, str]]:
    """Yield each row's position, the row and any problem, with merged cells filled from above.

    A row that has only text continues the one above. That cannot be told from a row that has lost
    its accession number if the one above has nothing else either, so then both are refused.
    """
    own = {sheet.columns[each] for each in _ROW_DETAILS if each in sheet.columns}
    rows: list[tuple[int, Row, str]] = []
    for position, row in enumerate(sheet.table.rows):
        if sheet.cell(row, Field.ACCESSION):
            rows.append((position, row, ""))
            continue
        filled = {name for name, cell in row.cells.items() if cell}
        if not filled & own:  # A total, or the time of printing.
            continue
        problem = tr("Row {} has no accession number.").format(row.number)
        if rows and filled <= own:
            at, above, its_problem = rows[-1]
            shared = {name: cell for name, cell in above.cells.items() if cell and name not in own}
            if len(shared) > 1:
                rows.append((position, replace(row, cells={**row.cells, **shared}), its_problem))
                continue
            doubt = tr("Row {} has no accession number, and may be the rest of this report.")
            rows[-1] = at, above, its_problem or doubt.format(row.number)
        rows.append((position, row, problem))
    yield from rows


def _parse_row(
    sheet: Sheet,
    row: Row,
    position: int,
    order: DateOrder | None,
    meanings: Mapping[str, ReportStatus],
) -> SheetRow:
    texts = {each: text for each in _SECTIONS if (text := sheet.cell(row, each))}
    part, word, line = (sheet.cell(row, each) for each in (Field.PART, Field.STATUS, Field.LINE))
    if (section := _parse_part(part)) and Field.REPORT in texts and section not in texts:
        texts[section] = texts.pop(Field.REPORT)
    status, kind, problem = (
        meanings.get(squeezed(word)) or parse_status(word),
        parse_status(part),
        "",
    )
    if status is None and Field.STATUS in sheet.columns:
        problem = tr("Row {} has the status “{}”, whose meaning is not known.").format(
            row.number, word
        )
    # A column that is headed "Report type" may be all that says "Preliminary".
    if kind and (status is None or not kind.is_signed):
        status = kind
    number = read_id(line) or ""
    return SheetRow(
        row.number,
        position,
        texts,
        status,
        is_addendum=ReportStatus.ADDENDUM in (status, kind),
        signer=_person(sheet.cell(row, Field.SIGNER)),
        signed_at=parse_moment(sheet.moment(row, Field.SIGNED), order),
        line=int(number) if number.isdecimal() and len(number) < 10 else None,
        has_part=section is not None,
        addendum_signer=_person(sheet.cell(row, Field.ADDENDUM_SIGNER)),
        addendum_signed_at=parse_moment(sheet.moment(row, Field.ADDENDUM_SIGNED), order),
        problem=problem or _unreadable(sheet, row, order, texts),
    )


def _parse_part(cell: str) -> Field | None:
    """Return the section that a word names, if it names one."""
    return next((part for part, words in _PARTS.items() if squeezed(cell) in words.split()), None)


def _unreadable(sheet: Sheet, row: Row, order: DateOrder | None, texts: Mapping[Field, str]) -> str:
    """Describe a cell that the report cannot be checked or kept without, if there is one."""
    dates = [sheet.cell(row, each) for each in (Field.SIGNED, Field.EXAM_DATE, Field.BORN)]
    faults: Sequence[str] = [
        *(text for text in texts.values() if SPREADSHEET_ERROR.fullmatch(text)),
        *(day for day in dates if day.strip("0-/:. ") and not parse_moment(day, order)),
    ]
    return (
        tr("Row {} has “{}”, which cannot be read.").format(row.number, faults[0]) if faults else ""
    )


def _demographics(sheet: Sheet, row: Row, order: DateOrder | None) -> Demographics:
    parts = (sheet.cell(row, each) for each in (Field.FAMILY_NAME, Field.GIVEN_NAME))
    return Demographics(
        read_id(sheet.cell(row, Field.PATIENT_ID)) or "",
        _person(sheet.cell(row, Field.PATIENT_NAME)) or ", ".join(filter(None, parts)),
        _day(sheet, row, Field.BORN, order),
        parse_sex(sheet.cell(row, Field.SEX)),
    )


def _day(sheet: Sheet, row: Row, column: Field, order: DateOrder | None) -> date | None:
    moment = parse_moment(sheet.cell(row, column), order)
    return moment.date() if moment else None


def _person(cell: str) -> str:
    return " ".join((display_name(cell) if "^" in cell else cell).split())
