"""The `hrgr` command: its subcommands, and how a failure reaches the user."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from hrgr_app.cli.connections import connections_app
from hrgr_app.cli.download import download
from hrgr_app.cli.draft import draft
from hrgr_app.cli.evaluate import evaluate
from hrgr_app.cli.export import export, export_research
from hrgr_app.cli.finetune import finetune
from hrgr_app.cli.label import label
from hrgr_app.cli.language import language
from hrgr_app.cli.models import models_app
from hrgr_app.cli.outbox import outbox_app
from hrgr_app.cli.pacs import pacs_app
from hrgr_app.cli.render import render
from hrgr_app.cli.studies import import_, list_
from hrgr_app.cli.templates import templates_app
from hrgr_app.cli.train import train
from hrgr_app.cli.window import open_
from hrgr_app.workflows.failures import describe_failure
from hrgr_core.errors import HrgrError

COMMANDS: dict[str, Callable[..., None]] = {
    "open": open_,
    "import": import_,
    "list": list_,
    "draft": draft,
    "render": render,
    "label": label,
    "language": language,
    "export": export,
    "export-research": export_research,
    "download": download,
    "train": train,
    "evaluate": evaluate,
    "finetune": finetune,
}
GROUPS = {
    "templates": templates_app,
    "models": models_app,
    "connections": connections_app,
    "pacs": pacs_app,
    "outbox": outbox_app,
}

app = typer.Typer(
    help="Chest X-ray reporting with drafts from HRGR-Agent. `hrgr [PATH...]` opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    # A pretty traceback prints local variables, which hold patient data.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)
for _name, _group in GROUPS.items():
    app.add_typer(_group, name=_name)


def main(arguments: Sequence[str] | None = None) -> None:
    _write_utf8()
    given = sys.argv[1:] if arguments is None else arguments
    try:
        if given:
            app(_command_first(given), prog_name="hrgr")
        else:  # Building the parser would be a tenth of the window's start.
            open_(workspace=Path(named) if (named := os.environ.get("HRGR_WORKSPACE")) else None)
    except (HrgrError, OSError) as error:
        print(describe_failure(error), file=sys.stderr)
        raise SystemExit(1) from None


def _command_first(arguments: Sequence[str]) -> list[str]:
    """Allow `--workspace` before the command, and take `open` where there is no command."""
    given = list(arguments)
    at = 0
    if given and given[0].startswith("--workspace"):
        at = 1 if "=" in given[0] else 2
    if len(given) > at and (given[at] in COMMANDS or given[at] in GROUPS):
        end = at + (2 if given[at] in GROUPS else 1)
        return [*given[at:end], *given[:at], *given[end:]]
    return given if given[:1] in (["-h"], ["--help"]) else ["open", *given]


def _write_utf8() -> None:
    """Windows gives a redirected stream its legacy code page, which cannot hold most names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
