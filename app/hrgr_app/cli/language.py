"""`hrgr language`: the language in which the workspace's reports are drafted."""

from typing import Annotated

import typer

from hrgr_app.cli.options import WorkspaceOption

_OF_THE_MODEL = "model"


def language(
    code: Annotated[
        str | None,
        typer.Argument(metavar="[CODE]", help="en, zh, or `model` to follow the active model."),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print the language of new reports, or set it for everyone in the workspace."""
    from hrgr_app.cli.model_options import language_named
    from hrgr_app.services.report_language import choose_language, report_language
    from hrgr_app.services.workspace import Workspace

    chosen = None if code == _OF_THE_MODEL else language_named(code)
    with Workspace(workspace) as opened:
        if code is not None:
            with opened.db.write() as tx:
                choose_language(tx, chosen)
        with opened.db.read() as tx:
            print(report_language(tx).code)
