"""`hrgr import`, `list`, `render` and `correct`: the commands on studies."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.archive import make_plan, open_sheet, print_plan, sheet_options
from hrgr_app.cli.maintenance import automatic_backup
from hrgr_app.cli.options import (
    JsonLinesOption,
    MatchOption,
    StudyArgument,
    WorkspaceOption,
    command_group,
)
from hrgr_app.cli.output import print_err, print_warnings, printable, progress_bar
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.corrections import (
    demographics_table,
    move_study,
    parse_birth_date,
    patients_with_id,
    plan_move,
    plan_removal,
    reinstate_study,
    remove_study,
    removed_studies,
)
from hrgr_app.services.importing.archive import import_archive
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.study_lookup import choose_match, find_study, studies_named
from hrgr_app.services.terminal import has_terminal
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import (
    Workspace,
    existing_workspace,
    has_workspace,
    workspace_folder,
)
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.display import render_file
from hrgr_core.ris.cells import ReportStatus
from hrgr_core.ris.dates import DateOrder
from hrgr_core.ris.sheet import Field
from hrgr_db.records import Identity, Patient, Status, Study
from hrgr_db.worklist import WorklistEntry

correct_app = command_group("Move a study to the right patient, or remove it.")
_Reason = Annotated[str, typer.Option(metavar="TEXT", help="For the record.")]
_Yes = Annotated[bool, typer.Option("--yes", help="Do it without asking.")]


def import_(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Files, folders, a disc, a zip file or a collection."
        ),
    ],
    one_study: Annotated[
        bool, typer.Option("--one-study", help="The pictures named are views of one study.")
    ] = False,
    pseudonyms: Annotated[
        bool, typer.Option("--pseudonyms", help="A table's ids are not those of its DICOM files.")
    ] = False,
    reports: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="A RIS export with the reports of the DICOM files."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="With --reports: only list what matches, and why.")
    ] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=NAME", help=f"The sheet's column for: {', '.join(Field)}."),
    ] = None,
    status: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORD=MEANING", help=f"A status that means: {', '.join(ReportStatus)}."
        ),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="How to read the sheet's 01/02/2024.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="With --dry-run: one JSON object a line.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Copy studies into the workspace.

    Each PNG, JPEG or TIFF picture is a study of its own, unless you give --one-study.
    A collection's reports are stored as signed. With --reports, the studies are an archive: they
    become priors, and the sheet's reports are joined to them by accession number.
    """
    if reports is None and (dry_run or column or status or date_order):
        raise typer.BadParameter("the options of an archive need its sheet", param_hint="--reports")
    if reports and (one_study or pseudonyms):
        raise typer.BadParameter(
            "it goes with neither --one-study nor --pseudonyms", param_hint="--reports"
        )
    if as_json and not dry_run:
        raise typer.BadParameter("it needs --dry-run", param_hint="--json")
    sheet = open_sheet(reports, column or ()) if reports else None
    options = sheet_options(date_order, status or ())
    if sheet and dry_run and not has_workspace(workspace_folder(workspace)):
        print_plan(make_plan(None, paths, sheet, options), as_json=as_json)
        return
    with signed_in(Workspace(workspace)) as opened:
        plan = make_plan(opened, paths, sheet, options) if sheet else None
        if plan and dry_run:
            print_plan(plan, as_json=as_json)
            return
        with progress_bar() as on_progress:
            if plan:
                result = import_archive(opened, plan, on_progress=on_progress)
            else:
                result = import_paths(
                    opened,
                    paths,
                    pictures_together=one_study,
                    has_pseudonyms=pseudonyms,
                    on_progress=on_progress,
                )
        automatic_backup(opened)
    _print_result(result)


def _print_result(result: ImportResult) -> None:
    for error in result.passed_over:
        print_err(f"Passed over {error}")
    print_warnings(result.warnings)
    for error in result.left_out:
        print_err(f"Left out {error}")
    if result.may_have_pseudonyms:
        print_err(
            "If the table's ids are pseudonyms, and each row's files are right, add --pseudonyms."
        )
    print(
        f"New studies: {result.new_studies}. New images: {result.new_images}. "
        f"New reports: {result.new_reports}. Duplicates skipped: {result.duplicates}. "
        f"Left out: {len(result.left_out)}."
        + (f" New annotations: {result.new_annotations}." if result.new_annotations else "")
    )
    if result.left_out or result.found_nothing:
        raise typer.Exit(1)


