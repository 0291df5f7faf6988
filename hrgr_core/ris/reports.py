"""One examination's rows put together: its report, whether that is final, and its addenda."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import MAX_REPORT_CHARACTERS
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.problems import ProblemKind
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_core.ris.cells import ReportStatus
from hrgr_core.ris.dates import DateOrder, parse_moment
from hrgr_core.ris.rows import SheetRow
from hrgr_core.ris.sheet import TEXT_FIELDS, Field, Sheet
from hrgr_core.ris.signatures import SignedText
from hrgr_core.ris.text import divide, into_sections, plain_text, without_heading
from hrgr_core.translation import tr

_LONGEST_REPEATED_LINE = 30
"""A short line, such as "None.", can stand twice in one report."""


class UnusableRowsError(HrgrError):
    """An examination's rows leave doubt about what was signed."""


@dataclass(frozen=True)
class SheetAddendum:
    """An addendum, with as much of its signature as the sheet gives."""

    text: str
    signer: str = ""
    signed_at: datetime | None = None


@dataclass(frozen=True)
class SheetReport:
    """A report as a RIS holds it. Its text is empty if the sheet has only addenda, or nothing."""

    status: ReportStatus
    report: Report
    signer: str = ""
    signed_at: datetime | None = None
    addenda: tuple[SheetAddendum, ...] = ()

    @property
    def text(self) -> str:
        """The findings and the impression."""
        return "\n".join(filter(None, (self.report.findings.text, self.report.impression)))

    def as_addendum(self) -> SheetAddendum:
        return SheetAddendum(self.text, self.signer, self.signed_at)


def words_of(text: str) -> str:
    """Return the form in which texts are compared, since exports differ in spacing and case."""
    return "".join(text.casefold().split())


class ReportAssembler:
    """Makes the reports of one sheet."""

    def __init__(self, sheet: Sheet, order: DateOrder | None) -> None:
        self._order = order
        rows = sheet.table.rows
        self._has_signers, self._has_dates = (
            any(sheet.cell(row, each) for row in rows) for each in (Field.SIGNER, Field.SIGNED)
        )

    def assemble(self, rows: Sequence[SheetRow]) -> SheetReport:
        """Return the report that an examination's rows come to, or raise UnusableRowsError.

        A final report counts before a preliminary one. A later correction becomes an addendum, as
        it would here, so that what was first signed is kept too.
        """
        if problem := next((row.problem for row in rows if row.problem), ""):
            raise UnusableRowsError(problem)
        if sum(len(text) for row in rows for text in row.texts.values()) > MAX_REPORT_CHARACTERS:
            message = tr("Its text is longer than the limit of {} characters.")
            raise UnusableRowsError(message.format(f"{MAX_REPORT_CHARACTERS:,}"))
        versions = [self._version(each) for each in _by_version(rows)]
        if all(each.signed_at for each in versions):
            versions.sort(key=_signing_time)
        signed = [
            each for each in versions if each.status.is_signed and (each.text or each.addenda)
        ]
        if versions[-1].status is ReportStatus.CANCELLED:
            if signed:
                raise UnusableRowsError(
                    tr("One row says that it is signed, and a later one cancels it.")
                )
            return versions[-1]
        if signed:
            return _with_later_versions(signed)
        unsigned = [each for each in versions if each.status is ReportStatus.PRELIMINARY]
        return next(
            (each for each in reversed(unsigned) if each.text),
            SheetReport(ReportStatus.PRELIMINARY, Report()),
        )

    def _version(self, rows: Sequence[SheetRow]) -> SheetReport:
        """Return what was written at one time."""
        first, texts = rows[0], _joined_texts(rows)
        divided = {each: divide(texts.get(each, "")) for each in TEXT_FIELDS}
        sections = into_sections(divided[Field.REPORT].report.text)
        own = [*into_sections(divided[Field.FINDINGS].report.text).items()]
        own.append(("impression", without_heading(divided[Field.IMPRESSION].report.text)))
        own += [
            (e.value, plain_text(texts.get(e, "")))
            for e in (Field.INDICATION, Field.TECHNIQUE, Field.COMPARISON)
        ]
        for name, text in own:
            sections[name] = _merged(sections.get(name, ""), text)
        report = Report(findings=SourcedText.typed(sections.pop("findings", "")))
        report = replace(report, **sections)  # type: ignore[arg-type]
        lines = [each.report for each in divided.values()]
        signer = first.signer or next((each.signer for each in lines if each.signer), "")
        signed_at = first.signed_at or next(filter(None, map(self._moment, lines)), None)
        written = [addendum for each in divided.values() for addendum in each.addenda]
        is_whole = not written and first.is_addendum
        # Without a status, a row that lacks the signature which other rows have was not signed.
        is_unsigned = not signer if self._has_signers else self._has_dates and not signed_at
        is_unsigned |= any(each.is_preliminary for each in divided.values())
        status = first.status or (ReportStatus.PRELIMINARY if is_unsigned else ReportStatus.FINAL)
        # The column may give the examination's status, or have been exported later than the text.
        if status.is_signed and any(each.has_preliminary_title for each in divided.values()):
            status = ReportStatus.PRELIMINARY
        version = SheetReport(status, report, signer, signed_at)
        if is_whole:
            added = [version.as_addendum()] if version.text else []
            version = replace(version, report=Report())
        else:
            # Beside a report, the row's signature is the report's.
            fallback = SheetAddendum("") if version.text else version.as_addendum()
            added = [self._addendum(each, rows[-1], fallback) for each in written]
        for row in rows:
            cell = divide(f"Addendum:\n{row.texts.get(Field.ADDENDUM, '')}")
            added += [self._addendum(each, row, SheetAddendum("")) for each in cell.addenda]
        if first.is_addendum and not status.is_signed:
            return SheetReport(ReportStatus.PRELIMINARY, Report(), signed_at=signed_at)
        return replace(version, addenda=tuple(added))

    def _addendum(
        self, written: SignedText, row: SheetRow, fallback: SheetAddendum
    ) -> SheetAddendum:
        return SheetAddendum(
            written.text,
            written.signer or row.addendum_signer or fallback.signer,
            self._moment(written) or row.addendum_signed_at or fallback.signed_at,
        )

    def _moment(self, written: SignedText) -> datetime | None:
        return parse_moment(written.date, self._order)


