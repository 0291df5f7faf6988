"""The `hrgr` command: its subcommands, and how a failure reaches the user."""

import glob
import io
import os
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hrgr_app.cli.output import print_err
from hrgr_app.services.failures import (
    describe_failure,
    error_location,
    has_log,
    log_error,
    reporting_uncaught_errors,
)
from hrgr_core.errors import HrgrError

if TYPE_CHECKING:
    import typer


# MERGED main: The `hrgr` command: its subcommands, and how a failure reaches the user.
_HELP = "Chest X-ray reporting with drafts from HRGR-Agent. `hrgr [PATH...]` opens the window."
_UNLOGGED = (
    "Something unexpected went wrong ({}); if it happens again, send this sentence and the output "
    "of `hrgr doctor` to whoever supports HRGR."
)
# By module and name, so that starting one command loads none of the others.
_COMMANDS = {
    "open": "window.open_",
    "import": "studies.import_",
    "list": "studies.list_",
    "draft": "draft.draft",
    "render": "render.render",
    "label": "label.label",
    "proofread": "proofread.proofread",
    "language": "language.language",
    "export": "export.export",
    "export-research": "export.export_research",
    "download": "download.download",
    "train": "train.train",
    "evaluate": "evaluate.evaluate",
    "finetune": "finetune.finetune",
    "backup": "backup.backup",
    "restore": "backup.restore",
    "audit": "audit.audit",
    "check": "check.check",
    "doctor": "doctor.doctor",
}
_GROUPS = {
    "templates": "templates.templates_app",
    "words": "words.words_app",
    "models": "models.models_app",
    "connections": "connections.connections_app",
    "pacs": "pacs.pacs_app",
    "outbox": "outbox.outbox_app",
    "correct": "correct.correct_app",
    "stations": "stations.stations_app",
    "desktop": "desktop.desktop_app",
}
_PLACES = _COMMANDS | _GROUPS


@cache
def __getattr__(name: str) -> Any:
    """`app`, `COMMANDS` and `GROUPS`, which load every command."""
    if name == "app":
        return _app_of(_PLACES)
    if name in ("COMMANDS", "GROUPS"):
        return {word: _load(word) for word in (_COMMANDS if name == "COMMANDS" else _GROUPS)}
    raise AttributeError(name)


def main(arguments: Sequence[str] | None = None) -> None:
    _write_utf8()
    given = expand_wildcards(sys.argv[1:]) if arguments is None else arguments
    try:
        with reporting_uncaught_errors(print_err):
            _run(given)
    except Exception as error:
        if not isinstance(error, HrgrError | OSError):
            log_error(error)
        needs_no_place = has_log() or isinstance(error, HrgrError | OSError | MemoryError)
        print_err(
            describe_failure(error) if needs_no_place else _UNLOGGED.format(error_location(error))
        )
        raise SystemExit(1) from None


def _run(arguments: Sequence[str]) -> None:
    if arguments:
        words = _command_first(arguments)
        _app_of(words[:1] if words[0] in _PLACES else _PLACES)(words, prog_name="hrgr")
    else:  # Loading and building the parser would be a tenth of the window's start.
        from hrgr_app.cli.window import launch

        named = os.environ.get("HRGR_WORKSPACE")
        launch([], Path(named) if named else None)


def _app_of(names: Iterable[str]) -> "typer.Typer":
    import typer

    app = typer.Typer(
        help=_HELP,
        callback=lambda: None,  # Without one, a lone command would not be called by its name.
        add_completion=False,
        rich_markup_mode=None,
        # A pretty traceback prints local variables, which hold patient data.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        if name in _GROUPS:
            app.add_typer(_load(name), name=name)
        else:
            app.command(name)(_load(name))
    return app


def _load(command: str) -> Any:
    module, name = _PLACES[command].split(".")
    return getattr(import_module(f"hrgr_app.cli.{module}"), name)


def _command_first(arguments: Sequence[str]) -> list[str]:
    """Allow `--workspace` before the command, and take `open` where there is no command."""
    given = list(arguments)
    at = 0
    if given and given[0].startswith("--workspace"):
        at = 1 if "=" in given[0] else 2
    if len(given) > at and given[at] in _PLACES:
        end = at + (2 if given[at] in _GROUPS else 1)
        return [*given[at:end], *given[:at], *given[end:]]
    return given if given[:1] in (["-h"], ["--help"]) else ["open", *given]


def _write_utf8() -> None:
    """Windows gives a redirected stream its legacy code page, which cannot hold most names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


# MERGED wildcards: Windows' shells hand `*.png` over as it is, and leave it to the program.
def expand_wildcards(arguments: Iterable[str], platform: str = sys.platform) -> list[str]:
    """What matches no file stays as it is, as the text in `hrgr label "Nodule?"` must."""
    if platform != "win32":
        return list(arguments)
    return [each for argument in arguments for each in _glob(argument) or [argument]]


def _glob(argument: str) -> list[str]:
    if not re.search(r"[*?]", argument):
        return []
    return sorted(glob.glob(argument.replace("[", "[[]")))  # noqa: PTH207  It may be absolute.
