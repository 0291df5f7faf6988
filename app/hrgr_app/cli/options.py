"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.services.workspace import Workspace
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language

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
JsonOption = Annotated[bool, typer.Option("--json", help="One JSON object.")]
JsonLinesOption = Annotated[bool, typer.Option("--json", help="One JSON object a line.")]
StudyArgument = Annotated[str, typer.Argument(metavar="STUDY", help="As `hrgr list` prints it.")]
MatchOption = Annotated[
    int | None, typer.Option(metavar="N", help="Which, of several studies with this name.")
]
CollectionArgument = Annotated[
    Path, typer.Argument(metavar="COLLECTION", help="A collection's folder or CSV file.")
]
ModelOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A model's folder.", show_default="the active model"),
]
CacheOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Keep image features here, so that later runs skip the CNN."),
]
DeviceOption = Annotated[str, typer.Option(metavar="NAME", help="auto, cuda, mps or cpu.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31, help="Fixes every random choice.")]


def command_group(summary: str) -> typer.Typer:
    """Create a group of commands, which find their workspace with `chosen_workspace`."""

    def before_the_verb(context: typer.Context, workspace: WorkspaceOption = None) -> None:
        context.obj = workspace

    return typer.Typer(
        help=summary, callback=before_the_verb, no_args_is_help=True, rich_markup_mode=None
    )


def chosen_workspace(context: typer.Context, workspace: Path | None) -> Path | None:
    """Return the workspace folder that was named, if any.

    `--workspace` may stand before or after the verb, and outranks the environment variable.
    """
    source = context.get_parameter_source("workspace")
    return workspace if source and source.name == "COMMANDLINE" else context.obj


def open_workspace(context: typer.Context, workspace: Path | None) -> "Workspace":
    """Open the workspace that a group's command was given, creating it if necessary."""
    return Workspace(chosen_workspace(context, workspace))


def parse_language(code: str | None) -> "Language | None":
    """Return the language for a code, which may be a locale such as zh_CN or en-GB."""
    return None if code is None else language(code.lower().replace("-", "_").partition("_")[0])
