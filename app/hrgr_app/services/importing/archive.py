"""Importing a department's archive: a folder of DICOM files, and the RIS's sheet of reports.

The studies come in as priors, so none waits to be read, and those with a final report are then
stored as signed elsewhere. `archive_plan` has decided which report is whose.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from hrgr_app.services.importing.archive_plan import ArchivePlan, PlanEntry, disagreement
from hrgr_app.services.importing.archive_storing import Outcome, store_report, stored_study
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.worklist import update_search_index
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db.database import Transaction

_REPORTS_AT_ONCE = 25
"""How many are stored in one transaction, which the window's saves wait for."""
_MOST_NAMED = 20
_ADDING = (Outcome.SIGNED, Outcome.PRELIMINARY, Outcome.ADDENDA)


def import_archive(
    workspace: Workspace,
    plan: ArchivePlan,
    *,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> ImportResult:
    """Import the folder, and then the reports. After a stop, importing again does the rest."""
    require_of_reader(workspace, Permission.IMPORT_REPORTS)
    result = import_paths(
        workspace,
        plan.folder.paths,
        as_priors=True,
        on_progress=on_progress,
        should_stop=should_stop,
    )
    # The sheet often lies in the folder.
    sheet = plan.sheet.path
    result.passed_over = [e for e in result.passed_over if e.path.resolve() != sheet.resolve()]
    done = [entry for entry in plan.entries if entry.outcome not in _ADDING]
    waiting = (entry for entry in plan.entries if entry.outcome in _ADDING)
    while not result.stopped and (batch := list(islice(waiting, _REPORTS_AT_ONCE))):
        on_progress(Progress(tr("Storing the reports"), len(done), len(plan.entries)))
        if should_stop():
            result.stopped = True
            break
        with workspace.db.write() as tx:
            done += [_store(tx, entry) for entry in batch]
    _add_to_result(result, plan, done)
    update_search_index(workspace)
    return result


def describe_entry(entry: PlanEntry) -> str:
    """Return which rows or images an entry is about, and its reason."""
    if not entry.rows and entry.study:
        return tr("{} ({}): {}").format(
            entry.study.first_file, entry.accession or "-", entry.reason
        )
    return tr("row {} ({}): {}").format(entry.rows[0], entry.accession or "-", entry.reason)


def _store(tx: Transaction, entry: PlanEntry) -> PlanEntry:
    """Store a report, unless its study is no longer what the plan saw."""
    assert entry.study and entry.examination and entry.report  # noqa: PT018
    study = stored_study(tx, entry.study)
    if study is None:
        return replace(
            entry, outcome=Outcome.REFUSED, reason=tr("Its images could not be imported.")
        )
    now = replace(entry.study, identity=study.patient.identity)
    if study.is_moved and now.identity != entry.study.identity:
        reason = tr("This study has been moved to another patient.")
    else:
        reason = disagreement(entry.examination, now)
    outcome, reason = (Outcome.REFUSED, reason) if reason else store_report(tx, study, entry.report)
    return replace(entry, outcome=outcome, reason=reason)


def _add_to_result(result: ImportResult, plan: ArchivePlan, done: list[PlanEntry]) -> None:
    by_outcome = {outcome: [e for e in done if e.outcome is outcome] for outcome in Outcome}
    result.studies.clear()  # None of them is to be opened.
    result.new_reports += len(by_outcome[Outcome.SIGNED]) + len(by_outcome[Outcome.ADDENDA])
    result.left_out += [
        FileError(plan.sheet.path, describe_entry(entry)) for entry in by_outcome[Outcome.REFUSED]
    ]
    for outcome in (Outcome.KEPT, Outcome.PRELIMINARY, Outcome.NO_REPORT, Outcome.NO_IMAGES):
        entries = by_outcome[outcome]
        lines = [describe_entry(entry) for entry in entries[:_MOST_NAMED]]
        if len(entries) > len(lines):
            lines.append(tr("and {} more").format(len(entries) - len(lines)))
        result.warnings += [tr("{}: {}").format(tr(outcome), line) for line in lines]
