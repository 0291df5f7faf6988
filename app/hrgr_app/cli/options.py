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