def list_(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List the workspace's studies, in order of arrival."""
    folder = workspace_folder(workspace)
    if not folder.is_file() and not has_workspace(folder):
        print_err(f"There is no workspace in {folder} yet.")
        return
    with signed_in(Workspace(folder)) as opened:
        for entry in all_studies(opened):
            print(_json_line(entry) if as_json else _plain_line(entry))


def render(
    file: Annotated[Path, typer.Argument(help="A DICOM, PNG, JPEG or TIFF file.")],
    out: Annotated[Path, typer.Argument(help="The PNG file to write.")],
    frame: Annotated[int, typer.Option(min=1, help="Which frame of a multi-frame file.")] = 1,
    workspace: WorkspaceOption = None,
) -> None:
    """Write an image as the viewer first shows it."""
    for note in render_file(file, out, frame=frame - 1):
        print_err(note)


@correct_app.command()
def move(
    study: StudyArgument,
    reason: _Reason,
    patient_id: Annotated[str, typer.Option(metavar="ID", help="The right patient's.")] = "",
    issuer: Annotated[str | None, typer.Option(metavar="TEXT", help="Of the ID.")] = None,
    name: Annotated[str, typer.Option(metavar="TEXT", help="As in 'Family, Given'.")] = "",
    born: Annotated[str, typer.Option(metavar="YYYY-MM-DD", help="With --name.")] = "",
    sex: Annotated[str, typer.Option(metavar="F|M|O", help="With --name.")] = "",
    keep_order: Annotated[
        bool, typer.Option("--keep-order", help="The accession number and indication are right.")
    ] = False,
    match: MatchOption = None,
    yes: _Yes = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Move a study to the patient who has --patient-id here or, with --name, to that identity."""
    if not name and (born or sex or not patient_id):
        raise HrgrError("Give --patient-id for a patient who is here, and --name too for another.")
    with signed_in(existing_workspace(workspace)) as opened:
        found = find_study(opened, study, match)
        typed = Identity(patient_id, issuer or "", name, parse_birth_date(born), sex.upper())
        to = typed if name else _only_patient(opened, found, patient_id, issuer)
        plan = plan_move(opened, found.id, to, keeps_order=keep_order)
        _confirm((plan.study, plan.outcome), plan.consequences, "Move it?", yes)
        move_study(opened, plan, reason)
    print("The study was moved.")


@correct_app.command()
def remove(
    study: StudyArgument,
    reason: _Reason,
    match: MatchOption = None,
    yes: _Yes = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Take a study out of every list. Nothing is deleted."""
    with signed_in(existing_workspace(workspace)) as opened:
        plan = plan_removal(opened, find_study(opened, study, match).id)
        _confirm((plan.study,), plan.consequences, "Remove it?", yes)
        remove_study(opened, plan, reason)
    print("The study was removed.")


@correct_app.command()
def removed(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List the removed studies, the latest removal first."""
    with signed_in(existing_workspace(workspace)) as opened:
        for study, removal in removed_studies(opened):
            fields = {
                "removed_at": removal.made_at.astimezone().isoformat(timespec="seconds"),
                "patient_id": study.patient.identity.patient_id,
                "patient_name": study.patient.identity.name,
                "study": study.exam.uid,
                "by": removal.author,
                "reason": removal.reason,
            }
            plain = printable("  ".join(value or "-" for value in fields.values()))
            print(json.dumps(fields, ensure_ascii=False) if as_json else plain)


@correct_app.command("bring-back")
def bring_back(
    study: StudyArgument,
    reason: _Reason,
    match: MatchOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Put a removed study back as it was."""
    with signed_in(existing_workspace(workspace)) as opened:
        named = studies_named(opened, study, with_removed=True)
        gone = [each for each in named if each.status is Status.REMOVED]
        reinstate_study(opened, choose_match(gone or named[:1], study, match).id, reason)
    print("The study is back.")


def _json_line(entry: "WorklistEntry") -> str:
    patient, is_prior = entry.study.patient.identity, entry.study.status is Status.PRIOR
    fields = {
        "study": entry.study.exam.uid,
        "patient_id": patient.patient_id,
        "patient_name": patient.name,
        "views": entry.views,
        # Sites' scripts know four statuses.
        "status": Status.UNREAD if is_prior else entry.study.status,
        "for_comparison": is_prior,
        "urgent": entry.study.is_urgent,
        "parked": entry.is_parked,
        "unsigned_addendum": entry.has_unsigned_addendum,
        "to_cosign": entry.awaits_cosigning,
        "critical": entry.critical,
        "needs_attention": entry.needs_attention,
    }
    return json.dumps(fields, ensure_ascii=False)


def _plain_line(entry: "WorklistEntry") -> str:
    patient = entry.study.patient.identity
    line = (
        f"{entry.study.status:11} {'!' if entry.needs_attention else ' '} "
        f"{patient.patient_id or '-':14} {patient.name or '-':28} "
        f"{'+'.join(entry.views) or '-':16} {entry.study.exam.uid}"
    )
    return printable(line)


def _only_patient(
    workspace: "Workspace", study: "Study", patient_id: str, issuer: str | None
) -> "Patient":
    every = patients_with_id(workspace, patient_id, issuer)
    found = [each for each in every if each != study.patient] or every
    if len(found) == 1:
        return found[0]
    if not found:
        raise HrgrError(f"Nobody here has the ID {patient_id!r}; add --name, --born and --sex.")
    people = (each.identity for each in found)
    listed = "; ".join(f"{w.name!r}, born {w.birth_date}, issuer {w.issuer!r}" for w in people)
    raise HrgrError(f"Several patients have that ID; add --name, --born and --issuer: {listed}.")


def _confirm(
    studies: Sequence["Study"], consequences: Sequence[str], question: str, yes: bool
) -> None:
    heading = [("", "Now", "After the move")] if len(studies) > 1 else []
    for label, *values in (*heading, *demographics_table(*studies)):
        cells = " ".join(f"{value or '-':36}" for value in values)
        print_err(printable(f"{label:17} {cells}".rstrip()))
    for sentence in consequences:
        print_err(printable(f"* {sentence}"))
    if yes:
        return
    if not has_terminal():
        raise HrgrError("Nothing was changed. If this is right, add --yes.")
    if not typer.confirm(question, err=True):
        raise HrgrError("Nothing was changed.")
