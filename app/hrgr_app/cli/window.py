"""`hrgr [PATH...]`: opening the window, or saying why it cannot open."""

import gc
import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from hrgr_app.cli.options import WorkspaceOption
from hrgr_app.cli.output import print_err
from hrgr_app.services.child_processes import module_command
from hrgr_core.errors import FileError
from hrgr_core.imaging.sample import sample_study

_SEE_DOCTOR = "; see `hrgr doctor`"


def open_(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Files or folders to import.")
    ] = None,
    sample: Annotated[
        bool,
        typer.Option("--sample", help="Open the sample study; with no display, print its draft."),
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Open the window, importing any paths. This is what `hrgr` does without a command."""
    paths = paths or []
    for path in paths:
        if not path.exists():
            raise FileError(path, "there is no such file, folder or command; see `hrgr --help`")

    def do_without_window(reason: str) -> int:
        print_err(f"No window opened, because {reason}.")
        return _print_sample_draft(workspace) if sample else 1

    def leave_before_qt_aborts(reason: str) -> NoReturn:
        os._exit(do_without_window(f"{reason}{_SEE_DOCTOR}"))

    if not _has_display():
        reason = "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"
        raise SystemExit(do_without_window(reason))
    gc.disable()  # Until the window is built: starting makes many objects and little garbage.
    try:
        from hrgr_app.ui.shell.application import (
            create_application,
            open_workspace,
            run_window,
            show_failed_start,
        )
    except ImportError as error:
        reason = f"Qt could not be loaded ({error}){_SEE_DOCTOR}"
        raise SystemExit(do_without_window(reason)) from None
    application = create_application(on_fatal=leave_before_qt_aborts)
    with open_workspace(workspace) as opened:
        try:
            run_window(application, opened, [sample_study(), *paths] if sample else paths)
        except Exception as error:
            show_failed_start(error)
            raise


def _has_display() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in variables)


def _print_sample_draft(workspace: Path | None) -> int:
    """Draft the sample in another process, since this one may be halfway through starting Qt."""
    print_err("This is the draft for the sample study:")
    command = module_command("hrgr_app.cli", "draft", sample_study())
    if workspace:
        command += ["--workspace", str(workspace)]
    return subprocess.run(command, check=False).returncode
