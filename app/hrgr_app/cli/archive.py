"""`hrgr import FOLDER --reports SHEET`: the options of an archive, and its preview."""

import json
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

import typer

from hrgr_app.cli.output import print_err, print_warnings, printable, progress_bar
from hrgr_app.services.importing.archive_folder import scan_folder
from hrgr_app.services.importing.archive_plan import (
    AmbiguousDatesError,
    ArchivePlan,
    PlanEntry,
    SheetOptions,
    plan_archive,
    status_words,
)
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.ris.cells import ReportStatus, squeezed
from hrgr_core.ris.dates import DateOrder
from hrgr_core.ris.sheet import Field, MissingColumnError, Sheet, read_sheet

_Choice = TypeVar("_Choice", bound=StrEnum)


def open_sheet(path: Path, columns: Sequence[str]) -> Sheet:
    """Read the sheet with the columns that `--column FIELD=NAME` chooses."""
    pairs = (_pair(each, "--column") for each in columns)
    sheet = read_sheet(path, {_one_of(Field, field, "--column"): name for field, name in pairs})
    try:
        sheet.check_is_complete()
    except MissingColumnError as error:
        raise HrgrError(f"{error} (give --column {error.field}=NAME)") from error
    return sheet


def sheet_options(date_order: DateOrder | None, statuses: Sequence[str]) -> SheetOptions:
    """Return what `--date-order` and `--status WORD=MEANING` say."""
    pairs = (_pair(each, "--status") for each in statuses)
    return SheetOptions(date_order, {w: _one_of(ReportStatus, m, "--status") for w, m in pairs})


def make_plan(
    workspace: Workspace | None, paths: Sequence[Path], sheet: Sheet, options: SheetOptions
) -> ArchivePlan:
    """Match the sheet with the folder, and print how the sheet was read."""
    with progress_bar() as on_progress:
        folder = scan_folder(workspace, paths, on_progress=on_progress)
    if not folder.studies:
        cause = folder.unreadable[0] if folder.unreadable else f"{paths[0]}: it has no DICOM images"
        raise HrgrError(str(cause))
    try:
        plan = plan_archive(workspace, folder, sheet, options)
    except AmbiguousDatesError as error:
        raise HrgrError(f"{error}, with --date-order {' or '.join(DateOrder)}") from error
    read = ", ".join(f"{field}={name!r}" for field, name in sheet.columns.items())
    print_err(printable(f"Columns read: {read}."))
    if sheet.unused:
        print_err(printable(f"Columns not read: {', '.join(sheet.unused)}."))
    print_warnings(plan.cautions)
    given = set(map(squeezed, options.statuses))
    for word, meaning in status_words(sheet).items():
        if meaning is None and squeezed(word) not in given:
            advice = f"give --status {f'{word}=final'!r}, or another of {', '.join(ReportStatus)}"
            print_warnings([printable(f"The status {word!r} is not known; {advice}.")])
    return plan


def print_plan(plan: ArchivePlan, *, as_json: bool) -> None:
    """Print a line for each report and for each study without one."""
    for error in plan.folder.unreadable:
        print_err(f"Left out {error}")
    for entry in plan.entries:
        print(_json_line(entry) if as_json else _plain_line(entry))
    counts = " ".join(f"{outcome}: {count}." for outcome, count in plan.counts.items())
    (print_err if as_json else print)(f"{counts} Nothing was imported.")


def _plain_line(entry: PlanEntry) -> str:
    patient, rows = entry.patient, f"row {entry.rows[0]}" if entry.rows else "-"
    line = (
        f"{entry.outcome:24} {rows:10} {entry.accession or '-':16} {patient.patient_id or '-':14} "
        f"{patient.name or '-':24} {entry.reason}"
    )
    return printable(line.rstrip())


def _json_line(entry: PlanEntry) -> str:
    report = entry.report
    fields = {
        "outcome": entry.outcome.name.lower(),
        "reason": entry.reason,
        "accession": entry.accession,
        "rows": entry.rows,
        "study": entry.study and entry.study.exam.uid,
        "patient_id": entry.patient.patient_id,
        "signer": report and report.signer,
        "signed_at": report and report.signed_at and report.signed_at.isoformat(),
        "sections": report and report.report.sections,
        "addenda": [each.text for each in report.addenda] if report else [],
    }
    return json.dumps(fields, ensure_ascii=False)


def _pair(given: str, option: str) -> tuple[str, str]:
    left, sign, right = given.partition("=")
    if not sign:
        raise typer.BadParameter(f"{given!r} has no =", param_hint=option)
    return left.strip(), right.strip()


def _one_of(choices: type[_Choice], word: str, option: str) -> _Choice:
    for choice in choices:
        if squeezed(choice) == squeezed(word):
            return choice
    raise typer.BadParameter(f"{word!r} is not one of {', '.join(choices)}", param_hint=option)
