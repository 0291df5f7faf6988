"""Joining a RIS export's reports to a folder's studies, which gives the preview of an import.

The accession number proposes a study. Whatever else both sides say of the patient must then agree,
and a report that could be either of two studies' goes to neither.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from hrgr_app.services.importing.archive_folder import ArchiveFolder, FolderStudy
from hrgr_app.services.importing.archive_storing import Outcome, decide_outcome, stored_study
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.person_names import names_agree
from hrgr_core.ris.cells import ReportStatus, id_key, parse_status, read_accessions
from hrgr_core.ris.dates import DATE, DateOrder, evident_order, is_ambiguous, parse_moment
from hrgr_core.ris.reports import ReportAssembler, SheetReport, UnusableRowsError
from hrgr_core.ris.rows import Examination, read_examinations
from hrgr_core.ris.sheet import TEXT_FIELDS, Field, Sheet
from hrgr_core.translation import tr
from hrgr_db import studies
from hrgr_db.database import Transaction
from hrgr_db.records import Identity, Status, Study

_DATE_FIELDS = (Field.EXAM_DATE, Field.BORN, Field.SIGNED, Field.ADDENDUM_SIGNED)
_DAYS_APART = 7
"""A RIS may give the day for which an examination was booked, and not the day that it was done."""
_DAYS_TO_SIGN = 14


class AmbiguousDatesError(FileError):
    """Neither the sheet nor the images show whether the day or the month comes first."""


@dataclass(frozen=True)
class SheetOptions:
    """What the user has said about a sheet's values."""

    date_order: DateOrder | None = None
    statuses: Mapping[str, ReportStatus] = field(default_factory=dict)
    """The meaning of words in the status column, in place of their usual one."""


@dataclass(frozen=True)
class PlanEntry:
    """What an import would do with one examination's rows, or with a study that has none."""

    outcome: Outcome
    reason: str = ""
    examination: Examination | None = None
    study: FolderStudy | None = None
    report: SheetReport | None = None

    @property
    def accession(self) -> str:
        if self.examination:
            return self.examination.accession
        return self.study.exam.accession if self.study else ""

    @property
    def rows(self) -> list[int]:
        return [row.number for row in self.examination.rows] if self.examination else []

    @property
    def patient(self) -> Identity:
        """Whom the images name, or without images the sheet."""
        if self.study or not self.examination:
            return self.study.identity if self.study else Identity()
        return Identity(self.examination.patient.patient_id, name=self.examination.patient.name)


@dataclass(frozen=True)
class ArchivePlan:
    """What importing an archive would do. The entries that need attention come first."""

    folder: ArchiveFolder
    sheet: Sheet
    entries: tuple[PlanEntry, ...]
    date_order: DateOrder | None

    @property
    def counts(self) -> dict[Outcome, int]:
        return dict(Counter(entry.outcome for entry in self.entries))

    @property
    def cautions(self) -> list[str]:
        """What the sheet does not say, and the import therefore assumes."""
        columns, notes = self.sheet.columns.keys(), []
        if columns.isdisjoint((Field.PATIENT_ID, Field.PATIENT_NAME, Field.FAMILY_NAME)):
            notes.append(
                tr("No column names the patient, so only the accession numbers are compared.")
            )
        if Field.STATUS not in columns:
            notes.append(
                tr(
                    "No column gives the status, so a report counts as final unless it says "
                    "otherwise or lacks the signature that others have."
                )
            )
        return notes


def status_words(sheet: Sheet) -> dict[str, ReportStatus | None]:
    """Return the words in the status column with their usual meanings, the commonest first."""
    # A row with one cell is a total, or the time of printing.
    rows = (row for row in sheet.table.rows if sum(map(bool, row.cells.values())) > 1)
    words = Counter(sheet.cell(row, Field.STATUS) for row in rows)
    return {
        word: parse_status(word) for word, _ in words.most_common() if Field.STATUS in sheet.columns
    }


def plan_archive(
    workspace: Workspace | None, folder: ArchiveFolder, sheet: Sheet, options: SheetOptions
) -> ArchivePlan:
    """Match the sheet with the folder and with what the workspace holds, and change nothing."""
    sheet.check_is_complete()
    if workspace is None:
        return _Planner(None, folder, sheet, options).plan()
    with workspace.db.read() as tx:
        return _Planner(tx, folder, sheet, options).plan()


