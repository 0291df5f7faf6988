"""`hrgr check`."""

import json
from dataclasses import asdict

import typer

from hrgr_app.cli.options import JsonOption, WorkspaceOption
from hrgr_app.cli.printing import printable


def check(
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Check the database, the images, the models and the audit trail, and change nothing.

    It exits 1 if there is a fault, and says what to do about each.
    """
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services.integrity import check_workspace

    with progress_bar() as on_progress:
        checked = check_workspace(workspace, on_progress)
    if as_json:
        print(json.dumps({"clean": not checked.faults, **asdict(checked)}, ensure_ascii=False))
    else:
        for fault in checked.faults:
            print(printable(f"{fault.area}: {fault.problem} {fault.advice}"))
        counts = (f"{n.replace('_', ' ').capitalize()}: {c:,}." for n, c in checked.counts.items())
        print(f"Faults: {len(checked.faults):,}." if checked.faults else "All is well.", *counts)
        if checked.audit_head:
            print(f"The audit trail ends at {checked.audit_head}")
    if checked.faults:
        raise typer.Exit(1)
