"""`hrgr import` and `hrgr list`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption
from hrgr_app.cli.printing import printable, tell, warn

if TYPE_CHECKING:
    from hrgr_db.records import WorklistEntry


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
    workspace: WorkspaceOption = None,
) -> None:
    """Copy studies into the workspace.

    Each PNG, JPEG or TIFF picture is a study of its own, unless you give --one-study.
    A collection's reports are stored as signed.
    """
    from hrgr_app.cli.backup import back_up_in_passing
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services.importing.paths import import_paths
    from hrgr_app.services.workspace import Workspace

    with Workspace(workspace) as opened:
        with progress_bar() as on_progress:
            result = import_paths(
                opened,
                paths,
                pictures_together=one_study,
                has_pseudonyms=pseudonyms,
                on_progress=on_progress,
            )
        back_up_in_passing(opened)
    for error in result.passed_over:
        tell(f"Passed over {error}")
    warn(result.warnings)
    for error in result.left_out:
        tell(f"Left out {error}")
    if result.may_have_pseudonyms:
        tell("If the table's ids are pseudonyms, and each row's files are right, add --pseudonyms.")
    print(
        f"New studies: {result.new_studies}. New images: {result.new_images}. "
        f"New reports: {result.new_reports}. Duplicates skipped: {result.duplicates}. "
        f"Left out: {len(result.left_out)}."
    )
    if result.left_out or result.found_nothing:
        raise typer.Exit(1)


def list_(
    as_json: JsonLinesOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the workspace's studies, in order of arrival."""
    from hrgr_app.services.worklist import all_studies
    from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder

    folder = workspace_folder(workspace)
    if not folder.is_file() and not has_workspace(folder):
        tell(f"There is no workspace in {folder} yet.")
        return
    with Workspace(folder) as opened:
        for entry in all_studies(opened):
            print(_json_line(entry) if as_json else _plain_line(entry))


def _json_line(entry: "WorklistEntry") -> str:
    from hrgr_db.records import Status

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