def disagreement(examination: Examination, study: FolderStudy) -> str:
    """Return how the rows contradict the study's patient or date, or "" if they do not."""
    ours, theirs = examination.patient, study.identity
    day, its_day = examination.performed_on, study.exam.performed_on
    checks = (
        (
            tr("The sheet has the patient ID {}, and the images have {}."),
            (ours.patient_id, theirs.patient_id),
            id_key(ours.patient_id) != id_key(theirs.patient_id),
        ),
        (
            tr("The sheet has the name {}, and the images have {}."),
            (ours.name, theirs.name),
            names_agree(ours.name, theirs.name) is False,
        ),
        (
            tr("The sheet has the birth date {}, and the images have {}."),
            (ours.birth_date, theirs.birth_date),
            _without_century(ours.birth_date) != _without_century(theirs.birth_date),
        ),
        (
            tr("The sheet has the sex {}, and the images have {}."),
            (ours.sex, theirs.sex),
            {ours.sex, theirs.sex} == {"F", "M"},
        ),
        (
            tr("The sheet dates the study {}, and the images are of {}."),
            (day, its_day),
            day and its_day and abs(day - its_day).days > _DAYS_APART,
        ),
    )
    return next((text.format(*said) for text, said, differs in checks if all(said) and differs), "")


class _Planner:
    def __init__(
        self, tx: Transaction | None, folder: ArchiveFolder, sheet: Sheet, options: SheetOptions
    ) -> None:
        self._tx, self._folder, self._sheet = tx, folder, sheet
        self._stored: dict[FolderStudy, Study | None] = {}
        self._by_accession: defaultdict[str, list[FolderStudy]] = defaultdict(list)
        for found in folder.studies:
            stored = stored_study(tx, found) if tx else None
            # After a move, a person has said whose study it is.
            if stored and stored.is_moved:
                found = replace(found, identity=stored.patient.identity)
            self._stored[found] = stored
            if found.exam.accession:
                self._by_accession[id_key(found.exam.accession)].append(found)
        self._order = options.date_order or self._date_order()
        self._assembler = ReportAssembler(sheet, self._order)
        self._examinations = read_examinations(sheet, self._order, options.statuses)

    def plan(self) -> ArchivePlan:
        entries = _without_rivals([self._match(each) for each in self._examinations])
        entries = [self._decide(entry) for entry in entries]
        named = {entry.study for entry in entries}
        for study in (each for each in self._stored if each not in named):
            # One folder may be imported with several sheets, as one for each month.
            if (stored := self._stored[study]) and stored.status is Status.SIGNED:
                entries.append(PlanEntry(Outcome.UNCHANGED, study=study))
                continue
            reason = (
                tr("No row of the sheet fits it.")
                if study.exam.accession
                else tr("Its images have no accession number.")
            )
            entries.append(PlanEntry(Outcome.NO_REPORT, reason, study=study))
        entries.sort(key=lambda entry: list(Outcome).index(entry.outcome))
        return ArchivePlan(self._folder, self._sheet, tuple(entries), self._order)

    def _match(self, examination: Examination) -> PlanEntry:
        """Find the examination's study. `_decide` then says what becomes of its report."""
        candidates = self._by_accession.get(id_key(examination.accession), [])
        problem = next((row.problem for row in examination.rows if row.problem), "")
        if not candidates:
            if examination.is_unidentified:
                return PlanEntry(Outcome.REFUSED, problem, examination)
            reason = tr("No images in the folder have this accession number.")
            return PlanEntry(Outcome.NO_IMAGES, reason, examination)
        fitting = [each for each in candidates if not disagreement(examination, each)]
        if not fitting:
            reason = disagreement(examination, candidates[0])
            return PlanEntry(Outcome.REFUSED, reason, examination, candidates[0])
        if examination.accession.startswith("0"):  # This sheet has kept its zeros.
            fitting = [e for e in fitting if e.exam.accession == examination.accession] or fitting
        if len(fitting) > 1 and (day := examination.performed_on):
            fitting = [each for each in fitting if each.exam.performed_on == day] or fitting
        if len(fitting) > 1 or self._is_in_doubt(examination, fitting[0]):
            reason = tr(
                "Nothing in the sheet tells which of the studies with this accession number "
                "it is for."
            )
            return PlanEntry(Outcome.REFUSED, reason, examination, fitting[0])
        return PlanEntry(Outcome.SIGNED, "", examination, fitting[0])

    def _is_in_doubt(self, examination: Examination, study: FolderStudy) -> bool:
        """Return whether only the accession number links them, and another patient has had it."""
        if self._tx is None or _confirms_patient(examination, study):
            return False
        stored = self._stored[study]
        holders = studies.with_accession(self._tx, study.exam.accession)
        return bool(stored and stored.is_moved) or any(each != stored for each in holders)

    def _decide(self, entry: PlanEntry) -> PlanEntry:
        if entry.outcome is not Outcome.SIGNED or not (entry.examination and entry.study):
            return entry
        try:
            report = self._assembler.assemble(entry.examination.rows)
        except UnusableRowsError as error:
            return replace(entry, outcome=Outcome.REFUSED, reason=str(error))
        day, signed = entry.study.exam.performed_on, report.signed_at
        is_too_early = day and signed and (day - signed.date()).days > 1
        if is_too_early and not _confirms_patient(entry.examination, entry.study):
            reason = tr("It was signed before the study of {}, so it is another's.").format(day)
            return replace(entry, outcome=Outcome.REFUSED, reason=reason)
        outcome, reason = decide_outcome(self._tx, self._stored[entry.study], report)
        return replace(entry, outcome=outcome, reason=reason, report=report)

    def _date_order(self) -> DateOrder | None:
        """Return the order that the sheet's dates show, or else the one that fits the images."""
        sheet, rows = self._sheet, self._sheet.table.rows
        cells = [(row, sheet.cell(row, each)) for row in rows for each in _DATE_FIELDS]
        doubtful = next((pair for pair in cells if is_ambiguous(pair[1])), None)
        order = evident_order(cell for _, cell in cells)
        if doubtful is None:
            texts = (
                sheet.cell(row, each) for row in rows for each in (*TEXT_FIELDS, Field.ADDENDUM)
            )
            return order or evident_order(day for text in texts for day in re.findall(DATE, text))
        if order:
            return order
        day_first, month_first = (set(self._dates_that_fit(each)) for each in DateOrder)
        if day_first > month_first or month_first > day_first:
            return DateOrder.DAY_FIRST if day_first > month_first else DateOrder.MONTH_FIRST
        cause = tr("row {} has the date {}; say whether its day or its month comes first")
        raise AmbiguousDatesError(sheet.path, cause.format(doubtful[0].number, doubtful[1]))

    def _dates_that_fit(self, order: DateOrder) -> Iterator[tuple[int, Field]]:
        """Yield the row and field of each date that, in this order, agrees with the images."""
        sheet = self._sheet
        for row in sheet.table.rows:
            accession = next(iter(read_accessions(sheet.cell(row, Field.ACCESSION))), "")
            for study in self._by_accession.get(id_key(accession or ""), ()):
                for column, known, days in (
                    (Field.EXAM_DATE, study.exam.performed_on, 0),
                    (Field.BORN, study.identity.birth_date, 0),
                    (Field.SIGNED, study.exam.performed_on, _DAYS_TO_SIGN),
                ):
                    moment = parse_moment(sheet.cell(row, column), order)
                    if moment and known and 0 <= (moment.date() - known).days <= days:
                        yield row.number, column


