"""`hrgr render`: an image as the viewer first shows it."""

from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import WorkspaceOption
from hrgr_app.cli.printing import tell


def render(
    file: Annotated[Path, typer.Argument(help="A DICOM, PNG, JPEG or TIFF file.")],
    out: Annotated[Path, typer.Argument(help="The PNG file to write.")],
    frame: Annotated[int, typer.Option(min=1, help="Which frame of a multi-frame file.")] = 1,
    workspace: WorkspaceOption = None,
) -> None:
    """Write an image as the viewer first shows it."""
    from hrgr_core.imaging.display import render_file

    for note in render_file(file, out, frame=frame - 1):
        tell(note)
