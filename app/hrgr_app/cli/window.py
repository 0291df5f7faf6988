"""`hrgr [PATH...]`: open the window."""

from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.launching import launch
from hrgr_app.cli.options import WorkspaceOption


def open_(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Files or folders to import.")
    ] = None,
    sample: Annotated[
        bool,
        typer.Option("--sample", help="Open the sample study; with no display, print its draft."),
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Open the window, importing any paths. This is what `hrgr` does without a command."""
    launch(paths or [], workspace, sample=sample)
