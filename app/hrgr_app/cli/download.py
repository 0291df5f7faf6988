"""`hrgr download`: the Indiana University collection, from Open-i."""

from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import WorkspaceOption
from hrgr_app.cli.printing import tell, warn

_TERMS = (
    "You may use and share it with that credit, but not commercially, and you may not pass on "
    "changed copies: https://creativecommons.org/licenses/by-nc-nd/4.0/"
)


def download(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the collection goes.")],
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="URL",
            help="A mirror's folder of the two archives.",
            show_default="Open-i",
        ),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Download and unpack IU X-Ray. After an interruption, the same command goes on."""
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services.open_i import OPEN_I, download_iu
    from hrgr_core.datasets.iu_xray import CREDIT

    tell(f"{CREDIT}\n{_TERMS}")
    with progress_bar() as on_progress:
        collection = download_iu(folder, OPEN_I if source is None else source, on_progress)
    warn(collection.warnings)
    images = sum(len(study.images) for study in collection.studies)
    print(f"Studies: {len(collection.studies)}. Images: {images}. Folder: {folder}")