def _confirms_patient(examination: Examination, study: FolderStudy) -> bool:
    """Return whether more than the accession number links the rows to a study that fits them."""
    ours, theirs = examination.patient, study.identity
    return bool(ours.patient_id and theirs.patient_id) or bool(names_agree(ours.name, theirs.name))


def _without_rivals(entries: Sequence[PlanEntry]) -> list[PlanEntry]:
    """Refuse the examinations that claim one study, except one that fits it best."""
    claims = defaultdict(list)
    for entry in entries:
        if entry.outcome is Outcome.SIGNED:
            claims[entry.study].append(_closeness(entry))
    reason = tr("Other rows of the sheet are for the same study, and nothing says which stand.")

    def is_outdone(entry: PlanEntry) -> bool:
        return sum(rival >= _closeness(entry) for rival in claims[entry.study]) > 1

    return [
        replace(entry, outcome=Outcome.REFUSED, reason=reason)
        if entry.outcome is Outcome.SIGNED and is_outdone(entry)
        else entry
        for entry in entries
    ]


def _closeness(entry: PlanEntry) -> int:
    """Count what is exactly alike on both sides, of the accession number and the day."""
    if not (entry.examination and entry.study):
        return 0
    rows, exam = entry.examination, entry.study.exam
    is_same_day = rows.performed_on is not None and rows.performed_on == exam.performed_on
    return (rows.accession == exam.accession) + is_same_day


def _without_century(day: date | None) -> str:
    """Return a birth date as a sheet with years of two digits has it."""
    return f"{day:%y%m%d}" if day else ""
