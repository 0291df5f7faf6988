"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        envvar="HRGR_WORKSPACE",
        metavar="DIR",
        help="The folder that holds studies, reports and models.",
        show_default="your user data folder",
    ),
]


def chosen_workspace(context: typer.Context, workspace: Path | None) -> Path | None:
    """`--workspace` can stand before the verb or after it, and outranks the variable."""
    source = context.get_parameter_source("workspace")
    return workspace if source and source.name == "COMMANDLINE" else context.obj
