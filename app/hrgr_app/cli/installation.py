"""`hrgr doctor` and `hrgr desktop`: checking this installation, and adding it to the menu."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonOption, WorkspaceOption, command_group
from hrgr_app.services.desktop import find_entry, install_entry, remove_entry
from hrgr_app.services.doctor.checks import run_checks
from hrgr_app.services.doctor.results import Level
from hrgr_app.services.workspace import workspace_folder

desktop_app = command_group("Add HRGR to your menu of applications, or remove it.")


def doctor(as_json: JsonOption = False, workspace: WorkspaceOption = None) -> None:
    """Report on Qt, fonts, decoders, the GPU, the model and the workspace. It changes nothing."""
    seen = []
    for each in run_checks(workspace):
        seen.append(each)
        if not as_json:
            level = each.level.upper() if each.level is Level.FAILED else each.level
            remedy = f"\n{'':19}{each.remedy}" if each.remedy else ""
            print(f"{level:8}{each.topic:11}{each.text}{remedy}", flush=True)
    works = all(each.level is not Level.FAILED for each in seen)
    if as_json:
        report = {"works": works, "checks": [asdict(each) for each in seen]}
        print(json.dumps(report, ensure_ascii=False))
    else:
        print(
            "HRGR can run here." if works else "HRGR cannot run here until the failures are fixed."
        )
    if not works:
        raise typer.Exit(1)


@desktop_app.command()
def install(
    if_absent: Annotated[
        bool, typer.Option("--if-absent", help="Keep an entry that is already there.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Add the entry. It opens the workspace that is named now, or else the default one."""
    if if_absent and (entry := find_entry()):
        print(f"Kept {entry}. To replace it, run `hrgr desktop install`.")
        return
    folder = workspace_folder(workspace) if workspace else None
    print(f"Wrote {install_entry(folder, _icon_as_png)}")


@desktop_app.command()
def remove(workspace: WorkspaceOption = None) -> None:
    """Remove the entry. No workspace is touched."""
    removed = remove_entry()
    print(f"Removed {removed}" if removed else "There is no entry to remove.")


def _icon_as_png(side: int) -> bytes:
    # Only macOS and Windows need a PNG, and with it Qt.
    from hrgr_app.ui.shell.application import icon_as_png

    return icon_as_png(side)