def _by_version(rows: Sequence[SheetRow]) -> list[list[SheetRow]]:
    """Group the rows that have one status and signature, which only the first need give."""
    versions: defaultdict[object, list[SheetRow]] = defaultdict(list)
    key: object = None
    for row in rows:
        is_bare = not (row.status or row.signer or row.signed_at or row.is_addendum)
        if key is None or not (is_bare and (row.has_part or (row.line or 0) > 1)):
            key = row.status, row.is_addendum, row.signer, row.signed_at
        versions[key].append(row)
    return list(versions.values())


def _joined_texts(rows: Sequence[SheetRow]) -> dict[Field, str]:
    """Return each column's text from one version's rows, which may repeat or continue it."""
    parts = list(_without_repeats(rows))
    if all(row.line is not None for row in parts):
        parts.sort(key=lambda row: row.line or 0)
    texts = {}
    for field in {field for row in parts for field in row.texts}:
        cells = [row.texts[field] for row in parts if field in row.texts]
        texts[field] = cells[0] if len(set(cells)) == 1 else "\n".join(cells)
    if len(parts) > 1 and not rows[0].is_addendum and _are_rivals(parts, texts):
        raise _rivals_error()
    return texts


def _without_repeats(rows: Sequence[SheetRow]) -> Iterator[SheetRow]:
    seen, last = set[object](), None
    for row in rows:
        key = row.line, *(row.texts.get(each) for each in TEXT_FIELDS)
        is_short = sum(map(len, row.texts.values())) <= _LONGEST_REPEATED_LINE
        is_line = is_short and row.line is None and key != last and len(seen) > 2
        if key not in seen or is_line:
            yield row
        seen.add(last := key)


def _are_rivals(rows: Sequence[SheetRow], texts: dict[Field, str]) -> bool:
    """Return whether the rows are several reports, and not the pieces of one."""
    if all(row.line is not None for row in rows):
        return len({(row.line, frozenset(row.texts)) for row in rows}) < len(rows)
    if all(row.has_part for row in rows):
        return False
    sections = (into_sections(divide(_headed(row)).report.text) for row in rows)
    whole = {
        each["impression"] for each in sections if each.get("findings") and each.get("impression")
    }
    is_scattered = any(below.position - above.position > 1 for above, below in pairwise(rows))
    text = divide("\n".join(texts.get(each, "") for each in TEXT_FIELDS)).report.text
    problems = check_report({"findings": text}, language_of(text), has_prior=True)
    return (
        is_scattered or len(whole) > 1 or any(p.kind is ProblemKind.CONTRADICTION for p in problems)
    )


def _headed(row: SheetRow) -> str:
    report, findings, impression = (row.texts.get(each, "") for each in TEXT_FIELDS)
    return f"{report}\n{findings}\nImpression: {impression}"


def _with_later_versions(versions: Sequence[SheetReport]) -> SheetReport:
    """Return the report that was first signed, with all that was signed later as its addenda."""
    with_text = [each for each in versions if each.text]
    finals = [each for each in with_text if each.status is ReportStatus.FINAL]
    first = max(finals, key=lambda each: len(each.text), default=next(iter(with_text), versions[0]))
    added: dict[str, SheetAddendum] = {}
    for version in versions:
        if words_of(version.text) not in words_of(first.text):
            if version.status is ReportStatus.FINAL:
                raise _rivals_error()
            added.setdefault(words_of(version.text), version.as_addendum())
        for addendum in version.addenda:
            added.setdefault(words_of(addendum.text), addendum)
    addenda = list(added.values())
    if all(each.signed_at for each in addenda):
        addenda.sort(key=_signing_time)
    return replace(first, addenda=tuple(addenda))


def _merged(from_report: str, own_column: str) -> str:
    """Return a section that both a whole report and a column may hold, without repeating it."""
    if words_of(own_column) in words_of(from_report):
        return from_report
    is_covered = words_of(from_report) in words_of(own_column)
    return own_column if is_covered else f"{from_report}\n{own_column}"


def _rivals_error() -> UnusableRowsError:
    return UnusableRowsError(
        tr("Its rows hold different reports, and nothing says which one stands.")
    )


def _signing_time(signed: SheetReport | SheetAddendum) -> float:
    """Return the time of a signature, to sort by. A placeholder such as 1900-01-01 is first."""
    moment = signed.signed_at
    if moment is None or moment.year <= 1970:  # Windows knows no local time before then.
        return 0
    return moment.timestamp() if moment.year < 3000 else math.inf
