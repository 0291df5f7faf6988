"""Options of the commands that run or train a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from hrgr_core.nlp.language import Language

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


def language_named(code: str | None) -> "Language | None":
    """Also as a locale names it: zh_CN, or en-GB."""
    from hrgr_core.nlp.languages import language

    return None if code is None else language(code.lower().replace("-", "_").partition("_")[0])
