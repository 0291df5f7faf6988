"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
DeviceOption = Annotated[str, typer.Option(metavar="NAME", help="auto, cuda, cuda:N, mps or cpu.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31, help="Fixes every random choice.")]


def command_group(summary: str) -> typer.Typer:
    """Create a group of commands. `main` moves its `--workspace` behind the verb."""

    def options(workspace: WorkspaceOption = None) -> None:
        """Accept the option, so that the group's help lists it."""

    return typer.Typer(help=summary, callback=options, no_args_is_help=True, rich_markup_mode=None)


def parse_language(code: str | None) -> "Language | None":
    """Return the language for a code, which may be a locale such as zh_CN or en-GB."""
    return None if code is None else language(code.lower().replace("-", "_").partition("_")[0])
