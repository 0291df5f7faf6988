"""The `hrgr` command: its subcommands, and how a failure reaches the user."""

import glob
import io
import re
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module

import typer

from hrgr_app.cli.output import print_err
from hrgr_app.services.failures import (
    describe_failure,
    error_location,
    has_log,
    log_error,
    reporting_uncaught_errors,
)
from hrgr_core.errors import HrgrError

_HELP = "Chest X-ray reporting with drafts from HRGR-Agent. `hrgr [PATH...]` opens the window."
_UNLOGGED = (
    "Something unexpected went wrong ({}); if it happens again, send this sentence and the output "
    "of `hrgr doctor` to whoever supports HRGR."
)
# Each by its module and name. Only the one that runs is imported, so that the window loads no
# networking or training code, and a broken library does not stop the doctor.
_COMMANDS = {
    "open": "window.open_",
    "import": "studies.import_",
    "list": "studies.list_",
    "critical": "critical.critical",
    "draft": "reports.draft",
    "render": "studies.render",
    "label": "reports.label",
    "proofread": "reports.proofread",
    "transcribe": "dictation.transcribe",
    "language": "reports.language_",
    "export": "export.export",
    "export-research": "export.export_research",
    "download": "training.download",
    "train": "training.train",
    "evaluate": "training.evaluate",
    "finetune": "models.finetune",
    "accuracy": "accuracy.accuracy",
    "backup": "maintenance.backup",
    "restore": "maintenance.restore",
    "audit": "maintenance.audit",
    "check": "maintenance.check",
    "doctor": "installation.doctor",
}
_GROUPS = {
    "templates": "templates.templates_app",
    "findings": "findings.findings_app",
    "layouts": "layouts.layouts_app",
    "words": "templates.words_app",
    "models": "models.models_app",
    "connections": "pacs.connections_app",
    "pacs": "pacs.pacs_app",
    "outbox": "outbox.outbox_app",
    "correct": "studies.correct_app",
    "stations": "stations.stations_app",
    "users": "users.users_app",
    "dictation": "dictation.dictation_app",
    "desktop": "installation.desktop_app",
}
_SUBCOMMANDS = _COMMANDS | _GROUPS


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and report any failure as one sentence with exit status 1."""
    _write_utf8()
    words = _command_first(expand_wildcards(sys.argv[1:]) if arguments is None else arguments)
    names = words[:1] if words[0] in _SUBCOMMANDS else _SUBCOMMANDS
    try:
        with reporting_uncaught_errors(print_err):
            build_app(names)(words, prog_name="hrgr")
    except Exception as error:
        if not isinstance(error, HrgrError | OSError):
            log_error(error)
        needs_no_place = has_log() or isinstance(error, HrgrError | OSError | MemoryError)
        print_err(
            describe_failure(error) if needs_no_place else _UNLOGGED.format(error_location(error))
        )
        raise SystemExit(1) from None


def build_app(names: Iterable[str] = _SUBCOMMANDS) -> "typer.Typer":
    """Build the parser for these subcommands, which by default are all of them."""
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
        module, attribute = _SUBCOMMANDS[name].split(".")
        command = getattr(import_module(f"hrgr_app.cli.{module}"), attribute)
        if name in _GROUPS:
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def expand_wildcards(arguments: Iterable[str], platform: str = sys.platform) -> list[str]:
    """Expand `*` and `?` on Windows, whose shells leave that to the program.

    An argument that matches no file stays as it is, as the text in `hrgr label "Nodule?"` must.
    """
    if platform != "win32":
        return list(arguments)
    return [each for argument in arguments for each in _glob(argument) or [argument]]


def _command_first(arguments: Sequence[str]) -> list[str]:
    """Move `--workspace` behind the command and its verb. Without a command, take `open`."""
    option, words = _split_workspace(list(arguments))
    if not words or words[0] not in _SUBCOMMANDS:
        return words if not option and words[:1] in (["-h"], ["--help"]) else ["open", *arguments]
    if words[0] not in _GROUPS:
        return [words[0], *option, *words[1:]]
    second_option, rest = _split_workspace(words[1:])
    return [words[0], *rest[:1], *option, *second_option, *rest[1:]]


def _split_workspace(words: list[str]) -> tuple[list[str], list[str]]:
    """Return a leading `--workspace` option, if there is one, and the other words."""
    has_option = words and words[0].startswith("--workspace")
    length = (1 if "=" in words[0] else 2) if has_option else 0
    return words[:length], words[length:]


def _write_utf8() -> None:
    """Switch the output to UTF-8. Windows gives a redirected stream a legacy code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _glob(argument: str) -> list[str]:
    if not re.search(r"[*?]", argument):
        return []
    return sorted(glob.glob(argument.replace("[", "[[]")))  # noqa: PTH207  It may be absolute.
