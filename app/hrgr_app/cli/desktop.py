"""`hrgr desktop`: the app's entry in the menu of applications."""

import typer

from hrgr_app.cli.options import WorkspaceOption, chosen_workspace, command_group

desktop_app = command_group("Add HRGR to your menu of applications, or remove it.")


@desktop_app.command()
def install(context: typer.Context, workspace: WorkspaceOption = None) -> None:
    """Add the entry. It opens the workspace that is named now, or else the default one."""
    from hrgr_app.services.desktop.entry import install_entry
    from hrgr_app.services.workspace import workspace_folder

    named = chosen_workspace(context, workspace)
    print(f"Wrote {install_entry(workspace_folder(named) if named else None, _icon_as_png)}")


@desktop_app.command()
def remove(workspace: WorkspaceOption = None) -> None:
    """Remove the entry. No workspace is touched."""
    from hrgr_app.services.desktop.entry import remove_entry

    removed = remove_entry()
    print(f"Removed {removed}" if removed else "There is no entry to remove.")


def _icon_as_png(side: int) -> bytes:
    from hrgr_app.ui.app_icon import icon_as_png  # Linux takes the drawing, and needs no Qt.

    return icon_as_png(side)
